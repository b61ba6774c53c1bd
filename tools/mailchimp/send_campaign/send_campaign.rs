//! Shows an approver the campaign and its audience, where the request has only an id.

use matimo::{Context, Result, Value};

use super::{Output, Params};
use crate::mailchimp::{Description, describe};

matimo::matimo_tools!("tools/mailchimp/send_campaign/steps", include = ["send"], warnings = deny);

pub async fn run(Params { campaign_id }: Params, context: Context) -> Result<Output> {
    if context.needs_confirmation() {
        let Description { audience, mail } = describe(&context, &campaign_id).await?;
        context.confirm(format!("Send this campaign now to {audience}.{mail}"))?;
    }
    context.call(send(send::Params { campaign_id })).await?;
    Ok(Value::Null)
}
