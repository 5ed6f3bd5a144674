# make wheel  builds a wheel in build/dist, of the Python package and the program as `make` builds
#             it. That needs this machine's libraries: `make dist` builds wheels that need none.

STRIP ?= strip
WHEEL_CONTENTS := $(BUILD)/wheel/tailboard $(BUILD)/wheel/NOTICES

.PHONY: wheel wheel-contents

wheel: wheel-contents
	@python3 -B python/backend/wheel_file.py $(WHEEL_CONTENTS) $(DIST)

# pip asks for this, through python/backend.
wheel-contents:
	@$(SUBMAKE) $(WHEEL_CONTENTS)

$(BUILD)/wheel/tailboard: $(BUILD)/tailboard
	@mkdir -p $(@D)
	@$(STRIP) -o $@ $<

$(BUILD)/wheel/NOTICES: packaging/own-notices.sh LICENSE $(BUILD)/generated/assets.c
	@mkdir -p $(@D)
	@$< $(VERSION) $(BUILD)/page >$@
