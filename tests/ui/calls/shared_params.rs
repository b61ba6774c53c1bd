matimo::matimo_tools!("tools/alike", warnings = allow);

fn main() {
    let _ = notes::remove(notes::remove::Params::new());
    let _ = notes::remove(notes::read::Params::new().id(1));
}
