# Part of `make lint`: the server's folders include each other one way, and only os/ goes past POSIX.

PORTABLE_SOURCES := $(filter-out server/os/%,$(SOURCES))

.PHONY: lint-layers

lint-all: lint-layers
lint-layers: $(PROTO_SOURCES)
	tests/layers/check.sh
	@echo "check   that only server/os goes past POSIX"
	@$(CC) $(subst -D_GNU_SOURCE,-D_XOPEN_SOURCE=700,$(LANGUAGE)) $(CPPFLAGS) -Werror \
		-fsyntax-only $(PORTABLE_SOURCES)
