# Types that platform.yaml lacks, and the tls provider.
resources:
  aws:
    type: pulumi:providers:aws
    defaultProvider: true
    properties: {region: us-east-1, skipCredentialsValidation: true, s3UsePathStyle: true, maxRetries: 1}
  postgresql:
    type: pulumi:providers:postgresql
    defaultProvider: true
    properties: {username: admin, sslmode: disable, superuser: true}

  key: {type: "aws:KmsKey", properties: {description: orders, deletionWindowInDays: 7}}
  alias: {type: "aws:KmsAlias", properties: {name: alias/orders, targetKeyId: "${key.keyId}"}}
  registry: {type: "aws:EcrRepository", properties: {name: shop, imageTagMutability: IMMUTABLE, imageScanningConfiguration: {scanOnPush: true}}}
  expiry:
    type: aws:EcrLifecyclePolicy
    properties:
      repository: ${registry.name}
      policy: {"fn::toJSON": {rules: [{rulePriority: 1, selection: {tagStatus: untagged, countType: imageCountMoreThan, countNumber: 5}, action: {type: expire}}]}}
  user: {type: "aws:IamUser", properties: {name: deployer, tags: {team: shop, desk: "4"}}}
  group: {type: "aws:IamGroup", properties: {name: deployers, path: /shop/}}
  groupPolicy:
    type: aws:IamGroupPolicy
    properties: {name: read, group: deployers, policy: '{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Action":["s3:GetObject"],"Resource":"*"}]}'}
    options: {dependsOn: ["${group}"]}
  rule: {type: "aws:CloudwatchEventRule", properties: {name: nightly, scheduleExpression: rate(1 day), state: ENABLED}}
  alarm:
    type: aws:CloudwatchMetricAlarm
    properties: {alarmName: load, namespace: Shop, metricName: Load, statistic: Average, period: 60, evaluationPeriods: 2, threshold: 80, comparisonOperator: GreaterThanThreshold, dimensions: {tier: web}}
  site: {type: "aws:S3Bucket", properties: {bucket: shop-site, forceDestroy: true}}
  closed: {type: "aws:S3BucketPublicAccessBlock", properties: {bucket: "${site.id}", blockPublicAcls: true, blockPublicPolicy: true}}
  page: {type: "aws:S3Object", properties: {bucket: "${site.id}", key: index.html, content: hello, contentType: text/html}}
  network: {type: "aws:Vpc", properties: {cidrBlock: 10.30.0.0/16}}
  acl:
    type: aws:NetworkAcl
    properties:
      vpcId: ${network.id}
      ingresses:
        - {ruleNo: 300, protocol: tcp, action: allow, cidrBlock: 10.0.0.0/8, fromPort: 22, toPort: 22}
        - {ruleNo: 100, protocol: tcp, action: allow, cidrBlock: 0.0.0.0/0, fromPort: 443, toPort: 443}
        - {ruleNo: 200, protocol: tcp, action: allow, cidrBlock: 0.0.0.0/0, fromPort: 80, toPort: 80}
  dhcp: {type: "aws:VpcDhcpOptions", properties: {domainName: shop.test, domainNameServers: [10.0.0.2, 10.0.0.3]}}
  targets:
    type: aws:LbTargetGroup
    properties: {name: web, port: 80, protocol: HTTP, vpcId: "${network.id}", healthCheck: {path: /health, interval: 30}}
  tuning:
    type: aws:DbParameterGroup
    properties: {name: shop, family: postgres16, parameters: [{name: work_mem, value: "4096"}, {name: log_statement, value: ddl}]}
  cluster: {type: "aws:EcsCluster", properties: {name: shop, settings: [{name: containerInsights, value: enabled}]}}
  catalog: {type: "aws:GlueCatalogDatabase", properties: {name: sales, description: what was sold}}

  trigrams: {type: "postgresql:Extension", properties: {name: pg_trgm}}
  increment: {type: "postgresql:Function", properties: {name: increment, args: [{name: i, type: integer}], returns: integer, language: plpgsql, body: "BEGIN RETURN i + 1; END;"}}
  viewer: {type: "postgresql:Role", properties: {name: viewer}}
  future:
    type: postgresql:DefaultPrivileges
    properties: {database: postgres, schema: public, owner: admin, role: "${viewer.name}", objectType: table, privileges: [SELECT, INSERT]}

  port: {type: "random:Integer", properties: {min: 1024, max: 2048}}
  suffix: {type: "random:Id", properties: {byteLength: 4, keepers: {image: one}}}

  rootKey: {type: "tls:PrivateKey", properties: {algorithm: ECDSA, ecdsaCurve: P256}}
  leafKey: {type: "tls:PrivateKey", properties: {algorithm: ECDSA, ecdsaCurve: P384}}
  rootCertificate:
    type: tls:SelfSignedCert
    properties: {privateKeyPem: "${rootKey.privateKeyPem}", validityPeriodHours: 48, earlyRenewalHours: 1, allowedUses: [cert_signing], isCaCertificate: true, subjects: [{commonName: root}]}
  request: {type: "tls:CertRequest", properties: {privateKeyPem: "${rootKey.privateKeyPem}", dnsNames: [a.shop.test, b.shop.test], subjects: [{commonName: shop}]}}
  overdue:
    type: tls:SelfSignedCert
    properties: {privateKeyPem: "${rootKey.privateKeyPem}", validityPeriodHours: 1, earlyRenewalHours: 2, allowedUses: [server_auth], subjects: [{commonName: overdue}]}

