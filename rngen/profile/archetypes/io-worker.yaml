# A queue consumer. It waits on I/O, so its CPU says nothing of its backlog: give it a trigger or an External metric.
archetypes:
  io-worker:
    extends: common
    startupSeconds: 15
    preStopSeconds: 0 # no traffic is routed to it
    drainSeconds: 120 # time to finish the messages in hand
    resources:
      requests: {cpu: 100m, memory: 256Mi}
    autoscaling:
      minReplicas: 1
      maxReplicas: 20
      behavior:
        # Every 30 s, so that the queue can show the effect of the last step.
        scaleUp:
          stabilizationWindowSeconds: 0
          selectPolicy: Max
          policies:
            - {type: Percent, value: 100, periodSeconds: 30}
            - {type: Pods, value: 4, periodSeconds: 30}
        # By halves, as a backlog that returns only waits a little.
        scaleDown:
          stabilizationWindowSeconds: 300
          policies:
            - {type: Percent, value: 50, periodSeconds: 60}
