# make                    builds build/tailboard; installs no system package
# make run [LOGDIR=path]  installs what is missing, builds, and serves the demo or your logs
# make test               installs what is missing, and runs the tests
# make test-all           runs the linters and every suite, which takes much longer
# make install            installs under PREFIX; `make uninstall` undoes it
# make wheel              builds a wheel of the Python package and the program, for this machine
# make dist               builds static binaries, wheels, Debian packages and a source archive
# make lint, make format  checks and applies the style
# make bench              measures speed and memory, as docs/performance.md describes
# make clean
#
# The heavier test suites are listed in docs/testing.md.

BUILD ?= build
JOBS ?= $(shell nproc 2>/dev/null || getconf _NPROCESSORS_ONLN)

# Only GCC is sure to come with a linker that optimizes across files.
IS_GCC := $(findstring Free Software Foundation,$(shell $(CC) --version 2>/dev/null))
CFLAGS ?= -O2 -g $(if $(IS_GCC),-flto=auto)

# The folder above the libraries' include/ and lib/, if the compiler does not search it by itself.
LIBRARY_PREFIX := $(shell scripts/library-prefix.sh)
ifneq ($(LIBRARY_PREFIX),)
CPPFLAGS += -isystem $(LIBRARY_PREFIX)/include
LDFLAGS += -L$(LIBRARY_PREFIX)/lib -Wl,-rpath,$(LIBRARY_PREFIX)/lib
endif

# Newer versions of protobuf-c have only a plugin for protoc, and older ones come without protoc.
PROTOC = $(shell command -v protoc-gen-c >/dev/null && command -v protoc || echo protoc-c)

# The folder of server/os that is built. `make SYSTEM=posix` uses only the fallbacks, on Linux too.
KERNEL := $(shell uname -s)
SYSTEM := $(if $(filter Linux,$(KERNEL)),linux,posix)
ifeq ($(filter linux posix,$(SYSTEM)),)
$(error SYSTEM must be linux or posix)
endif

# Other systems hide even a terminal's size if they are asked for POSIX alone.
FEATURES_linux := -D_GNU_SOURCE
FEATURES_posix := $(if $(filter Linux,$(KERNEL)),-D_XOPEN_SOURCE=700,-D_DARWIN_C_SOURCE)
FEATURES := $(FEATURES_$(SYSTEM))

WARNINGS := -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wstrict-prototypes \
	-Wmissing-prototypes -Wformat=2 -Wvla
LANGUAGE = -std=c11 $(FEATURES) -D_FILE_OFFSET_BITS=64 -D_TIME_BITS=64 -pthread \
	-Iserver -isystem $(BUILD)/generated
SANITIZE := -O1 -g1 -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all \
	-fno-omit-frame-pointer
LIBRARIES := -lmicrohttpd -lprotobuf-c -lcjson -lyaml -lz -lm -pthread

PROTOS := $(wildcard proto/*.proto)
PROTO_SOURCES := $(PROTOS:proto/%.proto=$(BUILD)/generated/%.pb-c.c)
ALL_SOURCES := $(wildcard server/*/*.c server/*/*/*.c)
SOURCES := $(filter-out server/os/$(if $(filter linux,$(SYSTEM)),posix,linux)/%,$(ALL_SOURCES))
PAGE_SOURCES := $(shell find web -name node_modules -prune -o -type f -print)
OBJECT_NAMES := $(SOURCES:%.c=%.o) $(PROTO_SOURCES:$(BUILD)/%.c=%.o) generated/assets.o \
	generated/build.o

