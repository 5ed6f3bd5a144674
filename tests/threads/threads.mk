# make test-threads  runs the tests in which threads meet, under the thread sanitizer

THREADS := $(BUILD)/threads
THREADS_FLAGS := -O1 -g -fsanitize=thread
THREADS_OBJECTS := $(OBJECT_NAMES:%=$(THREADS)/%)

.PHONY: test-threads

test-threads:
	@scripts/packages.sh install build test
	@$(SUBMAKE) $(THREADS)/tailboard $(BUILD)/genlogs tests/node_modules/.installed
	@tests/run.sh $(BUILD) threads

$(THREADS)/tailboard: $(THREADS_OBJECTS)
	@echo "link    $@"
	@$(CC) $(THREADS_FLAGS) $(LDFLAGS) -o $@ $^ $(LIBRARIES)

$(THREADS)/%.o: %.c $(PROTO_SOURCES)
	$(call compile,$(THREADS_FLAGS))

$(THREADS)/generated/%.o: $(BUILD)/generated/%.c
	$(call compile,$(THREADS_FLAGS))

-include $(THREADS_OBJECTS:.o=.d)
