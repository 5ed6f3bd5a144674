#!/bin/sh
# run.sh BUILD [servers | engines | peers | writers | notebook | threads | install | fuzz TARGET...]
# Runs the suites on the programs in a build folder, and ends with one total.
set -u

# shellcheck source=tests/support/suites.sh
. tests/support/suites.sh

build=$1
group=${2:-main}
system_python=${PYTHON:-/usr/bin/python3}

export TAILBOARD="$build/tailboard" GENLOGS="$build/genlogs"
export PYTHONPATH="$PWD/python:$PWD/tests/support"
export KERAS_HOME="$build/keras" RSCRIPT="$build/peers/r/bin/Rscript"

# Or the tests' alerts would reach the phone of whoever runs them.
unset TAILBOARD_NOTIFY

# The tests leave the user's own cache alone.
XDG_CACHE_HOME=$PWD/build/results/cache
export XDG_CACHE_HOME
rm -rf "$XDG_CACHE_HOME"

browser_suite() {
    run_node browser "$TAILBOARD" tests/browser/all.js
}

other_suites() {
    run_cmocka unit "$build/sanitized/unit"
    run_pytest python "$system_python" tests/python
    run_node web "$TAILBOARD" tests/web/*.test.js
    run_node api "$build/sanitized/tailboard" tests/api/*.test.js tests/verdicts/*.test.js
}

tensorflow_suite() {
    export KERAS_BACKEND=tensorflow
    run_pytest tensorflow "$build/peers/tensorflow/bin/python" tests/peers/keras_test.py \
        tests/peers/tensorflow_test.py tests/peers/plugins_test.py
}

other_peer_suites() {
    export KERAS_BACKEND=tensorflow KERAS_HOME="$build/keras-others"
    run_pytest tensorboard-and-r "$build/peers/tensorflow/bin/python" \
        tests/peers/tensorboard_test.py tests/peers/data_routes_test.py tests/peers/r_test.py \
        tests/peers/run_tensorflow_test.py tests/peers/reading_test.py

    export KERAS_BACKEND=torch
    run_pytest torch "$build/peers/torch/bin/python" tests/peers/keras_test.py \
        tests/peers/torch_test.py tests/peers/run_torch_test.py tests/peers/install_test.py \
        tests/peers/drop_in_test.py tests/peers/watch_test.py tests/peers/ranks_test.py
}

begin_tally "$build/results/$group"

case $group in
main)
    side_by_side other_suites browser_suite
    end_tally 5
    ;;
servers)
    run_node servers "$TAILBOARD" tests/servers/*.test.js
    end_tally 1
    ;;
engines)
    run_node engines "$TAILBOARD" tests/engines/*.test.js
    end_tally 1
    ;;
notebook)
    export JUPYTER="$build/peers/notebook/bin/jupyter"
    run_node notebook "$TAILBOARD" tests/notebook/*.test.js
    end_tally 1
    ;;
threads)
    run_cmocka unit "$build/threads/unit"
    run_node threads "$build/threads/tailboard" tests/threads/*.test.js tests/api/alerts.test.js \
        tests/api/churn.test.js tests/api/clients.test.js tests/api/follow.test.js \
        tests/api/http.test.js tests/api/memory.test.js tests/api/tail.test.js
    end_tally 2
    ;;
peers)
    side_by_side tensorflow_suite other_peer_suites
    end_tally 3
    ;;
writers)
    export KERAS_BACKEND=torch HF_HUB_OFFLINE=1
    run_pytest writers "$build/peers/writers/bin/python" tests/writers
    end_tally 1
    ;;
install)
    # The package must come from the installation, and not from the sources.
    export PYTHONPATH="$PWD/tests/support" RELEASE="$build/test-release" SYSTEMD="$build/systemd"
    run_pytest install "$system_python" tests/install
    end_tally 1
    ;;
fuzz)
    shift 2
    printf '%s\n' "$@" | xargs -n 1 -P "$(nproc)" tests/fuzz/run.sh "$build/fuzz" |
        tee "$results/fuzz.log"
    passed=$(grep -c '^ok - ' "$results/fuzz.log")
    tally fuzz 0 "$passed" $(($# - passed)) 0
    end_tally 1
    ;;
*)
    echo "run.sh: no group is named $group" >&2
    exit 2
    ;;
esac
