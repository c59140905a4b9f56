# One Redis that keeps what it acknowledges. While it restarts, Oncegate answers 503.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: oncegate-redis
spec:
  serviceName: oncegate-redis
  replicas: 1
  selector:
    matchLabels: {app.kubernetes.io/name: oncegate-redis}
  template:
    metadata:
      labels: {app.kubernetes.io/name: oncegate-redis}
    spec:
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 999
        fsGroup: 999
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: redis
          image: docker.io/library/redis:7.4
          command: [redis-server]
          # Half the memory limit: rewriting the append-only file can need as much again.
          args: [--appendonly, "yes", --appendfsync, always, --save, "", --maxmemory, 512mb,
                 --maxmemory-policy, noeviction, --requirepass, $(REDISCLI_AUTH)]
          workingDir: /data
          ports:
            - {name: redis, containerPort: 6379}
          env:
            - name: REDISCLI_AUTH
              valueFrom:
                secretKeyRef: {name: oncegate, key: redis-password}
          readinessProbe:
            exec:
              command: [redis-cli, -e, ping]
            periodSeconds: 2
            timeoutSeconds: 2
          resources:
            requests: {cpu: 100m, memory: 1Gi}
            limits: {memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /data}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 4Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: oncegate-redis
spec:
  selector: {app.kubernetes.io/name: oncegate-redis}
  ports:
    - {name: redis, port: 6379, targetPort: redis}
