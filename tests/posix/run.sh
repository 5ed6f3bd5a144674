#!/bin/sh
# run.sh BUILD
# Runs this folder's tests, and the files in POSIX_TESTS, on the build that has only the fallbacks.
set -u

# shellcheck source=tests/support/suites.sh
. tests/support/suites.sh

export GENLOGS="$1/genlogs" ONLY_POSIX=yes

begin_tally "$1/results/posix"
run_cmocka fallbacks "$1/posix/fallbacks"
# shellcheck disable=SC2086
run_node posix "$1/posix/tailboard" tests/posix/*.test.js $POSIX_TESTS
end_tally 2
