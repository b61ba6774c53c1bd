//! Tools that have the same parameters, and so share a struct.

use std::any::TypeId;

use matimo::{Decision, ErrorCode, json};

use crate::support::{Reply, Server, client, failure};

matimo::matimo_tools!("tests/tools-alike", warnings = deny);

#[test]
fn each_tools_params_is_a_type_of_its_own_that_works_as_a_struct() {
    use repos::{get, list, shared_params, star};
    assert!(std::any::type_name::<get::Params>().contains("repos::shared_params_::owner_repo_page::Params<0"));
    assert_ne!(TypeId::of::<get::Params>(), TypeId::of::<star::Params>());
    assert_ne!(TypeId::of::<list::Params>(), TypeId::of::<shared_params::Params>());

    let started = star::Params::new().page(2).owner("ada");
    let literal = star::Params { owner: "ada".to_owned(), repo: "notes".to_owned(), page: Some(2) };
    assert_eq!(started.clone().repo("notes"), literal);
    assert_ne!(started.repo("other"), literal);
    assert_eq!(format!("{literal:?}"), r#"Params { owner: "ada", repo: "notes", page: Some(2) }"#);
    assert_eq!(serde_json::from_value::<star::Params>(json!(literal)).unwrap(), literal);
    assert_eq!(list::Params::default(), list::Params::new());
}

#[tokio::test]
async fn a_rule_applies_to_its_own_tool_alone() {
    use repos::{get, star};
    let server = Server::replying([Reply::json("{}")]);
    let client = client(&server).rule(star, |params, _| Decision::Deny(params.repo.to_string())).build().unwrap();
    failure(star(star::Params::new().owner("ada").repo("notes")).with(&client).await, ErrorCode::PolicyDenied);
    get(get::Params::new().owner("ada").repo("notes")).with(&client).await.unwrap();
    assert_eq!(server.only().method, "GET");
}

#[test]
fn they_share_where_the_macro_stands_in_a_function() {
    matimo::matimo_tools!("tests/tools-alike", include = ["repos_get", "repos_star"]);
    assert_eq!(repos::star::Params::new().owner("ada").repo("notes").repo, "notes");
}

#[cfg(feature = "functions")]
#[test]
fn a_shared_struct_has_its_tools_schema() {
    let schema = matimo::schemars::schema_for!(repos::star::Params);
    assert_eq!(schema.get("required"), Some(&json!(["owner", "repo"])));
}
