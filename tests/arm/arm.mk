# make test-arm [ARCHES=armv6]  runs the API tests on the static ARM binaries under qemu, on
#                               processors with and without the CRC instructions
# make test-arm-smoke           runs a few of them, on the 32-bit binary alone

ARM_ARCHES = $(filter arm%,$(ARCHES))
ARM_PROGRAMS = $(ARM_ARCHES:%=$(STATIC)/%/tailboard) \
	$(if $(filter arm64,$(ARCHES)),$(STATIC)/arm64/no-crc/tailboard)

ARM_TESTS := tests/api/*.test.js

# What a processor can change: checksums, alignment, the size of a long, and arithmetic.
ARM_SMOKE_TESTS := $(patsubst %,tests/api/%.test.js,fixtures damage large-file tensors scalars \
	record-arrays)

ALL_SUITES += test-arm

.PHONY: test-arm test-arm-smoke

test-arm:
	@scripts/packages.sh install build test dist qemu $(ARM_ARCHES)
	@$(SUBMAKE) $(ARM_PROGRAMS) $(BUILD)/genlogs tests/node_modules/.installed
	@ARM_TESTS='$(ARM_TESTS)' tests/arm/run.sh $(BUILD) $(ARM_ARCHES)

test-arm-smoke:
	@$(MAKE) --no-print-directory test-arm ARCHES=armv6 ARM_TESTS='$(ARM_SMOKE_TESTS)'

# Every 64-bit processor that qemu models has the CRC instructions, so this build is blind to them.
$(STATIC)/arm64/no-crc/tailboard: $(STATIC)/arm64/sysroot/.built $(BUILD)/generated/assets.c always
	+@$(call make_static,arm64,-include tests/arm/no_crc.h)