OBJECTS := $(OBJECT_NAMES:%=$(BUILD)/release/%)
SANITIZED_OBJECTS := $(OBJECT_NAMES:%=$(BUILD)/sanitized/%)
UNIT_SOURCES := $(wildcard tests/unit/*.c)
UNIT_OBJECTS := $(UNIT_SOURCES:%.c=$(BUILD)/sanitized/%.o)

C_FILES := $(wildcard server/*/*.[ch] server/*/*/*.[ch] tests/*/*.[ch])
SHELL_FILES = $(shell scripts/shell-files.sh .ci packaging python scripts server tests web)
NODE_TOOLS := tests/node_modules/.bin
SUBMAKE = $(MAKE) --no-print-directory $(if $(filter -j%,$(MAKEFLAGS)),,-j$(JOBS))

export CC CPPFLAGS LIBRARY_PREFIX

.PHONY: all run test test-all test-servers lint format clean build-packages test-programs \
	lint-all lint-c-format lint-shell lint-prettier lint-eslint lint-types
.DELETE_ON_ERROR:
.SECONDARY: $(PROTO_SOURCES)

all: $(BUILD)/tailboard

# The path goes through the environment, so that no character in it means anything to the shell.
run: export TAILBOARD_RUN_LOGDIR = $(patsubst ~/%,$(HOME)/%,$(value LOGDIR))
run:
	@scripts/packages.sh install build
	@$(SUBMAKE) all
	@exec $(BUILD)/tailboard $(if $(value LOGDIR),--logdir "$$TAILBOARD_RUN_LOGDIR",demo) $(ARGS)

test:
	@scripts/packages.sh install build test
	@$(SUBMAKE) test-programs
	@tests/run.sh $(BUILD)

# A suite with rules of its own adds its target to this list.
ALL_SUITES := lint test test-servers test-peers

# One at a time, even under -j, and to the end even if one fails.
test-all:
	@failed=; for suite in $(ALL_SUITES); do \
		$(MAKE) --no-print-directory $$suite || failed="$$failed $$suite"; done; \
		[ -z "$$failed" ] || { echo "These failed:$$failed" >&2; exit 1; }

test-servers:
	@scripts/packages.sh install build test
	@$(SUBMAKE) all tests/node_modules/.installed $(BUILD)/servers/.installed
	@tests/run.sh $(BUILD) servers

lint:
	@scripts/packages.sh install build test lint
	@$(SUBMAKE) lint-all

format: tests/node_modules/.installed
	clang-format -i $(C_FILES)
	$(NODE_TOOLS)/prettier --log-level warn --write web tests docs README.md server/api/openapi.json

clean:
	rm -rf $(BUILD) web/node_modules tests/node_modules

# The program

build-packages:
	@scripts/packages.sh check build

# A change of SYSTEM builds the program again.
$(OBJECTS) $(SANITIZED_OBJECTS): $(BUILD)/generated/$(SYSTEM).system
$(BUILD)/generated/$(SYSTEM).system:
	@mkdir -p $(@D) && rm -f $(@D)/*.system && touch $@

$(BUILD)/tailboard: $(OBJECTS)
	@echo "link    $@"
	@$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBRARIES)

$(BUILD)/generated/%.pb-c.c: proto/%.proto | build-packages
	@mkdir -p $(@D)
	@"$(PROTOC)" --proto_path=proto --c_out=$(@D) $<

# A source archive carries the page already bundled, so that it builds without Node.
BUNDLED_PAGE := $(wildcard bundled)

$(BUILD)/generated/assets.c: $(PAGE_SOURCES) server/api/openapi.json server/api/embed.sh \
		$(if $(BUNDLED_PAGE),,web/node_modules/.installed)
	@echo "bundle  web"
	@rm -rf $(BUILD)/page && mkdir -p $(BUILD)/page $(@D)
	@$(if $(BUNDLED_PAGE),cp $(BUNDLED_PAGE)/*,node web/build.js) $(BUILD)/page
	@cp server/api/openapi.json $(BUILD)/page
	@server/api/embed.sh $(BUILD)/page >$@

# A cache is only for the code that wrote it.
READING_SOURCES := $(sort $(PROTOS) $(foreach name,base sample store load formats cache, \
	$(wildcard server/$(name)/*.[ch] server/$(name)/*/*.[ch])))

$(BUILD)/generated/build.c: $(READING_SOURCES)
	@mkdir -p $(@D)
	@echo "const char BUILD_CHECKSUM[] = \"$$(cat $^ | cksum)\";" >$@

%/node_modules/.installed: %/package-lock.json | build-packages
	@echo "npm ci  $*"
	@scripts/npm.sh $*
	@touch $@

# $(call compile,FLAGS)
define compile
	@echo "compile $<"
	@mkdir -p $(@D)
	@$(CC) $(LANGUAGE) $(CPPFLAGS) $(1) -MMD -MP -c -o $@ $<
endef

$(BUILD)/release/%.o: %.c $(PROTO_SOURCES)
	$(call compile,$(WARNINGS) $(CFLAGS) $(FOLDER_CFLAGS))

# Little time is spent in these folders, so the static builds make them small rather than fast.
COLD_FOLDERS := alerts cache cli demo export health http job os tail terminal
$(foreach name,$(COLD_FOLDERS),$(BUILD)/release/server/$(name)/%.o): FOLDER_CFLAGS = $(COLD_CFLAGS)

$(BUILD)/release/generated/%.o: $(BUILD)/generated/%.c
	$(call compile,$(CFLAGS))

# The tests

