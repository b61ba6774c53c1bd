//! Named types with awkward names, which refer to each other at random: unions, maps and cycles.

use std::path::Path;

use fastrand::Rng;
use serde_json::{Map, Value, json};

const TYPES_IN_A_FOLDER: usize = 6;

/// Writes `count` folders under `root`, each with shared types, a tool that sends one and a tool
/// that receives one.
pub fn write(root: &Path, count: usize, seed: u64, words: &[&str]) -> std::io::Result<()> {
    let mut draw = Draw { rng: Rng::with_seed(seed), words, types: Vec::new() };
    for index in 0..count {
        draw.types = (0..TYPES_IN_A_FOLDER).map(|_| draw.word()).collect();
        let definitions: Map<_, _> = draw.types.clone().into_iter().map(|name| (name, draw.compound(2))).collect();
        let url = "https://named.example/";
        let send = json!({
            "name": format!("send{index}"),
            "description": "Sends.",
            "parameters": {"value": draw.reference("types.yaml")},
            "execution": {"type": "http", "method": "POST", "url": url, "body": {"value": "{value}"}},
        });
        let receive = json!({
            "name": format!("receive{index}"),
            "description": "Receives.",
            "execution": {"type": "http", "method": "GET", "url": url},
            "output_schema": draw.reference("types.yaml"),
        });
        let folder = root.join(format!("named{index}"));
        std::fs::create_dir_all(&folder)?;
        for (file, content) in [("types", json!({"$defs": definitions})), ("send", send), ("receive", receive)] {
            std::fs::write(folder.join(format!("{file}.yaml")), content.to_string())?;
        }
    }
    Ok(())
}

struct Draw<'a> {
    rng: Rng,
    words: &'a [&'a str],
    types: Vec<String>,
}

impl Draw<'_> {
    fn word(&mut self) -> String {
        self.words[self.rng.usize(..self.words.len())].to_owned()
    }

    fn reference(&mut self, file: &str) -> Value {
        let name = &self.types[self.rng.usize(..self.types.len())];
        json!({"$ref": format!("{file}#/$defs/{}", name.replace('#', "%23"))})
    }

    fn schema(&mut self, depth: u8) -> Value {
        match self.rng.u8(..if depth == 0 { 8 } else { 11 }) {
            0..=2 => self.reference(""),
            3 => json!({"anyOf": [self.reference(""), {"type": "null"}]}),
            4 => json!({"const": self.word()}),
            5 => json!({"enum": [self.word(), "other value"]}),
            6 | 7 => json!({"type": self.rng.choice(["string", "integer", "number", "boolean", "object"])}),
            _ => self.compound(depth - 1),
        }
    }

    fn compound(&mut self, depth: u8) -> Value {
        match self.rng.u8(..8) {
            0 => json!({"type": "array", "items": self.schema(depth)}),
            1 => json!({"type": "object", "additionalProperties": self.schema(depth)}),
            2 => json!({"anyOf": [self.schema(depth), self.schema(0), self.object(depth)]}),
            3 => {
                let forms = ["a", "b"].map(|tag| {
                    let mut form = self.object(depth);
                    form["properties"]["tag"] = json!({"const": tag});
                    form
                });
                json!({"oneOf": forms, "discriminator": {"propertyName": "tag"}})
            }
            _ => self.object(depth),
        }
    }

    fn object(&mut self, depth: u8) -> Value {
        let count = if self.rng.u8(..10) == 0 { 30 } else { self.rng.usize(1..4) };
        let depth = if count > 4 { 0 } else { depth };
        let properties: Map<_, _> = (0..count).map(|_| (self.word(), self.schema(depth))).collect();
        let required: Vec<_> = properties.keys().filter(|_| self.rng.u8(..3) == 0).collect();
        let mut object = json!({"type": "object", "required": required, "properties": properties});
        if self.rng.u8(..6) == 0 {
            object["additionalProperties"] = self.schema(0);
        }
        object
    }
}
