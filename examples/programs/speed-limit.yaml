resources:
  db:
    type: example:Vm
    properties:
      size: small
      disks:
        - {label: boot, speed: {read: 5}}
