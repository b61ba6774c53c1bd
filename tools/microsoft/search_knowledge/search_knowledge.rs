//! Search can be confined only to an address, so a site's or a drive's is looked up first.

use matimo::{Context, Error, Result};

use super::{Output, OutputResultsItem, Params};

matimo::matimo_tools!("tools/microsoft/search_knowledge/steps", warnings = deny);

pub async fn run(params: Params, context: Context) -> Result<Output> {
    let mut paths = String::new();
    for (kind, id) in [("sites", params.site_id), ("drives", params.drive_id)] {
        let Some(id) = id else { continue };
        let url = context.call(locate(locate::Params::new().kind(kind).id(id))).await?.into_output().web_url;
        let url = url.ok_or_else(|| Error::failed("Microsoft Graph did not give the address to search under"))?;
        // The index holds addresses decoded. Without the last slash, `/sites/hr` would match `/sites/hr-old` too.
        let path = percent_encoding::percent_decode_str(url.trim_end_matches('/')).decode_utf8_lossy();
        paths += &format!(" AND path:\"{}/\"", path.replace('"', "\"\""));
    }
    let request = search::Params {
        query: params.query,
        template: (!paths.is_empty()).then(|| format!("({{searchTerms}}){paths}")),
        entity_types: params.entity_types.map(|kinds| kinds.iter().map(ToString::to_string).collect()),
        from: params.from,
        size: params.top,
    };
    let answers = context.call(search(request)).await?.into_output().value.unwrap_or_default();
    let found = answers.into_iter().filter_map(|answer| answer.hits_containers).flatten().next().unwrap_or_default();
    let results = found.hits.into_iter().flatten().map(|hit| {
        let resource = hit.resource.unwrap_or_default();
        OutputResultsItem {
            id: resource.id,
            drive_id: resource.parent_reference.and_then(|parent| parent.drive_id),
            name: resource.name.or(resource.display_name),
            summary: hit.summary,
            web_url: resource.web_url,
            last_modified: resource.last_modified_date_time,
            rank: hit.rank,
        }
    });
    Ok(Output { results: results.collect(), total_count: found.total, has_more: found.more_results_available })
}
