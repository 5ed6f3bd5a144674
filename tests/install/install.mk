# make test-install  installs tailboard and its Python package in each way that the manual gives,
#                    into temporary folders, and uses them there

HOST_ARCH = $(subst armhf,armv6,$(shell dpkg --print-architecture))

.PHONY: test-install

test-install: $(BUILD)/systemd/.installed
	@scripts/packages.sh install install
	@$(MAKE) --no-print-directory dist ARCHES=$(HOST_ARCH) DIST=$(BUILD)/test-release
	@RELEASE=$(BUILD)/test-release SYSTEMD=$(BUILD)/systemd TAILBOARD=$(BUILD)/tailboard \
		PYTHONPATH=$(CURDIR)/tests/support PYTHONDONTWRITEBYTECODE=1 \
		"$${PYTHON:-/usr/bin/python3}" -m pytest -q -p no:cacheprovider tests/install

$(BUILD)/systemd/.installed: scripts/unpack.sh
	@$< $(@D) systemd
	@touch $@
