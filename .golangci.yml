version: "2"

run:
  build-tags: [e2e]

formatters:
  enable: [gofmt]

linters:
  default: standard
  enable:
    - copyloopvar
    - depguard
    - errorlint
    - gocritic
    - misspell
    - nolintlint
    - predeclared
    - unconvert
    - unparam
    - usestdlibvars
  settings:
    # Each package may import only those below it. docs/architecture.md shows the order.
    depguard:
      rules:
        text:
          files: ["**/internal/text/*.go", "!$test"]
          list-mode: lax
          deny: &upward
            - {pkg: github.com/manifest-guard/manifest-guard/internal, desc: a package imports only those below it}
        version:
          files: ["**/internal/version/*.go", "!$test"]
          list-mode: lax
          deny: *upward
        document:
          files: ["**/internal/document/*.go", "!$test"]
          list-mode: lax
          allow:
            - github.com/manifest-guard/manifest-guard/internal/text
          deny: *upward
        layer:
          files: ["**/internal/layer/*.go", "!$test"]
          list-mode: lax
          allow:
            - github.com/manifest-guard/manifest-guard/internal/text
            - github.com/manifest-guard/manifest-guard/internal/document
          deny: *upward
        sieve:
          files: ["**/internal/sieve/*.go", "!$test"]
          list-mode: lax
          allow:
            - github.com/manifest-guard/manifest-guard/internal/text
            - github.com/manifest-guard/manifest-guard/internal/layer
          deny: *upward
        kube:
          files: ["**/internal/kube/*.go", "!$test"]
          list-mode: lax
          allow:
            - github.com/manifest-guard/manifest-guard/internal/text
            - github.com/manifest-guard/manifest-guard/internal/document
            - github.com/manifest-guard/manifest-guard/internal/layer
            - github.com/manifest-guard/manifest-guard/internal/sieve
          deny: *upward
        rules:
          files: ["**/internal/rules/*.go", "!$test"]
          list-mode: lax
          allow:
            - github.com/manifest-guard/manifest-guard/internal/text
            - github.com/manifest-guard/manifest-guard/internal/document
            - github.com/manifest-guard/manifest-guard/internal/layer
            - github.com/manifest-guard/manifest-guard/internal/sieve
            - github.com/manifest-guard/manifest-guard/internal/kube
          deny: *upward
        engine:
          files: ["**/internal/engine/*.go", "!$test"]
          list-mode: lax
          allow:
            - github.com/manifest-guard/manifest-guard/internal/text
            - github.com/manifest-guard/manifest-guard/internal/document
            - github.com/manifest-guard/manifest-guard/internal/layer
            - github.com/manifest-guard/manifest-guard/internal/sieve
            - github.com/manifest-guard/manifest-guard/internal/kube
            - github.com/manifest-guard/manifest-guard/internal/rules
          deny: *upward
        config:
          files: ["**/internal/config/*.go", "!$test"]
          list-mode: lax
          allow:
            - github.com/manifest-guard/manifest-guard/internal/text
            - github.com/manifest-guard/manifest-guard/internal/document
            - github.com/manifest-guard/manifest-guard/internal/kube
            - github.com/manifest-guard/manifest-guard/internal/rules
          deny: *upward
        source:
          files: ["**/internal/source/*.go", "!$test"]
          list-mode: lax
          allow:
            - github.com/manifest-guard/manifest-guard/internal/text
          deny: *upward
        git:
          files: ["**/internal/git/*.go", "!$test"]
          list-mode: lax
          allow:
            - github.com/manifest-guard/manifest-guard/internal/source
          deny: *upward
        kustomize:
          files: ["**/internal/kustomize/*.go", "!$test"]
          list-mode: lax
          allow:
            - github.com/manifest-guard/manifest-guard/internal/document
            - github.com/manifest-guard/manifest-guard/internal/kube
            - github.com/manifest-guard/manifest-guard/internal/source
          deny: *upward
        scan:
          files: ["**/internal/scan/*.go", "!$test"]
          list-mode: lax
          allow:
            - github.com/manifest-guard/manifest-guard/internal/kube
            - github.com/manifest-guard/manifest-guard/internal/rules
            - github.com/manifest-guard/manifest-guard/internal/engine
            - github.com/manifest-guard/manifest-guard/internal/config
            - github.com/manifest-guard/manifest-guard/internal/source
            - github.com/manifest-guard/manifest-guard/internal/git
            - github.com/manifest-guard/manifest-guard/internal/kustomize
          deny: *upward
        report:
          files: ["**/internal/report/*.go", "!$test"]
          list-mode: lax
          allow:
            - github.com/manifest-guard/manifest-guard/internal/text
            - github.com/manifest-guard/manifest-guard/internal/version
            - github.com/manifest-guard/manifest-guard/internal/layer
            - github.com/manifest-guard/manifest-guard/internal/rules
            - github.com/manifest-guard/manifest-guard/internal/engine
            - github.com/manifest-guard/manifest-guard/internal/scan
          deny: *upward
        github:
          files: ["**/internal/github/*.go", "!$test"]
          list-mode: lax
          allow:
            - github.com/manifest-guard/manifest-guard/internal/text
            - github.com/manifest-guard/manifest-guard/internal/rules
            - github.com/manifest-guard/manifest-guard/internal/engine
            - github.com/manifest-guard/manifest-guard/internal/source
            - github.com/manifest-guard/manifest-guard/internal/git
            - github.com/manifest-guard/manifest-guard/internal/scan
            - github.com/manifest-guard/manifest-guard/internal/report
          deny: *upward
