#!/bin/sh
# run.sh BUILD ARCH...
# Runs the API tests on static ARM builds. A script that starts qemu stands in for the program, so
# the kernel needs to know nothing of ARM.
set -eu

build=$(realpath "$1")
shift
failures=

# emulate NAME PROGRAM QEMU CPU USES_CRC
emulate() {
    folder=$build/qemu/$1
    echo "== $1: $3 -cpu $4"
    mkdir -p "$folder"
    printf '#!/bin/sh\nexec %s -cpu %s %s "$@"\n' "$(command -v "$3")" "$4" "$build/static/$2" \
        >"$folder/tailboard"
    chmod +x "$folder/tailboard"

    # The instructions change only how records are checked, so a quick run repeats only that.
    files='tests/api/*.test.js'
    if [ -n "${QUICK:-}" ] && [ "$5" = yes ]; then
        files=$(printf 'tests/api/%s.test.js ' fixtures damage large-file record-lines)
    fi

    # shellcheck disable=SC2086
    TAILBOARD=$folder/tailboard GENLOGS=$build/genlogs USES_CRC=$5 \
        node --test --test-concurrency="$(nproc)" --test-reporter=dot \
        --test-reporter-destination=stdout --test-reporter=tap \
        --test-reporter-destination="$folder/tests.tap" tests/arm/*.test.js $files ||
        failures="$failures $1"
    grep -E '^# (pass|fail|cancelled|skipped) ' "$folder/tests.tap" | cut -c 3- | paste -s
}

for arch in "$@"; do
    if [ "$arch" = armv6 ]; then
        emulate pi-zero armv6/tailboard qemu-arm arm1176 no
        emulate armv6-with-crc armv6/tailboard qemu-arm max yes
    else
        emulate pi-3 arm64/tailboard qemu-aarch64 cortex-a53 yes
        emulate arm64-without-crc arm64/no-crc/tailboard qemu-aarch64 cortex-a53 no
    fi
done

if [ $# = 0 ] || [ -n "$failures" ]; then
    echo "Failed:${failures:- ARCHES names no ARM architecture}. The logs are in $build/qemu." >&2
    exit 1
fi
