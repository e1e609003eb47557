# Kinds of value, as JSON Schema. `description` ends the sentence "it must be ...".
# `x-before` holds what was stricter before a Kubernetes version. The script adds the three kinds of quantity.
DnsLabel: &label
  type: string
  pattern: '^([a-z0-9]([-a-z0-9]*[a-z0-9])?)?$'
  maxLength: 63
  description: lower-case letters, digits and `-`, with a letter or digit at each end
DnsName: &name
  type: string
  pattern: '^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*)?$'
  maxLength: 253
  description: lower-case letters, digits, `-` and `.`, with a letter or digit at each end
CronJobName: {<<: *name, maxLength: 52}
ServiceName:
  <<: *label
  x-before:
    version: 36
    pattern: '^([a-z]([-a-z0-9]*[a-z0-9])?)?$'
    description: lower-case letters, digits and `-`, starting with a letter and not ending with `-`
Host:
  <<: *name
  pattern: '^((\*\.)?[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*)?$'
  description: a lower-case host name with no scheme, port or path; it may start with `*.`
LabelKey:
  type: string
  pattern: '^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'
  maxLength: 317
  description: &key up to 63 letters, digits, `-`, `_` and `.`, after an optional prefix such as `example.com/`
AnnotationKey:
  type: string
  pattern: '^([A-Za-z0-9]([-A-Za-z0-9]*[A-Za-z0-9])?(\.[A-Za-z0-9]([-A-Za-z0-9]*[A-Za-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'
  maxLength: 317
  description: *key
LabelValue:
  type: string
  pattern: '^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$'
  maxLength: 63
  description: letters, digits, `-`, `_` and `.`, with a letter or digit at each end
DataKey:
  type: string
  pattern: '^\.?[-_A-Za-z0-9][-._A-Za-z0-9]*$'
  maxLength: 253
  description: letters, digits, `-`, `_` and `.`
ResourceName:
  type: string
  pattern: '^(cpu|memory|ephemeral-storage|hugepages-.+|[^/]+/.+)$'
  description: '`cpu`, `memory`, `ephemeral-storage`, `hugepages-SIZE` or a name such as `nvidia.com/gpu`'
EnvName:
  type: string
  pattern: '^[ -<>-~]*$'
  description: printable ASCII other than `=`
  x-before:
    version: 32
    pattern: '^([-._a-zA-Z][-._a-zA-Z0-9]*)?$'
    description: letters, digits, `_`, `-` and `.`, not starting with a digit
HeaderName: {type: string, pattern: '^[-A-Za-z0-9]*$', description: 'letters, digits and `-`'}
Image: {type: string, pattern: '^([^ \t\r\n]([^\n]*[^ \t\r\n])?)?$', description: an image reference with no space at either end}
SubPath:
  type: string
  not: {type: string, pattern: '^(/.*|(.*/)?\.\.(/.*)?)$'}
  description: a relative path without `..`
Base64:
  type: string
  pattern: '^[\r\n]*(([A-Za-z0-9+/][\r\n]*){4})*(([A-Za-z0-9+/][\r\n]*){2}([A-Za-z0-9+/=][\r\n]*)=[\r\n]*)?$'
  description: base64
PortName: &port-name
  type: string
  pattern: '^(([0-9]+-)*[0-9]*[a-z][a-z0-9]*(-[a-z0-9]+)*)?$'
  maxLength: 15
  description: lower-case letters, digits and single inner `-`, with at least one letter
Port: &port {type: integer, minimum: 1, maximum: 65535, description: a port number from 1 to 65535}
PortOrName: &port-or-name
  <<: [*port, *port-name]
  type: [integer, string]
  minLength: 1
  description: a port number from 1 to 65535, or a port's name in lower case
TargetPort: {<<: *port-or-name, minimum: 0, minLength: 0}
IntOrString: {type: [integer, string], minimum: -2147483648, maximum: 2147483647, description: a whole number or text}
CountOrPercent: &count-or-percent
  type: [integer, string]
  minimum: 0
  maximum: 2147483647
  pattern: '^[0-9]{1,9}%$'
  description: a number of pods, or a whole percentage such as `25%`
CountOrShare:
  <<: *count-or-percent
  pattern: '^0{0,9}(100|[0-9]{1,2})%$'
  description: a number of pods, or a whole percentage up to `100%`
SleepSeconds:
  type: integer
  minimum: 0
  maximum: 9223372036854775807
  x-before: {version: 33, minimum: 1}
FileMode: {type: integer, minimum: 0, maximum: 511, description: 'a file mode up to octal `0777`, written with its leading 0'}
PrometheusDuration:
  type: string
  pattern: '^(0|([0-9]+y)?([0-9]+w)?([0-9]+d)?([0-9]+h)?([0-9]+m)?([0-9]+s)?([0-9]+ms)?)$'
  description: a duration such as `30s` or `1h30m`
