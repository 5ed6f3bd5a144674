# make accuracy            scores the verdicts on the labelled runs of tests/verdicts/runs
# make accuracy CASES=dir  does so for any folder with a LABELS.tsv
# make pictures            draws the pictures of docs/health.md from those runs

CASES ?= tests/verdicts/runs

.PHONY: accuracy pictures

accuracy: export TAILBOARD_CASES = $(patsubst ~/%,$(HOME)/%,$(value CASES))
accuracy: all
	@TAILBOARD=$(BUILD)/tailboard node tests/verdicts/accuracy.js "$$TAILBOARD_CASES"

pictures: all
	@node tests/verdicts/pictures.js $(BUILD)/tailboard docs/health
