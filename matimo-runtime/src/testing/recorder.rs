//! Recording real calls, with nothing in the file that must not be committed.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::{Arc, Mutex};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use matimo_types::json_text;
use reqwest::header::{CONTENT_TYPE, HeaderName, HeaderValue};
use serde_json::Value;

use super::recording::{self, Exchange, RecordedBody, RecordedReply};
use crate::call_info::CallInfo;
use crate::client::{Client, ClientBuilder};
use crate::error::Result;
use crate::preview::Preview;
use crate::reply::{Body, Output};
use crate::secret::{MASK, Redactor, Secret};
use crate::util::unpoisoned;

/// The endings of names, in letters alone, whose values are credentials.
const SENSITIVE_NAMES: [&str; 19] = [
    "accesskey",
    "accesstoken",
    "apikey",
    "apitoken",
    "authorization",
    "authtoken",
    "bearertoken",
    "bottoken",
    "cookie",
    "idtoken",
    "passphrase",
    "password",
    "privatekey",
    "privatetoken",
    "refreshtoken",
    "secret",
    "secretkey",
    "securitytoken",
    "sessiontoken",
];
/// A shorter value may be an ordinary word, so it is masked only under its own name and in its own request.
const MIN_DISTINCTIVE_BYTES: usize = 8;

/// A real client that keeps each call and its reply, for [`Mock::replay`](super::Mock::replay).
///
/// ```no_run
/// # use matimo_runtime::{Client, Toolset, json, testing::Recorder};
/// # async fn record(tools: Toolset) -> matimo_runtime::Result<()> {
/// let recorder = Recorder::new(Client::builder())?;
/// tools.with(recorder.client()).execute("notes_list", json!({})).await?;
/// recorder.save("tests/recordings/notes.json")
/// # }
/// ```
#[derive(Clone)]
pub struct Recorder {
    client: Client,
    log: Arc<Mutex<Log>>,
}

#[derive(Default)]
struct Log {
    exchanges: Vec<Exchange>,
    /// Those of all calls, since one call's reply may hold another's.
    credentials: Vec<Secret>,
    others: Vec<Secret>,
}

impl Recorder {
    /// A recorder whose client is configured by `builder`.
    ///
    /// # Errors
    /// As for [`ClientBuilder::build`].
    pub fn new(mut builder: ClientBuilder) -> Result<Self> {
        let log = Arc::<Mutex<Log>>::default();
        let shared = log.clone();
        builder.0.recorder = Some(Box::new(move |call, request, outcome, secrets| {
            unpoisoned(shared.lock()).add(call, request, outcome, secrets);
        }));
        Ok(Self { client: builder.build()?, log })
    }

    /// The client to give to the code under test. Its calls are really made.
    pub fn client(&self) -> &Client {
        &self.client
    }

    /// Also masks this value, such as a customer's address, wherever it occurs.
    pub fn mask(&self, value: impl Into<String>) -> &Self {
        unpoisoned(self.log.lock()).others.push(Secret::from(value.into()));
        self
    }

    /// Writes the calls so far to a JSON file, replacing any that is there.
    ///
    /// The tools' credentials are masked, and so are cookies and the values of fields with names
    /// such as `access_token` and `password`, in JSON, events and forms. In a reply, such a number
    /// becomes 0.
    ///
    /// # Errors
    /// If the file can't be written.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let log = unpoisoned(self.log.lock());
        let (mut exchanges, mut others) = (log.exchanges.clone(), log.others.clone());
        let mut distinctive = BTreeSet::new();
        for exchange in &mut exchanges {
            let mut found = BTreeSet::new();
            // A masked argument must match any value, while a reply's number must still decode as one.
            let arguments = mask_json_fields(&exchange.arguments.to_string(), &quoted_mask(), &mut found);
            exchange.arguments = serde_json::from_str(&arguments)?;
            edit_texts(exchange, &mut |text| {
                let masked = mask_json_fields(text, "0", &mut found);
                *text = masked.split_inclusive(['\r', '\n']).map(|line| mask_form_fields(line, &mut found)).collect();
            })?;
            let (long, short): (Vec<String>, Vec<String>) =
                found.into_iter().partition(|value| value.len() >= MIN_DISTINCTIVE_BYTES);
            distinctive.extend(long);
            // A URL, a form or a command line holds an argument without its name as a JSON key.
            let short: Vec<Secret> = short.into_iter().map(Secret::from).collect();
            Redactor::for_errors(&short).value(&mut exchange.request);
        }
        others.extend(distinctive.into_iter().map(Secret::from));
        for redactor in [Redactor::for_data(&log.credentials), Redactor::for_errors(&others)] {
            for exchange in &mut exchanges {
                edit_texts(exchange, &mut |text| redactor.json(text))?;
                if let Some(RecordedReply { body: Some(RecordedBody::Base64(text)), .. }) = &mut exchange.reply
                    && let Some(clean) = redactor.for_structure().bytes(&STANDARD.decode(&*text).unwrap_or_default())
                {
                    *text = STANDARD.encode(clean);
                }
            }
        }
        recording::write(path.as_ref(), exchanges)
    }
}

