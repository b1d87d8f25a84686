resources:
- shop.yaml
configMapGenerator:
- name: settings
  literals:
  - DB_HOST=localhost
  - LOG_LEVEL=debug
