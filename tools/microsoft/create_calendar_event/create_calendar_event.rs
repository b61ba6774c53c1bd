//! Gives each address the shape of an attendee, and requires approval before anyone is invited.

use matimo::{Context, Error, Result, json};

use super::{Output, Params};
use crate::microsoft::recipients;

matimo::matimo_tools!("tools/microsoft/create_calendar_event/steps", warnings = deny);

pub async fn run(params: Params, context: Context) -> Result<Output> {
    let local = |name, time: &str| match time.strip_suffix('Z') {
        Some(_) if params.timezone.as_deref() != Some("UTC") => {
            Err(Error::invalid_parameter(name, "ends in Z, which means UTC, but `timezone` names another zone"))
        }
        bare => Ok(bare.unwrap_or(time).to_owned()),
    };
    let (start, end) = (local("start", &params.start)?, local("end", &params.end)?);
    let mut attendees = recipients(params.attendees);
    for attendee in attendees.iter_mut().flatten() {
        context.require_approval("it sends invitations")?;
        attendee["type"] = "required".into();
    }
    let event = create_event::Params {
        subject: params.subject,
        start,
        end,
        timezone: params.timezone,
        body: params.body.map(|text| json!({"contentType": "text", "content": text})),
        attendees,
        location: params.location,
        is_online_meeting: params.is_online_meeting,
        transaction_id: params.transaction_id,
    };
    let event = context.call(create_event(event)).await?.into_output();
    Ok(Output {
        event_id: event.id,
        web_link: event.web_link,
        join_url: event.online_meeting.and_then(|it| it.join_url),
    })
}
