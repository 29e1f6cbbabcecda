# A small platform on AWS and PostgreSQL. The rules were tuned on these cases.
stories: true
resources:
  aws:
    type: pulumi:providers:aws
    defaultProvider: true
    properties: {region: us-east-1, skipCredentialsValidation: true, s3UsePathStyle: true, maxRetries: 1, defaultTags: [{tags: {team: shop, stage: trial}}]}
  postgresql:
    type: pulumi:providers:postgresql
    defaultProvider: true
    properties: {username: admin, sslmode: disable, superuser: true}

  network: {type: "aws:Vpc", properties: {cidrBlock: 10.20.0.0/16, enableDnsHostnames: true, tags: {Name: shop}}}
  front: {type: "aws:Subnet", properties: {vpcId: "${network.id}", cidrBlock: 10.20.1.0/24, availabilityZone: us-east-1a}}
  back: {type: "aws:Subnet", properties: {vpcId: "${network.id}", cidrBlock: 10.20.2.0/24, availabilityZone: us-east-1b}}
  gateway: {type: "aws:InternetGateway", properties: {vpcId: "${network.id}"}}
  routes: {type: "aws:RouteTable", properties: {vpcId: "${network.id}", routes: [{cidrBlock: 0.0.0.0/0, gatewayId: "${gateway.id}"}]}}
  frontRoutes: {type: "aws:RouteTableAssociation", properties: {subnetId: "${front.id}", routeTableId: "${routes.id}"}}
  webGroup:
    type: aws:SecurityGroup
    properties:
      name: web
      vpcId: ${network.id}
      ingresses:
        - {description: https, protocol: tcp, fromPort: 443, toPort: 443, cidrBlocks: [0.0.0.0/0]}
        - {description: http, protocol: tcp, fromPort: 80, toPort: 80, cidrBlocks: [0.0.0.0/0]}
        - {description: ssh, protocol: tcp, fromPort: 22, toPort: 22, cidrBlocks: [10.1.0.0/16, 10.2.0.0/16]}
      egresses: [{protocol: "-1", fromPort: 0, toPort: 0, cidrBlocks: [0.0.0.0/0]}]
  dataGroup:
    type: aws:SecurityGroup
    properties: {name: data, vpcId: "${network.id}", ingresses: [{protocol: tcp, fromPort: 5432, toPort: 5432, securityGroups: ["${webGroup.id}"]}]}
  vpnRule:
    type: aws:VpcSecurityGroupIngressRule
    properties: {securityGroupId: "${dataGroup.id}", ipProtocol: tcp, fromPort: 5433, toPort: 5433, cidrIpv4: 10.9.0.0/16}
  template:
    type: aws:LaunchTemplate
    properties: {name: web, imageId: ami-12345678, instanceType: t3.micro, vpcSecurityGroupIds: ["${webGroup.id}"], userData: ZWNobyBvbmUK}

  role:
    type: aws:IamRole
    properties:
      name: shop
      assumeRolePolicy: {"fn::toJSON": {Version: "2012-10-17", Statement: [{Effect: Allow, Action: ["sts:AssumeRole"], Principal: {Service: [ecs-tasks.amazonaws.com]}}]}}
  policy:
    type: aws:IamPolicy
    properties:
      name: shop
      policy:
        fn::toJSON:
          Version: "2012-10-17"
          Statement:
            - {Effect: Allow, Action: ["s3:PutObject", "s3:GetObject"], Resource: "${bucket.arn}/*"}
            - {Effect: Allow, Action: ["sqs:ReceiveMessage"], Resource: "${queue.arn}"}
  attachment: {type: "aws:IamRolePolicyAttachment", properties: {role: "${role.name}", policyArn: "${policy.arn}"}}

  bucket: {type: "aws:S3Bucket", properties: {bucket: shop-pictures, forceDestroy: true, tags: {Name: pictures}}}
  versioning: {type: "aws:S3BucketVersioning", properties: {bucket: "${bucket.id}", versioningConfiguration: {status: Enabled}}}
  bucketPolicy:
    type: aws:S3BucketPolicy
    properties:
      bucket: ${bucket.id}
      policy: {"fn::toJSON": {Version: "2012-10-17", Statement: [{Effect: Allow, Principal: {AWS: ["${role.arn}"]}, Action: ["s3:GetObject"], Resource: ["${bucket.arn}/*"]}]}}

  queue: {type: "aws:SqsQueue", properties: {name: orders, visibilityTimeoutSeconds: 60}}
  topic: {type: "aws:SnsTopic", properties: {name: sales}}
  subscription:
    type: aws:SnsTopicSubscription
    properties: {topicArn: "${topic.arn}", protocol: sqs, endpoint: "${queue.arn}", filterPolicy: '{"kind":["order","refund"]}'}
  table:
    type: aws:DynamodbTable
    properties:
      name: orders
      billingMode: PAY_PER_REQUEST
      hashKey: pk
      attributes: [{name: pk, type: S}, {name: customer, type: S}, {name: status, type: S}]
      globalSecondaryIndices: [{name: by-status, hashKey: status, projectionType: KEYS_ONLY}, {name: by-customer, hashKey: customer, projectionType: ALL}]
      ttl: {attributeName: expires, enabled: true}
  logs: {type: "aws:CloudwatchLogGroup", properties: {name: /shop/web, retentionInDays: 14}}
  task:
    type: aws:EcsTaskDefinition
    properties:
      family: web
      taskRoleArn: ${role.arn}
      containerDefinitions:
        fn::toJSON:
          - {name: web, image: "shop/web:1", memory: 256, portMappings: [{containerPort: 8080}], environment: [{name: QUEUE, value: orders}, {name: BUCKET, value: pictures}]}

  password: {type: "random:Password", properties: {length: 24, special: false, lower: true}}
  secret: {type: "aws:SecretsmanagerSecret", properties: {name: database, recoveryWindowInDays: 0}}
  secretValue: {type: "aws:SecretsmanagerSecretVersion", properties: {secretId: "${secret.id}", secretString: "${password.result}"}}
  parameter: {type: "aws:SsmParameter", properties: {name: /shop/password, type: SecureString, value: "${password.result}"}}

  owner: {type: "postgresql:Role", properties: {name: shop, login: true, password: "${password.result}", searchPaths: [shop, public], validUntil: "2040-01-01"}}
  readers: {type: "postgresql:Role", properties: {name: readers}}
  analyst: {type: "postgresql:Role", properties: {name: analyst, login: true}}
  membership: {type: "postgresql:GrantRole", properties: {role: "${analyst.name}", grantRole: "${readers.name}"}}
  database: {type: "postgresql:Database", properties: {name: shop, owner: "${owner.name}", encoding: utf8}}
  schema: {type: "postgresql:Schema", properties: {name: shop, database: "${database.name}", owner: "${owner.name}"}}
  connect: {type: "postgresql:Grant", properties: {database: "${database.name}", role: "${readers.name}", objectType: database, privileges: [ALL]}}
  usage: {type: "postgresql:Grant", properties: {database: "${database.name}", schema: "${schema.name}", role: "${readers.name}", objectType: schema, privileges: [USAGE]}}

