//! Organizations and users have different endpoints, which take the same settings.

use matimo::{Context, Result};

use super::{Output, Params};
use crate::step_reply::decode;

matimo::matimo_tools!("tools/github/create_repository/steps", warnings = deny);

pub async fn run(mut params: Params, context: Context) -> Result<Output> {
    let org = params.org.take();
    let settings = serde_json::to_value(params)?;
    let call = match org {
        Some(org) => in_organization(in_organization::Params { org, settings }),
        None => for_user(for_user::Params { settings }),
    };
    decode(&context.call(call).await?)
}
