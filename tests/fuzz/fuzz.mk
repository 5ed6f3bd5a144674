# make fuzz                   fuzzes each parser for about 10 s, with the same inputs every time
# make fuzz FUZZ_SECONDS=600  fuzzes each for that long, with new inputs
# make fuzz FUZZERS=query     fuzzes some of them
#
# They are built by clang, with libFuzzer and the address and undefined-behaviour sanitizers.

FUZZERS ?= $(patsubst tests/fuzz/%_fuzz.c,%,$(wildcard tests/fuzz/*_fuzz.c))
FUZZ := $(BUILD)/fuzz
FUZZ_FLAGS ?= $(SANITIZE)
FUZZED_OBJECTS := $(addprefix $(FUZZ)/,$(filter-out server/cli/%,$(OBJECT_NAMES)))

ALL_SUITES += fuzz

.PHONY: fuzz fuzz-programs

fuzz:
	@scripts/packages.sh install build fuzz
	@$(SUBMAKE) fuzz-programs
	@tests/run.sh $(BUILD) fuzz $(FUZZERS)

fuzz-programs: $(FUZZERS:%=$(FUZZ)/%_fuzz) $(FUZZ)/seeds/.written

$(FUZZ)/%.o: override CC := clang

$(FUZZ)/server/%.o: server/%.c $(PROTO_SOURCES)
	$(call compile,$(FUZZ_FLAGS) -fsanitize=fuzzer-no-link)

$(FUZZ)/generated/%.o: $(BUILD)/generated/%.c
	$(call compile,$(FUZZ_FLAGS))

# The checks give no feedback: new paths through them are no progress, and they would cost time.
$(FUZZ)/tests/%.o: tests/fuzz/%.c $(PROTO_SOURCES)
	$(call compile,$(WARNINGS) $(FUZZ_FLAGS))

$(FUZZ)/%_fuzz: $(FUZZ)/tests/%_fuzz.o $(FUZZ)/tests/support.o $(FUZZED_OBJECTS)
	@echo "link    $@"
	@clang $(FUZZ_FLAGS) -fsanitize=fuzzer $(LDFLAGS) -o $@ $^ $(LIBRARIES)

$(addprefix $(FUZZ)/,cache_fuzz framing_fuzz query_fuzz text_file_fuzz): $(FUZZ)/tests/replies.o
$(FUZZ)/tensor_fuzz $(FUZZ)/fast_path_fuzz $(FUZZ)/framing_fuzz: $(FUZZ)/tests/wire.o

$(FUZZ)/seeds/.written: tests/fuzz/seeds.js $(wildcard tests/support/*.js) docs/recorder.md \
		server/api/openapi.json
	@rm -rf $(@D) && node $< $(@D) && touch $@

.SECONDARY: $(FUZZED_OBJECTS) $(patsubst tests/fuzz/%.c,$(FUZZ)/tests/%.o,$(wildcard tests/fuzz/*.c))

-include $(wildcard $(FUZZED_OBJECTS:.o=.d) $(FUZZ)/tests/*.d)
