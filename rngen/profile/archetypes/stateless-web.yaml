# An HTTP service that keeps no state, and whose CPU use follows its traffic.
archetypes:
  stateless-web:
    extends: common
    startupSeconds: 15
    resources:
      requests: {cpu: 250m, memory: 256Mi}
    service: true
    autoscaling:
      minReplicas: 2 # one pod can go without an outage
      maxReplicas: 10
      cpu: 60 # the rest carries a rise in load while new pods start
      behavior:
        # At once. The Pods policy gets a small fleet moving.
        scaleUp:
          stabilizationWindowSeconds: 0
          selectPolicy: Max
          policies:
            - {type: Percent, value: 100, periodSeconds: 15}
            - {type: Pods, value: 4, periodSeconds: 15}
        # Slowly, as a lull often comes before the next peak.
        scaleDown:
          stabilizationWindowSeconds: 300
          policies:
            - {type: Percent, value: 25, periodSeconds: 60}
