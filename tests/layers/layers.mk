# Part of `make lint`: the server's folders include each other one way, and only os/linux goes past POSIX.

PORTABLE_SOURCES := $(filter-out server/os/linux/%,$(ALL_SOURCES))

.PHONY: lint-layers

lint-all: lint-layers
lint-layers: $(PROTO_SOURCES)
	tests/layers/check.sh
	@echo "check   that only server/os/linux goes past POSIX"
	@$(CC) $(subst $(FEATURES),$(FEATURES_posix),$(LANGUAGE)) $(CPPFLAGS) -Werror \
		-fsyntax-only $(PORTABLE_SOURCES)