steps:
  - name: unchanged
    apply: true
    cure: true
    cases:
      - {resource: database, truth: "PostgreSQL calls the encoding UTF8, and it cannot change in place. The new one has its name.", roots: [encoding state-normalized replace recurs, "- collision replace"]}
      - {resource: owner, truth: PostgreSQL adds the time and the zone to the date., roots: [validUntil state-normalized update recurs]}
      - {resource: template, truth: "The service returns tag specifications that nobody set, until an update.", roots: [tagSpecifications state-extra update once]}

  - name: edits
    cases:
      - {resource: webGroup, set: {"ingresses[2].cidrBlocks[1]": 10.3.0.0/16}, truth: One range in a set of rules is edited., roots: ["ingresses[2].cidrBlocks[1] input-changed update once"]}
      - {resource: table, set: {"globalSecondaryIndices[0].projectionType": ALL}, truth: One field in a set of indexes is edited., roots: ["globalSecondaryIndices[0].projectionType input-changed update once"]}
      - {resource: policy, set: {'policy["fn::toJSON"].Statement[0].Action[2]': "s3:DeleteObject"}, truth: An action is added., roots: [policy input-changed update once]}
      - {resource: role, set: {'assumeRolePolicy["fn::toJSON"].Statement[0].Action': "sts:AssumeRole"}, truth: "The policy is respelled, and means the same to IAM.", roots: [assumeRolePolicy diff-suppressed none]}
      - {resource: task, set: {'containerDefinitions["fn::toJSON"][0].image': "shop/web:2"}, truth: A new image takes a new revision., roots: [containerDefinitions input-changed replace once], inside: ["[0].image"]}
      - {resource: template, set: {userData: ZWNobyB0d28K}, truth: The script is edited., roots: [userData input-changed update once]}
      - {resource: logs, set: {retentionInDays: 30}, truth: The retention is edited., roots: [retentionInDays input-changed update once]}
      - {resource: bucket, set: {tags.owner: web}, truth: A tag is added., roots: [tags.owner input-changed update once]}

  - name: lost edits
    cases:
      - {resource: task, set: {'containerDefinitions["fn::toJSON"][0].stop_timeout': 120}, truth: The provider drops the misspelt key., roots: [containerDefinitions diff-suppressed none], inside: ["[0].stop_timeout"]}
      - {resource: dataGroup, set: {ingresses: null}, truth: The rules stay in the cloud., roots: [ingresses computed-kept none]}
      - {resource: network, set: {enableDnsHostnames: null}, truth: The setting stays on., roots: [enableDnsHostnames computed-kept none]}
      - {resource: password, set: {lower: null}, truth: "Its default is true, so nothing is lost."}
      - {resource: webGroup, set: {"ingresses[0]": null}, truth: The program's first rule is deleted., roots: ["ingresses[0] input-changed update once"]}
      - {resource: queue, set: {visibilityTimeoutSeconds: null}, truth: It goes back to its default of 30., roots: [visibilityTimeoutSeconds input-changed update once]}

  - name: reordered sets
    cases:
      - {resource: table, set: {attributes: [{name: status, type: S}, {name: pk, type: S}, {name: customer, type: S}]}, truth: The order of a set means nothing.}

  - name: cascade
    cases:
      - {resource: network, set: {cidrBlock: 10.20.0.0/17}, truth: A network's range cannot change in place., roots: [cidrBlock input-changed replace once]}
      - {resource: front, truth: It is in the new network., roots: [vpcId dependency-changed replace]}
      - {resource: back, truth: It is in the new network., roots: [vpcId dependency-changed replace]}
      - {resource: gateway, truth: It is attached to the new network., roots: [vpcId dependency-changed update]}
      - {resource: routes, truth: It is in the new network., roots: [vpcId dependency-changed replace]}
      - {resource: frontRoutes, truth: Both its ends are new., roots: [subnetId dependency-changed replace, routeTableId dependency-changed update]}
      - {resource: webGroup, truth: It is in the new network., roots: [vpcId dependency-changed replace]}
      - {resource: dataGroup, truth: "It is in the new network, and names the new group.", roots: [vpcId dependency-changed replace, "ingresses[0].securityGroups[0] dependency-changed update"]}
      - {resource: vpnRule, truth: Its group is new., roots: [securityGroupId dependency-changed replace]}
      - {resource: template, truth: It names the new group., roots: ["vpcSecurityGroupIds[0] dependency-changed update"]}

  - name: rename
    cases:
      - {resource: appLogs, was: logs, truth: &renamed Only its name in the program changes., roots: ["- renamed delete"]}
      - {resource: orders, was: table, truth: *renamed, roots: ["- renamed delete"]}
      - {resource: sales, was: topic, truth: *renamed, roots: ["- renamed delete"]}
      - {resource: subscription, truth: Its topic is made anew., roots: [topicArn dependency-changed replace]}

  - name: default tags
    cases:
      - {resource: aws, set: {"defaultTags[0].tags.stage": live}, truth: A default tag is edited., roots: [defaultTags provider-config-changed update once]}
      - &tagged {resource: network, truth: The provider's default tags reach it., roots: [tagsAll.stage provider-config-changed update once]}
      - {<<: *tagged, resource: front}
      - {<<: *tagged, resource: back}
      - {<<: *tagged, resource: gateway}
      - {<<: *tagged, resource: routes}
      - {<<: *tagged, resource: webGroup}
      - {<<: *tagged, resource: dataGroup}
      - {<<: *tagged, resource: vpnRule}
      - {<<: *tagged, resource: template}
      - {<<: *tagged, resource: role}
      - {<<: *tagged, resource: policy}
      - {<<: *tagged, resource: bucket}
      - {<<: *tagged, resource: queue}
      - {<<: *tagged, resource: topic}
      - {<<: *tagged, resource: table}
      - {<<: *tagged, resource: logs}
      - {<<: *tagged, resource: task}
      - {<<: *tagged, resource: secret}
      - {<<: *tagged, resource: parameter}

  - name: clean refresh
    run: preview --refresh
    cases:
      - {resource: role, truth: The attachment sets its policies.}
      - {resource: policy, truth: The attachment raises its count.}
      - {resource: bucket, truth: Two other resources set its policy and its versioning.}
      - &rule {resource: dataGroup, truth: "Another resource adds a rule, and the two fight.", roots: ["ingresses[*] shared-ownership update recurs"], says: [vpnRule], never: ["run `pulumi up`"]}
      - &grant {resource: analyst, truth: "Another resource grants it a role, and the two fight.", roots: [roles shared-ownership update recurs], says: [membership], never: ["run `pulumi up`"]}

  - name: drift
    run: preview --refresh
    cases:
      - *rule
      - {<<: *grant, example: shared-ownership}
      - resource: webGroup
        outside:
          - {aws: ec2, body: "Action=AuthorizeSecurityGroupIngress&GroupId=${webGroup.id}&IpProtocol=tcp&FromPort=3389&ToPort=3389&CidrIp=0.0.0.0/0"}
          - {aws: ec2, body: "Action=CreateTags&ResourceId.1=${webGroup.id}&Tag.1.Key=scanner&Tag.1.Value=seen"}
        truth: "A port is opened, and a tag added."
        roots: ["ingresses[*] drift update", tags.scanner drift update]
      - resource: policy
        outside:
          - aws: iam
            body: Action=CreatePolicyVersion&SetAsDefault=true&PolicyArn=${policy.arn}&PolicyDocument={"Version":"2012-10-17","Statement":[{"Effect":"Allow","Action":"*","Resource":"*"}]}
        truth: The policy is widened.
        roots: [policy drift update]
      - resource: logs
        outside: [{aws: logs, target: Logs_20140328.PutRetentionPolicy, body: '{"logGroupName":"/shop/web","retentionInDays":90}'}]
        truth: The retention is raised.
        roots: [retentionInDays drift update]
      - {resource: parameter, outside: [{aws: ssm, target: AmazonSSM.DeleteParameter, body: '{"Name":"/shop/password"}'}], truth: It is deleted., roots: ["- drift update"]}
      - {resource: owner, outside: [{sql: alter role shop connection limit 5}], truth: A limit is set., roots: [connectionLimit drift update]}

  - name: after a refresh
    before: refresh
    cases:
      - *rule
      - *grant
      - {resource: webGroup, truth: The refresh brought the port and the tag., roots: ["ingresses[*] state-extra update", tags.scanner state-extra update], says: [refresh]}
      - {resource: policy, truth: The refresh brought the wider policy., roots: [policy state-differs update], says: [refresh]}
      - {resource: logs, truth: The refresh brought the longer retention., roots: [retentionInDays state-differs update], says: [refresh]}
      - {resource: owner, truth: The refresh brought the limit., roots: [connectionLimit state-extra|state-differs update], says: [refresh]}
      - {resource: queue, set: {visibilityTimeoutSeconds: 90}, truth: "It is edited, and the refresh found it clean.", roots: [visibilityTimeoutSeconds input-changed update once]}

  - name: up after the refresh
    apply: true
    run: up
    cases:
      - *rule
      - *grant
      - {resource: webGroup, truth: The port is closed and the tag removed., roots: ["ingresses[*] state-extra update once", tags.scanner state-extra update once]}
      - {resource: policy, truth: The policy is put back., roots: [policy state-differs update once]}
      - {resource: logs, truth: The retention is put back., roots: [retentionInDays state-differs update once]}
      - {resource: owner, truth: The limit is lifted., roots: [connectionLimit state-extra|state-differs update once]}

  - name: settled

  - name: import
    cases:
      - {resource: oldNetwork, import: ["aws:index/vpc:Vpc", "${network.id}"], truth: &id The ID is no input., roots: [vpcId import-invalid none], says: &remove [from your program]}
      - {resource: oldRoutes, import: ["aws:index/routeTable:RouteTable", "${routes.id}"], truth: *id, roots: [routeTableId import-invalid none], says: *remove}
      - {resource: oldBucket, import: ["aws:index/s3Bucket:S3Bucket", shop-pictures], truth: *id, roots: [s3BucketId import-invalid none], says: *remove}
      - {resource: oldParameter, import: ["aws:index/ssmParameter:SsmParameter", /shop/password], truth: *id, roots: [ssmParameterId import-invalid none], says: *remove}
      - {resource: oldRole, import: ["postgresql:index/role:Role", readers], truth: *id, roots: [roleId import-invalid none], says: *remove}
      - resource: oldSubnet
        import: ["aws:index/subnet:Subnet", "${front.id}"]
        truth: "The ID is no input, and the zone is read both by name and by ID."
        roots: [subnetId import-invalid none, availabilityZone import-conflict none, availabilityZoneId import-conflict none]
        never: [may replace]
      - resource: oldGroup
        import: ["aws:index/securityGroup:SecurityGroup", "${webGroup.id}"]
        truth: "The ID is no input, and the rule's ports are 0, which the import leaves out."
        roots: [securityGroupId import-invalid none, "egresses[0].fromPort import-missing none", "egresses[0].toPort import-missing none"]
