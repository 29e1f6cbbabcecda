resources:
  readers:
    type: example:BucketAcl
    properties: {name: readers, bucket: x, role: reader}
    options: {protect: false}
