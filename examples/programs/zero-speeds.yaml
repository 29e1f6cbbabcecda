resources:
  web:
    type: example:Vm
    properties:
      disks:
        - {label: boot, speed: {read: 0}}
        - {label: data, speed: {read: 0}}
