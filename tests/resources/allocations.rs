//! Guards the cost of a call with a count that does not depend on the clock.

use std::io::{Read, Write};

use matimo::{Client, json};
use stats_alloc::Region;

use crate::{ALLOCATOR, alone};

matimo::matimo_tools!("benches/tools");

const CALLS: usize = 200;

/// A service that allocates nothing once it runs.
fn start_service() -> String {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let origin = format!("http://{}", listener.local_addr().unwrap());
    let reply = b"HTTP/1.1 200 OK\r\ncontent-type: application/json\r\ncontent-length: 10\r\n\r\n{\"ts\":\"1\"}";
    std::thread::spawn(move || {
        let (mut stream, mut buffer) = (listener.accept().unwrap().0, [0; 4096]);
        while let Ok(length @ 1..) = stream.read(&mut buffer) {
            if buffer[length - 1] == b'}' {
                stream.write_all(reply).unwrap();
            }
        }
    });
    origin
}

#[test]
fn a_call_stays_within_its_allocations() {
    let _alone = alone();
    let client = Client::builder()
        .credential("MOCK_URL", start_service())
        .credential("MOCK_TOKEN", "mock-1234567890")
        .build()
        .unwrap();
    let tools = toolset().with(&client);
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let per_call = |call: &dyn Fn()| {
        call();
        let region = Region::new(ALLOCATOR);
        (0..CALLS).for_each(|_| call());
        (region.change().allocations + region.change().reallocations) / CALLS
    };
    let typed = per_call(&|| {
        let params = post_message::Params::new().channel("general").text("hi");
        assert!(runtime.block_on(post_message(params).with(&client)).unwrap().ts.is_some());
    });
    let by_name = per_call(&|| {
        let call = tools.execute("post_message", json!({"channel": "general", "text": "hi"}));
        assert_eq!(runtime.block_on(call).unwrap().raw(), r#"{"ts":"1"}"#);
    });
    // These include reqwest's and hyper's.
    assert!(typed <= 90 && by_name <= 90, "{typed} allocations for a typed call, and {by_name} by name");
}
