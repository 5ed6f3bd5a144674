# make test-install  installs tailboard and its Python package in each way that the manual gives,
#                    into temporary folders, and uses them there

ALL_SUITES += test-install

.PHONY: test-install

test-install: $(BUILD)/systemd/.installed
	@scripts/packages.sh install install qemu
	@$(MAKE) --no-print-directory dist DIST=$(BUILD)/test-release
	@tests/run.sh $(BUILD) install

$(BUILD)/systemd/.installed: scripts/unpack.sh
	@$< $(@D) systemd
	@touch $@
