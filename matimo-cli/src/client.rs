//! The client of every command that calls tools or looks for their credentials.

use matimo::{Client, ClientBuilder, Result};

use crate::commands::key_and_value;
use crate::refresh;

#[derive(clap::Args)]
pub struct ClientFlags {
    /// Send requests for URLs under FROM to TO instead; repeatable
    #[arg(long, value_name = "FROM=TO", value_parser = key_and_value)]
    base_url: Vec<(String, String)>,
}

impl ClientFlags {
    /// A builder, to which a command may add its approver.
    pub fn builder(&self) -> Result<ClientBuilder> {
        let routed = || self.base_url.iter().fold(Client::builder(), |client, (from, to)| client.base_url(from, to));
        Ok(refresh::add_sources(routed(), &routed().build()?))
    }
}
