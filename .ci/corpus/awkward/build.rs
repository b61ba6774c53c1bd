//! Whatever the checker accepts must compile cleanly. This draws definitions from the most awkward
//! words, and generates code for those that pass. `AWKWARD_SEED` draws others.

#[path = "../../../benches/src/definitions.rs"]
mod definitions;
mod named_types;

use std::path::PathBuf;

use matimo_spec::{Filter, load};

const COUNT: usize = 200;
const FOLDERS_OF_TYPES: usize = 30;

#[rustfmt::skip]
const WORDS: definitions::Vocabulary = definitions::Vocabulary {
    names: &[
        "type", "self", "Self", "crate", "super", "new", "clone", "default", "value", "async", "gen", "fn", "as", "is",
        "to", "from", "into", "len", "eq", "next", "clear", "missing", "Params", "Output", "Item", "item", "String",
        "Option", "Vec", "Some", "None", "Ok", "Result", "Into", "Other", "Box", "Default", "Clone", "Debug", "TOOL",
        "i64", "bool", "str", "a", "A", "aB", "a_b", "a-b", "a.b", "_", "__a", "2x", "0", "año", "Año", "名前", "ß",
        "$top", "a<", "a>", "+1", "-1", "*", "a b", "#", "\"#", "\\", "😀", "foo", "HTTP",
    ],
    prose: &[
        "word", "`", "``", "```", "~~~", "\n", "\n\n", "\n\n    ", "\n- ", "\n1. ", "\n> ", "\n# ", "\t", "\r", "[", "]",
        "[a]", "[`a`]", "[a]: b", "[^1]", "[a](b)", "[a](https://a.example)", "https://a.example/a_b", "http://", "<",
        ">", "<b>", "<!--", "*/", "/*", "\"#", "\\", "{", "}", "|", "---", "===", "\u{202e}", "\u{200b}", "\u{a0}", "é",
        "fn main() {}", "#[test]", "*", "_", "&amp;", "![a](b)", "'a'",
    ],
};

fn main() {
    println!("cargo::rerun-if-env-changed=AWKWARD_SEED");
    let seed = std::env::var("AWKWARD_SEED").map_or(1, |seed| seed.parse().unwrap());
    let out = PathBuf::from(std::env::var_os("OUT_DIR").unwrap());
    let root = out.join(format!("tools-{seed}"));
    definitions::write(&root, COUNT, seed, &WORDS).unwrap();
    named_types::write(&root, FOLDERS_OF_TYPES, seed, WORDS.names).unwrap();
    let accepted = load::check(&[root], &Filter::default()).tools;
    assert!(accepted.len() > COUNT / 2, "only {} definitions passed", accepted.len());
    let with_named_types = accepted.iter().filter(|tool| tool.path[0].starts_with("named")).count();
    assert!(with_named_types > FOLDERS_OF_TYPES / 2, "only {with_named_types} tools with named types passed");
    println!("cargo::rustc-env=__MATIMO_GENERATED={}", out.join("matimo_tools.rs").display());
    std::fs::write(out.join("matimo_tools.rs"), matimo_codegen::source(&accepted, &[])).unwrap();
}
