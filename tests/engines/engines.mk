# make test-engines  opens the page in Firefox and WebKit

ALL_SUITES += test-engines

.PHONY: test-engines

test-engines:
	@scripts/packages.sh install build engines
	@$(SUBMAKE) all
	@tests/run.sh $(BUILD) engines
