GOLANGCI_LINT ?= golangci-lint
BENCH ?= .

# Kustomize's Go plugins are never loaded, and would send every link of the command through the slow external linker.
export GOFLAGS := $(shell go env GOFLAGS) -tags=kustomize_disable_go_plugin_support

.PHONY: build test test-short lint generate bench baselines states

build:
	go build -o bin/ ./programs/gitops-bridge

# A sandbox waits half of the time, so several run at once, and they start first. The first run builds the sandbox's tools.
# Vetting is left to lint.
test:
	go test -p 2 -parallel 4 -vet=off -timeout 80m ./test/integration ./...

# Needs only Go, and a C compiler for the race detector.
# Over half of its time is linking, so it writes no debugging information, and leaves to `make test` the packages that have only
# examples, or mostly sandbox runs. The longest starts first. Some tests wait, so it runs one package more than there are cores.
# The detector does not watch inside UNWATCHED, where it would spend half of its time. Add no package that uses sync.Map: the
# linker may keep its unwatched copy of that generic code, which gives false reports.
UNWATCHED := go.yaml.in/... gopkg.in/yaml... regexp/...
SHORT = $(dir $(shell find ./bridge ./components ./internal ./test/layers -name '*_test.go' ! -name example_test.go | grep -Ev '/(dataplane|iamtest|kubetest)/'))
test-short:
	@GORACE=atexit_sleep_ms=0 GOGC=400 go test -short -race -vet=off -p $$(($$(getconf _NPROCESSORS_ONLN) + 1)) \
		'-gcflags=all=-dwarf=false -d=checkptr=0' $(foreach p,$(UNWATCHED),'-gcflags=$(p)=-dwarf=false -race=false') \
		./internal/cli $(sort $(SHORT))

# The linter's cache is keyed by content but holds absolute paths. Shared between checkouts, it
# reports findings at another checkout's files and misses their nolint lines.
lint:
	go build ./...
	go vet ./...
	GOLANGCI_LINT_CACHE="$(CURDIR)/bin/.lint-cache" $(GOLANGCI_LINT) run ./...

# One package at a time, and best on an idle machine. docs/speed.md has the figures.
bench:
	go test -p 1 -vet=off -timeout 60m -run '^$$' -bench '$(BENCH)' ./...

# Accepts today's Go API and schemas as what later code must keep. Run generate first.
baselines:
	go test ./test/compat -run OnlyGrow -update

# Records the states of each project in test/compat/testdata/projects that has none.
states:
	go test ./test/compat -run RecordStates -update

# Rewrites the schemas and the reference tables. A test fails while one is stale.
generate:
	go generate ./...
	go test ./internal/cli -run TestAddonsManual -update-addons
