//! Opens the conversation, then posts in it.

use matimo::tools::slack::send_channel_message;
use matimo::{Context, Result};

use super::{Output, Params};

matimo::matimo_tools!("tools/slack/send_dm/steps", warnings = deny);

pub async fn run(params: Params, context: Context) -> Result<Output> {
    let opened = context.call(open_conversation(open_conversation::Params::new().users(params.user))).await?;
    let mut message = send_channel_message::Params::new().channel(opened.into_output().channel.id).text(params.text);
    message.blocks = params.blocks;
    Ok(context.call(send_channel_message(message)).await?.into_output())
}
