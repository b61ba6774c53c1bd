$defs:
  Message:
    type: object
    required: [sid]
    properties:
      sid: {type: string}
      status: {$ref: '#/$defs/MessageStatus'}
      direction: {type: string, enum: [inbound, outbound-api, outbound-call, outbound-reply]}
      from: {type: string, nullable: true, description: Null until a Messaging Service has picked the sender.}
      to: {type: string, nullable: true}
      body: {type: string, nullable: true}
      num_segments: {type: string, nullable: true}
      num_media: {type: string, nullable: true}
      price: {type: string, nullable: true}
      price_unit: {type: string, nullable: true}
      error_code: {type: integer, nullable: true}
      error_message: {type: string, nullable: true}
      date_created: {type: string, nullable: true}
      date_sent: {type: string, nullable: true}
  MessageStatus:
    type: string
    enum: [accepted, scheduled, canceled, queued, sending, sent, failed, delivered, partially_delivered, undelivered, read,
      receiving, received]
  PhoneNumber:
    type: object
    required: [sid]
    properties:
      sid: {type: string}
      phone_number: {type: string, nullable: true}
      friendly_name: {type: string, nullable: true}
      capabilities:
        type: object
        nullable: true
        properties:
          sms: {type: boolean}
          mms: {type: boolean}
