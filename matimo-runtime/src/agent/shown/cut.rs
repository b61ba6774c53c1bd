//! Cutting JSON text to a size. It stays valid, and every value that remains is as it came, but for
//! the ends of strings, arrays and objects.

use std::borrow::Cow;
use std::ops::ControlFlow;

use matimo_spec::validate::scalar_ranges;
use matimo_types::json_text;
use serde_json::Value;

/// Each level is read again, so what is too large below this depth is left out whole.
const MAX_DEPTH: usize = 16;
const MAX_OMISSIONS_NAMED: usize = 8;
/// When an object's values must share its room, less than this shows nothing of use.
const MIN_SHARE: usize = 64;

#[derive(Default)]
pub(super) struct Cut {
    pub json: String,
    /// What was left out, in words.
    pub omissions: Vec<String>,
    /// The position of the first thing that was left out, as a `start` for the next part.
    pub rest: Option<Vec<usize>>,
}

/// Valid JSON text in at most `limit` bytes (but at least `null`).
///
/// With no `start`, it is an overview, in which small fields stay wherever they are. Otherwise it
/// is what comes next in the text from `start`: an index at each level, and last perhaps in a string.
pub(super) fn cut(json: Cow<'_, str>, limit: usize, start: &[usize]) -> Cut {
    let json = if json.len() > limit || !start.is_empty() { without_spaces(&json) } else { json.into_owned() };
    if json.len() <= limit && start.is_empty() {
        return Cut { json, ..Cut::default() };
    }
    let mut cutter = Cutter { is_overview: start.is_empty(), ..Cutter::default() };
    if !cutter.value(&json, limit, "$", start) {
        return Cut { json: "null".to_owned(), omissions: vec!["all of it".to_owned()], rest: None };
    }
    if cutter.unnamed > 0 {
        cutter.omissions.push(format!("parts of {} more values", cutter.unnamed));
    }
    Cut { json: cutter.kept, omissions: cutter.omissions, rest: cutter.rest }
}

fn without_spaces(json: &str) -> String {
    let (mut compact, mut copied) = (String::with_capacity(json.len()), 0);
    for scalar in scalar_ranges(json).chain(std::iter::once(json.len()..json.len())) {
        compact.extend(json[copied..scalar.start].split_ascii_whitespace());
        copied = scalar.end;
        compact += &json[scalar];
    }
    compact
}

#[derive(Default)]
struct Cutter {
    is_overview: bool,
    kept: String,
    /// The index at each level of the value being written.
    position: Vec<usize>,
    rest: Option<Vec<usize>>,
    omissions: Vec<String>,
    unnamed: usize,
}

impl Cutter {
    /// Writes as much of the value as fits in `room`, or nothing if it can't be shortened that far.
    fn value(&mut self, json: &str, room: usize, path: &str, start: &[usize]) -> bool {
        match json.as_bytes().first() {
            _ if json.len() <= room && start.is_empty() => self.kept.push_str(json),
            _ if room < "[]".len() || self.position.len() > MAX_DEPTH => return false,
            Some(b'"') => return self.string(json, room, path, start.first().copied().unwrap_or(0)),
            Some(b'{') if self.is_overview => self.object(json, room, path),
            Some(b'[' | b'{') => self.children_in_order(json, room, path, start),
            _ => return false,
        }
        true
    }

    /// Writes a label and as much of a child as fits with it, or nothing.
    fn child(&mut self, index: usize, label: &str, json: &str, room: usize, path: &str, start: &[usize]) -> bool {
        let before = self.kept.len();
        self.kept.push_str(label);
        self.position.push(index);
        let is_written = room.checked_sub(label.len()).is_some_and(|room| self.value(json, room, path, start));
        self.position.pop();
        if !is_written {
            self.kept.truncate(before);
        }
        is_written
    }

    fn rest_starts_at(&mut self, index: usize) {
        let position = [&self.position[..], &[index]].concat();
        if self.rest.as_ref().is_none_or(|rest| position < *rest) {
            self.rest = Some(position);
        }
    }

    fn omit(&mut self, count: usize, total: usize, what: &str, path: &str) {
        match count {
            0 => {}
            _ if self.omissions.len() == MAX_OMISSIONS_NAMED => self.unnamed += 1,
            _ => self.omissions.push(format!("{count} of the {total} {what} {path}")),
        }
    }

