apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: diktat
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: diktat
