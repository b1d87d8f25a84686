# Each hook gets every text file, since a kustomize generator may read a file of any name, and
# --as-walk picks those that matter. It ends each entry because only what follows it can be a file.
# pre-commit takes .yaml, .json, .pem, .crt and .key for text by name, so UTF-16 arrives too.
# pre-commit names no deleted file, so the hooks always run, and --deleted asks git.
# require_serial keeps two processes from repairing the same generator source.
- id: manifest-guard
  name: manifest-guard
  description: Find values in Kubernetes manifests that hand their consumer the wrong bytes.
  entry: manifest-guard --deleted --as-walk
  language: golang
  types: [text]
  always_run: true
  require_serial: true
  minimum_pre_commit_version: "3.0.0"

- id: manifest-guard-fix
  name: manifest-guard --fix
  description: Apply the safe fixes, and report what is left.
  entry: manifest-guard --fix --deleted --as-walk
  language: golang
  types: [text]
  always_run: true
  require_serial: true
  minimum_pre_commit_version: "3.0.0"

- id: manifest-guard-system
  name: manifest-guard
  description: Run the manifest-guard on PATH, with no Go and no build.
  entry: manifest-guard --deleted --as-walk
  language: system
  types: [text]
  always_run: true
  require_serial: true
  minimum_pre_commit_version: "3.0.0"
