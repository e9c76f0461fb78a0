# Only Prometheus may reach the operator's port: on a quiet server, a counter reveals whispers and
# offers. Probes come from the pod's node, which is always allowed. The cluster's network plug-in
# must enforce NetworkPolicy.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: diktat
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: diktat
  policyTypes: [Ingress]
  ingress:
    - ports:
        - port: grpc
        - port: web
    - ports:
        - port: metrics
      from:
        - namespaceSelector:
            matchLabels:
              kubernetes.io/metadata.name: monitoring
          # Not matchLabels, to which Kustomize would add this application's own label.
          podSelector:
            matchExpressions:
              - {key: app.kubernetes.io/name, operator: In, values: [prometheus]}
