use matimo::tools::hubspot;
use matimo::{ErrorCode, Value, json};

use super::{Case, Service};
use crate::support::{Reply, Server};

const OBJECTS: &str = "/crm/objects/2026-09";

fn service() -> Service {
    let refusal =
        json!({"status": "error", "message": "Property values were not valid", "category": "VALIDATION_ERROR"});
    Service {
        tools: hubspot::toolset(),
        origins: &["https://api.hubapi.com"],
        credentials: &[("MATIMO_HUBSPOT_API_KEY", "pat-eu1-token")],
        headers: &[("authorization", "Bearer pat-eu1-token")],
        failure: (Reply::json(refusal).status(400), ErrorCode::ExecutionFailed, "were not valid"),
    }
}

fn record(id: &str) -> Value {
    let time = "2027-01-01T00:00:00Z";
    json!({"id": id, "properties": {"name": null}, "createdAt": time, "updatedAt": time, "archived": false})
}

fn first_page() -> Value {
    json!({"total": 2, "results": [record("1")], "paging": {"next": {"after": "2"}}})
}

fn created(case: Case, path: &str, body: Value, id: &str) -> Case {
    let reply = Reply::json(record(id)).status(201);
    case.sends(&format!("POST {OBJECTS}/{path}")).json(body).replies_with(reply).returns(record(id))
}

/// Reading, listing, updating and deleting are alike for every type of object.
fn usual(one: &str, many: &str, path: &str) -> [Case; 4] {
    let case = |verb: &str, noun: &str, mut arguments: Value| {
        if one == "custom-object" {
            arguments["object_type"] = path.into();
        }
        Case::new(format!("hubspot-{verb}-{noun}").leak(), arguments)
    };
    let list = format!("GET {OBJECTS}/{path}?limit=1&properties=a,b&archived=false");
    [
        case(
            "get",
            one,
            json!({"id": "a+b@x.test", "idProperty": "email", "properties": ["a", "b"], "associations": ["deals"]}),
        )
        .sends(&format!("GET {OBJECTS}/{path}/a%2Bb%40x.test?idProperty=email&properties=a,b&associations=deals"))
        .replies(record("1")),
        case("list", many, json!({"limit": 1, "properties": ["a", "b"], "archived": false}))
            .sends(&list)
            .replies(first_page())
            .sends(&format!("{list}&after=2"))
            .replies(json!({"results": [record("2")]}))
            .yields(json!([record("1"), record("2")])),
        case("update", one, json!({"id": "1", "properties": {"name": ""}}))
            .asks()
            .sends(&format!("PATCH {OBJECTS}/{path}/1"))
            .json(json!({"properties": {"name": ""}}))
            .replies(record("1")),
        case("delete", one, json!({"id": "1"})).asks().sends(&format!("DELETE {OBJECTS}/{path}/1")),
    ]
}

fn lead(case: Case, name: &str, contact_created: bool) -> Case {
    let link =
        json!({"to": {"id": "7"}, "types": [{"associationCategory": "HUBSPOT_DEFINED", "associationTypeId": 578}]});
    created(case, "leads", json!({"properties": {"hs_lead_name": name}, "associations": [link]}), "9").returns(
        json!({"id": "9", "properties": {"name": null}, "contact_id": "7", "contact_created": contact_created}),
    )
}

