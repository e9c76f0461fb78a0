apiVersion: apps/v1
kind: Deployment
metadata:
  name: diktat
spec:
  replicas: 3
  minReadySeconds: 10
  progressDeadlineSeconds: 900
  strategy:
    rollingUpdate:
      maxSurge: 1
      maxUnavailable: 0
  template:
    metadata:
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "9451"
    spec:
      automountServiceAccountToken: false
      # Kubernetes would otherwise set DIKTAT_* variables of its own.
      enableServiceLinks: false
      terminationGracePeriodSeconds: 20
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: diktat
      containers:
        - name: diktat
          image: diktat
          env:
            # Without it, each replica would keep a SQLite file of its own.
            - name: DIKTAT_STORE
              valueFrom:
                secretKeyRef:
                  name: diktat
                  key: DIKTAT_STORE
          envFrom:
            - configMapRef:
                name: diktat
            - secretRef:
                name: diktat
          ports:
            - name: grpc
              containerPort: 50051
            - name: web
              containerPort: 8451
            - name: metrics
              containerPort: 9451
          # The port opens after the store's migration, which may take 600 s.
          startupProbe:
            httpGet: {path: /healthz, port: metrics}
            periodSeconds: 1
            failureThreshold: 660
          # Not /readyz: a restart does not mend a database.
          livenessProbe:
            httpGet: {path: /healthz, port: metrics}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: metrics}
            periodSeconds: 2
            timeoutSeconds: 2
          lifecycle:
            # Time for proxies to stop sending calls here, before SIGTERM ends the streams.
            preStop:
              exec:
                command: [sleep, "5"]
          # No CPU limit: throttling would delay every match at once.
          resources:
            requests:
              cpu: "1"
              memory: 1Gi
            limits:
              memory: 3Gi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
