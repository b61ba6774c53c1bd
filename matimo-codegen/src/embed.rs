//! Definitions and named types as JSON inside the program.

use matimo_spec::{TypeId, Types};

use crate::docs;

/// A value as a raw string of JSON. What would end the string, or that rustc refuses in one, can
/// only stand inside a JSON string, where it has an escape.
pub(crate) fn json_literal(json: serde_json::Result<String>) -> String {
    let mut json = json.expect("a definition has only string keys").replace("\"#", "\"\\u0023");
    if !json.is_ascii() {
        for hidden in docs::INVISIBLE.into_iter().flatten() {
            if json.contains(hidden.encode_utf8(&mut [0; 4]) as &str) {
                json = json.replace(hidden, &format!("\\u{:04x}", u32::from(hidden)));
            }
        }
    }
    format!("r#\"{json}\"#")
}

/// The function `__types`, which reads each of these types on first use. `ids` are in order.
pub(crate) fn write_table(types: &Types, ids: &[TypeId], code: &mut String) {
    code.push_str("#[allow(dead_code)]\nfn __types(id: __matimo::spec::TypeId) -> ");
    code.push_str("::core::option::Option<&'static __matimo::spec::NamedType> {\n");
    emit!(code, "use __matimo::__private::EmbeddedType;\nstatic TYPES: [EmbeddedType; {}] = [\n", ids.len());
    for &id in ids {
        emit!(code, "EmbeddedType::new({}, {}),\n", id.0, json_literal(serde_json::to_string(&types.get(id))));
    }
    code.push_str("];\nEmbeddedType::find(&TYPES, id)\n}\n");
}
