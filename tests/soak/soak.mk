# make soak [SOAK_SECONDS=600]  serves writers, wrk and rude clients, and fails if memory or
#                               descriptors grow

SOAK_SECONDS ?= 600

ALL_SUITES += soak

.PHONY: soak

soak:
	@scripts/packages.sh install build
	@$(SUBMAKE) all $(BUILD)/servers/.installed
	@TAILBOARD=$(BUILD)/tailboard SOAK_SECONDS=$(SOAK_SECONDS) node tests/soak/soak.js
