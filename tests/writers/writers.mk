# make test-writers  follows the text logs of real frameworks while they train, and runs our callbacks

PEER_PACKAGES_writers := python=3.11 pytorch-cpu lightning stable-baselines3 transformers \
	accelerate keras mlflow-skinny pytest

ALL_SUITES += test-writers

.PHONY: test-writers

test-writers: $(PEERS)/writers/.installed
	@scripts/packages.sh install build
	@$(SUBMAKE) all
	@tests/run.sh $(BUILD) writers
