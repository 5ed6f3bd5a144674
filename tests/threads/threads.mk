# make test-threads  runs the tests in which threads meet, under the thread sanitizer

THREADS := $(BUILD)/threads
THREADS_FLAGS := -O1 -g -fsanitize=thread
THREADS_OBJECTS := $(OBJECT_NAMES:%=$(THREADS)/%)
THREADS_UNIT_OBJECTS := $(addprefix $(THREADS)/tests/,threads/main.o unit/support.o unit/budget_test.o)

ALL_SUITES += test-threads

.PHONY: test-threads

test-threads:
	@scripts/packages.sh install build test
	@$(SUBMAKE) $(THREADS)/tailboard $(THREADS)/unit $(BUILD)/genlogs
	@tests/run.sh $(BUILD) threads

$(THREADS)/tailboard: $(THREADS_OBJECTS)
	@echo "link    $@"
	@$(CC) $(THREADS_FLAGS) $(LDFLAGS) -o $@ $^ $(LIBRARIES)

$(THREADS)/unit: $(THREADS_UNIT_OBJECTS) $(filter-out %/main.o,$(THREADS_OBJECTS))
	@echo "link    $@"
	@$(CC) $(THREADS_FLAGS) $(LDFLAGS) -o $@ $^ $(LIBRARIES) -lcmocka

$(THREADS)/%.o: %.c $(PROTO_SOURCES)
	$(call compile,$(THREADS_FLAGS))

$(THREADS)/generated/%.o: $(BUILD)/generated/%.c
	$(call compile,$(THREADS_FLAGS))

-include $(THREADS_OBJECTS:.o=.d) $(THREADS_UNIT_OBJECTS:.o=.d)
