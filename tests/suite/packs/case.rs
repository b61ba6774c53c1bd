//! One call of a tool: its arguments, the requests that it must send, and the replies to them.

use matimo::Value;

use super::plain;
use crate::support::{Received, Reply};

pub struct Case {
    pub(super) tool: &'static str,
    pub(super) arguments: Value,
    pub(super) asks: bool,
    pub(super) lookup: Value,
    pub(super) exchanges: Vec<Exchange>,
    pub(super) result: Value,
    pub(super) items: Option<Value>,
}

pub(super) struct Exchange {
    method: String,
    path: String,
    query: Vec<(String, String)>,
    headers: Vec<(&'static str, Option<&'static str>)>,
    body: Body,
    reply: Reply,
}

enum Body {
    Json(Value),
    Form(Vec<(String, String)>),
    Bytes(Vec<u8>),
    Checked(fn(&Received)),
}

impl Case {
    pub fn new(tool: &'static str, arguments: Value) -> Self {
        Self {
            tool,
            arguments,
            asks: false,
            lookup: Value::Null,
            exchanges: Vec::new(),
            result: Value::Null,
            items: None,
        }
    }

    /// The call needs approval. Any other must go ahead without it.
    pub fn asks(self) -> Self {
        Self { asks: true, ..self }
    }

    /// The call needs approval, and first reads this to show the approver.
    pub fn asks_about(self, lookup: Value) -> Self {
        Self { asks: true, lookup, ..self }
    }

    /// Adds a request, such as `GET /a%20b?q=c d`: its path as it is sent, and its query decoded and
    /// in any order. Until more is said, it has no body and is answered with an empty 204.
    pub fn sends(mut self, line: &str) -> Self {
        let (method, target) = line.split_once(' ').unwrap();
        let (path, query) = target.split_once('?').unwrap_or((target, ""));
        self.exchanges.push(Exchange {
            method: method.to_owned(),
            path: path.to_owned(),
            query: pairs(query),
            headers: Vec::new(),
            body: Body::Bytes(Vec::new()),
            reply: Reply::empty(204),
        });
        self
    }

    /// The request's header has this value, or with `None` is not sent.
    pub fn header(self, name: &'static str, value: impl Into<Option<&'static str>>) -> Self {
        self.last(|exchange| exchange.headers.push((name, value.into())))
    }

    pub fn json(self, body: Value) -> Self {
        self.last(|exchange| exchange.body = Body::Json(body))
    }

    /// The request's JSON body is the arguments, other than those named.
    pub fn arguments_except(self, names: &[&str]) -> Self {
        let mut body = self.arguments.clone();
        body.as_object_mut().unwrap().retain(|name, _| !names.contains(&name.as_str()));
        self.json(body)
    }

    /// The request's form body, decoded and in any order.
    pub fn form(self, body: &str) -> Self {
        self.last(|exchange| exchange.body = Body::Form(pairs(body)))
    }

    pub fn bytes(self, body: impl Into<Vec<u8>>) -> Self {
        self.last(|exchange| exchange.body = Body::Bytes(body.into()))
    }

    /// For a body that needs assertions of its own.
    pub fn body_passes(self, check: fn(&Received)) -> Self {
        self.last(|exchange| exchange.body = Body::Checked(check))
    }

    /// Answers the request with this JSON, which the call returns unless [`Self::returns`] follows.
    pub fn replies(self, body: Value) -> Self {
        self.replies_with(Reply::json(&body)).returns(body)
    }

    pub fn replies_with(self, reply: Reply) -> Self {
        self.last(|exchange| exchange.reply = reply)
    }

    pub fn returns(self, result: Value) -> Self {
        Self { result, ..self }
    }

    /// The requests are the pages of a listing, which holds these items in all.
    pub fn yields(self, items: Value) -> Self {
        Self { items: Some(items), ..self }
    }

    fn last(mut self, change: impl FnOnce(&mut Exchange)) -> Self {
        change(self.exchanges.last_mut().expect("`sends` comes first"));
        self
    }

    pub(super) fn replies_in_turn(&self) -> impl Iterator<Item = Reply> {
        self.exchanges.iter().map(|exchange| exchange.reply.clone())
    }

    /// The arguments' names, and the keys of later pages, whose arguments come from the replies.
    pub(super) fn names_used(&self) -> Vec<String> {
        let mut names: Vec<_> = self.arguments.as_object().unwrap().keys().collect();
        for page in self.exchanges.iter().skip(1).filter(|_| self.items.is_some()) {
            names.extend(page.query.iter().map(|(key, _)| key));
            if let Body::Json(Value::Object(body)) = &page.body {
                names.extend(body.keys());
            }
        }
        names.into_iter().map(|name| plain(name)).collect()
    }
}

impl Exchange {
    pub(super) fn is_write(&self) -> bool {
        self.method != "GET"
    }

    pub(super) fn check(&self, tool: &str, request: &Received, usual_headers: &[(&'static str, &'static str)]) {
        assert_eq!((&*request.method, request.path()), (&*self.method, &*self.path), "{tool}");
        self.check_query(tool, request);
        let usual = usual_headers.iter().filter(|(name, _)| self.headers.iter().all(|(own, _)| own != name));
        for (name, value) in usual.map(|(name, value)| (*name, Some(*value))).chain(self.headers.iter().copied()) {
            assert_eq!(request.header(name), value, "{tool}: {name}");
        }
        let media_type = request.header("content-type").and_then(|value| value.split(';').next());
        match &self.body {
            Body::Json(body) => assert_eq!((media_type, &request.json()), (Some("application/json"), body), "{tool}"),
            Body::Form(body) => {
                assert_eq!(request.header("content-type"), Some("application/x-www-form-urlencoded"), "{tool}");
                assert_eq!(sorted(request.form()), *body, "{tool}");
            }
            Body::Bytes(body) => assert_eq!(request.body, *body, "{tool}"),
            Body::Checked(check) => check(request),
        }
    }

    pub(super) fn check_query(&self, tool: &str, request: &Received) {
        assert_eq!(sorted(request.query()), self.query, "{tool}");
    }
}

fn pairs(text: &str) -> Vec<(String, String)> {
    let pairs = text.split('&').filter_map(|pair| pair.split_once('='));
    sorted(pairs.map(|(key, value)| (key.to_owned(), value.to_owned())).collect())
}

/// By key alone, so that the values of a repeated key keep their order.
fn sorted(mut pairs: Vec<(String, String)>) -> Vec<(String, String)> {
    pairs.sort_by(|a, b| a.0.cmp(&b.0));
    pairs
}
