resources:
  jobs:
    type: example:Queue
    properties:
      name: jobs
      policy: {retries: 3}
