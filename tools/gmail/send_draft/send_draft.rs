//! Shows an approver the draft and its recipients, where the request has only an id.

use matimo::{Context, Error, Result};

use super::{Output, Params};
use crate::gmail::describe;
use crate::step_reply::decode;

matimo::matimo_tools!("tools/gmail/send_draft/steps", warnings = deny);

pub async fn run(Params { draft_id: id }: Params, context: Context) -> Result<Output> {
    if context.needs_confirmation() {
        let draft = context.call(get_draft(get_draft::Params::new().id(&id))).await?.into_output();
        let message = draft.message.unwrap_or_default();
        let mail = message.raw.and_then(|raw| describe(&raw.0));
        let mail = mail.ok_or_else(|| Error::failed("the draft holds no mail that can be shown for approval"))?;
        // The version tells a changed draft from the approved one, even if only an attachment's bytes differ.
        context.confirm(format!("{mail}\nVersion of the draft: {}", message.id.unwrap_or_default()))?;
    }
    decode(&context.call(send(send::Params { id })).await?)
}
