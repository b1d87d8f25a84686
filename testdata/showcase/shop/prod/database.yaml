apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
data:
  DB_HOST: db.${REGION}.internal
