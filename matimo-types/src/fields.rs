//! A struct's fields as a tuple, which generated code takes apart in one pattern. That costs the
//! compiler far less than an expression for each field.

use crate::data::{Data, Place, Slot, Slots, Writer};

/// The types of a struct's fields, in order.
pub trait Fields: Sized {
    /// An `Option` of each.
    type Slots: Slots;

    /// How many there are.
    const COUNT: usize;

    /// Slots with nothing in them.
    fn empty() -> Self::Slots;

    /// The fields, if each that needs a value has one.
    fn finish(slots: Self::Slots) -> Option<Self>;
}

/// The fields of the struct that has these keys.
pub fn build_fields<F: Fields>(writer: Writer<'_>, keys: &'static str) -> Option<F> {
    let mut slots = F::empty();
    if writer(Place::Record(keys, &mut slots)) { F::finish(slots) } else { None }
}

/// Two runs of fields, for a struct with more than a tuple takes.
pub struct Join<A, B>(pub A, pub B);

impl<A: Fields, B: Fields> Fields for Join<A, B> {
    type Slots = JoinedSlots<A, B>;

    const COUNT: usize = A::COUNT + B::COUNT;

    fn empty() -> Self::Slots {
        JoinedSlots(A::empty(), B::empty())
    }

    fn finish(slots: Self::Slots) -> Option<Self> {
        Some(Self(A::finish(slots.0)?, B::finish(slots.1)?))
    }
}

/// The slots of a [`Join`].
pub struct JoinedSlots<A: Fields, B: Fields>(A::Slots, B::Slots);

impl<A: Fields, B: Fields> Slots for JoinedSlots<A, B> {
    fn slot(&mut self, index: usize) -> &mut dyn Slot {
        if index < A::COUNT { self.0.slot(index) } else { self.1.slot(index - A::COUNT) }
    }
}

fn or_absent<T: Data>(slot: Option<T>) -> Option<T> {
    if slot.is_some() { slot } else { T::absent() }
}

/// Implements the traits for the tuple in brackets, and for each longer one.
macro_rules! tuples {
    ([$($type:ident $index:tt)*] $next:ident $next_index:tt $($rest:tt)*) => {
        tuples!([$($type $index)*]);
        tuples!([$($type $index)* $next $next_index] $($rest)*);
    };
    ([$($type:ident $index:tt)*]) => {
        #[allow(clippy::unused_unit, unused_variables)]
        impl<$($type: Data),*> Fields for ($($type,)*) {
            type Slots = ($(Option<$type>,)*);

            const COUNT: usize = <[usize]>::len(&[$($index),*]);

            fn empty() -> Self::Slots {
                ($(None::<$type>,)*)
            }

            fn finish(slots: Self::Slots) -> Option<Self> {
                Some(($(or_absent(slots.$index)?,)*))
            }
        }

        impl<$($type: Data),*> Slots for ($(Option<$type>,)*) {
            fn slot(&mut self, index: usize) -> &mut dyn Slot {
                match index {
                    $($index => &mut self.$index,)*
                    _ => unreachable!("a struct has a field for each of its keys"),
                }
            }
        }
    };
}

tuples!([] A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8 J 9 K 10 L 11);
