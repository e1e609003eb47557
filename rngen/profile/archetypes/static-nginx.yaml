# Static files, on the `nginx-unprivileged` image, which keeps its PID and temporary files in /tmp.
archetypes:
  static-nginx:
    extends: common
    startupSeconds: 2
    drainSeconds: 20 # responses are short
    resources:
      requests: {cpu: 200m, memory: 64Mi}
    probes:
      readiness: {httpGet: {path: /}} # the site is there
      liveness: {tcpSocket: {}} # a restart cannot bring back a missing file
    pod:
      securityContext: {runAsUser: 101, runAsGroup: 101, fsGroup: 101} # the image's `nginx` user
    service: true
    autoscaling:
      minReplicas: 3 # one per zone; the pods are cheap
      maxReplicas: 15
      cpu: 50 # the front door meets a spike first
      behavior:
        # At once, as new pods are ready in seconds.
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