impl Log {
    fn add(&mut self, call: &CallInfo, request: Option<Preview>, outcome: &Result<Output>, secrets: &[Secret]) {
        // A replayed handler doesn't run, so it takes no steps. Their secrets come with its own.
        if call.parent().is_some() {
            return;
        }
        let reply = outcome.as_ref().ok().map(|Output { status, headers, body, .. }| {
            let content_type = headers.get(CONTENT_TYPE).and_then(|value| value.to_str().ok());
            let mut copy = Body::decode(body.bytes().to_vec(), content_type);
            // Now, since text in another charset is saved as bytes.
            copy.redact(&Redactor::for_data(secrets));
            RecordedReply {
                status: *status,
                headers: headers.iter().map(header_line).collect(),
                body: RecordedBody::new(copy),
            }
        });
        self.exchanges.push(Exchange {
            tool: call.tool().to_owned(),
            arguments: call.arguments().clone(),
            request: serde_json::json!(request),
            reply,
            error: outcome.as_ref().err().map(|error| error.clone().redacted(&Redactor::for_errors(secrets)).into()),
        });
        let new: Vec<_> = secrets.iter().filter(|secret| !self.credentials.contains(secret)).cloned().collect();
        self.credentials.extend(new);
    }
}

fn header_line((name, value): (&HeaderName, &HeaderValue)) -> String {
    let value = if is_sensitive(name.as_str()) { MASK.into() } else { String::from_utf8_lossy(value.as_bytes()) };
    format!("{name}: {value}")
}

fn is_sensitive(name: &str) -> bool {
    let letters = name.replace(|c: char| !c.is_ascii_alphabetic(), "").to_ascii_lowercase();
    letters == "token" || SENSITIVE_NAMES.iter().any(|ending| letters.ends_with(ending))
}

fn quoted_mask() -> String {
    Value::from(MASK).to_string()
}

/// Masks the values of sensitive keys in any text that holds JSON, such as an event stream. They
/// are added to `found`, so that they can be masked wherever else they occur.
fn mask_json_fields(text: &str, number_mask: &str, found: &mut BTreeSet<String>) -> String {
    let (mut end, mut follows_sensitive_name) = (0, false);
    // For each open array or object, whether it is an array under a sensitive key.
    let mut containers: Vec<bool> = Vec::new();
    json_text::rewrite_scalars(text, |token| {
        let start = token.as_ptr().addr() - text.as_ptr().addr();
        let mut is_secret = containers.last() == Some(&true);
        // An event's JSON may go on in its next `data:` line.
        for mark in text[end..start].replace("data:", "").chars().filter(|mark| !mark.is_whitespace()) {
            match mark {
                '[' | '{' => containers.push(is_secret && mark == '['),
                ']' | '}' => containers.truncate(containers.len().saturating_sub(1)),
                _ => {}
            }
            is_secret = (follows_sensitive_name && mark == ':') || containers.last() == Some(&true);
            follows_sensitive_name = false;
        }
        (end, follows_sensitive_name) = (start + token.len(), is_sensitive(token));
        let is_number = token.ends_with(|c: char| c.is_ascii_digit());
        // Any other token of one byte is a stray `"` or `-`.
        if !is_secret || (token.len() == 1 && !is_number) {
            return None;
        }
        found.insert(json_text::unquote(token).into_owned());
        Some(if is_number { number_mask.to_owned() } else { quoted_mask() })
    })
}

/// The same for a line that is a form, or an event's data that is one.
fn mask_form_fields(line: &str, found: &mut BTreeSet<String>) -> String {
    let form = line.strip_prefix("data:").unwrap_or(line).trim();
    if form.contains(['"', '<']) || form.split_once('=').is_none_or(|(name, _)| name.contains(' ')) {
        return line.to_owned();
    }
    let mut pairs = Vec::new();
    for pair in form.split('&') {
        match pair.split_once('=').zip(url::form_urlencoded::parse(pair.as_bytes()).next()) {
            Some(((encoded_name, _), (name, value))) if is_sensitive(&name) => {
                found.insert(value.into_owned());
                pairs.push(format!("{encoded_name}={MASK}"));
            }
            _ => pairs.push(pair.to_owned()),
        }
    }
    line.replacen(form, &pairs.join("&"), 1)
}

/// Edits each text of an exchange, and each of its values as JSON text.
fn edit_texts(exchange: &mut Exchange, edit: &mut dyn FnMut(&mut String)) -> Result<()> {
    let details = exchange.error.iter_mut().flat_map(|error| error.details.values_mut());
    for value in [&mut exchange.arguments, &mut exchange.request].into_iter().chain(details) {
        let mut json = value.to_string();
        edit(&mut json);
        *value = serde_json::from_str(&json)?;
    }
    if let Some(error) = &mut exchange.error {
        error.body.iter_mut().chain([&mut error.message]).for_each(&mut *edit);
    }
    let Some(reply) = &mut exchange.reply else { return Ok(()) };
    reply.headers.iter_mut().for_each(&mut *edit);
    match &mut reply.body {
        Some(RecordedBody::Json(raw)) => {
            let mut json = raw.get().to_owned();
            edit(&mut json);
            reply.body = Some(RecordedBody::json(json));
        }
        Some(RecordedBody::Text(text)) => edit(text),
        Some(RecordedBody::Base64(_)) | None => {}
    }
    Ok(())
}
