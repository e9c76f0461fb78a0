# Replicas on a PostgreSQL that you provide:
#   kubectl create secret generic diktat --from-literal DIKTAT_STORE=postgresql://...
#   kubectl apply --kustomize deploy/kubernetes
# Any other DIKTAT_* variable may go in the same secret.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
labels:
  - pairs:
      app.kubernetes.io/name: diktat
    includeSelectors: true
resources:
  - deployment.yaml
  - service.yaml
  - disruption-budget.yaml
  - network-policy.yaml
configMapGenerator:
  - name: diktat
    literals:
      # Name your ingress's addresses, here or in the secret. Until then, all its clients count as
      # one anonymous caller. Any pod within what you name can claim to forward for any address.
      - DIKTAT_TRUSTED_PROXY=none
images:
  # Build deploy/Dockerfile, push it to your registry, and name it here.
  - name: diktat
    newName: registry.example/diktat
    newTag: 0.3.0
