//! Compiling, beside serde and schemars derives with `#[rmcp::tool]`.

use std::fs;
use std::path::Path;

use super::TEN_TIMES;
use crate::Result;
use crate::measure::{self, Unit, Usage, alternate, column, row};
use crate::programs::Program::{self, Ours, OursTyped, Peer, SmallestOurs, SmallestPeer};
use crate::programs::{Programs, Tools};

pub fn run(programs: &Programs, rounds: usize) -> Result<()> {
    let main = [Ours(Tools::Main), OursTyped(Tools::Main), Peer(Tools::Main)];
    let profiles = [
        ("Check", &["check"][..], 0.5),
        ("Debug build", &["build"], 0.33),
        ("Release build", &["build", "--release"], 0.25),
    ];
    for (work, arguments, target) in profiles {
        let usages = alone(programs, &main, arguments, rounds)?;
        row(
            &format!("{work} of an MCP server's crate, CPU; rmcp"),
            Unit::Seconds,
            &cpu(&usages[0]),
            &cpu(&usages[2]),
            Some(target),
        );
        row(
            "The same with every typed call used too; rmcp",
            Unit::Seconds,
            &cpu(&usages[1]),
            &cpu(&usages[2]),
            Some(target),
        );
    }

    let size = |file: &Path| Result::Ok(fs::metadata(file)?.len() as f64);
    let empty = [size(&programs.release(Ours(Tools::None))?)?, size(&programs.release(Peer(Tools::None))?)?];
    let growth = |index: usize| Result::Ok([size(&programs.binary(main[index]))? - empty[index / 2]]);
    row("Binary growth; rmcp", Unit::Bytes, &growth(0)?, &growth(2)?, Some(0.33));
    row("The same with every typed call used too; rmcp", Unit::Bytes, &growth(1)?, &growth(2)?, Some(0.33));

    let usages = alone(programs, &[OursTyped(Tools::TenTimes), OursTyped(Tools::Some)], &["build"], rounds)?;
    let work = format!("Debug build of {} tools, all used", programs.count * 10);
    let memory = |usages: &[Usage]| column(usages, |usage| usage.memory);
    row(&format!("{work}, CPU; {}", programs.count), Unit::Seconds, &cpu(&usages[0]), &cpu(&usages[1]), TEN_TIMES);
    row(
        &format!("{work}, memory; {}", programs.count),
        Unit::Bytes,
        &memory(&usages[0]),
        &memory(&usages[1]),
        TEN_TIMES,
    );
    Ok(())
}

/// Compiles each program's own crate from scratch, with its dependencies already built.
fn alone(programs: &Programs, all: &[Program], arguments: &[&str], rounds: usize) -> Result<Vec<Vec<Usage>>> {
    let compile = |index: usize| {
        edit(&programs.source_folder(all[index]).join("main.rs"))?;
        measure::run(programs.cargo(all[index], arguments).env("CARGO_INCREMENTAL", "0"))
    };
    all.iter().try_for_each(|program| programs.write(*program))?;
    for without_tools in [Ours(Tools::None), Peer(Tools::None)] {
        programs.write(without_tools)?;
        measure::run(programs.cargo(without_tools, arguments).env("CARGO_INCREMENTAL", "0"))?;
    }
    alternate(rounds, all.len(), compile)
}

/// Builds incrementally after an edit to one file of each program.
pub fn rebuild(programs: &Programs, rounds: usize) -> Result<()> {
    let both = [OursTyped(Tools::Main), Peer(Tools::Main)];
    both.iter().try_for_each(|program| programs.write(*program))?;
    for (work, files, target) in [
        ("a tool's description", ["tools/post_message.yaml", "tools.rs"], None),
        ("calling code", ["main.rs", "main.rs"], Some(0.2)),
    ] {
        let build = |index: usize| {
            edit(&programs.source_folder(both[index]).join(files[index]))?;
            measure::run(programs.cargo(both[index], &["build"]).env("CARGO_INCREMENTAL", "1"))
        };
        alternate(1, 2, build)?;
        let usages = alternate(rounds, 2, build)?;
        let work = format!("Debug rebuild after an edit to {work}, CPU; rmcp");
        row(&work, Unit::Seconds, &cpu(&usages[0]), &cpu(&usages[1]), target);
    }
    Ok(())
}

fn cpu(usages: &[Usage]) -> Vec<f64> {
    column(usages, |usage| usage.cpu)
}

/// Changes a string that ends up in the program: a tool's description, or what `main` prints.
fn edit(file: &Path) -> Result<()> {
    let text = fs::read_to_string(file)?;
    let edited =
        text.replacen("Post a message", "Post a message too", 1).replacen("println!(\"{}", "println!(\"{} ", 1);
    if edited == text {
        return Err(format!("nothing to edit in {}", file.display()).into());
    }
    Ok(fs::write(file, edited)?)
}

pub fn cold(programs: &Programs, rounds: usize) -> Result<()> {
    let smallest = [SmallestOurs, SmallestPeer];
    for program in smallest {
        programs.write(program)?;
        measure::run(&mut programs.cargo(program, &["fetch"]))?;
    }
    let target = programs.folder.join("cold");
    let usages = alternate(rounds, 2, |index| {
        // Cargo builds crates from a registry without incremental state, and ours are by path here.
        let mut build = programs.cargo(smallest[index], &["build"]);
        let usage = measure::run(build.env("CARGO_TARGET_DIR", &target).env("CARGO_INCREMENTAL", "0"));
        fs::remove_dir_all(&target)?;
        usage
    })?;
    let [ours, theirs] = [0, 1].map(|index| cpu(&usages[index]));
    row(
        "Cold debug build of the smallest program, CPU; reqwest, serde and tokio",
        Unit::Seconds,
        &ours,
        &theirs,
        Some(1.0),
    );
    Ok(())
}
