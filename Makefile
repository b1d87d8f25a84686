.PHONY: build test race lint docs schemas e2e agree fuzz bench dist

build:
	CGO_ENABLED=0 go build -trimpath -o bin/manifest-guard ./cmd/manifest-guard

# A snapshot needs no tag and no remote, and publishes nothing.
dist:
	VERSION=$$(cat internal/version/VERSION) goreleaser release --snapshot --clean

test:
	go test ./...

# The detector needs cgo, and so a C compiler.
race:
	go test -race ./internal/app/... ./internal/check ./internal/repo/...

lint:
	go vet -tags e2e ./...
	golangci-lint run

docs:
	go test ./internal/app/report -run TestRulesPage -update
	go test ./internal/check/config -run TestSchemaIs -update

# Downloads the modules in tools/schemagen/sources.txt.
schemas:
	go run -C tools/schemagen . ../../internal/value/schema

# Needs the programs that .ci/run installs.
e2e:
	go test -tags e2e -count=1 -timeout 40m ./e2e/...

# make agree DIR=REPOSITORIES compares each kustomization of the repositories in a folder with kustomize build, with no network.
agree:
	go test -tags e2e ./e2e -run TestRepositoriesAgree -count=1 -v -timeout 60m -args -repositories '$(abspath $(DIR))'

# Each new input is minimised too, which would take most of the time if it were given seconds.
FUZZTIME ?= 10m
fuzz:
	grep -r --include='*_test.go' -o '^func Fuzz[A-Za-z0-9]*' internal | while IFS=': ' read -r file _ name; do \
		go test "./$$(dirname "$$file")" -run '^$$' -fuzz "^$$name\$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 10x || exit 1; \
	done

# make bench DIR=MANIFESTS CHARTS=CHARTS compares with the last release, and with kubeconform, kustomize, helm and git from PATH.
BENCH ?= .
bench: build
	go test -tags e2e ./e2e -run '^$$' -bench '$(BENCH)' -benchtime 1x -timeout 60m \
		-args -corpus '$(abspath $(DIR))' -charts '$(abspath $(CHARTS))' -program '$(abspath bin/manifest-guard)'
