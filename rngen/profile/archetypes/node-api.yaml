# A Node.js API, on the official `node` image.
archetypes:
  node-api:
    extends: common
    startupSeconds: 30
    resources:
      requests: {cpu: 500m, memory: 512Mi}
      limits: {cpu: 1} # one event loop uses one core at most
    pod:
      securityContext: {runAsUser: 1000, runAsGroup: 1000, fsGroup: 1000} # the image's `node` user
    service: true
    autoscaling:
      minReplicas: 2
      maxReplicas: 10
      cpu: 65 # a third of the core, so that the event loop stays responsive
      behavior:
        # One large step per start time, so that each sees the effect of the last.
        scaleUp:
          stabilizationWindowSeconds: 0
          selectPolicy: Max
          policies:
            - {type: Percent, value: 100, periodSeconds: 30}
            - {type: Pods, value: 6, periodSeconds: 30}
        # Very slowly, as a new pod is slow to start and warms its caches and pools.
        scaleDown:
          stabilizationWindowSeconds: 600
          policies:
            - {type: Percent, value: 20, periodSeconds: 120}
