//! A multi-tenant support desk. With no arguments, it gives a tour of itself.

mod desk;
mod model;
mod shop;
mod staff;
mod tour;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

#[tokio::main]
async fn main() -> Result<()> {
    match &std::env::args().skip(1).collect::<Vec<_>>()[..] {
        [] => tour::run().await,
        [command, data, shop] if command == "serve" => desk::serve(data.as_ref(), shop).await,
        _ => Err("usage: support-desk [serve DATA_FOLDER SHOP_URL]".into()),
    }
}
