# The benchmarks. docs/performance.md has their method and their figures.
#
# make bench           all of the next six; writes 9 GB of logs under build/
# make bench-load      loading, against TensorBoard's Rust loader; WORKLOADS=torch picks some,
#                      and BASELINE=path measures another build of tailboard too
# make bench-cache     a second start, after an append
# make bench-paths     the share of records on each fast path; LOGDIR=path counts your logs
# make bench-budget    loading and exporting within --memory
# make bench-queries   the time of replies
# make bench-live      a write's delay under load, and the cost of idling
# make bench-verdicts  what judging adds to a load, and to a new point
# make bench-run       what `tailboard run` costs a job
# make bench-folders   following among 100,000 checkpoint or data files, and as 5,000 runs appear
# make bench-page      the page in Chromium
# make bench-text      loading CSV and JSON Lines, against pandas and Polars
# make bench-read      tailboard.read, against TensorBoard's EventAccumulator
# make bench-record    the recorder against NumPy, and what watching a model costs

WORKLOADS ?= torch tf2 long sweep histograms images wide
PAGE_WORKLOADS ?= sweep tags long histograms
LOGS := $(BUILD)/workloads
CACHE := $(abspath $(BUILD))/bench/cache
RUST_LOADER = $(PEERS)/loader/lib/python3.11/site-packages/tensorboard_data_server/bin/server
PEER_PACKAGES_loader := python=3.11 tensorboard-data-server
PEER_PACKAGES_frames := python=3.11 pandas polars

.PHONY: bench bench-load bench-cache bench-paths bench-budget bench-queries bench-live \
	bench-folders bench-verdicts bench-run bench-page bench-read bench-record bench-text

# One at a time, even under -j.
bench:
	@for part in load cache paths budget queries live; do \
		$(MAKE) --no-print-directory bench-$$part || exit; done

bench-load: all $(PEERS)/loader/.installed $(BUILD)/bench/read $(WORKLOADS:%=$(LOGS)/%)
	@node tests/bench/load.js $(BUILD)/tailboard $(RUST_LOADER) $(BUILD)/bench/read $(CACHE) \
		$(WORKLOADS:%=$(LOGS)/%)

bench-cache: all $(addprefix $(LOGS)/,torch long wide histograms)
	@node tests/bench/cache.js $(BUILD)/tailboard $(CACHE) $(filter $(LOGS)/%,$^)

bench-paths: $(BUILD)/bench/paths $(if $(LOGDIR),,$(WORKLOADS:%=$(LOGS)/%))
	@$< $(or $(LOGDIR),$(WORKLOADS:%=$(LOGS)/%) tests/fixtures)

bench-budget: all $(addprefix $(LOGS)/,torch long long-x10 sweep)
	@node tests/bench/budget.js $(BUILD)/tailboard $(LOGS)

bench-queries: all $(addprefix $(LOGS)/,long long-x0.1 sweep)
	@node tests/bench/queries.js $(BUILD)/tailboard $(LOGS)

bench-live: all $(addprefix $(LOGS)/,small sweep)
	@node tests/bench/live.js $(BUILD)/tailboard $(LOGS)

bench-verdicts: all $(addprefix $(LOGS)/,torch sweep long-x0.0001 long-x0.001 long-x0.01 long-x0.1 long)
	@node tests/bench/verdicts.js $(BUILD)/tailboard $(LOGS)

bench-run: all
	@node tests/bench/run.js $(BUILD)/tailboard $(LOGS)/run

bench-folders: all
	@node tests/bench/folders.js $(BUILD)/tailboard $(LOGS)/folders

bench-page: all tests/node_modules/.installed $(PEERS)/webfiles.zip $(PAGE_WORKLOADS:%=$(LOGS)/%)
	@scripts/packages.sh check browser
	@node tests/bench/page.js $(BUILD)/tailboard $(PEERS)/webfiles.zip $(PAGE_WORKLOADS:%=$(LOGS)/%)

bench-record: all $(PEERS)/torch/.installed
	@PYTHONPATH=python $(PEERS)/torch/bin/python -B tests/bench/record.py $(BUILD)/tailboard

bench-read: all $(PEERS)/tensorflow/.installed $(LOGS)/torch
	@PYTHONPATH=python TAILBOARD=$(BUILD)/tailboard $(PEERS)/tensorflow/bin/python -B \
		tests/bench/read.py $(LOGS)/torch

bench-text: all $(PEERS)/frames/.installed
	@node tests/bench/text.js $(BUILD)/tailboard $(PEERS)/frames/bin/python $(LOGS)/text

# Only TensorBoard's own page is needed, and none of what would run it.
$(PEERS)/webfiles.zip:
	@scripts/conda.sh $(@D)/page --no-deps tensorboard
	@cp "$$(find $(@D)/page -name webfiles.zip | head -n 1)" $@

$(BUILD)/bench/%: $(BUILD)/release/tests/bench/%.o $(filter-out %/main.o,$(OBJECTS))
	@echo "link    $@"
	@mkdir -p $(@D)
	@$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBRARIES)

.SECONDARY: $(BUILD)/release/tests/bench/paths.o $(BUILD)/release/tests/bench/read.o
-include $(wildcard $(BUILD)/release/tests/bench/*.d)

$(BUILD)/genlogs: tests/bench/genlogs.c
	@mkdir -p $(@D)
	@$(CC) $(LANGUAGE) $(WARNINGS) $(CFLAGS) -o $@ $< -lm

# NAME-xN is a workload with N times the steps.
$(LOGS)/%: $(BUILD)/genlogs
	@echo "write   $@"
	@mkdir -p $(@D) && rm -rf $@ $@.partial
	@$< $(firstword $(subst -x, ,$*)) $@.partial $(word 2,$(subst -x, ,$*)) && mv $@.partial $@