#[rustfmt::skip]
fn cases() -> Vec<Case> {
    let renamed = |tool, path, arguments, properties: Value| created(Case::new(tool, arguments), path, json!({"properties": properties}), "1");
    let create = |tool, path, properties: Value| renamed(tool, path, properties.clone(), properties);
    let person = json!({"email": "a@x.test", "firstname": "Ada", "lastname": "King", "phone": "+1", "company": "Acme"});
    let find_contact = |arguments| Case::new("hubspot-create-lead", arguments).sends(&format!("GET {OBJECTS}/contacts/a%40x.test?idProperty=email"));
    let links = json!([{"to": {"id": "7"}, "types": [{"associationCategory": "HUBSPOT_DEFINED", "associationTypeId": 202}]}]);
    let search = json!({
        "query": "acme", "properties": ["amount"], "limit": 1, "sorts": [{"propertyName": "amount", "direction": "DESCENDING"}],
        "filterGroups": [{"filters": [{"propertyName": "amount", "operator": "BETWEEN", "value": "1", "highValue": "9"}]}],
    });
    let with = |key: &str, value: &str| { let mut object = search.clone(); object[key] = value.into(); object };
    let mut cases = vec![
        create("hubspot-create-company", "companies", json!({"name": "Acme", "domain": "acme.test"})),
        create("hubspot-create-contact", "contacts", person.clone()),
        create("hubspot-create-deal", "0-3", json!({"dealname": "D", "dealstage": "s", "pipeline": "p", "amount": "10.50", "closedate": "2027-02-01"})),
        create("hubspot-create-invoice", "invoices", json!({"hs_currency": "EUR"})),
        create("hubspot-create-line-item", "line_items", json!({"name": "Seat", "quantity": "3", "price": "9.90", "description": "d", "hs_product_id": "4"})),
        create("hubspot-create-product", "products", json!({"name": "Seat", "price": "9.90", "description": "d", "hs_sku": "S1"})),
        renamed("hubspot-create-custom-object", "2-1", json!({"object_type": "2-1", "name": "n", "description": "d"}), json!({"name": "n", "description": "d"})),
        renamed("hubspot-create-order", "orders",
            json!({"ordernumber": "SO-1", "amount": 30, "currency": "USD", "orderdate": "2027-01-01", "status": "Paid"}),
            json!({"hs_order_name": "SO-1", "hs_total_price": "30", "hs_currency_code": "USD", "hs_external_created_date": "2027-01-01", "hs_external_order_status": "Paid"})),
        renamed("hubspot-create-ticket", "tickets",
            json!({"subject": "S", "description": "d", "priority": "HIGH", "ticketstatus": "3", "pipeline": "0"}),
            json!({"subject": "S", "content": "d", "hs_ticket_priority": "HIGH", "hs_pipeline_stage": "3", "hs_pipeline": "0"})),
        renamed("hubspot-create-ticket", "tickets", json!({"subject": "S"}), json!({"subject": "S", "hs_pipeline_stage": "1"})),
        lead(Case::new("hubspot-create-lead", json!({"contact_id": "7", "hs_lead_name": "Demo"})), "Demo", false),
        lead(find_contact(json!({"email": "a@x.test"})).replies(record("7")), "a@x.test", false),
        lead(created(find_contact(person.clone()).replies_with(Reply::empty(404)), "contacts", json!({"properties": person}), "7"), "Ada King", true),
        created(Case::new("hubspot-create-record", json!({"object_type": "notes", "properties": {"hs_note_body": "b"}, "associations": links})),
            "notes", json!({"properties": {"hs_note_body": "b"}, "associations": links}), "1"),
        Case::new("hubspot-search-records", with("object_type", "deals"))
            .sends(&format!("POST {OBJECTS}/deals/search")).json(search.clone()).replies(first_page())
            .sends(&format!("POST {OBJECTS}/deals/search")).json(with("after", "2")).replies(json!({"total": 2, "results": [record("2")]}))
            .yields(json!([record("1"), record("2")])),
        Case::new("hubspot-associate-records", json!({"from_type": "contacts", "from_id": "1", "to_type": "deals", "to_id": "2"}))
            .sends(&format!("PUT {OBJECTS}/contacts/1/associations/default/deals/2")).replies(json!({"status": "COMPLETE"})),
        Case::new("hubspot-list-pipelines", json!({"object_type": "deals"}))
            .sends("GET /crm/pipelines/2026-09/deals").replies(json!({"results": [{"id": "default", "stages": [{"id": "closedwon"}]}]})),
        Case::new("hubspot-list-properties", json!({"object_type": "deals"}))
            .sends("GET /crm/properties/2026-09/deals").replies(json!({"results": [{"name": "amount", "type": "number"}]})),
    ];
    for one in ["contact", "invoice", "lead", "line-item", "order", "product", "ticket"] {
        cases.extend(usual(one, &format!("{one}s"), &format!("{one}s").replace('-', "_")));
    }
    cases.extend(usual("deal", "deals", "0-3"));
    cases.extend(usual("company", "companies", "companies"));
    cases.extend(usual("custom-object", "custom-objects", "2-1"));
    cases
}

#[tokio::test]
async fn every_tool_keeps_to_the_contract() {
    service().check(cases()).await;
}

#[tokio::test]
async fn a_lead_needs_exactly_one_way_to_its_contact() {
    let server = Server::start();
    let named = || hubspot::create_lead::Params::new().hs_lead_name("Demo");
    for params in [named(), named().contact_id("7").email("a@x.test")] {
        let error = hubspot::create_lead(params).with(&service().client(&server)).await.unwrap_err();
        assert_eq!(error.code(), ErrorCode::InvalidParameter);
    }
    assert_eq!(server.take(), []);
}

#[tokio::test]
async fn the_daily_limit_ends_a_call_at_once_and_the_limit_on_searches_is_waited_out() {
    for (policy, limit, requests) in [("DAILY", "daily", 1), ("SECONDLY", "secondly", 2)] {
        let refusal = json!({"message": format!("You have reached your {limit} limit."), "policyName": policy});
        let server = Server::replying([Reply::json(refusal).status(429), Reply::json(record("1"))]);
        let call = hubspot::create_company(hubspot::create_company::Params::new().name("Acme"));
        let outcome = call.with(&service().client(&server)).await;
        assert_eq!((outcome.is_ok(), server.take().len()), (requests == 2, requests), "{limit}");
    }
}
