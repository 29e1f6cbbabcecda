resources:
  network:
    type: example:Network
    properties: {cidr: 10.0.0.0/16}
  subnet:
    type: example:Subnet
    properties: {parent: "${network.id}"}
  app:
    type: example:Vm
    properties: {subnet: "${subnet.id}"}
