//! Finds or creates the contact, then creates the lead on it.

use matimo::tools::hubspot::{create_contact, create_record, get_contact};
use matimo::{Context, Error, Result, json};

use super::{Output, Params};

/// HubSpot's id for the link from a lead to its primary contact.
const LEAD_TO_CONTACT: i64 = 578;

pub async fn run(params: Params, context: Context) -> Result<Output> {
    let names: Vec<_> = [&params.firstname, &params.lastname].into_iter().flatten().map(String::as_str).collect();
    let full_name = Some(names.join(" ").trim().to_owned()).filter(|name| !name.is_empty());
    let name = params.hs_lead_name.clone().or(full_name).or(params.email.clone());
    let name = name.ok_or_else(|| Error::invalid_parameter("hs_lead_name", "or `email` must be given"))?;
    let (contact_id, contact_created) = match (&params.contact_id, &params.email) {
        (Some(id), None) => (id.clone(), false),
        (None, Some(email)) => contact(email, &params, &context).await?,
        _ => return Err(Error::invalid_parameter("contact_id", "or `email` must be given, and not both")),
    };

    let kind = create_record::AssociationsItemTypesItem::new()
        .association_category(create_record::AssociationsItemTypesItemAssociationCategory::HubspotDefined)
        .association_type_id(LEAD_TO_CONTACT);
    let link = create_record::AssociationsItem::new()
        .to(create_record::AssociationsItemTo::new().id(&contact_id))
        .types([kind]);
    let lead = create_record::Params::new().object_type("leads").properties(json!({"hs_lead_name": name}));
    let lead = context.call(create_record(lead.associations([link]))).await;
    let lead = lead.map_err(|error| error.with_detail("contact_id", &*contact_id))?.into_output();
    Ok(Output { id: lead.id, properties: lead.properties, contact_id, contact_created })
}

/// The contact's id, and whether it is new.
async fn contact(email: &str, params: &Params, context: &Context) -> Result<(String, bool)> {
    match context.call(get_contact(get_contact::Params::new().id(email).id_property("email"))).await {
        Err(error) if error.status() == Some(404) => {
            let Params { firstname, lastname, phone, company, .. } = params.clone();
            let new = create_contact::Params { email: email.to_owned(), firstname, lastname, phone, company };
            Ok((context.call(create_contact(new)).await?.into_output().id, true))
        }
        found => Ok((found?.into_output().id, false)),
    }
}
