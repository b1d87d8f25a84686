# make dist runs this, with VERSION set from internal/version/VERSION.
version: 2
project_name: manifest-guard

snapshot:
  version_template: "{{ .Env.VERSION }}"

builds:
  - main: ./cmd/manifest-guard
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: [-s -w]
    mod_timestamp: "{{ .CommitTimestamp }}"

# scripts/action-install.sh downloads by these names.
archives:
  - name_template: "{{ .ProjectName }}_{{ .Version }}_{{ .Os }}_{{ .Arch }}"
    formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]

checksum:
  name_template: checksums.txt
  algorithm: sha256