    fn string(&mut self, json: &str, room: usize, path: &str, first: usize) -> bool {
        let text = json_text::unquote(json);
        let mut used = r#""""#.len();
        let fits = |c: &char| {
            used += match c {
                '"' | '\\' | '\n' | '\r' | '\t' => 2,
                ..' ' => r"\u0000".len(),
                _ => c.len_utf8(),
            };
            used <= room
        };
        let part: String = text.chars().skip(first).take_while(fits).collect();
        let (end, total) = (first.saturating_add(part.chars().count()), text.chars().count());
        if end < total {
            if part.is_empty() && !self.is_overview {
                return false;
            }
            self.rest_starts_at(end);
            self.omit(total - end, total, "characters, from the end of", path);
        }
        self.kept += &Value::from(part).to_string();
        true
    }

    /// Keeps whole items or entries from `start` on. Only the first, if too large by itself, is cut.
    fn children_in_order(&mut self, json: &str, room: usize, path: &str, start: &[usize]) {
        let is_array = json.starts_with('[');
        let (first, inner_start) = start.split_first().map_or((0, start), |(first, inner)| (*first, inner));
        let end = self.kept.len() + room - "]".len();
        self.kept.push(if is_array { '[' } else { '{' });
        let (mut shown, mut total) = (0, 0);
        json_text::each_child(json, |key, child| {
            let label = || if is_array { String::new() } else { label(key) };
            if total == first {
                let path = if is_array { format!("{path}[{first}]") } else { format!("{path}.{}", key_in_note(key)) };
                shown += usize::from(self.child(first, &label(), child, end - self.kept.len(), &path, inner_start));
            } else if shown > 0 && first + shown == total {
                let label = label();
                if self.kept.len() + ",".len() + label.len() + child.len() <= end {
                    self.kept.extend([",", &label, child]);
                    shown += 1;
                }
            }
            total += 1;
            ControlFlow::<()>::Continue(())
        });
        self.kept.push(if is_array { ']' } else { '}' });
        // A child that had all the room there is and still can't be shown must not hold up the rest.
        let next = first.saturating_add(if self.is_overview { shown } else { shown.max(1) });
        if next < total {
            self.rest_starts_at(next);
        }
        let what = if is_array { "items, from the end of" } else { "fields of" };
        self.omit(total.saturating_sub(first + shown), total, what, path);
    }

    /// Keeps small values whole wherever they are, as a count or a cursor after a long list does,
    /// and shares the remaining room among the large ones.
    fn object(&mut self, json: &str, room: usize, path: &str) {
        let entries = json_text::entries(json);
        let mut room = room - "{}".len();
        let mut least = 0;
        let mut chosen = Vec::new();
        for (key, child) in &entries {
            let label = label(key);
            let (overhead, wanted) = (label.len() + ",".len(), child.len().min(MIN_SHARE));
            if overhead + least + wanted > room && (!chosen.is_empty() || overhead > room) {
                break;
            }
            (room, least) = (room - overhead, least + wanted);
            chosen.push((key, label, *child));
        }
        let share = largest_share(chosen.iter().map(|(.., child)| child.len()).collect(), room);
        self.kept.push('{');
        let mut shown = 0;
        if chosen.len() < entries.len() {
            self.rest_starts_at(chosen.len());
        }
        for (index, (key, label, child)) in chosen.into_iter().enumerate() {
            let label = [if shown == 0 { "" } else { "," }, &label].concat();
            let path = format!("{path}.{}", key_in_note(key));
            if self.child(index, &label, child, share.saturating_add(label.len()), &path, &[]) {
                shown += 1;
            } else {
                self.rest_starts_at(index);
            }
        }
        self.kept.push('}');
        self.omit(entries.len() - shown, entries.len(), "fields of", path);
    }
}

fn label(key: &str) -> String {
    format!("{}:", Value::from(key))
}

/// The largest cap on each size under which all of them together fit in `room`.
fn largest_share(mut sizes: Vec<usize>, mut room: usize) -> usize {
    sizes.sort_unstable();
    for (position, size) in sizes.iter().enumerate() {
        let share = room / (sizes.len() - position);
        if *size > share {
            return share;
        }
        room -= size;
    }
    usize::MAX
}

/// A model trusts a note more than data, so a service's key can't write sentences in one.
pub(super) fn key_in_note(key: &str) -> String {
    key.chars().take(40).map(|c| if c.is_alphanumeric() || "_-.@$".contains(c) { c } else { '?' }).collect()
}
