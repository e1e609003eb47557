workload: example
duration: 30m
load:
  cpu: # of all pods together
    steps: {0s: 250m, 5m: 550m, 15m: 250m}
expect:
  maxOverloadSeconds: 0
