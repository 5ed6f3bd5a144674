#!/bin/sh
# Finds what building, testing or linting needs and this machine lacks, as Debian packages.
#
#   packages.sh check GROUP...     names them and the ways to get them, and fails if there are any
#   packages.sh install GROUP...   says what it will do, and installs them
#
# The groups are build, test, browser, engines, fuzz, lint, install, qemu, dist, and amd64, arm64
# and armv6 for the static builds. A tool counts as present wherever it came from.
set -eu

CC=${CC:-cc}
LEAST_MICROHTTPD=0.9.71
LEAST_MICROHTTPD_NUMBER=0x00097100
LEAST_NODE=18

missing=  # as Debian names them
lacking=  # what building lacks, in words, a line for each
formulae= # the same, as Homebrew names it

need() {
    package=$1
    shift
    case "$missing " in *" $package "*) return ;; esac
    "$@" >/dev/null 2>&1 || missing="$missing $package"
}

# need_to_build WORDS FORMULA PACKAGE TEST...
need_to_build() {
    words=$1
    formula=$2
    shift 2
    missing_before=$missing
    need "$@"
    [ "$missing" != "$missing_before" ] || return 0

    lacking="$lacking
  - $words"
    case "$formulae " in *" $formula "*) ;; *) formulae="$formulae${formula:+ $formula}" ;; esac
}

has() {
    command -v "$1"
}

# The compiler may be several words, as in "ccache gcc".
preprocess() {
    # shellcheck disable=SC2086
    $CC ${CPPFLAGS:-} -E -x c -
}

has_compiler() {
    preprocess </dev/null
}

# With no compiler to ask, it looks where one would.
has_header() {
    if has_compiler; then
        printf '#include <%s>\n' "$1" | preprocess
    else
        [ -f "/usr/include/$1" ] || [ -f "${LIBRARY_PREFIX:-/usr/local}/include/$1" ]
    fi
}

has_microhttpd() {
    has_header microhttpd.h || return
    has_compiler || return 0
    printf '#include <microhttpd.h>\n#if MHD_VERSION < %s\n#error\n#endif\n' \
        "$LEAST_MICROHTTPD_NUMBER" | preprocess
}

has_protobuf_compiler() {
    { has protoc && has protoc-gen-c; } || has protoc-c
}

has_node() {
    node -e "process.exit(parseInt(process.versions.node) >= $LEAST_NODE ? 0 : 1)"
}

# Debian's packages serve Debian's Python, which need not be the first on the PATH.
has_python_module() {
    "${PYTHON:-/usr/bin/python3}" -c "import $1"
}

has_libfuzzer() {
    ls "$(clang -print-resource-dir)"/lib/*/libclang_rt.fuzzer*
}

has_chromium() {
    [ -n "${CHROMIUM:-}" ] || has chromium || has chromium-browser
}

# A whole browser serves too, at half the speed, where the shell is not simply there to install.
has_headless_shell() {
    [ -n "${CHROMIUM:-}" ] || has chromium-headless-shell ||
        { has_chromium && ! { [ "$(id -u)" = 0 ] && apt-cache show chromium-headless-shell; }; }
}

need_node() {
    need_to_build "Node $LEAST_NODE or later" node nodejs has_node
    need_to_build npm node npm has npm
}

find_missing() {
    case $1 in
    build)
        need_to_build "a C compiler ($CC)" "" gcc has_compiler
        need_to_build "the C library's headers" "" libc6-dev has_header stdio.h
        need_to_build "libmicrohttpd $LEAST_MICROHTTPD or later, with its headers" libmicrohttpd \
            libmicrohttpd-dev has_microhttpd
        need_to_build "protobuf-c, with its headers" protobuf-c \
            libprotobuf-c-dev has_header protobuf-c/protobuf-c.h
        need_to_build "protobuf-c's compiler (protoc with protoc-gen-c, or protoc-c)" protobuf-c \
            protobuf-c-compiler has_protobuf_compiler
        need_to_build "cJSON, with its headers" cjson libcjson-dev has_header cjson/cJSON.h
        need_to_build "libyaml, with its headers" libyaml libyaml-dev has_header yaml.h
        need_to_build "zlib, with its headers" "" zlib1g-dev has_header zlib.h
        need_to_build gzip "" gzip has gzip
        # A source archive carries the page already bundled.
        [ -d bundled ] || need_node
        ;;
    test)
        need_node
        need strace has strace
        need libcmocka-dev has_header cmocka.h
        need chromium-headless-shell has_headless_shell
        need curl has curl
        need jq has jq
        need openssl has openssl
        need bsdutils has script
        need python3-numpy has_python_module numpy
        need python3-pytest has_python_module pytest
        ;;
    browser) need chromium has_chromium ;;
    engines)
        need_node
        need firefox-esr has firefox-esr
        need webkit2gtk-driver has WebKitWebDriver
        need xvfb has Xvfb
        ;;
    fuzz)
        need clang has clang
        need libclang-rt-dev has_libfuzzer
        ;;
    lint)
        need clang-format has clang-format
        need clang-tidy has clang-tidy
        need shellcheck has shellcheck
        need groff-base has groff
        ;;
    dist)
        need dpkg-dev has dpkg-source
        need bzip2 has bzip2
        need xz-utils has xz
        need zopfli has zopfli
        need python3 has python3
        ;;
    amd64) need gcc-x86-64-linux-gnu has x86_64-linux-gnu-gcc ;;
    arm64) need gcc-aarch64-linux-gnu has aarch64-linux-gnu-gcc ;;
    armv6) need gcc-arm-linux-gnueabi has arm-linux-gnueabi-gcc ;;
    qemu) need qemu-user has qemu-arm ;;
    install)
        need git has git
        need python3-numpy has_python_module numpy
        need python3-pytest has_python_module pytest
        need python3-pip has_python_module pip
        ;;
    *)
        echo "packages.sh: no group is named $1" >&2
        exit 2
        ;;
    esac
}

action=$1
shift
for group in "$@"; do
    find_missing "$group"
done
[ -n "$missing" ] || exit 0

sudo=
[ "$(id -u)" = 0 ] || sudo="sudo "
install="${sudo}apt-get install -y --no-install-recommends$missing"

explain() {
    [ -z "$lacking" ] || printf 'Building tailboard needs these, which are missing:%s\n\n' "$lacking"

    if [ "$(uname -s)" = Darwin ] && [ -n "$lacking" ]; then
        has_compiler >/dev/null 2>&1 || echo "For the compiler and zlib: xcode-select --install"
        [ -z "$formulae" ] || echo "With Homebrew: brew install$formulae"
    elif ! has apt-get >/dev/null; then
        echo "Install this system's equivalents of these Debian packages:$missing"
    elif [ -n "$sudo" ] && ! has sudo >/dev/null; then
        echo "To install what is missing, run as root: ${install#sudo }"
    else
        echo "To install what is missing: $install"
    fi
    [ -n "$lacking" ] || return 0

    echo "With no root, conda-forge has a compiler, Node and libraries: see docs/building.md."
    echo
    cat "$(dirname "$0")/other-ways.txt"
}

give_up() {
    explain >&2
    exit 1
}

[ "$action" = install ] || give_up
has apt-get >/dev/null || give_up
[ -z "$sudo" ] || has sudo >/dev/null || give_up

echo "Installing what is missing: $install"
# shellcheck disable=SC2086
${sudo}apt-get update -qq || give_up
# shellcheck disable=SC2086
${sudo}env DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends $missing ||
    give_up
