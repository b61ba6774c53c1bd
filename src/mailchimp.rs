//! What the handlers of the `mailchimp` pack share.

use crate::approval_text::marked_lines;
use crate::{Context, Result};

mod lookups {
    crate::matimo_tools!("tools/mailchimp/send_campaign/steps", include = ["get_*"], warnings = deny);
}

use lookups::{get_campaign, get_content};

/// A campaign as an approver should see it before it is sent.
pub(crate) struct Description {
    pub audience: String,
    pub mail: String,
}

pub(crate) async fn describe(context: &Context, id: &str) -> Result<Description> {
    let campaign = context.call(get_campaign(get_campaign::Params::new().campaign_id(id))).await?.into_output();
    let content = context.call(get_content(get_content::Params::new().campaign_id(id))).await?.into_output();
    let (recipients, settings) = (campaign.recipients.unwrap_or_default(), campaign.settings.unwrap_or_default());

    let [name, list] = [recipients.list_name, recipients.list_id].map(Option::unwrap_or_default);
    let count = recipients.recipient_count.map_or("an unknown number of".to_owned(), roughly);
    let mut audience = format!("{count} people in the audience {name:?} ({list})");
    if let Some(segment) = recipients.segment_text.filter(|text| !text.is_empty()) {
        audience += &format!(", in the segment {segment:?}");
    }

    let variants = campaign.variate_settings.unwrap_or_default();
    let mut mail = String::new();
    for (label, usual, varied) in [
        ("From", settings.from_name, variants.from_names),
        ("Reply to", settings.reply_to, variants.reply_to_addresses),
        ("Subject", settings.subject_line, variants.subject_lines),
    ] {
        mail.extend(usual.into_iter().chain(varied.unwrap_or_default()).map(|value| format!("\n{label}: {value:?}")));
    }
    let varied = content.variate_contents.into_iter().flatten().map(|version| (version.plain_text, version.html));
    for (text, html) in [(content.plain_text, content.html)].into_iter().chain(varied) {
        mail.extend(text.map(|text| format!("\nText:{}", marked_lines('>', &text))));
        mail.extend(html.map(|html| format!("\nHTML:{}", marked_lines('>', &html))));
    }
    Ok(Description { audience, mail })
}

/// To two digits, so that one new subscriber to a large audience does not void an approval.
fn roughly(count: i64) -> String {
    match count.checked_ilog10() {
        Some(magnitude @ 2..) => {
            let unit = 10_i64.pow(magnitude - 1);
            format!("about {}", count.saturating_add(unit / 2) / unit * unit)
        }
        _ => count.to_string(),
    }
}
