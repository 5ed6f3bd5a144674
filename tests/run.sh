#!/bin/sh
# run.sh BUILD [servers | peers | threads]
# Runs the suites on the programs in a build folder, and ends with one total.
set -u

build=$1
export GENLOGS="$build/genlogs"
passed=0
failed=0

# tally STATUS PASSED FAILED. A suite that crashes or runs nothing counts as one failure.
tally() {
    passed=$((passed + $2))
    failed=$((failed + $3))
    if [ "$3" = 0 ] && { [ "$1" != 0 ] || [ "$2" = 0 ]; }; then
        failed=$((failed + 1))
    fi
}

# run_unit PROGRAM
run_unit() {
    log=$build/unit.log
    CMOCKA_MESSAGE_OUTPUT=TAP "$1" >"$log" 2>&1
    status=$?
    if [ "$status" = 0 ]; then grep '^# ok' "$log"; else cat "$log"; fi
    tally "$status" "$(grep -c '^ok' "$log")" "$(grep -c '^not ok' "$log")"
}

# run_node FOLDER PROGRAM [MORE_FILES...]
run_node() {
    folder=$1
    program=$2
    shift 2
    log=$build/$folder.tap
    : >"$log"
    TAILBOARD=$program node --test --test-reporter=spec --test-reporter-destination=stdout \
        --test-reporter=tap --test-reporter-destination="$log" tests/"$folder"/*.test.js "$@"
    status=$?
    tally "$status" "$(awk '/^# pass / { n += $3 } END { print n + 0 }' "$log")" \
        "$(awk '/^# (fail|cancelled) / { n += $3 } END { print n + 0 }' "$log")"
}

# run_pytest PYTHON BACKEND PATH...
run_pytest() {
    python=$1
    backend=$2
    shift 2
    report=$build/pytest.xml
    : >"$report"
    TAILBOARD=$build/tailboard PYTHONPATH=$PWD/python:$PWD/tests/support PYTHONDONTWRITEBYTECODE=1 \
        KERAS_BACKEND=$backend KERAS_HOME=$build/keras RSCRIPT=$build/peers/r/bin/Rscript \
        "$python" -m pytest -q -p no:cacheprovider --junit-xml="$report" "$@"
    status=$?
    bad=$(grep -oE '<(failure|error|skipped) ' "$report" | wc -l)
    tally "$status" $(($(grep -o '<testcase ' "$report" | wc -l) - bad)) "$bad"
}

if [ "${2:-}" = servers ]; then
    run_node servers "$build/tailboard"
elif [ "${2:-}" = threads ]; then
    run_unit "$build/threads/unit"
    run_node threads "$build/threads/tailboard" tests/api/alerts.test.js tests/api/churn.test.js \
        tests/api/clients.test.js tests/api/follow.test.js tests/api/http.test.js \
        tests/api/memory.test.js tests/api/tail.test.js
elif [ "${2:-}" = peers ]; then
    run_pytest "$build/peers/tensorflow/bin/python" tensorflow tests/peers/keras_test.py \
        tests/peers/tensorflow_test.py tests/peers/tensorboard_test.py \
        tests/peers/data_routes_test.py tests/peers/r_test.py
    run_pytest "$build/peers/torch/bin/python" torch tests/peers/keras_test.py \
        tests/peers/torch_test.py tests/peers/install_test.py
else
    run_unit "$build/sanitized/unit"
    run_pytest "${PYTHON:-/usr/bin/python3}" none tests/python
    run_node web "$build/tailboard"
    run_node api "$build/sanitized/tailboard"
    run_node browser "$build/tailboard"
fi

echo "$passed passed, $failed failed"
[ "$failed" = 0 ]
