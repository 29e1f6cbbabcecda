# Ten more types, with what they need.
resources:
  aws:
    type: pulumi:providers:aws
    defaultProvider: true
    properties: {region: us-east-1, skipCredentialsValidation: true, s3UsePathStyle: true, maxRetries: 1}

  role:
    type: aws:IamRole
    properties: {name: worker, assumeRolePolicy: '{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Action":"sts:AssumeRole","Principal":{"Service":"ec2.amazonaws.com"}}]}'}
  profile: {type: "aws:IamInstanceProfile", properties: {name: worker, role: "${role.name}"}}
  login: {type: "aws:IamOpenidConnectProvider", properties: {url: "https://login.shop.test", clientIdLists: [shop, admin], thumbprintLists: [cf23df2207d99a74fbe169e3eba035e633b65d94]}}
  logs: {type: "aws:CloudwatchLogGroup", properties: {name: /shop/api}}
  errors:
    type: aws:CloudwatchLogMetricFilter
    properties: {name: errors, logGroupName: "${logs.name}", pattern: ERROR, metricTransformation: {name: Errors, namespace: Shop, value: "1"}}
  board: {type: "aws:CloudwatchDashboard", properties: {dashboardName: shop, dashboardBody: '{"widgets": [{"type": "text", "properties": {"markdown": "Hello"}}]}'}}
  bus: {type: "aws:CloudwatchEventBus", properties: {name: shop, tags: {team: shop}}}
  vault: {type: "aws:BackupVault", properties: {name: shop, tags: {team: shop}}}
  gateway: {type: "aws:Apigatewayv2Api", properties: {name: shop, protocolType: HTTP, description: orders, corsConfiguration: {allowOrigins: ["https://shop.test"], allowMethods: [GET, POST], maxAge: 60}}}
  branch: {type: "aws:CustomerGateway", properties: {bgpAsn: "65000", ipAddress: 192.0.2.10, type: ipsec.1}}
  word: {type: "random:String", properties: {length: 12, special: false}}
  order: {type: "random:Shuffle", properties: {inputs: [a, b, c], resultCount: 2}}

steps:
  - name: unchanged
    apply: true
    cure: true
    cases:
      - {resource: vault, truth: The service does not return a vault's tags., roots: [tags.team state-omitted update recurs]}

  - name: drift
    run: preview --refresh
    cases:
      - {resource: profile, outside: [{aws: iam, body: Action=RemoveRoleFromInstanceProfile&InstanceProfileName=worker&RoleName=worker}], truth: Its role is taken away., roots: [role drift update]}
      - resource: board
        outside: [{aws: monitoring, body: 'Action=PutDashboard&DashboardName=shop&DashboardBody={"widgets":[{"type":"text","properties":{"markdown":"Closed"}}]}'}]
        truth: The text is changed.
        roots: [dashboardBody drift update]
      - {resource: gateway, outside: [{aws: apigateway, request: "PATCH /v2/apis/${gateway.id}", body: '{"description":"refunds"}'}], truth: The description is changed., roots: [description drift update]}
      - {resource: branch, outside: [{aws: ec2, body: "Action=CreateTags&ResourceId.1=${branch.id}&Tag.1.Key=scanner&Tag.1.Value=seen"}], truth: A first tag is added., roots: [tags.scanner drift update]}

  - name: after a refresh
    apply: true
    before: refresh
    cases:
      - {resource: profile, truth: The refresh found the role gone., roots: [role state-omitted update], never: [did not store]}
      - {resource: board, truth: The refresh brought it., roots: [dashboardBody state-differs update], says: [refresh]}
      - {resource: gateway, truth: The refresh brought it., roots: [description state-differs update], says: [refresh]}
      - {resource: branch, truth: The refresh brought it., roots: [tags.scanner state-extra update], says: [refresh]}

  - name: edits
    apply: true
    cases:
      - {resource: profile, set: {path: /shop/}, truth: "The path cannot change in place, and the name stays.", roots: [path input-changed replace once, "- collision replace"]}
      - {resource: login, set: {"clientIdLists[0]": null}, truth: The first client is removed., roots: ["clientIdLists[0] input-changed update once"]}
      - {resource: errors, set: {metricTransformation.defaultValue: "0"}, truth: A field is added to a block., notStored: true, roots: [metricTransformation.defaultValue input-changed update once]}
      - {resource: board, set: {dashboardBody: '{"widgets":[{"properties":{"markdown":"Hello"},"type":"text"}]}'}, truth: The same document is respelled., roots: [dashboardBody diff-suppressed none]}
      - {resource: bus, set: {name: store}, truth: A bus cannot be renamed., roots: [name input-changed replace once]}
      - {resource: vault, set: {forceDestroy: true}, truth: A default is overridden., roots: [forceDestroy input-changed update once]}
      - {resource: gateway, set: {corsConfiguration: null}, truth: A block is removed., roots: [corsConfiguration input-changed update once]}
      - {resource: branch, set: {ipAddress: 192.0.2.11}, truth: The address cannot change in place., roots: [ipAddress input-changed replace once]}
      - {resource: word, set: {special: null}, truth: It goes back to its default of true., roots: [special input-changed replace once]}
      - {resource: order, set: {"inputs[1]": d}, truth: An element is edited., roots: ["inputs[1] input-changed replace once"]}
