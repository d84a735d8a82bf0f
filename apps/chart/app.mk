# The chart app's make targets. The root Makefile includes this file.

GO_TEST_TAGS += pgbouncer
test-go: pgbouncer

.PHONY: pgbouncer
pgbouncer:
	@$(call require_program,$@)
