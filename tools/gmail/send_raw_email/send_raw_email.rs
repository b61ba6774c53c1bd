//! Shows an approver the mail decoded, since base64 would hide its recipients.

use matimo::spec::validate::decode_base64;
use matimo::{Context, Error, Result};

use super::{Output, Params};
use crate::gmail::describe;
use crate::step_reply::decode;

matimo::matimo_tools!("tools/gmail/send_raw_email/steps", warnings = deny);

pub async fn run(Params { raw, thread_id }: Params, context: Context) -> Result<Output> {
    if context.needs_confirmation() {
        let mail = decode_base64(&raw).and_then(|bytes| describe(&bytes));
        context.confirm(mail.ok_or_else(|| Error::invalid_parameter("raw", "is not a mail message in base64url"))?)?;
    }
    decode(&context.call(send(send::Params { raw, thread_id })).await?)
}
