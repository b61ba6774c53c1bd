name: mailchimp-set-campaign-content
description: >-
  Set what a draft Mailchimp campaign says, in place of all that it said before. Give `html`, `plain_text` or a
  template.
version: '1.0.0'
requires_approval: true
parameters:
  campaign_id: {type: string, required: true, description: The campaign's id.}
  html: {type: string, description: The mail's HTML.}
  plain_text: {type: string, description: 'Its plain version. Without it, one is made from the HTML.'}
  template_id: {type: number, format: integer, description: The id of a saved template to use.}
  sections: {type: object, description: "The HTML for the template's editable areas, by their names."}
execution:
  type: http
  method: PUT
  url: https://{MAILCHIMP_SERVER_PREFIX}.api.mailchimp.com/3.0/campaigns/{campaign_id}/content
  body: {html: '{html}', plain_text: '{plain_text}', template: {id: '{template_id}', sections: '{sections}'}}
output_schema:
  type: object
  properties:
    html: {type: string}
    plain_text: {type: string}
examples:
  - name: A short mail
    params: {campaign_id: c4d5e6, html: '<p>Hello, *|FNAME|*.</p>'}
  - name: Fill in a template
    params: {campaign_id: c4d5e6, template_id: 7, sections: {body: '<p>Hello.</p>'}}
