//! An approver that keeps what it was shown.

use std::sync::{Arc, Mutex};

use matimo::ClientBuilder;

#[derive(Clone, Default)]
pub struct Questions(Arc<Mutex<Vec<String>>>);

impl Questions {
    /// Gives the client an approver whose answer is that of `decide`, which may also change things meanwhile.
    pub fn answered_by(
        &self,
        client: ClientBuilder,
        decide: impl Fn() -> bool + Send + Sync + 'static,
    ) -> ClientBuilder {
        let asked = self.0.clone();
        client.approver(move |request| {
            asked.lock().unwrap().push(request.to_string());
            std::future::ready(decide())
        })
    }

    /// Asserts that there was one question since the last look, and that it had all of these words.
    #[track_caller]
    pub fn showed(&self, words: &[&str]) {
        let asked = std::mem::take(&mut *self.0.lock().unwrap());
        assert!(
            asked.len() == 1 && words.iter().all(|it| asked[0].contains(it)),
            "{words:?} in:\n{}",
            asked.join("\n\n")
        );
    }
}
