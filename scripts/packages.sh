#!/bin/sh
# Finds the Debian packages that building, testing or linting needs and this machine lacks.
#
#   packages.sh check GROUP...     names them, and fails if there are any
#   packages.sh install GROUP...   says what it will do, and installs them
#
# The groups are build, test, browser, engines, fuzz, lint, install, qemu, dist, and amd64, arm64
# and armv6 for the static builds. A tool counts as present wherever it came from.
set -eu

CC=${CC:-cc}
missing=

need() {
    package=$1
    shift
    case "$missing " in *" $package "*) return ;; esac
    "$@" >/dev/null 2>&1 || missing="$missing $package"
}

has() {
    command -v "$1"
}

# Asks the compiler, which may be several words, as in "ccache gcc".
has_header() {
    # shellcheck disable=SC2086
    printf '#include <%s>\n' "$1" | $CC ${CPPFLAGS:-} -E -x c -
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
    need nodejs has node
    need npm has npm
}

find_missing() {
    case $1 in
    build)
        need gcc has "${CC%% *}"
        need libc6-dev has_header stdio.h
        need libmicrohttpd-dev has_header microhttpd.h
        need libprotobuf-c-dev has_header protobuf-c/protobuf-c.h
        need protobuf-c-compiler has protoc-c
        need libcjson-dev has_header cjson/cJSON.h
        need libyaml-dev has_header yaml.h
        need zlib1g-dev has_header zlib.h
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
        need python3-setuptools has_python_module setuptools
        need python3-wheel has_python_module wheel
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

if [ "$action" = check ] || ! has apt-get >/dev/null; then
    echo "These Debian packages, or this system's equivalents, are missing:$missing" >&2
    echo "\`make run\` and \`make test\` install them, or you can: $install" >&2
    exit 1
fi
if [ -n "$sudo" ] && ! has sudo >/dev/null; then
    echo "Packages are missing, and there is no sudo. As root, run: ${install#sudo }" >&2
    exit 1
fi

echo "Installing what is missing: $install"
# shellcheck disable=SC2086
${sudo}apt-get update -qq
# shellcheck disable=SC2086
${sudo}env DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends $missing
