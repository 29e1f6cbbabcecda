resources:
  logs:
    type: example:Bucket
    properties: {name: logs}
  assets:
    type: example:Bucket
    properties: {name: assets, storageClass: STANDARD}
