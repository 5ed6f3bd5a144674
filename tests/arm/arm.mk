# make test-arm [ARCHES=armv6] [QUICK=1]  runs the API tests on the static ARM binaries under qemu,
#                                         on processors with and without the CRC instructions

ARM_ARCHES = $(filter arm%,$(ARCHES))
ARM_PROGRAMS = $(ARM_ARCHES:%=$(STATIC)/%/tailboard) \
	$(if $(filter arm64,$(ARCHES)),$(STATIC)/arm64/no-crc/tailboard)

SHELL_FILES += tests/arm/run.sh

.PHONY: test-arm

test-arm:
	@scripts/packages.sh install build test dist qemu $(ARM_ARCHES)
	@$(SUBMAKE) $(ARM_PROGRAMS) $(BUILD)/genlogs tests/node_modules/.installed
	@tests/arm/run.sh $(BUILD) $(ARM_ARCHES)

# Every 64-bit processor that qemu models has the CRC instructions, so this build is blind to them.
$(STATIC)/arm64/no-crc/tailboard: $(STATIC)/arm64/sysroot/.built $(BUILD)/generated/assets.c always
	+@$(call make_static,arm64,-include tests/arm/no_crc.h)
