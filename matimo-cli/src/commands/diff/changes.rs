//! A list of changes, and whom each one harms.

use std::collections::{HashMap, HashSet};
use std::hash::Hash;

use serde::Serialize;

#[derive(Clone, Copy, PartialEq, Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Harm {
    /// Typed code stops compiling, or a call that worked is refused
    Rust,
    /// A call by name that worked is refused, or means something else
    Agents,
    /// A tool can do or reach more, or is guarded less
    Safety,
}

pub const NOBODY: &[Harm] = &[];
pub const RUST: &[Harm] = &[Harm::Rust];
pub const AGENTS: &[Harm] = &[Harm::Agents];
pub const CALLERS: &[Harm] = &[Harm::Rust, Harm::Agents];
pub const SAFETY: &[Harm] = &[Harm::Safety];

#[derive(Serialize)]
pub struct Change {
    /// A tool's name, or the Rust path of a named type.
    pub tool: String,
    pub message: String,
    pub breaks: &'static [Harm],
}

/// The changes so far, and the tool or type that is being compared.
#[derive(Default)]
pub struct Changes {
    pub subject: String,
    pub found: Vec<Change>,
}

impl Changes {
    pub fn add(&mut self, breaks: &'static [Harm], message: impl Into<String>) {
        self.found.push(Change { tool: self.subject.clone(), message: message.into(), breaks });
    }

    /// The changes, with each subject's together. A type that is both sent and received is compared
    /// twice, so a change that was found twice is given once, with the harm of both.
    pub fn merged(self) -> Vec<Change> {
        let (mut merged, mut positions, mut subjects) = (Vec::<Change>::new(), HashMap::new(), HashMap::new());
        for change in self.found {
            let next = subjects.len();
            subjects.entry(change.tool.clone()).or_insert(next);
            let position = *positions.entry((change.tool.clone(), change.message.clone())).or_insert(merged.len());
            match merged.get_mut(position) {
                None => merged.push(change),
                Some(first) if first.breaks.is_empty() => first.breaks = change.breaks,
                Some(first) if !change.breaks.is_empty() && first.breaks != change.breaks => first.breaks = CALLERS,
                Some(_) => {}
            }
        }
        merged.sort_by_key(|change| subjects[&change.tool]);
        merged
    }

    /// Reports a flag that was turned on, or one that was turned off.
    pub fn flag(&mut self, (old, new): (bool, bool), on: (&'static [Harm], &str), off: (&'static [Harm], &str)) {
        if old != new {
            let (breaks, message) = if new { on } else { off };
            self.add(breaks, message);
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Side {
    Input,
    /// Agents read whatever comes, so only typed code can break.
    Output,
}

impl Side {
    pub fn harm(self, rust: bool, agents: bool) -> &'static [Harm] {
        match (rust, agents && self == Self::Input) {
            (true, true) => CALLERS,
            (true, false) => RUST,
            (false, true) => AGENTS,
            (false, false) => NOBODY,
        }
    }
}

pub enum Pair<'a, T> {
    Removed(&'a T),
    Added(&'a T),
    Kept(&'a T, &'a T),
}

/// Pairs what has the same name for agents, or failing that the same name in Rust.
pub fn pair_up<'a, T, K: Hash + Eq>(
    old: &'a [T],
    new: &'a [T],
    name: impl Fn(&T) -> String,
    rust: impl Fn(&T) -> K,
) -> Vec<Pair<'a, T>> {
    let old_names: HashSet<_> = old.iter().map(&name).collect();
    let by_name: HashMap<_, _> = new.iter().map(&name).zip(0..).collect();
    let unclaimed = new.iter().zip(0..).filter(|(item, _)| !old_names.contains(&name(item)));
    let mut by_rust: HashMap<_, usize> = unclaimed.map(|(item, index)| (rust(item), index)).collect();
    let mut left: Vec<_> = new.iter().map(Some).collect();
    let pair = |old| {
        let index = by_name.get(&name(old)).copied().or_else(|| by_rust.remove(&rust(old)));
        index.and_then(|index| left[index].take()).map_or(Pair::Removed(old), |new| Pair::Kept(old, new))
    };
    let mut pairs: Vec<_> = old.iter().map(pair).collect();
    pairs.extend(left.into_iter().flatten().map(Pair::Added));
    pairs
}
