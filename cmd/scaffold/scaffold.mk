# The scaffold's make targets. The root Makefile includes this file.

.PHONY: test-scaffold
test: test-scaffold
test-scaffold: views/node_modules chromium ## Write a fork of each app, a new app and the starter, then build and run them
	$(go) test -count=1 -tags scaffold ./cmd/scaffold -run '^Test(Fork|New|Starter)$$'
