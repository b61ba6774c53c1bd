//! For every example of every HTTP tool in the corpus, the typed call and the call by name make
//! the same request, or fail in the same way.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::mpsc::{Sender, channel};

use matimo::__private::serde::de::DeserializeOwned;
use matimo::{Call, Client, Error, ErrorCode, Preview, Tool, Value};
use matimo_spec::Execution;

/// `None` if no `Params` can hold the arguments.
type Outcome = Option<Result<(), Error>>;

fn typed<P: DeserializeOwned, O>(tool: fn(P) -> Call<O>, arguments: &Value, client: &Client) -> Outcome {
    match tool(P::deserialize(arguments).ok()?).with(client).approved().blocking() {
        // The mock's empty reply fits no output that has required fields.
        Err(error) if error.code() == ErrorCode::UnexpectedReply && error.status() == Some(204) => Some(Ok(())),
        outcome => Some(outcome.map(drop)),
    }
}

fn typed_call(name: &str, arguments: &Value, client: &Client) -> Outcome {
    include!(concat!(env!("OUT_DIR"), "/typed_call.rs"))
}

fn main() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let mock = format!("http://{}", listener.local_addr().unwrap());
    let (record, requests) = channel();
    std::thread::spawn(move || listener.incoming().for_each(|stream| answer(stream.unwrap(), &record)));

    let (tools, built) = (through_macro::toolset(), through_build::toolset());
    assert_eq!(tools.count(), 153);
    let (mut sent, mut refused) = (0, 0);
    for tool in tools.list() {
        assert_eq!(built.get(tool.name()).unwrap().definition(), tool.definition());
        let is_http = matches!(tool.definition().execution, Execution::Http(_));
        for example in tool.definition().examples.iter().filter(|_| is_http) {
            let (arguments, place) = (&example.params, format!("{}: {}", tool.name(), example.name));
            let client = client_for(tool, arguments, &mock);
            let by_name = tool.execute(arguments.clone()).with(&client).approved().blocking().map(drop);
            let sent_by_name: Vec<_> = requests.try_iter().collect();
            match typed_call(tool.name(), arguments, &client) {
                Some(typed) => assert_eq!(format!("{typed:?}"), format!("{by_name:?}"), "{place}"),
                None => assert_eq!(by_name.as_ref().map_err(Error::code), Err(ErrorCode::ValidationFailed), "{place}"),
            }
            assert_eq!(requests.try_iter().collect::<Vec<_>>(), sent_by_name, "{place}");
            assert_eq!(sent_by_name.len(), usize::from(by_name.is_ok()), "{place}");
            *if by_name.is_ok() { &mut sent } else { &mut refused } += 1;
        }
    }
    assert!(sent > 100);
    println!("{sent} examples made the same request both ways, and {refused} were refused both ways");
}

/// A client that sends the example's real origin to the mock. An example whose dry run fails gets
/// no credentials, so it could not be sent even if the real call got further.
fn client_for(tool: &Tool, arguments: &Value, mock: &str) -> Client {
    let builder = Client::builder().environment(false);
    let Ok(Preview::Http { url, .. }) = tool.execute(arguments.clone()).dry_run().blocking() else {
        return builder.build().unwrap();
    };
    let origin = url.splitn(4, '/').take(3).collect::<Vec<_>>().join("/");
    let with_credential = |builder: matimo::ClientBuilder, name: &str| builder.credential(name, "placeholder");
    let names = tool.definition().credentials.iter().map(|credential| credential.name.as_str());
    names.fold(builder, with_credential).base_url(origin, mock).build().unwrap()
}

/// Records one request, byte for byte.
fn answer(mut stream: TcpStream, record: &Sender<String>) {
    let mut reader = BufReader::new(&stream);
    let mut request = String::new();
    while !request.ends_with("\r\n\r\n") {
        assert_ne!(reader.read_line(&mut request).unwrap(), 0);
    }
    let length = request.lines().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
    reader.take(length.unwrap_or(0)).read_to_string(&mut request).unwrap();
    record.send(request).unwrap();
    stream.write_all(b"HTTP/1.1 204 No Content\r\nconnection: close\r\n\r\n").unwrap();
}
