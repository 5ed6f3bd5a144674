# make bench-folders  measures following among 100,000 checkpoint files, and as 5,000 runs appear

.PHONY: bench-folders

bench-folders: all
	@node tests/bench/folders.js $(BUILD)/tailboard $(BUILD)/workloads/folders
