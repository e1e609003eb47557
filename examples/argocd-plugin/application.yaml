apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: shop-pro
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/shop.git
    targetRevision: main
    path: profiles
    plugin:
      name: rngen
      parameters:
        - {name: profile, string: pro.yaml}
  destination:
    server: https://kubernetes.default.svc
    namespace: shop-pro
  syncPolicy:
    automated: {prune: true, selfHeal: true}
    syncOptions: [CreateNamespace=true]
