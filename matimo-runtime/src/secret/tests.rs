use base64::Engine;
use base64::engine::general_purpose::{STANDARD, URL_SAFE};
use serde_json::json;

use super::*;

fn masked(redactor: Redactor<'_>, text: &str) -> String {
    let mut text = text.to_owned();
    redactor.json(&mut text);
    text
}

fn in_error(secret: &str, text: &str) -> String {
    masked(Redactor::for_errors(&[secret.into()]), text)
}

fn in_data(secret: &str, text: &str) -> String {
    masked(Redactor::for_data(&[Secret::from(secret).named("KEY")]), text)
}

#[test]
fn every_spelling_is_masked() {
    for (secret, spellings) in [
        ("ab/cd+ef gh=", &["ab%2Fcd%2Bef%20gh%3D", "ab/cd%2bef+gh%3d", "ab%252Fcd%252Bef%2520gh%253D"][..]),
        ("ab/cd+ef gh=", &[r"ab\\\/cd\u002Bef gh\x3d", "ab&#x2F;cd&#43;ef&nbsp;gh&equals;", "ab/cd+ef=20gh=3D"]),
        ("<a&b>'long'", &["&lt;a&amp;b&gt;&#039;long&apos;", "&amp;lt;a&amp;amp;b&amp;gt;''long''"]),
        ("left&right", &[r"left\u0026amp;right", "6c656674267269676874", "6C656674267269676874"]),
        ("pässw😀rd", &[r"p\u00e4ssw\ud83d\ude00rd", "p&auml;ssw&#128512;rd", r"p\xc3\xa4ssw%F0%9F%98%80rd"]),
    ] {
        for spelling in spellings.iter().chain([&secret]) {
            assert_eq!(in_error(secret, &format!("key {spelling}!")), "key ***!");
            assert_eq!(in_data(secret, &format!("key {spelling}!")), "key [redacted:KEY]!");
        }
    }
    assert_eq!(in_error("ab/cd+ef gh=", r#"{"a": "ab\/cd\u002Bef gh=", "n": 1.10}"#), r#"{"a": "***", "n": 1.10}"#);
}

#[test]
fn base64_is_masked_at_every_alignment() {
    for prefix in ["", "a", "ab", "Bearer "] {
        for engine in [STANDARD, URL_SAFE] {
            let left = in_error("s3cret>>>???value", &engine.encode(format!("{prefix}s3cret>>>???value")));
            let after_mask = left.split_once(MASK).expect("a mask").1;
            assert!(after_mask.len() <= 4 && left.len() <= prefix.len() * 4 / 3 + 11, "{left}");
        }
    }
}

#[test]
fn in_an_error_only_the_shortest_secrets_spare_longer_words() {
    assert_eq!(in_error("pass", "passport pass"), "passport ***");
    assert_eq!(in_error("password", "passwordless"), "***less");
    assert_eq!(in_error("1234", r#"{"pin": 1234, "id": 12345}"#), r#"{"pin": "***", "id": 12345}"#);
}

#[test]
fn in_data_a_short_secret_spares_words_keys_and_numbers() {
    for (secret, text) in [
        ("password", r#"{"password" : true, "text": "passwordless"}"#),
        ("password", r#"{"stdout": "{\"password\": 1}"}"#),
        ("password", &STANDARD.encode("a passwordless login")),
        ("12345678", r#"{"id": 912345678, "pin": 12345678, "text": "0.12345678 and 12345678.5"}"#),
    ] {
        assert_eq!(in_data(secret, text), text);
    }
    assert_eq!(in_data("admin", r#"["Ask the\nadmin."]"#), r#"["Ask the\n[redacted:KEY]."]"#);
    let long = "1234567890123456";
    assert_eq!(in_data(long, &format!(r#"{{"x{long}": {long}}}"#)), r#"{"x[redacted:KEY]": "[redacted:KEY]"}"#);
}

#[cfg(feature = "streaming")]
#[test]
fn a_stream_is_masked_as_the_whole_would_be_wherever_it_is_divided() {
    let secrets = [Secret::from("s3cret/value-0123").named("KEY"), Secret::from("admin").named("PASSWORD")];
    let redactor = Redactor::for_data(&secrets);
    let line = "s3cret/value-0123 sysadmin admin administrator s3cret%2Fvalue-0123";
    let text = format!("{}\n{line}", [line; 40].join(" "));
    for size in (1..80).chain([1000, 5000]) {
        let mut stream = StreamRedactor::new(redactor);
        let mut clean: Vec<u8> = text.as_bytes().chunks(size).flat_map(|chunk| stream.push(chunk)).collect();
        clean.extend(stream.finish());
        assert_eq!(Some(clean), redactor.bytes(text.as_bytes()), "chunks of {size}");
    }
    assert_eq!(StreamRedactor::new(redactor).push(b"a whole line\ns3cr"), b"a whole line\n");
}

#[test]
fn a_secret_is_masked_however_deep_json_is_quoted() {
    let quote = |json: String, _| format!("[\"{}\"]", json.replace('\\', "\\u005c").replace('"', "\\u0022"));
    let secret = "s3cret-value-0123";
    assert!(!in_data(secret, &(0..300).fold(secret.to_owned(), quote)).contains("s3cret"));
}

#[test]
fn a_mask_is_found_anywhere_in_an_argument() {
    let encoded = ["", "a", "ab"].map(|prefix| json!(STANDARD.encode(format!("{prefix}[redacted:KEY]"))));
    for argument in
        [json!(["a", {"b": "[redacted:] [redacted:KEY]."}]), json!({"[redacted:KEY]": 1})].iter().chain(&encoded)
    {
        assert_eq!(mask_in_argument(argument).as_deref(), Some("[redacted:KEY]"));
    }
    assert_eq!(mask_in_argument(&json!(["[redacted]", "[redacted: by the court]", "***"])), None);
}

#[test]
fn a_url_shows_only_its_host() {
    for (url, shown) in [
        ("https://example.com/", "https://example.com/"),
        ("https://example.com/hooks/T0/abc?sig=1", "https://example.com/***"),
        ("https://example.com?key=abc", "https://example.com?***"),
        ("https://key@example.com", "https://***@example.com"),
        ("postgres://me:p/a@ss@db/app", "postgres://***@db/***"),
        ("https://example.com/to/ada@example.com", "https://example.com/***"),
        ("example.com/hooks/abc", "example.com/***"),
        ("app:s3cret@tcp(db:3306)/shop", "***@tcp(db:3306)/***"),
        ("postgres://me:cGFzcw==@db", "postgres://***@db"),
        ("ada@example.com", "ada@example.com"),
    ] {
        assert_eq!(shown_setting(url, true), shown);
    }
    let secrets = url_secrets("URL", "https://example.com/rest/api/2/s3cret-value", true);
    let echo = "/rest/api/2/s3cret-value/x";
    assert_eq!(masked(Redactor::for_data(&secrets), echo), "/rest/api/2/[redacted:URL]/x");
    assert_eq!(masked(Redactor::for_errors(&secrets), echo), "***/x");
}

#[test]
fn a_connection_string_hides_its_password() {
    for value in [
        "host=db user=app password=hunter2-42",
        "Server=db;User Id=app@db;Password=hunter2-42",
        "Server=tcp:db;User Id=app@db;Password='hunter2-42'",
        "jdbc:sqlserver://db:1433;user=app;password={hunter2-42}",
    ] {
        assert_eq!(shown_setting(value, true), "***");
        let secrets = url_secrets("DB_URL", value, true);
        assert_eq!(masked(Redactor::for_data(&secrets), "with hunter2-42"), "with [redacted:DB_URL]", "{value}");
    }
}

#[test]
fn a_mask_is_found_in_base64_that_is_unpadded_or_wrapped() {
    let encoded = URL_SAFE.encode("???>>> [redacted:KEY] and so on");
    for text in [encoded.trim_end_matches('=').to_owned(), format!("{}\r\n{}\n", &encoded[..16], &encoded[16..])] {
        assert_eq!(mask_in_argument(&json!(text)).as_deref(), Some("[redacted:KEY]"), "{text}");
    }
}
