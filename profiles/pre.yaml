# yaml-language-server: $schema=../rngen/profile/profile.schema.json
# A smaller pro.
extends: pro.yaml
namespace: rutas-norte-pre
quota: {requests.cpu: 16, requests.memory: 16Gi, pods: 50}
dependencies:
  postgres-reserves: {maxConnections: 100}
workloads:
  api-reserves:
    autoscaling: {minReplicas: 2, maxReplicas: 10}
  botiga-web:
    autoscaling: {minReplicas: 2, maxReplicas: 5}
  orders-api:
    autoscaling: {maxReplicas: 4}
  worker-notificacions:
    autoscaling: {maxReplicas: 6}
  panell-conductors:
    autoscaling:
      maxReplicas: 3
      schedule:
        morning: {replicas: 2}
