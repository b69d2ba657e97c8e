GOLANGCI_LINT ?= golangci-lint

.PHONY: build test test-short lint generate

build:
	go build -o bin/ ./programs/gitops-bridge

# One package at a time: each sandbox keeps a core busy. The first run builds the sandbox's tools.
test:
	go test -p 1 -timeout 80m ./...

# Needs only Go.
test-short:
	go test -short ./...

lint:
	go build ./...
	go vet ./...
	$(GOLANGCI_LINT) run ./...

# Rewrites the schemas and the reference tables. A test fails while one is stale.
generate:
	go generate ./...
	go test ./internal/cli -run TestAddonsManual -update-addons
