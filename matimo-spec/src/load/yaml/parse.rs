//! Building the tree from the parser's events.
//!
//! Depth is counted as the events come, so reading stops at the first level too many. An alias
//! shares its anchor's children, and is charged for what it would expand to.

use std::borrow::Cow;
use std::collections::HashMap;
use std::rc::Rc;

use granit_parser::{ErrorKind, Event, Marker, Parser, ScalarStyle, StrInput, Tag};

use super::{Entry, Mistake, Node, Yaml, scalar, syntax};
use crate::load::source::Span;

/// What a node counts for beyond its text, when measuring how far aliases expand a file.
const NODE_BYTES: usize = 8;
const EXPANSION_FACTOR: usize = 8;
const EXPANSION_ALLOWANCE: usize = 2 << 20;

/// The documents that are not empty. A mistake that reading can go on after is passed to `refuse`.
pub fn parse<'t>(text: &'t str, max_depth: usize, refuse: &mut dyn FnMut(Mistake)) -> Result<Vec<Node<'t>>, Mistake> {
    let mut builder = Builder {
        text,
        events: Parser::new_from_str(text),
        refuse,
        max_depth,
        anchors: HashMap::new(),
        allowance: text.len() * EXPANSION_FACTOR + EXPANSION_ALLOWANCE,
        size: 0,
        reached: 0,
        entries: Vec::new(),
        order: Vec::new(),
    };
    let mut documents = Vec::new();
    loop {
        match builder.next()? {
            (Event::StreamEnd { .. }, _) => return Ok(documents),
            (event, at) if event.is_node() => {
                documents.extend(Some(builder.node(event, at, 0)?).filter(|node| !node.is_null()));
            }
            _ => {}
        }
    }
}

struct Anchored<'t> {
    node: Node<'t>,
    size: usize,
    height: usize,
}

struct Builder<'t, 'r> {
    text: &'t str,
    events: Parser<'t, StrInput<'t>>,
    refuse: &'r mut dyn FnMut(Mistake),
    max_depth: usize,
    anchors: HashMap<usize, Anchored<'t>>,
    /// How much more aliases may add.
    allowance: usize,
    /// The size of all that has been read, with aliases expanded.
    size: usize,
    /// The greatest depth inside the node that is being read.
    reached: usize,
    /// The entries of every open map. This and `order` save each map some allocations.
    entries: Vec<Entry<'t>>,
    order: Vec<usize>,
}

