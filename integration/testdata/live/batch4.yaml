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
  ownership: {type: "aws:S3BucketOwnershipControls", properties: {bucket: "${site.id}", rule: {objectOwnership: BucketOwnerPreferred}}}
  deployer: {type: "aws:IamUser", properties: {name: deployer}}
  access: {type: "aws:IamAccessKey", properties: {user: "${deployer.name}"}}
  rights:
    type: aws:IamUserPolicy
    properties: {name: read, user: "${deployer.name}", policy: '{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Action":"s3:GetObject","Resource":"*"}]}'}
  passwords: {type: "aws:IamAccountPasswordPolicy", properties: {minimumPasswordLength: 12, requireSymbols: true}}
  network: {type: "aws:Vpc", properties: {cidrBlock: 10.40.0.0/16}}
  left: {type: "aws:Subnet", properties: {vpcId: "${network.id}", cidrBlock: 10.40.1.0/24, availabilityZone: us-east-1a}}
  right: {type: "aws:Subnet", properties: {vpcId: "${network.id}", cidrBlock: 10.40.2.0/24, availabilityZone: us-east-1b}}
  subnets: {type: "aws:DbSubnetGroup", properties: {name: shop, subnetIds: ["${left.id}", "${right.id}"]}}
  card: {type: "aws:NetworkInterface", properties: {subnetId: "${left.id}", privateIps: [10.40.1.10], description: web}}
  plan: {type: "aws:ApiGatewayUsagePlan", properties: {name: basic, quotaSettings: {limit: 100, period: DAY}}}
  wrapper: {type: "postgresql:Extension", properties: {name: postgres_fdw}}
  remote:
    type: postgresql:Server
    properties: {serverName: archive, fdwName: "${wrapper.name}", options: {host: 127.0.0.1, dbname: archive}}
  rotation: {type: "time:Rotating", properties: {rotationDays: 30}}
  token: {type: "random:Bytes", properties: {length: 16}}

steps:
  - name: unchanged

  - name: drift
    run: preview --refresh
    cases:
      - {resource: access, outside: [{aws: iam, body: "Action=UpdateAccessKey&UserName=deployer&AccessKeyId=${access.id}&Status=Inactive"}], truth: The key is switched off., roots: [status drift update]}
      - {resource: rights, outside: [{aws: iam, body: Action=DeleteUserPolicy&UserName=deployer&PolicyName=read}], truth: It is deleted., roots: ["- drift update"]}
      - {resource: card, outside: [{aws: ec2, body: "Action=ModifyNetworkInterfaceAttribute&NetworkInterfaceId=${card.id}&Description.Value=api"}], truth: The description is changed., roots: [description drift update]}
      - {resource: remote, outside: [{sql: "alter server archive options (add port '5433')"}], truth: An option is added., roots: [options.port drift update]}

  - name: after a refresh
    apply: true
    before: refresh
    cases:
      - {resource: access, truth: "The refresh brought it, and the default comes back.", roots: [status state-extra|state-differs|default-applied update], says: [refresh]}
      - {resource: card, truth: The refresh brought it., roots: [description state-differs update], says: [refresh]}
      - {resource: remote, truth: The refresh brought it., roots: [options.port state-extra update], says: [refresh]}

  - name: edits
    apply: true
    cases:
      - {resource: ownership, set: {rule.objectOwnership: ObjectWriter}, truth: A block's only field is edited., roots: [rule.objectOwnership input-changed update once]}
      - {resource: access, set: {status: Inactive}, truth: A default is overridden., roots: [status input-changed update once]}
      - {resource: rights, set: {name: fetch}, truth: A policy cannot be renamed., roots: [name input-changed replace once]}
      - {resource: passwords, set: {requireSymbols: null}, truth: Symbols stay required., roots: [requireSymbols computed-kept none]}
      - {resource: subnets, set: {subnetIds: ["${right.id}", "${left.id}"]}, truth: The order of a set means nothing.}
      - {resource: card, set: {description: null, sourceDestCheck: false}, truth: "One value is removed, and a default overridden.", notStored: true, roots: [description input-changed update once, sourceDestCheck input-changed update once]}
      - {resource: plan, set: {throttleSettings: {burstLimit: 5, rateLimit: 10}}, truth: A block is added., roots: [throttleSettings input-changed update once]}
      - {resource: remote, set: {options.dbname: null}, truth: A key is removed., roots: [options.dbname input-changed update once]}
      - {resource: rotation, set: {rotationDays: 60}, truth: The period changes in place., roots: [rotationDays input-changed update once]}
      - {resource: token, set: {keepers: {release: one}}, truth: Keepers are added., roots: [keepers input-changed replace once]}

  - name: two tags
    run: up
    apply: true
    cases:
      - {resource: tag0, declare: {type: "aws:Ec2Tag", properties: {resourceId: "${network.id}", key: cost, value: shop}}, truth: It is new.}
      - {resource: tag1, declare: {type: "aws:Ec2Tag", properties: {resourceId: "${network.id}", key: team, value: web}}, truth: It is new.}
      - {resource: card, set: {description: web}, truth: The program now has what the service has kept.}

  - name: a list gets shorter
    apply: true
    cases:
      - {resource: tag1, remove: true, truth: It is taken out., roots: ["- removed delete"]}
      - {resource: tag0, set: {key: team, value: web}, truth: "It takes the place of the other, whose delete would remove the tag.", roots: [key input-changed replace, value input-changed update, "- collision replace"]}
