//! Answers that Cedar has given. It is deterministic, so the same question has the same answer.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use serde::Serialize;

const MAX_ENTRIES: usize = 1_024;
/// A question that takes more than this to write down is not kept.
const MAX_KEY_BYTES: usize = 512;

#[derive(Debug, Default)]
pub(crate) struct Cache<T>(Mutex<HashMap<Box<[u8]>, T>>);

impl<T: Clone> Cache<T> {
    /// `question` must hold everything that the answer depends on.
    pub fn get_or_insert_with(&self, question: &impl Serialize, answer: impl FnOnce() -> T) -> T {
        let mut buffer = [0; MAX_KEY_BYTES];
        let mut unused = &mut buffer[..];
        if serde_json::to_writer(&mut unused, question).is_err() {
            return answer();
        }
        let length = MAX_KEY_BYTES - unused.len();
        let (key, entries) = (&buffer[..length], || self.0.lock().unwrap_or_else(PoisonError::into_inner));
        if let Some(known) = entries().get(key) {
            return known.clone();
        }
        let answer = answer();
        let mut entries = entries();
        if entries.len() >= MAX_ENTRIES {
            entries.clear();
        }
        entries.insert(key.into(), answer.clone());
        answer
    }
}
