//! Gives each address the shape of a recipient.

use matimo::{Context, Result};

use super::{Output, Params};
use crate::microsoft::recipients;

matimo::matimo_tools!("tools/microsoft/send_email/steps", warnings = deny);

pub async fn run(params: Params, context: Context) -> Result<Output> {
    let message = send_mail::Params {
        subject: params.subject,
        body: params.body,
        body_type: params.body_type.map(|kind| kind.to_string()),
        to: recipients(Some(params.to)),
        cc: recipients(params.cc),
        bcc: recipients(params.bcc),
    };
    context.call(send_mail(message)).await?;
    Ok(Output { sent: true })
}
