apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: shop
spec:
  path: ./shop/prod
  postBuild:
    substitute:
      REGION: east
