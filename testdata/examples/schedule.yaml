apiVersion: v1
kind: ConfigMap
metadata:
  name: schedule
  annotations:
    kubectl.kubernetes.io/last-applied-configuration: |
      {"apiVersion":"v1","data":{"cron":"0 30 * ?
      * *"},"kind":"ConfigMap","metadata":{"name":"schedule"}}
data:
  cron: 0 30 * ? * *
