#!/bin/sh
# run.sh FOLDER TARGET
# Runs one of the fuzz targets that fuzz.mk built in a folder, and prints "ok" or "not ok".
# Its log, the inputs that it found and one that made it fail are left in FOLDER/runs/TARGET/.
set -u

folder=$1
target=$2
run=$folder/runs/$target

export FUZZ_LOGS="$folder/seeds/logs" FUZZ_SCRATCH="$run/scratch"

# How many inputs take about 10 s on one core, and the size of the largest.
measures_of() {
    case $1 in
    cache) echo 400 1024 ;;
    chunk) echo 20000 1024 ;;
    ending) echo 15000 1024 ;;
    fast_path) echo 500000 2048 ;;
    framing) echo 2000 4096 ;;
    headers) echo 30000 512 ;;
    number) echo 500000 40 ;;
    query) echo 15000 256 ;;
    real) echo 2000000 64 ;;
    recorder) echo 15000 4096 ;;
    settings) echo 60000 1024 ;;
    syntax) echo 30000 1024 ;;
    tensor) echo 250000 2048 ;;
    text_file) echo 1000 1024 ;;
    esac
}

# fuzz TARGET RUNS MAX_BYTES
fuzz() {
    if [ -n "${FUZZ_SECONDS:-}" ]; then
        extent="-max_total_time=$FUZZ_SECONDS"
    else
        # libFuzzer would copy compared values into inputs, and some are addresses, which vary.
        extent="-seed=1 -runs=$2 -use_cmp=0"
    fi

    # shellcheck disable=SC2086
    "$folder/$1_fuzz" $extent -max_len="$3" -timeout=60 -reload=0 -close_fd_mask=3 \
        -print_final_stats=1 -dict="$folder/seeds/$1.dict" -artifact_prefix="$run/" \
        "$run/found" "$folder/seeds/$1"
}

rm -rf "$run" && mkdir -p "$run/found" "$FUZZ_SCRATCH"

# shellcheck disable=SC2046
if fuzz "$target" $(measures_of "$target") >"$run/log" 2>&1; then
    awk -v target="$target" '/^#[0-9]+\tDONE/ { edges = $4 }
        /^Done/ { printf "ok - %s: %d inputs in %d s, %d edges\n", target, $2, $5, edges }' "$run/log"
    exit
fi

echo "not ok - $target"
input=$(sed -n 's/.*Test unit written to //p' "$run/log")
# What the target printed was muted, the failed condition included, so it runs again.
if [ -z "$input" ] || "$folder/${target}_fuzz" -timeout=60 "$input" 2>&1; then
    tail -n 100 "$run/log"
fi
echo "To repeat it: FUZZ_LOGS=$FUZZ_LOGS FUZZ_SCRATCH=$FUZZ_SCRATCH $folder/${target}_fuzz $input"
exit 1
