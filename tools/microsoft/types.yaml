$defs:
  Message:
    type: object
    required: [id]
    properties:
      id: {type: string}
      subject: {type: string, nullable: true}
      receivedDateTime: {type: string, nullable: true}
      webLink: {type: string, nullable: true}
      from: {$ref: '#/$defs/Recipient', nullable: true}
      toRecipients: {type: array, items: {$ref: '#/$defs/Recipient'}, nullable: true}
      ccRecipients: {type: array, items: {$ref: '#/$defs/Recipient'}, nullable: true}
      hasAttachments: {type: boolean, nullable: true}
      body:
        type: object
        nullable: true
        properties:
          contentType: {type: string, nullable: true}
          content: {type: string, nullable: true}
  Recipient:
    type: object
    properties:
      emailAddress: {$ref: '#/$defs/EmailAddress', nullable: true}
  EmailAddress:
    type: object
    properties:
      name: {type: string, nullable: true}
      address: {type: string, nullable: true}
  Event:
    type: object
    required: [id]
    properties:
      id: {type: string}
      subject: {type: string, nullable: true}
      webLink: {type: string, nullable: true}
      start: {$ref: '#/$defs/LocalTime', nullable: true}
      end: {$ref: '#/$defs/LocalTime', nullable: true}
      isAllDay: {type: boolean, nullable: true}
      isCancelled: {type: boolean, nullable: true}
      location:
        type: object
        nullable: true
        properties:
          displayName: {type: string, nullable: true}
      organizer: {$ref: '#/$defs/Recipient', nullable: true}
  LocalTime:
    type: object
    properties:
      dateTime: {type: string, description: 'With no offset, as in 2027-01-04T09:00:00.'}
      timeZone: {type: string, nullable: true}
  Drive:
    description: A OneDrive, or a SharePoint site's document library.
    type: object
    required: [id]
    properties:
      id: {type: string}
      name: {type: string, nullable: true}
      driveType: {type: string, nullable: true}
      webUrl: {type: string, nullable: true}
  DriveItem:
    description: A file, which has `file`, or a folder, which has `folder`.
    type: object
    required: [id]
    properties:
      id: {type: string}
      name: {type: string, nullable: true}
      webUrl: {type: string, nullable: true}
      lastModifiedDateTime: {type: string}
      size: {type: integer, nullable: true}
      file:
        type: object
        nullable: true
        properties:
          mimeType: {type: string, nullable: true}
      folder:
        type: object
        nullable: true
        properties:
          childCount: {type: integer, nullable: true}
  Site:
    type: object
    required: [id]
    properties:
      id: {type: string}
      displayName: {type: string, nullable: true}
      description: {type: string, nullable: true}
      webUrl: {type: string, nullable: true}
  Team:
    type: object
    required: [id]
    properties:
      id: {type: string}
      displayName: {type: string, nullable: true}
      description: {type: string, nullable: true}
  Channel:
    type: object
    required: [id]
    properties:
      id: {type: string}
      displayName: {type: string}
      description: {type: string, nullable: true}
      membershipType: {type: string, nullable: true}
