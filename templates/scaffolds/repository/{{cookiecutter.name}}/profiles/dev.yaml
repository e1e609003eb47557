# yaml-language-server: $schema=../profile.schema.json
extends: services/*.yaml
namespace: {{ (cookiecutter.name ~ "-dev") | yaml }}
kubernetesVersion: {{ cookiecutter.kubernetes_version | yaml }}

# To keep every service small here:
# defaults:
#   autoscaling: {minReplicas: 1, maxReplicas: 3}
