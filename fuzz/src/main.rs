//! Fuzz targets, of which `FUZZ_TARGET` picks one. Each panics if the input shows a fault.
//!
//! `fuzz/run.py` builds this with libFuzzer. Built as usual, it runs the target on the files given.

#![cfg_attr(fuzzing, no_main)]

mod checker;
#[cfg_attr(not(fuzzing), expect(dead_code))]
mod mutate;
mod openapi;
mod resolver;
mod template;

use std::sync::LazyLock;

static TARGET: LazyLock<fn(&str)> = LazyLock::new(|| match std::env::var("FUZZ_TARGET").as_deref() {
    Ok("checker") => checker::run,
    Ok("openapi" | "swagger") => openapi::run,
    Ok("resolver") => resolver::run,
    Ok("template") => template::run,
    _ => panic!("set FUZZ_TARGET to checker, openapi, resolver, swagger or template"),
});

fn run(input: &[u8]) {
    TARGET(&String::from_utf8_lossy(input));
}

#[cfg(fuzzing)]
libfuzzer_sys::fuzz_target!(|input: &[u8]| run(input));

#[cfg(fuzzing)]
libfuzzer_sys::fuzz_crossover!(|file: &[u8], other: &[u8], out: &mut [u8], seed: u32| {
    let grafted = mutate::graft(file, other, seed).filter(|grafted| grafted.len() <= out.len()).unwrap_or_default();
    out[..grafted.len()].copy_from_slice(&grafted);
    grafted.len()
});

#[cfg(fuzzing)]
libfuzzer_sys::fuzz_mutator!(|file: &mut [u8], size: usize, most: usize, seed: u32| {
    match (seed % 3 == 0).then(|| mutate::graft(&file[..size], &file[..size], seed)).flatten() {
        Some(grafted) if grafted.len() <= most => {
            file[..grafted.len()].copy_from_slice(&grafted);
            grafted.len()
        }
        _ => libfuzzer_sys::fuzzer_mutate(file, size, most),
    }
});

#[cfg(not(fuzzing))]
fn main() -> std::io::Result<()> {
    std::env::args_os().skip(1).try_for_each(|file| std::fs::read(file).map(|input| run(&input)))
}
