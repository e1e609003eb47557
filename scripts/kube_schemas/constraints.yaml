# What the API server enforces and its OpenAPI definitions leave out. build_kube_schemas.py explains the notation.
# In each definition that is listed, a required text must not be empty either.
meta.v1.ObjectMeta:
  namespace: DnsLabel
  labels: &labels {<LabelKey>: LabelValue}
  annotations: {<AnnotationKey>: string}
meta.v1.LabelSelector: {matchLabels: *labels}
meta.v1.LabelSelectorRequirement: {key: LabelKey, operator: In|NotIn|Exists|DoesNotExist}

core.v1.PodTemplateSpec: {spec!: core.v1.PodSpec}
core.v1.PodSpec:
  containers: [core.v1.Container, at least one]
  restartPolicy: Always|OnFailure|Never|
  dnsPolicy: ClusterFirst|ClusterFirstWithHostNet|Default|None|
  preemptionPolicy: PreemptLowerPriority|Never
  nodeSelector: *labels
  serviceAccountName: DnsName
  priorityClassName: DnsName
  hostname: DnsLabel
  subdomain: DnsLabel
  activeDeadlineSeconds: 1..
core.v1.Container:
  name: DnsLabel
  image: Image
  imagePullPolicy: Always|IfNotPresent|Never|
  terminationMessagePolicy: File|FallbackToLogsOnError|
  restartPolicy: Always|OnFailure|Never|
core.v1.ContainerPort: {name: PortName, containerPort: Port, hostPort: 0..65535, protocol: &protocol TCP|UDP|SCTP|}
core.v1.EnvVar: {name: EnvName}
core.v1.ObjectFieldSelector: {}
core.v1.ConfigMapKeySelector: &key-selector {name!: DnsName, key: DataKey}
core.v1.SecretKeySelector: *key-selector
core.v1.ConfigMapEnvSource: {name!: DnsName}
core.v1.SecretEnvSource: {name!: DnsName}
core.v1.ResourceRequirements:
  requests: &resources {<ResourceName>: Amount, memory: Bytes, ephemeral-storage: Bytes}
  limits: *resources
core.v1.VolumeResourceRequirements: {requests: {<>: Amount, storage: Bytes}}
core.v1.Probe:
  initialDelaySeconds: 0..
  periodSeconds: 0..
  timeoutSeconds: 0..
  successThreshold: 0..
  failureThreshold: 0..
  terminationGracePeriodSeconds: 1..
core.v1.HTTPGetAction: {port: PortOrName, scheme: HTTP|HTTPS|}
core.v1.HTTPHeader: {name: HeaderName, "value?": string}
core.v1.TCPSocketAction: {port: PortOrName}
core.v1.GRPCAction: {port: Port}
core.v1.ExecAction: {command!: [string, at least one]}
core.v1.SleepAction: {"seconds?": SleepSeconds}
core.v1.SecurityContext: {runAsUser: 0.., runAsGroup: 0.., procMount: Default|Unmasked}
core.v1.PodSecurityContext: {runAsUser: 0.., runAsGroup: 0.., fsGroup: 0.., fsGroupChangePolicy: OnRootMismatch|Always}
core.v1.SeccompProfile: {type: &profile RuntimeDefault|Localhost|Unconfined}
core.v1.AppArmorProfile: {type: *profile}
core.v1.Volume: {name: DnsLabel}
core.v1.VolumeMount: {subPath: SubPath, subPathExpr: SubPath, mountPropagation: None|HostToContainer|Bidirectional}
core.v1.ConfigMapVolumeSource: {name!: string, defaultMode: FileMode}
core.v1.SecretVolumeSource: {secretName!: string, defaultMode: FileMode}
core.v1.PersistentVolumeClaimVolumeSource: {}
core.v1.ProjectedVolumeSource: {defaultMode: FileMode}
core.v1.KeyToPath: {path: SubPath, mode: FileMode}
core.v1.EmptyDirVolumeSource: {sizeLimit: Bytes}
core.v1.Toleration: {effect: NoSchedule|PreferNoSchedule|NoExecute|, operator: Equal|Exists|Lt|Gt|}
core.v1.NodeSelectorRequirement: {operator: In|NotIn|Exists|DoesNotExist|Gt|Lt}
core.v1.PreferredSchedulingTerm: {weight: 1..100, "preference?": core.v1.NodeSelectorTerm}
core.v1.PodAffinityTerm: {}
core.v1.WeightedPodAffinityTerm: {weight: 1..100}
core.v1.TopologySpreadConstraint:
  maxSkew: 1..
  minDomains: 1..
  whenUnsatisfiable: DoNotSchedule|ScheduleAnyway
  nodeAffinityPolicy: Honor|Ignore
  nodeTaintsPolicy: Honor|Ignore

core.v1.ServiceSpec:
  type: ClusterIP|NodePort|LoadBalancer|ExternalName|
  selector: *labels
  sessionAffinity: None|ClientIP|
  externalTrafficPolicy: Cluster|Local|
  internalTrafficPolicy: Cluster|Local
  ipFamilyPolicy: SingleStack|PreferDualStack|RequireDualStack
