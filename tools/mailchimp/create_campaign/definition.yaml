name: mailchimp-create-campaign
description: >-
  Create a draft Mailchimp campaign. Before it can be sent it needs an audience, a subject, a sender and, from
  mailchimp-set-campaign-content, its content.
version: '1.0.0'
parameters:
  type:
    type: string
    required: true
    enum: [regular, plaintext, rss, variate]
    description: '`regular` is an HTML mail, `rss` follows a feed, and `variate` tests several versions.'
  list_id: {type: string, description: The id of the audience that gets it.}
  segment_id:
    type: number
    format: integer
    description: The id of a saved segment or tag, to send to only part of the audience.
  subject_line: {type: string, maxLength: 150, description: The mail's subject.}
  preview_text: {type: string, maxLength: 150, description: The text that inboxes show after the subject.}
  title: {type: string, description: A name that only the account sees.}
  from_name: {type: string, description: "The sender's name, which is not an address."}
  reply_to: {type: string, description: The address that replies go to.}
  rss_opts: {type: object, description: 'For `rss`: at least feed_url, and a frequency of daily, weekly or monthly.'}
  variate_settings:
    type: object
    description: 'For `variate`: at least winner_criteria, and what varies, such as subject_lines.'
execution:
  type: http
  method: POST
  url: https://{MAILCHIMP_SERVER_PREFIX}.api.mailchimp.com/3.0/campaigns
  body:
    type: '{type}'
    recipients: {list_id: '{list_id}', segment_opts: {saved_segment_id: '{segment_id}'}}
    settings:
      subject_line: '{subject_line}'
      preview_text: '{preview_text}'
      title: '{title}'
      from_name: '{from_name}'
      reply_to: '{reply_to}'
    rss_opts: '{rss_opts}'
    variate_settings: '{variate_settings}'
output_schema: {$ref: '../types.yaml#/$defs/Campaign'}
examples:
  - name: A newsletter
    params: {type: regular, list_id: a1b2c3, subject_line: January news}
  - name: A weekly digest of a blog
    params: {type: rss, list_id: a1b2c3, rss_opts: {feed_url: 'https://example.com/feed', frequency: weekly}}
  - name: Try two subjects
    params: {type: variate, list_id: a1b2c3, variate_settings: {winner_criteria: opens, subject_lines: [News, Offers]}}
