# make test-notebook  shows the page in a real Jupyter, through Chromium

PEER_PACKAGES_notebook := python=3.11 notebook jupyter-server-proxy pandas

ALL_SUITES += test-notebook

.PHONY: test-notebook

test-notebook: $(PEERS)/notebook/.installed
	@scripts/packages.sh install build test
	@$(SUBMAKE) all tests/node_modules/.installed
	@tests/run.sh $(BUILD) notebook
