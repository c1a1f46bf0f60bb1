.DEFAULT_GOAL := help
.DELETE_ON_ERROR:
.PHONY: help build run test test-quick lint generate check-generated check-compose bench clean

LISTEN ?= 127.0.0.1:8080
PKG ?= ./...
BENCH ?= .

# The race detector needs cgo, and so a C compiler. RACE= turns it off, and RACE=-race insists on it.
RACE ?= $(shell command -v $$(go env CC) >/dev/null && echo -race)
BUILD_TAGS = $(shell scripts/build-tags)

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z][a-z0-9-]*:.*## / { printf "  make %-17s%s\n", $$1, $$2 }' $(MAKEFILE_LIST)

build: ## Build bin/portal
	CGO_ENABLED=0 go build -o bin/portal ./cmd/portal

run: build ## Serve the demo on loopback (LISTEN=host:port; DATABASE_URL selects an outside server)
	@test -n "$$DATABASE_URL" || scripts/ensure-installed postgresql
	bin/portal serve --demo --listen $(LISTEN)

test: ## Run the tests, installing what they need (PKG=./web/... for some)
	@scripts/ensure-installed postgresql chromium tcsh curl jq python3 prometheus
	$(if $(RACE),CGO_ENABLED=1 )go test -timeout 30m $(RACE) $(TESTFLAGS) $(PKG)

# Besides what -short skips, the quick loop leaves out whole packages: the commands, each area's pages, and SLOW_PKG,
# whose tests mostly run real processes or fill in the demo. Together they would more than double its time.
SLOW_PKG = /(collector|demo|pbshook|postgres/private|recovery)$$
test-quick: PKG = $(shell go list ./examples/... ./internal/... ./web | grep -vE '$(SLOW_PKG)')

# Inlining doubles the time that the pages take to compile, and a higher GOGC speeds up the compiler and the tests alike.
test-quick: ## Run the tests of the engine, the stores and the routes' roles, without a browser or the race detector
	@scripts/ensure-installed postgresql tcsh
	@GOGC=400 go test -short -vet=off -gcflags='./web/...=-l' $(TESTFLAGS) $(PKG)

lint: bin/tools/golangci-lint ## Run go vet and golangci-lint on all code, whatever its build tags
	go vet -tags '$(BUILD_TAGS)' $(PKG)
	bin/tools/golangci-lint run --build-tags '$(BUILD_TAGS)' $(PKG)

generate: bin/tools/templ bin/tools/sqlc ## Regenerate Go code from the .templ and .sql files
	bin/tools/templ generate
	bin/tools/sqlc generate

check-generated: bin/tools/templ bin/tools/sqlc ## Fail if generated code is out of date
	scripts/check-generated

check-compose: ## Validate docker-compose.yml (needs Docker Compose, but no engine)
	scripts/check-compose

bench: ## Run the benchmarks (BENCH=regexp for some)
	@scripts/ensure-installed postgresql prometheus
	go test -run '^$$' -bench '$(BENCH)' -benchmem -p 1 -timeout 2h $(PKG)

clean: ## Remove bin/ and dist/; data is kept
	rm -rf bin dist

# Each tool has a module of its own, so that none changes the dependencies of another, or of the portal.
bin/tools/%: tools/%/go.mod tools/%/go.sum
	CGO_ENABLED=0 GOBIN="$(CURDIR)/bin/tools" nice go -C tools/$* install tool
	@touch $@

-include scripts/slurm.mk scripts/dist.mk
