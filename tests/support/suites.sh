# shellcheck shell=sh
# Runs suites of each kind, and adds up their results. Call begin_tally first and end_tally last.
# The counts go through a file, so a suite may run in the background.

# begin_tally FOLDER, which takes the counts and the logs.
begin_tally() {
    results=$1
    rm -rf "$results"
    mkdir -p "$results"
}

# tally SUITE STATUS PASSED FAILED SKIPPED. A suite that crashes or passes nothing is one failure.
tally() {
    failed=$4
    if [ "$failed" = 0 ] && { [ "$2" != 0 ] || [ "$3" = 0 ]; }; then
        failed=1
    fi
    echo "$1 $3 $failed $5" >>"$results/counts"
}

# end_tally SUITES. It fails if a test did, or if fewer suites than that came to their end.
end_tally() {
    sort "$results/counts" | awk -v suites="$1" '
        { printf "%-20s passed %d, failed %d, skipped %d\n", $1, $2, $3, $4 }
        { passed += $2; failed += $3; skipped += $4 }
        END {
            failed += suites > NR ? suites - NR : 0
            printf "%d passed, %d failed, %d skipped\n", passed, failed, skipped
            exit failed > 0
        }'
}

# run_cmocka SUITE PROGRAM
run_cmocka() {
    log=$results/$1.tap
    CMOCKA_MESSAGE_OUTPUT=TAP "$2" >"$log" 2>&1
    status=$?
    if [ "$status" = 0 ]; then grep '^# ok' "$log"; else cat "$log"; fi

    # A skipped test is "ok" in some versions of cmocka, and "not ok" in others.
    tally "$1" "$status" "$(grep '^ok' "$log" | grep -vc '# SKIP')" \
        "$(grep '^not ok' "$log" | grep -vc '# SKIP')" "$(grep -cE '^(not )?ok.*# SKIP' "$log")"
}

# count_in_summary LOG WORDS adds up the lines of Node's summary that have one of the words.
count_in_summary() {
    awk -v words="^# ($2) " '$0 ~ words { n += $3 } END { print n + 0 }' "$1"
}

# run_node SUITE PROGRAM FILE...
# Two files run for each core, since a test spends about half of its time waiting for the program.
run_node() {
    suite=$1
    program=$2
    shift 2
    log=$results/$suite.tap
    : >"$log"
    TAILBOARD=$program node --test --test-concurrency="${TEST_JOBS:-$(($(nproc) * 2))}" \
        --test-reporter=spec --test-reporter-destination=stdout \
        --test-reporter=tap --test-reporter-destination="$log" "$@"
    status=$?
    tally "$suite" "$status" "$(count_in_summary "$log" pass)" \
        "$(count_in_summary "$log" 'fail|cancelled')" "$(count_in_summary "$log" 'skipped|todo')"
}

# count_elements XML NAMES
count_elements() {
    grep -oE "<($2)[ />]" "$1" | grep -c .
}

# run_pytest SUITE PYTHON PATH...
run_pytest() {
    suite=$1
    python=$2
    shift 2
    log=$results/$suite.xml
    : >"$log"
    PYTHONDONTWRITEBYTECODE=1 "$python" -m pytest -q -p no:cacheprovider --junit-xml="$log" "$@"
    status=$?
    failed=$(count_elements "$log" 'failure|error')
    skipped=$(count_elements "$log" skipped)
    tally "$suite" "$status" $(($(count_elements "$log" testcase) - failed - skipped)) "$failed" \
        "$skipped"
}

# side_by_side FUNCTION FUNCTION runs both at once, and holds back the second's output to the end.
# It is a pipeline because a job started with `&` would ignore Ctrl-C.
side_by_side() {
    "$2" >"$results/$2.log" 2>&1 </dev/null | "$1"
    cat "$results/$2.log"
}