steps:
  - name: unchanged
    cases:
      - &overdue {resource: overdue, truth: "It is due for renewal at once, so the provider's plan asks for a new one.", roots: [readyForRenewal plan-modified replace]}

  - name: edits
    cases:
      - *overdue
      - {resource: key, set: {description: payments}, truth: The description is edited., roots: [description input-changed update once]}
      - {resource: alias, set: {name: alias/payments}, truth: An alias cannot be renamed., roots: [name input-changed replace once]}
      - {resource: expiry, set: {'policy["fn::toJSON"].rules[0].selection.countNumber': 9}, truth: "The policy cannot change in place, and a repository has only one.", roots: [policy input-changed replace once, "- collision replace"]}
      - {resource: group, set: {path: /store/}, truth: The path is edited., roots: [path input-changed update once]}
      - {resource: alarm, set: {threshold: 90, dimensions.tier: api}, truth: Two values are edited., roots: [threshold input-changed update once, dimensions.tier input-changed update once]}
      - {resource: page, set: {content: goodbye}, truth: The content is edited., roots: [content input-changed update once]}
      - {resource: acl, set: {"ingresses[0].cidrBlock": 10.1.0.0/16}, truth: One rule's range is edited., roots: ["ingresses[0].cidrBlock input-changed update once"]}
      - {resource: dhcp, set: {domainNameServers: [10.0.0.3, 10.0.0.2]}, truth: "The servers' order matters, and cannot change in place.", roots: [domainNameServers input-changed replace once]}
      - {resource: targets, set: {healthCheck.path: /ready}, truth: A field of a block is edited., roots: [healthCheck.path input-changed update once]}
      - {resource: tuning, set: {"parameters[2]": {name: jit, value: "0"}}, truth: A parameter is added., roots: ["parameters[2] input-changed update once"]}
      - {resource: cluster, set: {"settings[0].value": disabled}, truth: A setting is edited., roots: ["settings[0].value input-changed update once"]}
      - {resource: catalog, set: {description: null}, truth: The description is removed., roots: [description input-changed update once]}
      - {resource: increment, set: {body: "BEGIN RETURN i + 2; END;"}, truth: The body is edited., roots: [body input-changed update once]}
      - {resource: future, set: {"privileges[1]": null}, truth: A privilege is removed., roots: ["privileges[1] input-changed update once"]}
      - {resource: port, set: {max: 4096}, truth: Any edit makes a new number., roots: [max input-changed replace once]}
      - {resource: suffix, set: {keepers.image: two}, truth: A keeper is edited., roots: [keepers.image input-changed replace once]}
      - {resource: leafKey, set: {ecdsaCurve: null}, truth: "It goes back to its default curve, which takes a new key.", roots: [ecdsaCurve input-changed replace once]}
      - {resource: rootCertificate, set: {earlyRenewalHours: 2}, truth: This changes in place., roots: [earlyRenewalHours input-changed update once]}
      - {resource: request, set: {"dnsNames[2]": c.shop.test}, truth: A name is added., roots: ["dnsNames[2] input-changed replace once"]}

  - name: clean refresh
    run: preview --refresh
    cases:
      - *overdue
      - &unreported {resource: tuning, truth: "The service reports no parameter as the user's, so a refresh reads none.", unforeseeable: true, roots: [parameters drift update]}

  - name: drift
    run: preview --refresh
    cases:
      - *overdue
      - resource: registry
        outside: [{aws: ecr, target: AmazonEC2ContainerRegistry_V20150921.PutImageTagMutability, body: '{"repositoryName":"shop","imageTagMutability":"MUTABLE"}'}]
        truth: Tags are made mutable.
        roots: [imageTagMutability drift update]
      - {resource: user, outside: [{aws: iam, body: Action=UntagUser&UserName=deployer&TagKeys.member.1=desk}], truth: A tag is removed., roots: [tags.desk drift update]}
      - resource: groupPolicy
        outside:
          - aws: iam
            body: Action=PutGroupPolicy&GroupName=deployers&PolicyName=read&PolicyDocument={"Version":"2012-10-17","Statement":[{"Effect":"Allow","Action":["s3:GetObject","s3:PutObject"],"Resource":"*"}]}
        truth: An action is added.
        roots: [policy drift update]
      - resource: rule
        outside: [{aws: events, target: AWSEvents.DisableRule, body: '{"Name":"nightly"}'}]
        truth: "The rule is disabled, which the older isEnabled shows too."
        roots: [state drift update, isEnabled drift update]
      - resource: closed
        outside: [{aws: s3, request: "PUT /shop-site?publicAccessBlock", body: "<PublicAccessBlockConfiguration><BlockPublicAcls>false</BlockPublicAcls><BlockPublicPolicy>true</BlockPublicPolicy></PublicAccessBlockConfiguration>"}]
        truth: Public ACLs are allowed.
        roots: [blockPublicAcls drift update]
      - resource: acl
        outside: [{aws: ec2, body: "Action=DeleteNetworkAclEntry&NetworkAclId=${acl.id}&RuleNumber=200&Egress=false"}]
        truth: "A rule is deleted. The service gives the others' protocol by number, which the provider takes for the same."
        roots: ["ingresses[*] drift update"]
      - *unreported
      - {resource: trigrams, outside: [{sql: drop extension pg_trgm}], truth: It is dropped., roots: ["- drift update"]}

  - name: after a refresh
    apply: true
    before: refresh
    cases:
      - *overdue
      - {resource: registry, truth: The refresh brought it., roots: [imageTagMutability state-differs update], says: [refresh]}
      - {resource: user, truth: The refresh found the tag gone., roots: [tags.desk state-omitted update], never: [did not store]}
      - {resource: groupPolicy, truth: The refresh brought it., roots: [policy state-differs update], says: [refresh]}
      - {resource: rule, truth: The refresh brought it., roots: [state state-differs update], says: [refresh]}
      - {resource: closed, truth: The refresh brought it., roots: [blockPublicAcls state-differs update], says: [refresh]}
      - {resource: acl, truth: The refresh found the rule gone., roots: ["ingresses[2] state-omitted update"], never: [did not store]}
      - {resource: alarm, set: {period: 300}, truth: "It is edited, and the refresh found it clean.", roots: [period input-changed update once]}
      - {resource: tuning, truth: The refresh read none., unforeseeable: true, roots: [parameters state-omitted update], says: [refresh]}
