# The explorer's make targets. The root Makefile includes this file.

GO_TEST_TAGS += curl
test-go: curl test-jq-memory

.PHONY: curl test-jq-memory
curl:
	@$(call require_program,$@)

# This test measures memory, so it runs without the race detector.
test-jq-memory:
	$(go) test ./apps/explorer/jq -run TestNoFilterOccupies
