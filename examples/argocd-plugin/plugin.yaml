# Not a cluster object: the Dockerfile copies it into the sidecar.
apiVersion: argoproj.io/v1alpha1
kind: ConfigManagementPlugin
metadata:
  name: rngen
spec:
  parameters:
    static:
      - name: profile
        title: The environment's file in the source path, such as pro.yaml
        required: true
  generate:
    command: [sh, -euc]
    args:
      - |
        fail() { echo "error: $1" >&2; exit 1; }

        case "${PARAM_PROFILE:-}" in
          "" | */*) fail "set the parameter 'profile' to a file's name in the source path, such as pro.yaml" ;;
        esac

        # The copy of the repository may have no .git to mark its top. If it holds less than the whole
        # source path, the root stays here, so that it never takes in another application's copy.
        here=$(pwd -P)
        source_path=${ARGOCD_APP_SOURCE_PATH:-.}
        source_path=${source_path#./}
        set -- --root "${here%/"${source_path%/}"}"

        # Such as 1.34, 1.34+ or v1.34.2-eks-1. Without it, the profile's kubernetesVersion applies.
        if [ -n "${KUBE_VERSION:-}" ]; then
          oldest=30 newest=37
          minor=${KUBE_VERSION#v}
          minor=${minor#1.}
          minor=${minor%%[!0-9]*}
          [ "${minor:-0}" -ge $oldest ] || fail "rngen needs Kubernetes 1.$oldest or later, and this is $KUBE_VERSION"
          if [ "$minor" -gt $newest ]; then
            echo "note: rendering for Kubernetes 1.$newest, the newest that this rngen knows" >&2
            minor=$newest
          fi
          set -- "$@" --kube-version "1.$minor"
        fi

        exec rngen render "$@" "./$PARAM_PROFILE"
