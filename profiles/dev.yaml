# yaml-language-server: $schema=../rngen/profile/profile.schema.json
# Plain HPAs, so that any cluster will do.
extends: services/*.yaml
namespace: rutas-norte-dev
dependencies:
  postgres-reserves: {maxConnections: 100}
defaults:
  labels: {app.kubernetes.io/part-of: rutas-norte}
  autoscaling: {minReplicas: 1, maxReplicas: 3}
workloads:
  api-reserves:
    env: {LOG_LEVEL: debug}
    # Quick both ways, so that a short load test shows a whole cycle.
    autoscaling:
      maxReplicas: 10
      cpu: 40
      behavior:
        scaleUp:
          policies: [{type: Pods, value: 3, periodSeconds: 15}]
        scaleDown: {stabilizationWindowSeconds: 120}
  worker-notificacions:
    autoscaling:
      metrics:
        mail:
          type: External
          external:
            metric:
              name: rabbitmq_queue_messages_ready
              selector: {matchLabels: {queue: notificacions}}
            target: {type: AverageValue, averageValue: 500}
