resources:
- ../base
patches:
- path: database.yaml
