# make test-posix  builds the program with only the fallbacks of server/os, as macOS does, checks
#                  that it calls nothing of Linux's own, and runs the API tests on it

POSIX := $(BUILD)/posix
POSIX_TESTS := tests/api/*.test.js

ALL_SUITES += test-posix

.PHONY: test-posix posix-programs

test-posix:
	@scripts/packages.sh install build test fuzz
	@$(SUBMAKE) posix-programs $(BUILD)/genlogs tests/node_modules/.installed
	@POSIX_TESTS='$(POSIX_TESTS)' tests/posix/run.sh $(BUILD)

# With clang, which macOS has too.
posix-programs: $(BUILD)/generated/assets.c
	+@$(MAKE) --no-print-directory -s SYSTEM=posix BUILD=$(POSIX) BUNDLED_PAGE=$(BUILD)/page \
		CC=clang CFLAGS='$(SANITIZE) -Werror' $(POSIX)/tailboard $(POSIX)/fallbacks

$(BUILD)/fallbacks: $(BUILD)/release/tests/posix/fallbacks.o $(filter-out %/main.o,$(OBJECTS))
	@$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBRARIES) -lcmocka

$(BUILD)/tidied/tests/posix/%: FEATURES := $(FEATURES_posix)

-include $(wildcard $(BUILD)/release/tests/posix/*.d)
