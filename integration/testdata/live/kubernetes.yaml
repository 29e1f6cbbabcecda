# A protocol 6 provider with deeply nested blocks, most of whose fields have defaults.
resources:
  kubernetes: {type: "pulumi:providers:kubernetes", defaultProvider: true}
  web:
    type: kubernetes:DeploymentV1
    properties:
      metadata: {name: web}
      waitForRollout: false
      spec:
        replicas: "2"
        selector: {matchLabels: {app: web}}
        template:
          metadata: {labels: {app: web}}
          spec:
            containers:
              - {name: web, image: "web:1", resources: {limits: {cpu: 1000m}}, livenessProbe: {httpGet: {port: "80"}}}
  scaler:
    type: kubernetes:HorizontalPodAutoscalerV2
    properties:
      metadata: {name: web}
      spec:
        minReplicas: 3
        maxReplicas: 8
        scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: "${web.metadata.name}"}
        metrics:
          - {type: Resource, resource: {name: cpu, target: {type: AverageValue, averageValue: "0.5"}}}
          - {type: Resource, resource: {name: memory, target: {type: AverageValue, averageValue: 1024Mi}}}
  db:
    type: kubernetes:StatefulSetV1
    properties:
      metadata: {name: db}
      waitForRollout: false
      spec:
        serviceName: db
        selector: {matchLabels: {app: db}}
        template: {metadata: {labels: {app: db}}, spec: {containers: [{name: db, image: "postgres:17"}]}}
        volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 10Gi}}}}]
  report:
    type: kubernetes:CronJobV1
    properties:
      metadata: {name: report}
      spec:
        schedule: 0 3 1 1 *
        jobTemplate: {metadata: {}, spec: {template: {metadata: {}, spec: {restartPolicy: Never, containers: [{name: report, image: "report:1"}]}}}}
  front:
    type: kubernetes:ServiceV1
    properties: {metadata: {name: front}, spec: {selector: {app: web}, ports: [{port: 80}]}}
  settings:
    type: kubernetes:ConfigMapV1
    properties: {metadata: {name: settings}, data: {level: info}}
  owner:
    type: kubernetes:Annotations
    properties: {apiVersion: v1, kind: ConfigMap, metadata: {name: "${settings.metadata.name}"}, annotations: {owner: checkout}}
  priority:
    type: kubernetes:Manifest
    properties:
      manifest: {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: shop}, value: 1000, description: Checkout}

steps:
  - name: unchanged
    apply: true
    cases:
      - {resource: web, truth: "The server fills in the probe's path, which has no default in the provider.", roots: ["spec.template.spec.containers[0].livenessProbe.httpGet.path state-extra update recurs"]}
      - resource: scaler
        truth: "The server writes 0.5 as 500m, and 1024Mi as 1Gi."
        roots: ["spec.metrics[*].resource.target.averageValue state-normalized update recurs"]
      - &manifest {resource: priority, truth: It updates on every run., roots: [timeouts null-vs-empty|unexplained update]}

  - name: as the server writes it
    run: preview --refresh
    cases:
      - {resource: web, set: {"spec.template.spec.containers[0].livenessProbe.httpGet.path": /}, truth: The program now has state's value.}
      - {resource: scaler, set: {"spec.metrics[0].resource.target.averageValue": 500m, "spec.metrics[1].resource.target.averageValue": 1Gi}, truth: The program now has state's values.}
      - {resource: priority, truth: It updates on every run., roots: [timeouts null-vs-empty|unexplained update recurs]}
      - &shared {resource: settings, truth: "Another resource sets the annotation, and the two conflict.", roots: [metadata.annotations.owner shared-ownership update recurs], says: [owner]}

  - name: an edit that is not applied
    run: up
    apply: true
    cases:
      - {resource: web, set: {"spec.template.spec.containers[0].livenessProbe.httpGet.path": /}, truth: The program now has state's value.}
      - {resource: scaler, set: {"spec.metrics[0].resource.target.averageValue": 500m, "spec.metrics[1].resource.target.averageValue": 1Gi}, truth: The program now has state's values.}
      - *manifest
      - resource: db
        set: {"spec.volumeClaimTemplates[0].spec.resources.requests.storage": 20Gi}
        truth: An update leaves the claim templates as they are.
        roots:
          - spec.volumeClaimTemplates[0].spec.resources.requests.storage input-changed update
          - spec.volumeClaimTemplates[0].spec.resources.requests.storage apply-inconsistent none recurs

  - name: drift
    run: preview --refresh
    apply: true
    cases:
      - *manifest
      - *shared
      - {resource: db, truth: 20Gi was never applied., roots: ["spec.volumeClaimTemplates[0].spec.resources.requests.storage state-differs update recurs"], says: [still has the old one]}
      - resource: web
        outside: [{api: kubernetes, request: PATCH /apis/apps/v1/namespaces/default/deployments/web, body: '[{"op": "replace", "path": "/spec/replicas", "value": 3}]'}]
        byController: true
        truth: It is scaled to the autoscaler's minimum. 1000m is no change.
        roots: [spec.replicas shared-ownership update recurs]
        says: [scaler]
      - resource: report
        outside: [{api: kubernetes, request: PATCH /apis/batch/v1/namespaces/default/cronjobs/report, body: '[{"op": "replace", "path": "/spec/suspend", "value": true}]'}]
        truth: Only this one field is changed.
        roots: [spec.suspend drift update once]
      - resource: front
        outside: [{api: kubernetes, request: PATCH /api/v1/namespaces/default/services/front, body: '[{"op": "replace", "path": "/spec/type", "value": "NodePort"}]'}]
        truth: "Its type is changed. That brings a node port and a policy, which go when the type is put back."
        roots: [spec.type drift update once, "spec.ports[0].nodePort drift update", spec.externalTrafficPolicy drift update]
        never: [does not undo]

  - name: import
    run: import
    cases:
      - resource: worker
        outside:
          - api: kubernetes
            request: POST /apis/apps/v1/namespaces/default/deployments
            body: '{"metadata": {"name": "worker"}, "spec": {"selector": {"matchLabels": {"app": "worker"}},
              "template": {"metadata": {"labels": {"app": "worker"}}, "spec": {"containers": [{"name": "worker", "image": "worker:1"}]}}}}'
        import: ["kubernetes:index/deploymentV1:DeploymentV1", default/worker]
        truth: "The import succeeds, with a warning about the ID."
        # An update would wait for a rollout, and no controller runs here.
        unforeseeable: true
        roots: [deploymentV1Id import-invalid none]

  - name: imported
    apply: true
    cases:
      - *manifest
      - {resource: db, truth: 20Gi was never applied., roots: ["spec.volumeClaimTemplates[0].spec.resources.requests.storage state-differs update"]}
      - resource: worker
        declare:
          type: kubernetes:DeploymentV1
          properties:
            metadata: {name: worker}
            waitForRollout: false
            spec:
              selector: {matchLabels: {app: worker}}
              template: {metadata: {labels: {app: worker}}, spec: {containers: [{name: worker, image: "worker:1"}]}}
        truth: "Two of the provider's defaults are true where the server has nothing, and one input is only the provider's. Leaving out the ID means nothing."
        roots:
          - spec.template.spec.automountServiceAccountToken default-applied update once
          - spec.template.spec.enableServiceLinks default-applied update once
          - waitForRollout import-missing update once
