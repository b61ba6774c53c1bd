//! Making sure that following references and unions always ends, and soon.

use super::draft::Draft;
use super::{IssueKind, Registry};
use crate::model::MAX_CHAIN;
use crate::{Kind, Schema, TypeId};

/// How many forms a union may have, with those of the unions among them.
pub(super) const MAX_FORMS: usize = 1_000;

/// What lies between a named type and the objects, arrays and scalars that it may be.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Chain {
    Unknown,
    /// It is being measured.
    Open,
    Ends {
        steps: usize,
        forms: usize,
    },
    /// It broke a limit, and now stands for any JSON.
    Broken,
}

pub(super) fn complaint(is_cycle: bool) -> (String, &'static str) {
    match is_cycle {
        true => ("this type is defined by itself".to_owned(), "a type may hold itself only in a property or an item"),
        false => (
            format!("more than {MAX_CHAIN} references and unions follow one another here"),
            "refer to the last of the types directly",
        ),
    }
}

pub(super) fn too_many_forms() -> (String, &'static str) {
    (format!("this union has more than {MAX_FORMS} forms"), "split it, or describe it as `type: any`")
}

impl Registry {
    /// Measures the types from `start` on, and lets each inherit `nullable` and `default`.
    pub(super) fn check_chains(&mut self, start: usize, drafts: &[(Draft, usize)]) {
        self.chains.resize(self.sources.len(), Chain::Unknown);
        for chain in self.chains[start..].iter_mut().filter(|chain| **chain != Chain::Broken) {
            *chain = Chain::Unknown;
        }
        // Depth first without recursion, since a chain may be as long as a file.
        let mut waiting: Vec<_> = (start..self.chains.len()).rev().map(|index| (index, false)).collect();
        while let Some((index, is_leaving)) = waiting.pop() {
            if is_leaving {
                self.chains[index] = self.measure(index, drafts);
            } else if self.chains[index] == Chain::Unknown {
                self.chains[index] = Chain::Open;
                waiting.push((index, true));
                waiting.extend(self.next_types(index).0.into_iter().map(|id| (id.index(), false)));
            }
        }
    }

    /// The types that this one is, or has as forms; and how many other forms it has.
    fn next_types(&self, index: usize) -> (Vec<TypeId>, usize) {
        let Some(named) = self.types.get(TypeId(index as u32)) else { return Default::default() };
        let forms = match &named.schema.kind {
            Kind::Union(forms) => &forms[..],
            _ => std::slice::from_ref(&named.schema),
        };
        let next: Vec<_> =
            forms.iter().filter_map(|form| if let Kind::Ref(id) = form.kind { Some(id) } else { None }).collect();
        let others = forms.len() - next.len();
        (next, others)
    }

    fn measure(&mut self, index: usize, drafts: &[(Draft, usize)]) -> Chain {
        let (next, mut forms) = self.next_types(index);
        let (mut steps, mut problem) = (0, None);
        let types = self.types.listed_mut();
        for id in next {
            match self.chains[id.index()] {
                Chain::Open => problem = Some(complaint(true)),
                Chain::Ends { steps: further, forms: more } => (steps, forms) = (steps.max(further + 1), forms + more),
                _ => forms += 1,
            }
            types[index].schema.nullable |= types[id.index()].schema.nullable;
            if types[index].schema.default.is_none() && types[index].schema.kind == Kind::Ref(id) {
                types[index].schema.default = types[id.index()].schema.default.clone();
            }
        }
        let problem = problem.or((steps > MAX_CHAIN).then(|| complaint(false)));
        let Some((message, help)) = problem.or((forms > MAX_FORMS).then(too_many_forms)) else {
            return Chain::Ends { steps, forms };
        };
        types[index].schema = Schema::default();
        let at = self.sources[index].last().map(|draft| drafts[draft.0].0.at).unwrap_or_default();
        self.report(IssueKind::Error, at, Some(TypeId(index as u32)), message, help);
        Chain::Broken
    }
}
