# JDKs and tools live outside the checkout.
CACHE ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)
export JDKS ?= $(CACHE)/jvet-jdks
TOOLS ?= $(CACHE)/jvet-tools
TRIALS ?= $(CACHE)/jvet-trials
export CGO_ENABLED = 0

export VERSION ?= $(shell git describe --tags --match 'v*' --dirty 2>/dev/null || echo v0.1.0-dev+$$(git rev-parse --short HEAD 2>/dev/null || echo source))

GOTESTSUM = $(TOOLS)/gotestsum@v1.13.0/gotestsum
GOLANGCI = $(TOOLS)/golangci-lint@v2.16.0/golangci-lint
NFPM = $(TOOLS)/nfpm@v2.49.1/nfpm
gotestsum = gotest.tools/gotestsum
golangci-lint = github.com/golangci/golangci-lint/v2/cmd/golangci-lint
nfpm = github.com/goreleaser/nfpm/v2/cmd/nfpm

.PHONY: build install demo test coverage jdks lint docs bench try-image try-cgroup-v2 try-arm64 try-jdk release

# Linux caches the linker's output in large folios. Launching that file takes 0.8 ms and 2 MB more than launching a copy.
build:
	sh .ci/build bin/jvet.linked
	install bin/jvet.linked bin/jvet

install: BINDIR = $(or $(shell go env GOBIN),$(shell go env GOPATH)/bin)
install: build
	mkdir -p "$(BINDIR)" && install bin/jvet "$(BINDIR)/jvet"

demo: build
	@sh testdata/demo/run.sh bin/jvet

test: jdks $(GOTESTSUM)
	$(GOTESTSUM) --format pkgname -- -timeout 40m ./...

# Statement coverage of all tests, including the jvet binary that they run.
coverage: jdks
	rm -rf bin/coverage && mkdir -p bin/coverage
	COVERAGE_DIR=$(CURDIR)/bin/coverage go test -timeout 40m -coverpkg ./... ./... -args -test.gocoverdir=$(CURDIR)/bin/coverage >bin/coverage.log
	go tool covdata textfmt -i bin/coverage -o bin/coverage.txt
	go tool cover -func bin/coverage.txt | tail -1

jdks:
	@sh .ci/install-jdks "$(JDKS)"

lint: $(GOLANGCI)
	@unformatted=$$(gofmt -l .); [ -z "$$unformatted" ] || { echo "not formatted: $$unformatted"; exit 1; }
	go mod tidy -diff
	for os in linux darwin windows; do GOOS=$$os go vet ./... || exit 1; done
	$(GOLANGCI) run ./... ./testdata/jdks

# Rewrites the generated pages and the output shown in the docs.
docs:
	go test ./cmd/jvet/internal/cli -run 'Docs' -update

bench: jdks
	go test ./cmd/jvet/internal/cli -run '^$$' -bench 'CLI' -benchtime 1x -timeout 60m

try-image: build jdks
	sh .ci/try-image bin/jvet "$(JDKS)"

# TESTS replaces the selection of each of these three trials.
try-cgroup-v2: TESTS = CgroupV2|OOMKillDetection|OOMKillOfAnother|PidsLimit|CacheUnderMemoryLimit
try-cgroup-v2: jdks
	sh .ci/try-vm amd64 "$(TRIALS)" "$(JDKS)/8/bin/javac" '$(TESTS)'

try-arm64: TESTS = InheritedProcessState|Signal|IgnoredQuit|Nohup|ShellJobControl|TerminalHangup
try-arm64: jdks
	sh .ci/try-vm arm64 "$(TRIALS)" "$(JDKS)/8/bin/javac" '$(TESTS)'

# The tests under runc are skipped, because their containers lack this JDK's C library.
JDK = 27
try-jdk: jdks
	sh .ci/install-unstable-jdk $(JDK) "$(TRIALS)/jdk$(JDK)"
	TRIAL_JDK="$(TRIALS)/jdk$(JDK)/home" go test -count 1 -p 1 -timeout 40m -run '$(TESTS)' -skip 'Container|ReadOnlyRoot' ./cmd/jvet/e2e

release: $(NFPM)
	NFPM=$(NFPM) sh .ci/release

$(GOTESTSUM) $(GOLANGCI) $(NFPM):
	GOBIN=$(@D) go install $($(@F))@$(lastword $(subst @, ,$(@D)))
