# make accuracy            scores the verdicts on the labelled runs of tests/verdicts/runs
# make accuracy CASES=dir  does so for any folder with a LABELS.tsv

CASES ?= tests/verdicts/runs

.PHONY: accuracy

accuracy: export TAILBOARD_CASES = $(patsubst ~/%,$(HOME)/%,$(value CASES))
accuracy: all
	@TAILBOARD=$(BUILD)/tailboard node tests/verdicts/accuracy.js "$$TAILBOARD_CASES"
