//! Masking a download by the same rules as a whole reply: in JSON and in files, a short secret is
//! looked for only where it can't be a key, a number or a chance run of bytes.

use crate::reply::MediaType;
use crate::secret::{Redactor, Secret, StreamRedactor};

pub(super) struct Masker {
    everywhere: StreamRedactor,
    in_json_strings: Option<(StreamRedactor, JsonPosition)>,
    is_binary: bool,
}

impl Masker {
    pub fn new(secrets: &[Secret], media: &MediaType) -> Self {
        let (text, structure) = (Redactor::for_data(secrets), Redactor::for_data(secrets).for_structure());
        let is_json = media.is_json() && !media.is_raw_file();
        Self {
            everywhere: StreamRedactor::new(if media.is_text() && !is_json { text } else { structure }),
            in_json_strings: (is_json && text.has_short_secret())
                .then(|| (StreamRedactor::new(text), JsonPosition::default())),
            is_binary: false,
        }
    }

    /// A mask has another length than its secret, which breaks a binary file's offsets.
    pub fn has_corrupted(&self) -> bool {
        self.is_binary && self.everywhere.has_masked
    }

    /// What can be given out after this chunk, or after `None` for the end.
    pub fn push(&mut self, chunk: Option<&[u8]>) -> Vec<u8> {
        // Git's test, since servers label text and archives alike.
        self.is_binary = self.is_binary || chunk.is_some_and(|chunk| chunk.contains(&0));
        let bytes = match chunk {
            Some(chunk) => self.everywhere.push(chunk),
            None => self.everywhere.finish(),
        };
        let Some((strings, position)) = &mut self.in_json_strings else { return bytes };
        let mut masked = Vec::with_capacity(bytes.len());
        let mut was_in_value = position.is_in_string_value();
        // Each run ends with the quote that opens or closes a value.
        for run in bytes.split_inclusive(|byte| position.step(*byte)) {
            if was_in_value {
                masked.extend(strings.push(run));
            } else {
                masked.extend(strings.finish());
                masked.extend_from_slice(run);
            }
            was_in_value = !was_in_value;
        }
        if chunk.is_none() {
            masked.extend(strings.finish());
        }
        masked
    }
}

/// A byte's position in the structure of JSON text.
#[derive(Default)]
struct JsonPosition {
    /// A bit for each of the innermost open containers, set for an object.
    objects: u128,
    expects_key: bool,
    is_in_string: bool,
    is_escaped: bool,
}

impl JsonPosition {
    fn is_in_string_value(&self) -> bool {
        self.is_in_string && !self.expects_key
    }

    /// Reads a byte, and says whether it opens or closes a string that is a value.
    fn step(&mut self, byte: u8) -> bool {
        let before = self.is_in_string_value();
        match byte {
            _ if self.is_escaped => self.is_escaped = false,
            b'"' => self.is_in_string = !self.is_in_string,
            _ if self.is_in_string => self.is_escaped = byte == b'\\',
            b'{' | b'[' => {
                (self.objects, self.expects_key) = (self.objects << 1 | u128::from(byte == b'{'), byte == b'{')
            }
            b'}' | b']' => (self.objects, self.expects_key) = (self.objects >> 1, false),
            b',' => self.expects_key = self.objects & 1 == 1,
            b':' => self.expects_key = false,
            _ => {}
        }
        before != self.is_in_string_value()
    }
}