core.v1.ServicePort: {name: DnsLabel, port: Port, targetPort: TargetPort, nodePort: 0..65535, protocol: *protocol}
core.v1.ConfigMap: {data: {<DataKey>: string}, binaryData: {<DataKey>: Base64}}
core.v1.Secret: {data: {<DataKey>: Base64}, stringData: {<DataKey>: string}}
core.v1.PersistentVolumeClaimSpec:
  accessModes: [ReadWriteOnce|ReadOnlyMany|ReadWriteMany|ReadWriteOncePod]
  volumeMode: Filesystem|Block
core.v1.ResourceQuotaSpec: {hard: {<>: Amount}}
core.v1.PodDNSConfigOption: {name!: string}
core.v1.Sysctl: {"value?": string}

apps.v1.Deployment: {spec!: apps.v1.DeploymentSpec}
apps.v1.StatefulSet: {spec!: apps.v1.StatefulSetSpec}
apps.v1.DaemonSet: {spec!: apps.v1.DaemonSetSpec}
apps.v1.DeploymentSpec: {replicas: 0.., minReadySeconds: 0.., revisionHistoryLimit: 0.., progressDeadlineSeconds: 0..}
apps.v1.DeploymentStrategy: {type: RollingUpdate|Recreate|}
apps.v1.RollingUpdateDeployment: {maxSurge: CountOrPercent, maxUnavailable: CountOrShare}
apps.v1.StatefulSetSpec: {replicas: 0.., minReadySeconds: 0.., podManagementPolicy: OrderedReady|Parallel|}
apps.v1.RollingUpdateStatefulSetStrategy: {partition: 0.., maxUnavailable: CountOrShare}
apps.v1.DaemonSetUpdateStrategy: {type: RollingUpdate|OnDelete|}
apps.v1.RollingUpdateDaemonSet: {maxSurge: CountOrShare, maxUnavailable: CountOrShare}
apps.v1.ReplicaSetSpec: {replicas: 0..}
batch.v1.Job: {spec!: batch.v1.JobSpec}
batch.v1.CronJob: {spec!: batch.v1.CronJobSpec}
batch.v1.JobTemplateSpec: {spec!: batch.v1.JobSpec}
batch.v1.JobSpec:
  parallelism: 0..
  completions: 0..
  backoffLimit: 0..
  ttlSecondsAfterFinished: 0..
  completionMode: NonIndexed|Indexed
batch.v1.CronJobSpec:
  concurrencyPolicy: Allow|Forbid|Replace|
  successfulJobsHistoryLimit: 0..
  failedJobsHistoryLimit: 0..
policy.v1.PodDisruptionBudgetSpec:
  minAvailable: CountOrShare
  maxUnavailable: CountOrShare
  unhealthyPodEvictionPolicy: IfHealthyBudget|AlwaysAllow

autoscaling.v1.HorizontalPodAutoscaler: {spec!: autoscaling.v1.HorizontalPodAutoscalerSpec}
autoscaling.v2.HorizontalPodAutoscaler: {spec!: autoscaling.v2.HorizontalPodAutoscalerSpec}
autoscaling.v1.HorizontalPodAutoscalerSpec: {minReplicas: 0.., maxReplicas: 1.., targetCPUUtilizationPercentage: 1..}
autoscaling.v2.HorizontalPodAutoscalerSpec: {minReplicas: 0.., maxReplicas: 1..}
autoscaling.v1.CrossVersionObjectReference: {}
autoscaling.v2.CrossVersionObjectReference: {}
autoscaling.v2.MetricSpec: {type: Resource|ContainerResource|Pods|Object|External}
autoscaling.v2.MetricTarget: {type: Utilization|AverageValue|Value, averageUtilization: 1..}
autoscaling.v2.ContainerResourceMetricSource: {name: ResourceName, container: DnsLabel}
autoscaling.v2.HPAScalingRules:
  stabilizationWindowSeconds: 0..3600
  selectPolicy: Max|Min|Disabled
  policies: [autoscaling.v2.HPAScalingPolicy, at least one]
  tolerance: Amount
autoscaling.v2.HPAScalingPolicy: {type: Pods|Percent, value: 1.., periodSeconds: 1..1800}

networking.v1.IngressRule: {host: Host}
networking.v1.HTTPIngressPath: {pathType: Exact|Prefix|ImplementationSpecific}
networking.v1.IngressServiceBackend: {}
networking.v1.ServiceBackendPort: {name: PortName, number: 0..65535}
networking.v1.NetworkPolicySpec: {policyTypes: [Ingress|Egress]}
networking.v1.NetworkPolicyPort: {port: PortOrName, endPort: Port, protocol: *protocol}
rbac.v1.RoleRef: {"apiGroup?": string, kind: Role|ClusterRole}
rbac.v1.Subject: {kind: ServiceAccount|User|Group}
scheduling.v1.PriorityClass: {"value?": integer}
