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
    # A folder of internal imports only those below it. docs/architecture.md shows the order.
    depguard:
      rules:
        check:
          files: ["**/internal/check/**", "!$test"]
          deny:
            - &app {pkg: github.com/manifest-guard/manifest-guard/internal/app, desc: it is above this folder}
        rules:
          files: ["**/internal/rules/**", "!$test"]
          deny:
            - *app
            - &check {pkg: github.com/manifest-guard/manifest-guard/internal/check, desc: it is above this folder}
        deploy:
          files: ["**/internal/deploy/**", "!$test"]
          deny:
            - *app
            - *check
            - &rules {pkg: github.com/manifest-guard/manifest-guard/internal/rules, desc: it is above this folder}
        value:
          files: ["**/internal/value/**", "!$test"]
          deny:
            - *app
            - *check
            - *rules
            - &deploy {pkg: github.com/manifest-guard/manifest-guard/internal/deploy, desc: it is above this folder}
        repo:
          files: ["**/internal/repo/**", "!$test"]
          deny:
            - *app
            - *check
            - *rules
            - *deploy
            - &value {pkg: github.com/manifest-guard/manifest-guard/internal/value, desc: it is above this folder}
        syntax:
          files: ["**/internal/syntax/**", "!$test"]
          deny:
            - *app
            - *check
            - *rules
            - *deploy
            - *value
            - &repo {pkg: github.com/manifest-guard/manifest-guard/internal/repo, desc: it is above this folder}
        snapshot-only:
          files: ["**/internal/check/**", "**/internal/rules/**", "**/internal/deploy/**", "**/internal/value/**", "**/internal/syntax/**", "!$test"]
          deny:
            - {pkg: os, desc: a check reads nothing but its snapshot}
            - {pkg: net/http, desc: a check never touches the network}
            - {pkg: github.com/manifest-guard/manifest-guard/internal/repo/git, desc: a check reads nothing but its snapshot}
