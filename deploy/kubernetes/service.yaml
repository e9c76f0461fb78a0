# The players' ports. The operator's is left out: Prometheus scrapes each pod.
apiVersion: v1
kind: Service
metadata:
  name: diktat
spec:
  ports:
    - name: grpc
      port: 50051
      targetPort: grpc
      appProtocol: kubernetes.io/h2c
    - name: web
      port: 8451
      targetPort: web
      appProtocol: http