test-programs: all $(BUILD)/genlogs $(BUILD)/sanitized/tailboard $(BUILD)/sanitized/unit \
	tests/node_modules/.installed

$(BUILD)/sanitized/tailboard: $(SANITIZED_OBJECTS)
	@echo "link    $@"
	@$(CC) $(SANITIZE) $(LDFLAGS) -o $@ $^ $(LIBRARIES)

$(BUILD)/sanitized/unit: $(UNIT_OBJECTS) $(filter-out %/main.o,$(SANITIZED_OBJECTS))
	@echo "link    $@"
	@$(CC) $(SANITIZE) $(LDFLAGS) -o $@ $^ $(LIBRARIES) -lcmocka

$(BUILD)/sanitized/%.o: %.c $(PROTO_SOURCES)
	$(call compile,$(WARNINGS) $(SANITIZE))

$(BUILD)/sanitized/generated/%.o: $(BUILD)/generated/%.c
	$(call compile,$(SANITIZE))

$(BUILD)/servers/.installed: scripts/unpack.sh
	@$< $(@D) lighttpd busybox prometheus nginx wrk
	@touch $@

# The Python package

PEERS := $(BUILD)/peers
PEER_PACKAGES_tensorflow := python=3.11 tensorflow-cpu keras tensorboard tensorboard-data-server \
	'setuptools<80' pandas pytest
PEER_PACKAGES_torch := python=3.11 pytorch-cpu keras pip setuptools pytest \
	tensorboard tensorboardx matplotlib-base pysoundfile
PEER_PACKAGES_r := r-base
PEER_PACKAGES_lint := python=3.11 ruff=0.16 mypy=2.3 numpy
RUFF_OPTIONS := --quiet --no-cache --config python/pyproject.toml python tests

.PHONY: test-peers lint-python format-python

test-peers: $(PEERS)/tensorflow/.installed $(PEERS)/torch/.installed $(PEERS)/r/.installed
	@scripts/packages.sh install build
	@$(SUBMAKE) all
	@tests/run.sh $(BUILD) peers

lint-all: lint-python
lint-python: $(PEERS)/lint/.installed
	$(PEERS)/lint/bin/ruff check $(RUFF_OPTIONS)
	$(PEERS)/lint/bin/ruff format --check $(RUFF_OPTIONS)
	$(PEERS)/lint/bin/mypy --config-file python/pyproject.toml --cache-dir $(BUILD)/mypy python

format: format-python
format-python: $(PEERS)/lint/.installed
	$(PEERS)/lint/bin/ruff check --select I --fix $(RUFF_OPTIONS)
	$(PEERS)/lint/bin/ruff format $(RUFF_OPTIONS)

$(PEERS)/%/.installed:
	@scripts/conda.sh $(@D) $(PEER_PACKAGES_$*)
	@touch $@

# Packaging, and the suites that have rules of their own

include $(wildcard packaging/*.mk tests/*/*.mk)

# The linters

TIDIED := $(patsubst %.c,$(BUILD)/tidied/%.passed,$(filter %.c,$(C_FILES)))

lint-all: lint-c-format lint-shell lint-prettier lint-eslint lint-types $(TIDIED)

lint-c-format:
	@echo "clang-format"
	@clang-format --dry-run --Werror $(C_FILES)

lint-shell:
	shellcheck --external-sources $(SHELL_FILES)

lint-prettier: tests/node_modules/.installed
	$(NODE_TOOLS)/prettier --log-level warn --check web tests docs README.md server/api/openapi.json

lint-eslint: web/node_modules/.installed tests/node_modules/.installed
	$(NODE_TOOLS)/eslint --max-warnings 0 -c tests/eslint.config.js web tests

lint-types: web/node_modules/.installed tests/node_modules/.installed
	$(NODE_TOOLS)/tsc -p web

$(BUILD)/tidied/server/os/posix/%: FEATURES := $(FEATURES_posix)
$(BUILD)/tidied/%.passed: %.c .clang-tidy $(filter %.h,$(C_FILES)) $(PROTO_SOURCES)
	@echo "tidy    $<"
	@mkdir -p $(@D)
	@$(CC) $(LANGUAGE) $(CPPFLAGS) $(WARNINGS) -Werror -O2 -c -o /dev/null $<
	@clang-tidy --quiet $< -- $(LANGUAGE) $(CPPFLAGS) $(WARNINGS) -fno-caret-diagnostics
	@touch $@

-include $(OBJECTS:.o=.d) $(SANITIZED_OBJECTS:.o=.d) $(UNIT_OBJECTS:.o=.d)
