# Ten more types, with what they need.
resources:
  aws:
    type: pulumi:providers:aws
    defaultProvider: true
    properties: {region: us-east-1, skipCredentialsValidation: true, s3UsePathStyle: true, maxRetries: 1}
  postgresql:
    type: pulumi:providers:postgresql
    defaultProvider: true
    properties: {username: admin, sslmode: disable, superuser: true}

  site: {type: "aws:S3Bucket", properties: {bucket: shop-site}}
  origins:
    type: aws:S3BucketCorsConfiguration
    properties:
      bucket: ${site.id}
      corsRules:
        - {allowedMethods: [PUT, POST], allowedOrigins: ["https://shop.test"], allowedHeaders: ["*"], maxAgeSeconds: 300}
        - {allowedMethods: [GET], allowedOrigins: ["*"]}
  address: {type: "aws:Eip", properties: {domain: vpc, tags: {Name: gate}}}
  disk: {type: "aws:EbsVolume", properties: {availabilityZone: us-east-1a, size: 8, type: gp2}}
  offices:
    type: aws:Ec2ManagedPrefixList
    properties: {name: offices, addressFamily: IPv4, maxEntries: 5, entries: [{cidr: 10.2.0.0/16, description: north}, {cidr: 10.1.0.0/16, description: south}]}
  people:
    type: aws:CognitoUserPool
    properties: {name: people, autoVerifiedAttributes: [email], passwordPolicy: {minimumLength: 10, requireNumbers: true, temporaryPasswordValidityDays: 7}}
  welcome: {type: "aws:SesTemplate", properties: {name: welcome, subject: Welcome, text: Hello, html: "<p>Hello</p>"}}
  api: {type: "aws:ApiGatewayRestApi", properties: {name: shop, description: orders, endpointConfiguration: {types: [REGIONAL]}}}
  feed: {type: "postgresql:Publication", properties: {name: feed, allTables: true, publishParams: [insert, update]}}
  pet: {type: "random:Pet", properties: {length: 2, prefix: shop}}
  deadline: {type: "time:Offset", properties: {baseRfc3339: "2030-01-01T00:00:00Z", offsetDays: 7}}

steps:
  - name: unchanged

  - name: drift
    run: preview --refresh
    cases:
      - {resource: site, truth: Another resource sets its rules.}
      - {resource: address, outside: [{aws: ec2, body: "Action=CreateTags&ResourceId.1=${address.id}&Tag.1.Key=Name&Tag.1.Value=door"}], truth: A tag is changed., roots: [tags.Name drift update]}
      - {resource: disk, outside: [{aws: ec2, body: "Action=ModifyVolume&VolumeId=${disk.id}&Size=20"}], truth: It is enlarged., roots: [size drift update]}
      - resource: welcome
        outside: [{aws: ses, body: Action=UpdateTemplate&Template.TemplateName=welcome&Template.SubjectPart=Welcome&Template.TextPart=Goodbye&Template.HtmlPart=<p>Hello</p>}]
        truth: The text is changed.
        roots: [text drift update]
      - {resource: feed, outside: [{sql: "alter publication feed set (publish = 'insert')"}], truth: An operation is taken out., roots: ["publishParams[1] drift update"]}

  - name: after a refresh
    apply: true
    before: refresh
    cases:
      - {resource: address, truth: The refresh brought it., roots: [tags.Name state-differs update], says: [refresh]}
      - {resource: disk, truth: The refresh brought it., roots: [size state-differs update], says: [refresh]}
      - {resource: welcome, set: {subject: Hello}, truth: "The refresh brought the text, and the subject is edited.", roots: [text state-differs update, subject input-changed update once]}
      - {resource: feed, truth: The refresh found it gone., roots: ["publishParams[1] state-omitted update"], never: [did not store]}

  - name: edits
    apply: true
    cases:
      - {resource: origins, set: {"corsRules[0].maxAgeSeconds": 600}, truth: A field of one rule is edited., roots: ["corsRules[0].maxAgeSeconds input-changed update once"]}
      - {resource: address, set: {tags: null}, truth: The tags are removed., roots: [tags input-changed update once]}
      - {resource: disk, set: {size: 16, availabilityZone: us-east-1b}, truth: "It grows, and a disk cannot move.", roots: [size input-changed update once, availabilityZone input-changed replace once]}
      - {resource: offices, set: {"entries[0].description": east}, truth: One entry's description is edited., roots: ["entries[0].description input-changed update once"]}
      - {resource: people, set: {passwordPolicy.requireNumbers: null}, truth: A field of a block is removed., roots: [passwordPolicy.requireNumbers input-changed update once]}
      - {resource: welcome, set: {subject: WELCOME}, truth: Only the case is edited., roots: [subject input-changed update once]}
      - {resource: api, set: {description: null}, truth: The description stays in the cloud., roots: [description computed-kept none]}
      - {resource: feed, set: {"publishParams[2]": delete}, truth: An operation is added., roots: ["publishParams[2] input-changed update once"]}
      - {resource: pet, set: {separator: _}, truth: "A default is overridden, which takes a new name.", roots: [separator input-changed replace once]}
      - {resource: deadline, set: {offsetDays: 14}, truth: The offset changes in place., roots: [offsetDays input-changed update once]}
