#!/bin/sh
# run.sh BUILD ARCH...
# Runs the test files in ARM_TESTS on static ARM builds. A script that starts qemu stands in for the
# program, so the kernel needs to know nothing of ARM.
set -u

# shellcheck source=tests/support/suites.sh
. tests/support/suites.sh

build=$(realpath "$1")
shift

if [ $# = 0 ]; then
    echo "ARCHES names no ARM architecture." >&2
    exit 1
fi

# An emulated program leaves no core waiting.
TEST_JOBS=${TEST_JOBS:-$(nproc)}
export GENLOGS="$build/genlogs" EMULATED=yes

# emulate NAME PROGRAM QEMU CPU USES_CRC
emulate() {
    folder=$build/qemu/$1
    echo "== $1: $3 -cpu $4"
    mkdir -p "$folder"
    printf '#!/bin/sh\nexec %s -cpu %s %s "$@"\n' "$(command -v "$3")" "$4" "$build/static/$2" \
        >"$folder/tailboard"
    chmod +x "$folder/tailboard"

    export USES_CRC="$5"
    # shellcheck disable=SC2086
    run_node "$1" "$folder/tailboard" tests/arm/*.test.js $ARM_TESTS
}

begin_tally "$build/results/arm"

for arch in "$@"; do
    if [ "$arch" = armv6 ]; then
        emulate pi-zero armv6/tailboard qemu-arm arm1176 no
        emulate armv6-with-crc armv6/tailboard qemu-arm max yes
    else
        emulate pi-3 arm64/tailboard qemu-aarch64 cortex-a53 yes
        emulate arm64-without-crc arm64/no-crc/tailboard qemu-aarch64 cortex-a53 no
    fi
done

end_tally $((2 * $#))