impl<'t> Builder<'t, '_> {
    fn next(&mut self) -> Result<(Event<'t>, Span), Mistake> {
        let offset = |marker: &Marker| marker.byte_offset().unwrap_or_default();
        match self.events.next() {
            Some(Ok((event, span))) => Ok((event, Span { start: offset(&span.start), end: offset(&span.end) })),
            Some(Err(error)) => Err(match error.kind() {
                // The parser looks ahead, so its own limit may be met before ours.
                ErrorKind::RecursionLimitExceeded => self.too_deep(Span::at(offset(error.marker()))),
                kind => syntax::explain(kind, self.text, offset(error.marker())),
            }),
            None => Err(syntax::explain(&ErrorKind::UnexpectedEof, self.text, self.text.len())),
        }
    }

    fn too_deep(&self, at: Span) -> Mistake {
        let message = format!("the file is nested more than {} levels deep", self.max_depth);
        Mistake::new(at, message, "describe the deepest parts as a plain `type: object`")
    }

    fn reach(&mut self, depth: usize, at: Span) -> Result<(), Mistake> {
        self.reached = self.reached.max(depth);
        if depth > self.max_depth { Err(self.too_deep(at)) } else { Ok(()) }
    }

    /// The node that starts with `event`, inside `depth` lists and maps.
    fn node(&mut self, event: Event<'t>, at: Span, depth: usize) -> Result<Node<'t>, Mistake> {
        if let Some(id) = event.alias_id() {
            return self.alias(id, at, depth);
        }
        if let Some(tag) = event.tag().filter(|tag| tag.handle() != scalar::STANDARD_TAGS) {
            let message = format!("YAML reads `{:.100}` as a tag, and tags are not supported", tag.original());
            let help = "write the value itself, in quotes if it is text that starts with `!`";
            (self.refuse)(Mistake::new(at, message, help));
        }
        let anchor = event.anchor_id();
        let (size_before, reached_before) = (self.size, std::mem::replace(&mut self.reached, depth));
        self.size += NODE_BYTES;
        let node = match event {
            Event::Scalar { value, style, tag, .. } => self.scalar(value, style, tag.as_deref(), at),
            Event::SequenceStart { .. } => self.list(at, depth + 1)?,
            _ => self.map(at, depth + 1)?,
        };
        if let Some(id) = anchor {
            let (size, height) = (self.size - size_before, self.reached - depth);
            self.anchors.insert(id, Anchored { node: node.clone(), size, height });
        }
        self.reached = self.reached.max(reached_before);
        Ok(node)
    }

    fn alias(&mut self, id: usize, at: Span, depth: usize) -> Result<Node<'t>, Mistake> {
        let Some(&Anchored { ref node, size, height }) = self.anchors.get(&id) else {
            let help = "describe the part that repeats as a plain `type: object`";
            return Err(Mistake::new(at, "an alias is used inside its own anchor", help));
        };
        self.allowance = self.allowance.checked_sub(size).ok_or_else(|| {
            let message = format!("aliases make the file more than {EXPANSION_FACTOR} times as large");
            Mistake::new(at, message, "use fewer aliases of parts that hold aliases themselves")
        })?;
        self.size += size;
        let node = node.clone();
        self.reach(depth + height, at).map(|()| node)
    }

    fn scalar(&mut self, mut text: Cow<'t, str>, style: ScalarStyle, tag: Option<&Tag>, mut at: Span) -> Node<'t> {
        if style.is_omitted() {
            (text, at) = (Cow::Borrowed(""), Span::new(at.start, 0));
        } else if (style.is_single_quoted() || style.is_double_quoted()) && at.end - at.start == text.len() + 2 {
            at = Span::new(at.start + 1, text.len());
        }
        self.size += text.len();
        let is_typed = tag.map_or(style.is_plain(), scalar::is_typed);
        Node { at, value: if is_typed { scalar::resolve(text) } else { Yaml::Text(text) } }
    }

    fn list(&mut self, start: Span, depth: usize) -> Result<Node<'t>, Mistake> {
        self.reach(depth, start)?;
        let mut items = Vec::new();
        loop {
            match self.next()? {
                (Event::SequenceEnd { .. }, _) => break,
                (event, at) => items.push(self.node(event, at, depth)?),
            }
        }
        Ok(Node { at: items.first().map_or(start, |item| item.at), value: Yaml::List(items.into()) })
    }

    fn map(&mut self, start: Span, depth: usize) -> Result<Node<'t>, Mistake> {
        self.reach(depth, start)?;
        let first = self.entries.len();
        let mut merges = Vec::new();
        loop {
            let (event, at) = self.next()?;
            let is_merge = match &event {
                Event::MappingEnd { .. } => break,
                Event::Scalar { value, style, .. } => value == "<<" && style.is_plain(),
                _ => false,
            };
            let (key, at) = self.key(event, at, depth)?;
            let (event, value_at) = self.next()?;
            let mut value = self.node(event, value_at, depth)?;
            if value.spelling().is_none() && !matches!(value.value, Yaml::Unquoted(_)) {
                value.at = at;
            }
            match is_merge {
                true => merges.push(value),
                false => self.entries.push(Entry { key, at, value }),
            }
        }
        if let [Entry { key, at, .. }] = &self.entries[first..]
            && self.is_alone_in_braces(*at)
        {
            let node = Node { at: Span::new(at.start - 1, key.len() + 2), value: Yaml::Unquoted(key.clone()) };
            self.entries.pop();
            return Ok(node);
        }
        let own_end = self.entries.len();
        for merged in &merges {
            self.merge(merged);
        }
        let entries = self.take_distinct(first, own_end);
        Ok(Node { at: entries.first().map_or(start, |entry| entry.at), value: Yaml::Map(entries) })
    }

    /// A key as it is spelled, and its place.
    fn key(&mut self, event: Event<'t>, start: Span, depth: usize) -> Result<(Cow<'t, str>, Span), Mistake> {
        let Node { at, value } = self.node(event, start, depth)?;
        match value {
            Yaml::Bool(key) | Yaml::Number(key, _) | Yaml::Text(key) => Ok((key, at)),
            Yaml::Null => Ok((self.text.get(at.start..at.end).unwrap_or_default().into(), at)),
            _ => {
                let help = "put text that starts with `{` in quotes, as in `'{{name}}'`";
                Err(Mistake::new(Span::at(start.start), "YAML reads this as a key that is a map or a list", help))
            }
        }
    }

    fn is_alone_in_braces(&self, key: Span) -> bool {
        self.text.get(key.end..).is_some_and(|after| after.trim_start().starts_with('}'))
            && self.text.get(..key.start).is_some_and(|before| before.trim_end().ends_with('{'))
    }

    fn merge(&mut self, merged: &Node<'t>) {
        match &merged.value {
            Yaml::Map(more) => self.entries.extend_from_slice(more),
            Yaml::List(maps) => maps.iter().for_each(|map| self.merge(map)),
            _ => {
                let help = "write `<<: *name`, where `&name` marks a map";
                (self.refuse)(Mistake::new(merged.at, "`<<` merges only maps", help));
            }
        }
    }

    /// The entries from `first` on, with the earliest of each key. Only a merged one may be a repeat.
    fn take_distinct(&mut self, first: usize, own_end: usize) -> Rc<[Entry<'t>]> {
        let Self { entries, order, refuse, .. } = self;
        order.clear();
        order.extend(first..entries.len());
        order.sort_unstable_by_key(|&index| (entries[index].key.len(), &entries[index].key, index));
        let repeats = order.windows(2).filter(|pair| entries[pair[0]].key == entries[pair[1]].key);
        let mut repeats: Vec<_> = repeats.map(|pair| pair[1]).collect();
        if repeats.is_empty() {
            return entries.drain(first..).collect();
        }
        repeats.sort_unstable();
        for Entry { key, at, .. } in repeats.iter().filter(|&&index| index < own_end).map(|&index| &entries[index]) {
            refuse(Mistake::new(*at, format!("the key `{key:.100}` is given twice"), "keep only one of them"));
        }
        let numbered = entries.drain(first..).zip(first..);
        numbered.filter(|(_, index)| repeats.binary_search(index).is_err()).map(|(entry, _)| entry).collect()
    }
}
