# A provider with write-only values, a StateFunc on a secret, and resources that set parts of each other.
resources:
  vault: {type: "pulumi:providers:vault", defaultProvider: true}
  apps: {type: "vault:AuthBackend", properties: {type: approle}}
  directory:
    type: vault:LdapAuthBackend
    properties: {url: "ldap://127.0.0.1", binddn: cn=reader, bindpassWo: first-password, bindpassWoVersion: 1}
  tokenRole:
    type: vault:GenericEndpoint
    properties: {path: auth/token/roles/ci, dataJson: '{"orphan": false}', ignoreAbsentFields: true}
  config:
    type: vault:KvSecretV2
    properties: {mount: secret, name: config, dataJson: '{"level":"info"}', customMetadata: {maxVersions: 5}}
  pki: {type: "vault:Mount", properties: {path: pki, type: pki, maxLeaseTtlSeconds: 864000}}
  root: {type: "vault:PkiSecretBackendRootCert", properties: {backend: "${pki.path}", type: internal, commonName: root, ttl: 100h, keyType: ec, keyBits: 256}}
  issuing: {type: "vault:PkiSecretBackendRole", properties: {backend: "${root.backend}", name: web, allowAnyName: true, keyType: ec, keyBits: 256}}
  certificate:
    type: vault:PkiSecretBackendCert
    properties: {backend: "${pki.path}", name: "${issuing.name}", commonName: web.test, ttl: 1h, autoRenew: true, minSecondsRemaining: 7200}
  deployer: {type: "vault:ApproleAuthBackendRole", properties: {backend: "${apps.path}", roleName: deployer, tokenPolicies: [deploy]}}
  bob: {type: "vault:IdentityEntity", properties: {name: bob, policies: [read]}}
  alice: {type: "vault:IdentityEntity", properties: {name: alice}}
  rights: {type: "vault:IdentityEntityPolicies", properties: {entityId: "${alice.id}", policies: [read], exclusive: false}}

steps:
  - name: unchanged
    apply: true
    cases:
      - &renewal {resource: certificate, truth: "It lives for an hour, and is renewed two hours before its end.", roots: [certificate plan-modified replace recurs], says: [autoRenew]}

  - name: edits
    cases:
      - *renewal
      - {resource: config, set: {customMetadata: null}, truth: The block stays in Vault., roots: [customMetadata computed-kept none]}
      - resource: directory
        set: {binddn: cn=other, bindpassWo: second-password}
        truth: The password is sent only when its version changes.
        roots: [binddn input-changed update once, bindpassWo diff-suppressed none]

  - name: drift
    run: preview --refresh
    cases:
      - *renewal
      - &conflict {resource: alice, truth: "Another resource sets its policy, and the two conflict.", roots: [policies shared-ownership update recurs]}
      - resource: bob
        outside: [{api: vault, request: POST /v1/identity/entity/name/bob, body: '{"policies": ["read", "admin"]}'}]
        truth: It is made an administrator.
        roots: ["policies[*] drift update"]
        says: ["To undo it, run `pulumi up --refresh"]
        never: [stack export]

  - name: after a refresh
    before: refresh
    apply: true
    cases:
      - *renewal
      - *conflict
      - {resource: bob, truth: The refresh brought it., roots: ["policies[*] state-extra update once"]}
      - resource: tokenRole
        outside: [{api: vault, request: POST /v1/auth/token/roles/ci, body: '{"orphan": true}'}]
        truth: "It was changed outside. The history has this secret encrypted, so it may also be an edit."
        roots: [dataJson input-changed|state-differs update]
        says: [refresh]

  - name: a type without an importer
    fails: true
    cases:
      - {resource: other, import: ["vault:index/pkiSecretBackendCert:PkiSecretBackendCert", pki/web], truth: It has none., roots: ["- import-missing error"], says: [cannot import]}

  - name: import
    run: import
    cases:
      - resource: login
        outside: [{api: vault, request: POST /v1/secret/data/login, body: '{"data": {"password": "in-use"}}'}]
        import: ["vault:index/kvSecretV2:KvSecretV2", secret/data/login]
        truth: The ID is no input.
        roots: [kvSecretV2Id import-invalid none]
      - resource: builder
        outside: [{api: vault, request: POST /v1/auth/approle/role/builder, body: '{"token_policies": ["build"], "token_ttl": 600}'}]
        import: ["vault:index/approleAuthBackendRole:ApproleAuthBackendRole", auth/approle/role/builder]
        truth: The ID is no input.
        roots: [approleAuthBackendRoleId import-invalid none]

  - name: imported
    apply: true
    cases:
      - {<<: *renewal, roots: [certificate plan-modified replace]}
      - resource: login
        declare: {type: "vault:KvSecretV2", properties: {mount: secret, name: login, dataJson: '{"password":"other"}'}}
        truth: "The import does not read the secret, so an up overwrites it."
        roots: [dataJson import-missing update]
        says: [overwrites]
      - resource: builder
        declare: {type: "vault:ApproleAuthBackendRole", properties: {roleName: builder, tokenPolicies: [build]}}
        truth: "The program lacks the lifetime, so an up removes it."
        roots: [tokenTtl import-missing update once]
        says: [removes]
