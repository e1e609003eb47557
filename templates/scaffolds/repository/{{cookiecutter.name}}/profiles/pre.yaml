# yaml-language-server: $schema=../profile.schema.json
extends: services/*.yaml
namespace: {{ (cookiecutter.name ~ "-pre") | yaml }}
kubernetesVersion: {{ cookiecutter.kubernetes_version | yaml }}

# To change one service here:
# workloads:
#   example:
#     autoscaling: {maxReplicas: 5}
