apiVersion: v1
kind: Secret
metadata:
  name: db
data:
  username: cG90dGVy
  password: "c3RvbmV3YXJl\n\n"
  token: Y2VsYWRvbgo=
