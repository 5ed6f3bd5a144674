# make bench-replies   what replies cost in time and memory when they are large, many or stalled;
#                      REPLY_CASES="events scrapes" picks some of those in replies.js

.PHONY: bench-replies

bench-replies: all
	@node tests/bench/replies.js $(BUILD)/tailboard $(BUILD)/workloads/replies $(REPLY_CASES)
