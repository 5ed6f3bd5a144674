# make install [PREFIX=/usr/local] [DESTDIR=]  installs the program, its man page, its bash
#                                              completion and a systemd unit, which it leaves off
# make uninstall                               removes them, given the same variables

PREFIX ?= /usr/local
VERSION := $(shell sed -n 's/.*TAILBOARD_VERSION "\(.*\)"/\1/p' server/base/version.h)

# They go through the environment, so that no character in them means anything to the shell.
install uninstall: export TAILBOARD_PREFIX = $(patsubst ~/%,$(HOME)/%,$(PREFIX))
install uninstall: export TAILBOARD_DESTDIR = $(patsubst ~/%,$(HOME)/%,$(DESTDIR))

.PHONY: install uninstall lint-manual

install: $(BUILD)/tailboard $(BUILD)/tailboard.1
	@packaging/install.sh install "$$TAILBOARD_DESTDIR" "$$TAILBOARD_PREFIX" $^

uninstall:
	@packaging/install.sh uninstall "$$TAILBOARD_DESTDIR" "$$TAILBOARD_PREFIX"

$(BUILD)/tailboard.1: $(BUILD)/tailboard $(wildcard packaging/manual/*)
	@packaging/manual/write.sh $< >$@

lint-all: lint-manual
lint-manual: $(BUILD)/tailboard.1
	! groff -man -ww -z $< 2>&1 | grep .
