matimo::matimo_tools!("tools/shop");

fn main() {
    let _ = pay::Params::new().method(types::Card::new());
}

fn _forgets_other(paid: types::Payment) {
    match paid.method {
        types::Method::Card(_) | types::Method::Cash(_) => {}
    }
}
