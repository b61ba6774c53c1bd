//! Giving handlers to a set's function tools.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Toolset;
use crate::error::Result;
use crate::handler::HandlerFn;

impl Toolset {
    /// Gives the function tool `name` a handler, as [`Tool::bind`](crate::Tool::bind) does.
    pub fn bind<P, O, Kind>(&mut self, name: &str, handler: impl HandlerFn<P, O, Kind>) -> Result<()>
    where
        P: DeserializeOwned + Send + 'static,
        O: Serialize + Send + 'static,
    {
        let bound = self.find(name)?.bind(handler)?;
        self.edit(|tools| tools.insert(name.to_owned(), bound));
        Ok(())
    }
}
