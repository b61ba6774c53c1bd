//! `Default` for generated structs, so that a stub or a handler can set only some fields.

use crate::data::{Data, Place};
use crate::keys::{Keys, Role};

/// The emptiest value of a type. The generator asks for it only where there is one.
pub fn blank<T: Data>() -> T {
    T::build(&mut fill).expect("every required field of this type has an empty value")
}

fn fill(place: Place<'_>) -> bool {
    match place {
        Place::Choice(choose) => choose("").is_some(),
        Place::Union(union, build) => build(union.tags.len(), &mut fill),
        Place::Record(keys, fields) => {
            for key in Keys::new(keys).filter(|key| matches!(key.role, Role::Required | Role::Others)) {
                let field = fields.slot(key.index);
                if !field.fill_null() {
                    field.fill(&mut fill);
                }
            }
            true
        }
        // Only a struct's map of other keys gets here.
        Place::Foreign(read) => read("{}").is_ok(),
        // The others start out empty.
        _ => true,
    }
}
