matimo::matimo_tools!("tools/shop", formats = { "uid" = u128 }, replace = { types::Paymnet = u8 }, warnings = deny);

mod malformed {
    matimo::matimo_tools!("tools/shop", formats = { uuid = u128 });
}

fn main() {}
