//! Taking measurements side by side, and printing them.

use std::process::{Child, Command, Stdio};
use std::time::Instant;

use wait4::Wait4;

use crate::Result;

#[derive(Clone, Copy)]
pub enum Unit {
    Seconds,
    Bytes,
}

/// Measures each contender once a round. The order rotates, so that none always goes first.
pub fn alternate<T>(
    rounds: usize,
    contenders: usize,
    mut measure: impl FnMut(usize) -> Result<T>,
) -> Result<Vec<Vec<T>>> {
    let mut samples: Vec<Vec<T>> = (0..contenders).map(|_| Vec::new()).collect();
    for round in 0..rounds {
        for turn in 0..contenders {
            let contender = (round + turn) % contenders;
            samples[contender].push(measure(contender)?);
        }
    }
    Ok(samples)
}

pub fn seconds<T>(work: impl FnOnce() -> Result<T>) -> Result<f64> {
    let start = Instant::now();
    std::hint::black_box(work()?);
    Ok(start.elapsed().as_secs_f64())
}

/// Prints the medians, and the median and range of the rounds' ratios. Of many rounds, the tenth
/// at each end is left out of the range.
pub fn row(work: &str, unit: Unit, ours: &[f64], theirs: &[f64], target: Option<f64>) {
    let ratios = sorted(ours.iter().zip(theirs).map(|(ours, theirs)| ours / theirs));
    let (ratio, trim) = (median(&ratios), ratios.len() / 10);
    let digits = if ratio < 0.1 { 3 } else { 2 };
    let spread =
        format!("{ratio:.digits$} ({:.digits$} to {:.digits$})", ratios[trim], ratios[ratios.len() - 1 - trim]);
    let target = target.map(|target| format!("{target}{}", if ratio <= target { "" } else { ", missed" }));
    let shown = |samples: &[f64]| show(median(&sorted(samples.iter().copied())), unit);
    println!("| {work} | {} | {} | {spread} | {} |", shown(ours), shown(theirs), target.unwrap_or_default());
}

fn sorted(samples: impl Iterator<Item = f64>) -> Vec<f64> {
    let mut samples: Vec<_> = samples.collect();
    samples.sort_by(f64::total_cmp);
    samples
}

fn median(sorted: &[f64]) -> f64 {
    (sorted[sorted.len() / 2] + sorted[(sorted.len() - 1) / 2]) / 2.0
}

fn show(value: f64, unit: Unit) -> String {
    match unit {
        Unit::Bytes => format!("{:.1} MB", value / 1e6),
        Unit::Seconds if value < 1e-3 => format!("{:.1} µs", value * 1e6),
        Unit::Seconds if value < 1.0 => format!("{:.1} ms", value * 1e3),
        Unit::Seconds => format!("{value:.1} s"),
    }
}

/// What a process and its children used.
#[derive(Clone, Copy)]
pub struct Usage {
    pub wall: f64,
    pub cpu: f64,
    pub memory: f64,
}

pub fn column(samples: &[Usage], pick: fn(&Usage) -> f64) -> Vec<f64> {
    samples.iter().map(pick).collect()
}

/// Waits for a process that started at `start`, and says whether it succeeded.
pub fn reap(child: Child, start: Instant) -> Result<(Usage, bool)> {
    let ended = child.wait4()?;
    let cpu = (ended.rusage.utime + ended.rusage.stime).as_secs_f64();
    Ok((Usage { wall: start.elapsed().as_secs_f64(), cpu, memory: ended.rusage.maxrss as f64 }, ended.status.success()))
}

pub fn run(command: &mut Command) -> Result<Usage> {
    let start = Instant::now();
    let (usage, succeeded) = reap(command.stdout(Stdio::null()).spawn()?, start)?;
    if succeeded { Ok(usage) } else { Err(format!("{command:?} failed").into()) }
}

/// The CPU seconds that a running process's threads have used, without its children's.
pub fn own_cpu(process: &Child) -> Result<f64> {
    let mut nanoseconds = 0;
    for thread in std::fs::read_dir(format!("/proc/{}/task", process.id()))? {
        let times = std::fs::read_to_string(thread?.path().join("schedstat"))?;
        nanoseconds += times.split(' ').next().unwrap_or_default().parse::<u64>()?;
    }
    Ok(nanoseconds as f64 / 1e9)
}
