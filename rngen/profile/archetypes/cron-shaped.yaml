# An HTTP service that is busy at known times. Give it a schedule, and CPU covers the surprises.
archetypes:
  cron-shaped:
    extends: common
    startupSeconds: 25
    resources:
      requests: {cpu: 200m, memory: 256Mi}
    service: true
    autoscaling:
      minReplicas: 1 # nearly idle outside its windows
      maxReplicas: 6
      cpu: 60
      behavior:
        # At once, in steps that suit a small fleet.
        scaleUp:
          stabilizationWindowSeconds: 0
          selectPolicy: Max
          policies:
            - {type: Percent, value: 100, periodSeconds: 15}
            - {type: Pods, value: 2, periodSeconds: 15}
        # Soon, as the next peak is known to be far off.
        scaleDown:
          stabilizationWindowSeconds: 180
          policies:
            - {type: Percent, value: 50, periodSeconds: 60}
