# Sets of blocks, documents, and resources that are only a part of another.
resources:
  consul: {type: "pulumi:providers:consul", defaultProvider: true}
  read: {type: "consul:AclPolicy", properties: {name: read, rules: 'key_prefix "" { policy = "read" }', datacenters: [dc1]}}
  write: {type: "consul:AclPolicy", properties: {name: write, rules: 'key_prefix "app/" { policy = "write" }'}}
  operator: {type: "consul:AclRole", properties: {name: operator, policies: ["${read.id}"], serviceIdentities: [{serviceName: web}]}}
  ci: {type: "consul:AclToken", properties: {description: ci, policies: ["${read.name}"]}}
  settings:
    type: consul:Keys
    properties: {keys: [{path: app/level, value: info}, {path: app/port, value: "80"}]}
  flags: {type: "consul:KeyPrefix", properties: {pathPrefix: flags/, subkeys: {dark: "on", beta: "off"}}}
  host: {type: "consul:Node", properties: {name: host, address: 10.0.0.1, meta: {rack: a}}}
  web: {type: "consul:Service", properties: {name: web, node: "${host.name}", port: 80, tags: [blue, public]}}
  defaults: {type: "consul:ConfigEntry", properties: {kind: service-defaults, name: web, configJson: '{"Protocol": "http"}'}}
  allowed: {type: "consul:Intention", properties: {sourceName: web, destinationName: db, action: allow}}

steps:
  - name: unchanged

  - name: a lookup
    apply: true
    cases:
      - resource: placed
        outside: [{api: consul, request: PUT /v1/kv/places/room, body: north-wing}]
        declare:
          type: consul:Node
          properties: {name: placed, address: 10.0.0.3, meta: {"fn::invoke": {function: "consul:getKeyPrefix", arguments: {pathPrefix: places/}, return: subkeys}}}
        truth: It is new.

  - name: edits
    apply: true
    cases:
      - {resource: web, set: {"tags[0]": green}, truth: A tag is edited., roots: ["tags[0] input-changed update once"]}
      - {resource: placed, outside: [{api: consul, request: PUT /v1/kv/places/room, body: south-wing}], truth: What it looks up is changed., roots: [meta.room lookup-changed update], says: [getKeyPrefix], example: lookup-changed}
      - {resource: read, set: {datacenters: null}, truth: A set is removed., roots: [datacenters input-changed update once]}
      - {resource: operator, set: {"serviceIdentities[0].datacenters": [dc1]}, truth: A field of a set's element is added., roots: ["serviceIdentities[0].datacenters input-changed update once"]}
      - {resource: settings, set: {"keys[1].value": "8080"}, truth: One key's value is edited., roots: ["keys[1].value input-changed update once"]}
      - {resource: defaults, set: {configJson: '{ "Protocol":"http" }'}, truth: Only the document's layout is edited., roots: [configJson diff-suppressed none]}
      - {resource: host, set: {meta: null}, truth: A map is removed., roots: [meta input-changed update once]}
      - {resource: ci, set: {local: true}, truth: A token cannot become local., roots: [local input-changed replace once]}

  - name: drift
    run: preview --refresh
    apply: true
    cases:
      - {resource: flags, outside: [{api: consul, request: PUT /v1/kv/flags/new, body: "on"}], truth: A key is added., roots: [subkeys.new drift update once]}
      - {resource: settings, outside: [{api: consul, request: PUT /v1/kv/app/level, body: debug}], truth: One key's value is changed., roots: ["keys[*].value drift update once"]}
      - resource: defaults
        outside: [{api: consul, request: PUT /v1/config, body: '{"Kind": "service-defaults", "Name": "web", "Protocol": "grpc"}'}]
        truth: The protocol is changed.
        roots: [configJson drift update once]
      - {resource: allowed, outside: [{api: consul, request: "DELETE /v1/connect/intentions/${allowed.id}"}], truth: It is deleted., roots: ["- drift update"]}
      - resource: write
        outside: [{api: consul, request: "PUT /v1/acl/policy/${write.id}", body: '{"Name": "write", "Description": "temporary", "Rules": "key_prefix \"app/\" { policy = \"write\" }"}'}]
        truth: It gets a description.
        roots: [description drift update once]

  - name: import
    fails: true
    cases:
      - resource: limits
        outside: [{api: consul, request: PUT /v1/kv/limits/cpu, body: "2"}, {api: consul, request: PUT /v1/kv/limits/memory, body: "4"}]
        import: ["consul:index/keyPrefix:KeyPrefix", limits/]
        truth: "The import puts the ID among the inputs, and this provider fails on that."
        roots: [keyPrefixId import-invalid error]

  - name: the option import
    cases:
      - resource: limits
        declare: {type: "consul:KeyPrefix", properties: {pathPrefix: limits/, subkeys: {cpu: "2"}}, options: {import: limits/}}
        truth: "The program lacks a key, so an up removes it."
        roots: [subkeys.memory import-missing update once]
        says: [removes]
      - resource: spare
        outside: [{api: consul, request: PUT /v1/catalog/register, body: '{"Node": "spare", "Address": "10.0.0.2", "NodeMeta": {"rack": "b"}}'}]
        declare: {type: "consul:Node", properties: {name: spare, address: 10.0.0.2, meta: {rack: b}}, options: {import: spare}}
        truth: The program has what was read.
