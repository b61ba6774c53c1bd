//! Changes to a file's tree. Most changes to its bytes only break the YAML, and reach nothing behind it.

use std::sync::LazyLock;

use fastrand::Rng;
use matimo_spec::child_pointer;
use matimo_spec::load::yaml;
use serde_json::{Value, json};

/// The dictionary that `run.py` writes, without its keys' colons.
static WORDS: LazyLock<Vec<String>> = LazyLock::new(|| {
    let words = std::fs::read_to_string("words").unwrap();
    words.lines().map(|line| line.trim_matches(['"', ':', ' ']).to_owned()).collect()
});

/// The file as JSON with one node replaced or added, which may be taken from `other`.
pub fn graft(file: &[u8], other: &[u8], seed: u32) -> Option<Vec<u8>> {
    let (mut tree, other) = (read(file)?, read(other)?);
    let random = &mut Rng::with_seed(seed.into());
    let word = |random: &mut Rng| random.choice(&*WORDS).unwrap().clone();
    let scion = match random.u8(..8) {
        0 => json!({"$ref": format!("#{}", pointer(&tree, random))}),
        1 => json!([other.pointer(&pointer(&other, random))?]),
        2 => word(random).into(),
        3 => random.choice([
            json!(null),
            json!(true),
            json!(-1),
            json!(0.5),
            json!(u64::MAX),
            json!(1e300),
            json!(""),
        ])?,
        _ => other.pointer(&pointer(&other, random))?.clone(),
    };
    match tree.pointer_mut(&pointer(&tree, random))? {
        Value::Object(entries) if random.u8(..4) > 0 => match scion {
            Value::Object(more) if random.bool() => entries.extend(more),
            scion => drop(entries.insert(word(random), scion)),
        },
        Value::Array(items) if random.bool() => items.push(scion),
        node => *node = scion,
    }
    serde_json::to_vec(&tree).ok()
}

fn read(file: &[u8]) -> Option<Value> {
    Some(yaml::parse(str::from_utf8(file).ok()?, 100, &mut drop).ok()?.first()?.to_json(&mut drop))
}

/// A JSON pointer to any one node.
fn pointer(mut node: &Value, random: &mut Rng) -> String {
    let mut pointer = String::new();
    while random.u8(..10) > 0 {
        let child = match node {
            Value::Object(entries) => random.choice(entries).map(|(key, child)| (key.clone(), child)),
            Value::Array(items) => random.choice(items.iter().enumerate()).map(|(at, child)| (at.to_string(), child)),
            _ => None,
        };
        let Some((key, child)) = child else { break };
        pointer = child_pointer(&pointer, &key);
        node = child;
    }
    pointer
}
