//! A struct's keys in JSON. Generated code gives them as one string, since a table of constants
//! would be type-checked, evaluated and relocated.
//!
//! Each key is its length, a mark and its name: `2!id4?note`. The marks are `!` for a required
//! field, `?` for an optional one, and `*` for the field that takes all other keys, which is last. A
//! constant has no field: it is marked `=`, or `~` if it may be left out, and its JSON follows as `6:"card"`.

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Required,
    Optional,
    Others,
    Const { json: &'static str, is_required: bool },
}

#[derive(Clone, Copy)]
pub(super) struct Key {
    pub name: &'static str,
    pub role: Role,
    /// Its position among the struct's fields or, for a constant, among its constants.
    pub index: usize,
}

impl Key {
    pub fn is_required(&self) -> bool {
        matches!(self.role, Role::Required | Role::Const { is_required: true, .. })
    }
}

#[derive(Clone)]
pub(super) struct Keys {
    rest: &'static str,
    fields: usize,
    constants: usize,
}

impl Keys {
    pub fn new(text: &'static str) -> Self {
        Self { rest: text, fields: 0, constants: 0 }
    }

    /// Whether the struct has a field for all other keys.
    pub fn take_others(text: &'static str) -> bool {
        text.ends_with("0*") && Self::new(text).any(|key| key.role == Role::Others)
    }

    #[inline]
    fn piece(&mut self) -> Option<(u8, &'static str)> {
        let mut length = 0;
        for (at, byte) in self.rest.bytes().enumerate() {
            if !byte.is_ascii_digit() {
                let piece;
                (piece, self.rest) = self.rest.get(at + 1..)?.split_at_checked(length)?;
                return Some((byte, piece));
            }
            length = length * 10 + usize::from(byte - b'0');
        }
        None
    }

    /// Finds a key among `all`, starting after the last one that was found: services mostly send
    /// keys in the order of their description.
    #[inline]
    pub fn seek(&mut self, all: &'static str, name: &str) -> Option<Key> {
        for (mut search, end) in [(self.clone(), 0), (Self::new(all), self.rest.len())] {
            while search.rest.len() > end {
                let key = search.next()?;
                if key.name == name && !matches!(key.role, Role::Others) {
                    *self = search;
                    return Some(key);
                }
            }
        }
        None
    }
}

impl Iterator for Keys {
    type Item = Key;

    #[inline]
    fn next(&mut self) -> Option<Key> {
        let (mark, name) = self.piece()?;
        let (role, count) = match mark {
            b'!' => (Role::Required, &mut self.fields),
            b'?' => (Role::Optional, &mut self.fields),
            b'*' => (Role::Others, &mut self.fields),
            _ => (Role::Const { json: self.piece()?.1, is_required: mark == b'=' }, &mut self.constants),
        };
        *count += 1;
        Some(Key { name, role, index: *count - 1 })
    }
}
