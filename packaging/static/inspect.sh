#!/bin/sh
# inspect.sh ARCH PROGRAM
# Fails unless a static build is what a release promises. A wrong one would still run here.
set -eu

arch=$1
program=$2
max_bytes=1050000
facts=$(LC_ALL=C readelf --file-header --program-headers --arch-specific --wide "$program")

fail() {
    echo "$program $1" >&2
    exit 1
}

shows() {
    echo "$facts" | grep -qE "$1"
}

bytes=$(wc -c <"$program")
[ "$bytes" -lt "$max_bytes" ] || fail "has $bytes bytes, which is 1.05 MB or more"
! shows '^ *(INTERP|DYNAMIC) ' || fail "needs a dynamic loader"
shows '^ *GNU_STACK .* RW ' || fail "has an executable stack"

if [ "$arch" = armv6 ]; then
    shows 'Tag_CPU_arch: v6(K|KZ)?$' || fail "holds code for a later processor than ARMv6"
    shows 'Tag_FP_arch: VFPv2$' || fail "is not built for VFPv2"
    shows 'Flags:.*hard-float ABI' || fail "does not pass numbers in floating-point registers"
fi
