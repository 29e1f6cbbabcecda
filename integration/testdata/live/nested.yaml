# Deeply nested types of Kubernetes.
resources:
  kubernetes: {type: "pulumi:providers:kubernetes", defaultProvider: true}
  agent:
    type: kubernetes:DaemonSetV1
    properties:
      metadata: {name: agent}
      waitForRollout: false
      spec:
        selector: {matchLabels: {app: agent}}
        template:
          metadata: {labels: {app: agent}}
          spec:
            tolerations: [{key: gpu, operator: Exists, effect: NoSchedule}]
            affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: zone, operator: In, values: [a, b]}]}]}}}
            volumes: [{name: scratch, emptyDir: {sizeLimit: 1Gi}}]
            containers:
              - {name: agent, image: "agent:1", envs: [{name: LEVEL, value: info}, {name: NODE, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}]}
  fence:
    type: kubernetes:NetworkPolicyV1
    properties:
      metadata: {name: fence}
      spec:
        podSelector: {matchLabels: {app: web}}
        policyTypes: [Ingress]
        ingresses: [{ports: [{port: "80"}], froms: [{ipBlock: {cidr: 10.0.0.0/8, excepts: [10.1.0.0/16]}}]}]
  entry:
    type: kubernetes:IngressV1
    properties:
      metadata: {name: entry}
      spec: {rules: [{host: shop.test, http: {paths: [{path: /, pathType: Prefix, backend: {service: {name: web, port: {number: 80}}}}]}}]}
  bounds:
    type: kubernetes:LimitRangeV1
    properties: {metadata: {name: bounds}, spec: {limits: [{type: Pod, max: {cpu: "2", memory: 1Gi}}]}}
  viewer:
    type: kubernetes:RoleV1
    properties: {metadata: {name: viewer}, rules: [{apiGroups: [""], resources: [pods], verbs: [get, list]}]}
  frozen: {type: "kubernetes:ConfigMapV1", properties: {metadata: {name: frozen}, immutable: true, data: {level: info}}}
  flags: {type: "kubernetes:ConfigMapV1", properties: {metadata: {name: flags, labels: {team: shop}}, data: {level: info, mode: dark}}}
  legacy: {type: "kubernetes:ConfigMap", properties: {metadata: {name: legacy}, data: {level: info}}}
  generated: {type: "kubernetes:ConfigMapV1", properties: {metadata: {generateName: made-}, immutable: true, data: {level: info}}}
  release:
    type: kubernetes:DeploymentV1
    properties:
      metadata: {name: release, labels: {team: shop}}
      waitForRollout: false
      spec:
        selector: {matchLabels: {app: web}}
        template: {metadata: {labels: {app: web}}, spec: {containers: [{name: web, image: "web:1", workingDir: /srv}]}}
  guard:
    type: kubernetes:ValidatingWebhookConfigurationV1
    properties:
      metadata: {name: guard}
      webhooks:
        - name: guard.shop.test
          admissionReviewVersions: [v1]
          sideEffects: None
          clientConfig: {url: "https://127.0.0.1:1/check"}
          rules: [{apiGroups: [shop.test], apiVersions: [v1], operations: [CREATE], resources: [orders]}]

