//! Shows an approver the campaign, where the request has only an id.

use matimo::{Context, Result, Value};

use super::{Output, Params};
use crate::mailchimp::describe;

matimo::matimo_tools!("tools/mailchimp/send_test_email/steps", warnings = deny);

pub async fn run(Params { campaign_id, test_emails, send_type }: Params, context: Context) -> Result<Output> {
    if context.needs_confirmation() {
        let mail = describe(&context, &campaign_id).await?.mail;
        context.confirm(format!("Send this campaign as a test to {test_emails:?}.{mail}"))?;
    }
    let send_type = send_type.map(|kind| kind.to_string());
    context.call(send_test(send_test::Params { campaign_id, test_emails, send_type })).await?;
    Ok(Value::Null)
}
