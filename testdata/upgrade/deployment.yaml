apiVersion: apps/v1
kind: Deployment
metadata:
  name: orders
spec:
  template:
    spec:
      containers:
        - name: orders
          image: orders:1.4
          env:
            - name: JAVA_OPTS # read by the entrypoint
              value: >-
                -Xmx256m -XX:MaxPermSize=128m
                -XX:+UseConcMarkSweepGC
                -XX:+CMSClassUnloadingEnabled
                -XX:+PrintTenuringDistribution -Xloggc:gc.log
          resources:
            limits:
              memory: 1Gi
