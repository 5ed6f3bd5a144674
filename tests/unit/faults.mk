# The linker sends these calls of the unit tests through faults.c, which can make them fail.

FAULTED := malloc calloc realloc inflateInit2_ deflateInit2_ cJSON_ParseWithLength \
	must_alloc must_zalloc must_realloc batch_add batch_draft draft_make_room \
	pread64 file_open_regular clock_wall_s

$(BUILD)/sanitized/unit: override LDFLAGS += $(FAULTED:%=-Wl,--wrap=%)
