# Targets for working on Porthole. `go run ./cmd/porthole` needs none of them.
#
# Apps, commands and test rigs keep their targets in their own directories (see the include at the end). An included
# file may add prerequisites to the targets here, and append to these variables:
#   GO_TEST_TAGS        build tags for `make test-go`
#   BROWSER_TEST_FILES  browser tests outside views/, as paths relative to views/
#   CI_TARGETS          targets that .ci/run makes after `make test`

.PHONY: test test-go test-browser test-hosts test-install fuzz lint dev dist views generate
.PHONY: bin/porthole ci-dependencies list-ci-targets chromium postgres

# Every build without the race detector has these settings, so that all share Go's build cache.
# The linters include go vet, so the tests disable it.
go_env = CGO_ENABLED=0 GOFLAGS="$$(go env GOFLAGS) -trimpath -vet=off"
go = $(go_env) go
binary_env = PORTHOLE_BIN="$(CURDIR)/bin/porthole"
comma = ,

test: test-go test-browser ## Run every test

# Debian keeps some programs that the tagged tests run in /usr/sbin.
# By default the race detector sleeps for a second as each process exits.
test-go:
	PATH="$$PATH:/usr/sbin" GORACE=atexit_sleep_ms=0 \
		go test -race -vet=off -tags "$(subst $() ,$(comma),$(strip $(GO_TEST_TAGS)))" ./...

test-browser: views/node_modules chromium bin/porthole
	cd views && $(go_env) $(binary_env) npm test -- $(BROWSER_TEST_FILES)

PROFILES = phone short inline harshest
test-hosts: views/node_modules chromium bin/porthole ## Test the views under each host profile; PROFILES=phone picks one
	cd views && for profile in $(PROFILES); do echo "== $$profile"; \
		HOST_PROFILE=$$profile $(binary_env) npm run --silent test:cards -- $(BROWSER_TEST_FILES) || exit; done

test-install: ## Run every app from this system's archive, and from `go install` of HEAD
	$(go) test -count=1 -tags install ./cmd/dist

FUZZTIME = 20s
fuzz: ## Run each fuzz target for FUZZTIME; ONLY=Tools filters by name
	@grep -rHo --include='*_test.go' --exclude-dir=node_modules '^func Fuzz$(ONLY)[A-Za-z]*' . | \
	while IFS=': ' read -r file _ name; do echo "== $$name"; \
		$(go) test "$${file%/*}" -run '^$$' -fuzz "^$$name$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 1x || exit; done

# With -race, golangci-lint compiles the same packages that test-go needs next. It caches findings with their paths,
# so from a shared cache it would report another checkout's files.
lint: views/node_modules ## Run the linters and the type checker
	GOFLAGS="$$(go env GOFLAGS) -race" GOLANGCI_LINT_CACHE="$(CURDIR)/bin/lint-cache" golangci-lint run
	cd views && npm run --silent lint && npm run --silent types

dev: views/node_modules ## Serve, and rebuild on save
	@cd views && exec node tools/dev/run.ts

dist: ## Build the archives into dist/; PLATFORMS="linux/amd64" picks one, VERSION=v1.0.0 names them
	$(go) run ./cmd/dist -version "$(VERSION)" $(PLATFORMS)

views: views/node_modules ## Compile the views into views/dist
	cd views && npm run --silent build

generate: ## Write each app's tools.gen.ts and TOOLS.md from its tools' Go types
	$(go) run -tags dev ./cmd/porthole generate

# Phony, since go build tracks its own inputs.
bin/porthole:
	@$(go) build -o $@ ./cmd/porthole

ci-dependencies: views/node_modules chromium

list-ci-targets:
	@echo $(CI_TARGETS)

views/node_modules: views/package-lock.json
	cd views && npm ci
	touch $@

# Succeeds where this user can install Debian's packages.
can_apt = grep -qsx ID=debian /etc/os-release && [ "$$(id -u)" = 0 ]
apt_install = apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends

# $(call require_program,NAME) installs the Debian package NAME if that program is missing, or fails with advice.
require_program = if PATH="$$PATH:/usr/sbin" command -v $(1) >/dev/null; then :; \
	elif $(can_apt); then $(apt_install) $(1); \
	else echo "This needs $(1): install it with your package manager, such as brew install $(1)" >&2; exit 1; fi

chromium: views/node_modules
	@if [ -n "$$CHROMIUM" ] || command -v chromium-headless-shell >/dev/null || command -v chromium >/dev/null; then :; \
	elif $(can_apt); then $(apt_install) chromium-headless-shell fonts-dejavu-core; \
	else cd views && npx playwright-core install chromium; fi

# Where this installs nothing, the tests download Postgres as the server does.
postgres:
	@if ! ls /usr/lib/postgresql/*/bin/initdb >/dev/null 2>&1 && $(can_apt); then $(apt_install) postgresql; fi

include $(wildcard apps/*/app.mk cmd/*/*.mk test/*.mk)
