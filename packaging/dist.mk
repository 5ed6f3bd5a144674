# make static [ARCHES=armv6]  builds build/static/ARCH/tailboard, which needs no library, from
#                             Debian's sources of musl and the rest
# make dist [ARCHES=armv6]    packs a release in build/dist: for each architecture an archive, a
#                             Debian package and a wheel, and then the sources and the checksums

ARCHES ?= amd64 arm64 armv6
DIST := $(BUILD)/dist
STATIC := $(BUILD)/static
STATIC_SOURCE_PACKAGES := musl libmicrohttpd cjson libyaml protobuf-c zlib
STATIC_CFLAGS := -O2 -flto=auto -ffunction-sections -fdata-sections -fno-asynchronous-unwind-tables \
	-fno-unwind-tables -fno-align-jumps -fno-align-functions

# musl does not apply RELRO to a static program, where it only pads the file to a whole page.
STATIC_LDFLAGS := -s -Wl,--gc-sections,-z,norelro

# Like COLD_FOLDERS: these do their work once for a request or a file, and not for each point.
COLD_FILES := $(addprefix api/,api attachments audio console events gallery images layers layouts \
		metrics names overview pr_curves query request runs tensorboard texts) \
	$(addprefix base/,log path spelling) \
	$(addprefix formats/text/,ending glance mlflow recognize settings trainer_state) \
	$(addprefix formats/tfevents/,hparams job_texts plugins raw_summary read_back salvage writer) \
	$(addprefix load/,damage doubts rest) $(addprefix sample/,hparam job outcome) \
	$(addprefix store/,facts jobs) $(addprefix record/,entry outputs recorder)
$(COLD_FILES:%=$(BUILD)/release/server/%.o): FOLDER_CFLAGS = $(COLD_CFLAGS)

# Code and constants share a segment, as they do on ARM, which saves the padding between them.
STATIC_LDFLAGS_amd64 := -Wl,-z,noseparate-code

# A Pi 5 runs 32-bit programs on pages of 16 KB.
STATIC_LDFLAGS_armv6 := -Wl,-z,max-page-size=16384

.PHONY: dist static always
.PRECIOUS: $(STATIC)/%/sysroot/.built $(STATIC)/%/tailboard

dist: static
	@$(SUBMAKE) $(BUILD)/tailboard.1
	@packaging/release.sh $(BUILD) $(DIST) $(VERSION) $(ARCHES)

static:
	@scripts/packages.sh install build dist $(ARCHES)
	@$(SUBMAKE) $(ARCHES:%=$(STATIC)/%/tailboard)

$(STATIC)/sources/.fetched: packaging/static/sources.sh packaging/dist.mk
	@$< $(@D) $(STATIC_SOURCE_PACKAGES)
	@touch $@

# Objects do not depend on system headers, so those of an older sysroot go too.
$(STATIC)/%/sysroot/.built: packaging/static/sysroot.sh $(STATIC)/sources/.fetched
	@rm -rf $(STATIC)/$*
	@$< $* $(STATIC)/sources $(@D)
	@touch $@

# $(call make_static,ARCH,CPPFLAGS): this Makefile again, with another compiler and build folder.
make_static = $(MAKE) --no-print-directory -s BUILD=$(@D) BUNDLED_PAGE=$(BUILD)/page \
	CC=$(STATIC)/$(1)/sysroot/cc CPPFLAGS='$(2)' CFLAGS='$(STATIC_CFLAGS)' COLD_CFLAGS=-Os \
	PACKER=zopfli LDFLAGS='$(STATIC_LDFLAGS) $(STATIC_LDFLAGS_$(1))' $@

$(STATIC)/%/tailboard: $(STATIC)/%/sysroot/.built $(BUILD)/generated/assets.c always
	+@$(call make_static,$*)
	@packaging/static/inspect.sh $* $@