steps:
  - name: unchanged

  - name: edits
    cases:
      - resource: agent
        set: {"spec.template.spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms[0].matchExpressions[0].values[2]": c}
        truth: A set at depth ten gets an element.
        roots: ["spec.template.spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms[0].matchExpressions[0].values[2] input-changed update once"]
      - {resource: fence, set: {"spec.ingresses[0].froms[0].ipBlock.excepts": null}, truth: A list is removed., roots: ["spec.ingresses[0].froms[0].ipBlock.excepts input-changed update once"]}
      - resource: entry
        set: {"spec.rules[0].http.paths[0].backend.service.port": {name: http}}
        truth: A port is given by name instead of by number.
        roots: ["spec.rules[0].http.paths[0].backend.service.port.name input-changed update once", "spec.rules[0].http.paths[0].backend.service.port.number input-changed update once"]
      - {resource: bounds, set: {"spec.limits[0].max.cpu": "4"}, truth: A map's entry is edited., roots: ["spec.limits[0].max.cpu input-changed update once"]}
      - {resource: viewer, set: {"rules[0].verbs": [list, get]}, truth: The order of a set means nothing.}
      - {resource: guard, set: {"webhooks[0].rules[0].operations": [UPDATE, CREATE]}, truth: An element is put in front., roots: ["webhooks[0].rules[0].operations[0] input-changed update once"]}

  - name: drift
    run: preview --refresh
    apply: true
    cases:
      - resource: agent
        outside: [{api: kubernetes, request: PATCH /apis/apps/v1/namespaces/default/daemonsets/agent, body: '[{"op": "add", "path": "/spec/template/spec/containers/0/env/0", "value": {"name": "DEBUG", "value": "1"}}]'}]
        truth: A variable is put in front of the others.
        roots: ["spec.template.spec.containers[0].envs[0] drift update once"]
      - resource: fence
        outside: [{api: kubernetes, request: PATCH /apis/networking.k8s.io/v1/namespaces/default/networkpolicies/fence, body: '[{"op": "replace", "path": "/spec/ingress/0/ports/0/protocol", "value": "UDP"}]'}]
        truth: A field that the program leaves at its default is changed.
        roots: ["spec.ingresses[0].ports[0].protocol drift update once"]
      - resource: entry
        outside: [{api: kubernetes, request: PATCH /apis/networking.k8s.io/v1/namespaces/default/ingresses/entry, body: '[{"op": "add", "path": "/spec/tls", "value": [{"secretName": "shop"}]}]'}]
        truth: A block is added.
        roots: [spec.tls drift update once]
      - resource: viewer
        outside: [{api: kubernetes, request: PATCH /apis/rbac.authorization.k8s.io/v1/namespaces/default/roles/viewer, body: '[{"op": "add", "path": "/rules/0/verbs/-", "value": "delete"}]'}]
        truth: A verb is added.
        roots: ["rules[0].verbs[*] drift update once"]

  - name: a release outside
    run: preview --refresh
    apply: true
    cases:
      - resource: release
        outside:
          - api: kubernetes
            request: PATCH /apis/apps/v1/namespaces/default/deployments/release
            body: '[{"op": "replace", "path": "/spec/template/spec/containers/0/image", "value": "web:2"}, {"op": "add", "path": "/metadata/labels/istio-injection", "value": "enabled"}]'
        truth: "Its image is set, and a label added. Each can be ignored alone."
        roots: ["spec.template.spec.containers[0].image drift update once", 'metadata.labels["istio-injection"] drift update once']
        says: ['ignoreChanges: ["spec.template.spec.containers[0].image"]', 'ignoreChanges: ["metadata.labels[\"istio-injection\"]"]']
      - resource: flags
        outside: [{api: kubernetes, request: PATCH /api/v1/namespaces/default/configmaps/flags, body: '[{"op": "replace", "path": "/data/level", "value": "debug"}]'}]
        truth: One entry is changed.
        roots: [data.level drift update once]

  - name: fixed names
    apply: true
    cases:
      - {resource: frozen, set: {data.level: debug}, truth: "It cannot change, and the new one has its name.", roots: [data.level input-changed replace once, "- collision replace"]}
      - {resource: generated, set: {data.level: debug}, truth: "It cannot change, and the new one gets another name.", roots: [data.level input-changed replace once]}

  - name: renames
    cases:
      - {resource: switches, was: flags, set: {data.mode: light}, truth: It is renamed and edited., roots: ["- renamed delete"]}
      - {resource: legacy, remove: true, truth: It is now declared with the later type.}
      - resource: current
        declare: {type: "kubernetes:ConfigMapV1", properties: {metadata: {name: legacy}, data: {level: info}}}
        truth: It is the same object under the later type.
        roots: ["- renamed delete"]

  - name: import
    run: import
    cases:
      - resource: closed
        outside:
          - api: kubernetes
            request: POST /apis/networking.k8s.io/v1/namespaces/default/networkpolicies
            body: '{"metadata": {"name": "closed"}, "spec": {"podSelector": {}, "policyTypes": ["Egress"], "egress": [{"ports": [{"port": 53, "protocol": "UDP"}, {"port": 443}]}]}}'
        import: ["kubernetes:index/networkPolicyV1:NetworkPolicyV1", default/closed]
        truth: The ID is no input.
        roots: [networkPolicyV1Id import-invalid none]
      - resource: editor
        outside:
          - api: kubernetes
            request: POST /apis/rbac.authorization.k8s.io/v1/namespaces/default/roles
            body: '{"metadata": {"name": "editor", "labels": {"team": "shop"}}, "rules": [{"apiGroups": ["apps"], "resources": ["deployments"], "verbs": ["patch"]}]}'
        import: ["kubernetes:index/roleV1:RoleV1", default/editor]
        truth: The ID is no input.
        roots: [roleV1Id import-invalid none]

  - name: imported
    cases:
      - resource: closed
        declare: {type: "kubernetes:NetworkPolicyV1", properties: {metadata: {name: closed}, spec: {podSelector: {}, policyTypes: [Egress], egresses: [{ports: [{port: "53"}, {port: "443"}]}]}}}
        truth: "The program lacks a protocol, so an up resets it to TCP."
        roots: ["spec.egresses[0].ports[0].protocol import-missing|default-applied update once"]
      - resource: editor
        declare: {type: "kubernetes:RoleV1", properties: {metadata: {name: editor}, rules: [{apiGroups: [apps], resources: [deployments], verbs: [patch]}]}}
        truth: "The program lacks the labels, so an up removes them."
        roots: [metadata.labels import-missing update once]
        says: [removes]
