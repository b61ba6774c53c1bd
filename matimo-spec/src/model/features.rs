//! Which of the runtime's optional parts a tool uses.

use super::{Authentication, Body, Definition, EncodingFormat, Execution};

impl Definition {
    /// The Cargo features of `matimo` without which this tool can't be called.
    pub fn features(&self) -> impl Iterator<Item = &'static str> {
        let encodings = self.http().map_or(&[][..], |http| &http.encodings);
        let uses = [
            ("aws", matches!(self.authentication, Some(Authentication::AwsSigV4(_)))),
            ("commands", matches!(self.execution, Execution::Command(_))),
            ("handlers", self.execution.needs_handler()),
            ("mail", encodings.iter().any(|it| matches!(it.format, EncodingFormat::MimeRfc2822Base64url))),
            ("multipart", self.http().is_some_and(|http| matches!(http.body, Some(Body::Multipart(_))))),
            ("store", self.rate_limit.is_some()),
            ("streaming", self.events().is_some()),
        ];
        uses.into_iter().filter_map(|(feature, is_used)| is_used.then_some(feature))
    }

    /// What to tell a program that lacks one of those features.
    pub fn missing_feature_message(&self, feature: &str) -> String {
        format!("`{}` needs the feature `{feature}` of the crate `matimo`: turn it on in Cargo.toml", self.name)
    }
}
