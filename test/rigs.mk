# The test rigs' make targets. The root Makefile includes this file.

.PHONY: test-upgrade lint-rigs conformance bench limits soak soak-short screenshots wrk nginx

BROWSER_TEST_FILES += ../test/integration/*.test.ts
CI_TARGETS += test-install soak-short conformance

test: test-upgrade
test-go: bin/porthole
test-go: export PORTHOLE_BIN = $(CURDIR)/bin/porthole
lint: lint-rigs
ci-dependencies: test/node_modules/.conformance

test-upgrade: views/node_modules chromium ## Serve the release's database, and build the code in the docs
	$(go) test -count=1 -tags upgrade ./test/upgrade

lint-rigs: views/node_modules
	cd views && npx biome check --config-path . ../test/*.ts ../test/*/*.ts ../test/bench && npx tsc -p ../test

conformance: views/node_modules test/node_modules/.conformance bin/porthole ## Run the official MCP conformance suite
	cd views && $(binary_env) node ../test/conformance/run.ts

bench: views/node_modules test/node_modules/.peers chromium wrk curl bin/porthole ## Benchmark; ONLY=small-call picks a group
	@cd views && node ../test/bench/main.ts $(ONLY)

limits: ## Test each documented limit in 256 MiB, on Linux; ONLY=workbook filters by id
	$(go) test -count=1 -timeout 20m -parallel 2 -tags limits -v ./test/limits -run 'TestEvery|TestLimits/$(ONLY)'

soak-short: SOAK = -short
soak soak-short: postgres pgbouncer nginx ## Inject failures into a deployment under load, and check that nothing is lost
	@$(go) build -o bin/ ./cmd/porthole ./test/soak
	@PATH="$$PATH:/usr/sbin" bin/soak $(SOAK)

screenshots: views chromium ## Regenerate the images in docs/images
	cd views && node ../test/screenshots.ts

# The benchmark's peers are large, so they are package.json's devDependencies, which CI omits.
test/node_modules/.conformance: test/package-lock.json
	cd test && npm ci --omit=dev
	touch $@

test/node_modules/.peers: test/package-lock.json
	cd test && npm ci --include=dev
	touch $@ test/node_modules/.conformance

wrk nginx:
	@$(call require_program,$@)
