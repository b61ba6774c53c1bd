//! A struct's keys in JSON. Generated code gives them as one string, since a table of constants
//! would be type-checked, evaluated and relocated.
//!
//! Each key is its length, a mark and its name: `2!id4?note`. The marks are `!` for a required
//! field, `?` for an optional one, and `*` for the field that takes all other keys, which is last. A
//! constant has no field: it is marked `=`, or `~` if it may be left out, and its JSON follows as `6:"card"`.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Role {
    Required,
    Optional,
    Others,
    Const { json: &'static str, is_required: bool },
}

#[derive(Clone, Copy)]
pub(crate) struct Key {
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

pub(crate) struct Keys {
    rest: &'static str,
    fields: usize,
    constants: usize,
}

impl Keys {
    pub fn new(text: &'static str) -> Self {
        Self { rest: text, fields: 0, constants: 0 }
    }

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
}

impl Iterator for Keys {
    type Item = Key;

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

/// A struct's keys, ready to be looked up.
pub(crate) struct Table {
    /// All but the field for other keys.
    pub named: Vec<Key>,
    pub required: Vec<Key>,
    /// The position of the field for other keys, if there is one.
    pub others: Option<usize>,
}

thread_local! {
    /// The tables that this thread has made, by the address and length of their text.
    static TABLES: RefCell<BTreeMap<(usize, usize), Rc<Table>>> = const { RefCell::new(BTreeMap::new()) };
}

impl Table {
    pub fn of(text: &'static str) -> Rc<Self> {
        let make = || {
            let mut named: Vec<_> = Keys::new(text).collect();
            let others = named.pop_if(|key| key.role == Role::Others).map(|key| key.index);
            Rc::new(Self { required: named.iter().copied().filter(Key::is_required).collect(), named, others })
        };
        let place = (text.as_ptr().addr(), text.len());
        TABLES
            .try_with(|tables| tables.borrow_mut().entry(place).or_insert_with(make).clone())
            .unwrap_or_else(|_| make())
    }

    /// The position of a key in `named`. The one at `expected` is tried first, since services mostly
    /// send keys in the order of their description.
    #[inline]
    pub fn position(&self, name: &str, expected: usize) -> Option<usize> {
        // Keys are short, and most differ in length or at once, so a call to `memcmp` costs more.
        let is_it = |key: &Key| key.name.len() == name.len() && key.name.bytes().zip(name.bytes()).all(|(a, b)| a == b);
        if self.named.get(expected).is_some_and(is_it) { Some(expected) } else { self.named.iter().position(is_it) }
    }
}
