//! Notion keeps a database's rows in its data sources, and queries only those.

use matimo::tools::notion::{get_database, query_data_source};
use matimo::{Context, Error, Result};

use super::{Output, Params};

pub async fn run(params: Params, context: Context) -> Result<Output> {
    let source = data_source(&params.database_id, &context).await?;
    let mut query = serde_json::to_value(params)?;
    if let Some(query) = query.as_object_mut() {
        query.remove("database_id");
        query.insert("data_source_id".to_owned(), source.into());
    }
    Ok(context.call(query_data_source(serde_json::from_value(query)?)).await?.into_output())
}

async fn data_source(id: &str, context: &Context) -> Result<String> {
    let database = match context.call(get_database(get_database::Params::new().database_id(id))).await {
        // `notion_list_databases` gives the ids of data sources, which look just the same.
        Err(error) if error.status() == Some(404) => return Ok(id.to_owned()),
        found => found?.into_output(),
    };
    match &database.data_sources.unwrap_or_default()[..] {
        [source] => Ok(source.id.clone()),
        [] => Err(Error::invalid_parameter("database_id", "has no data source that the integration can read")),
        several => {
            let listed = several.iter().map(|it| format!("{} ({})", it.id, it.name)).collect::<Vec<_>>().join(", ");
            Err(Error::invalid_parameter("database_id", format!("has several data sources, so give one of {listed}")))
        }
    }
}
