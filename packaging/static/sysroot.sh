#!/bin/sh
# sysroot.sh ARCH SOURCES FOLDER
# Builds musl and tailboard's libraries from SOURCES for amd64, arm64 or armv6. FOLDER/cc is then a
# compiler that links them statically, and sees nothing of this system's own libraries.
set -eu

arch=$1
sources=$(realpath "$2")
root=$(realpath -m "$3")
log=$root/build.log

case $arch in
amd64) triple=x86_64-linux-gnu machine='' ;;
arm64) triple=aarch64-linux-gnu machine=-mno-outline-atomics ;; # those need glibc
# The armel compiler, since all of armhf's runtime is ARMv7, which a Pi Zero cannot run.
armv6) triple=arm-linux-gnueabi machine='-march=armv6k+fp -marm -mfloat-abi=hard' ;;
*)
    echo "sysroot.sh: the architectures are amd64, arm64 and armv6, not $arch" >&2
    exit 2
    ;;
esac

case $sources$root in
*[!A-Za-z0-9/._+@,-]*)
    echo "The libraries cannot be built in $root: give BUILD a path with no odd characters." >&2
    exit 1
    ;;
esac

# What was given to tailboard's make is not meant for the libraries'.
unset MAKEFLAGS MFLAGS CPPFLAGS LDFLAGS DESTDIR
export AR="$triple-gcc-ar" RANLIB="$triple-gcc-ranlib"

# Small, unless a step asks for -O2 because loading or answering spends time there.
export CFLAGS="-Os -ffunction-sections -fdata-sections -fno-asynchronous-unwind-tables \
-fno-unwind-tables -fno-align-jumps -fno-align-functions -ffile-prefix-map=$sources/="

build_musl() {
    CC="$triple-gcc $machine" "$sources/musl/configure" --target="$triple" --prefix="$root" \
        --disable-shared --disable-wrapper
    for part in ctype malloc math regex stdlib string thread; do
        echo "obj/src/$part/%: CFLAGS += -O2"
    done >>config.mak
    make -j"$(nproc)" AR="$AR" RANLIB="$RANLIB" install
}

# armel's libgcc is ARMv5 and marked as soft-float. Its helpers, such as 64-bit division, take
# their arguments in integer registers under either convention, so the mark can go. The few that do
# not are deleted, which makes a use of them fail at the link.
adapt_libgcc() {
    "$triple-objcopy" --remove-section .ARM.attributes "$("$triple-gcc" -print-libgcc-file-name)" \
        "$root/lib/libgcc.a"
    "$AR" d "$root/lib/libgcc.a" _mulsc3.o _muldc3.o _divsc3.o _divdc3.o _powisf2.o _powidf2.o
}

write_compiler() {
    cat >"$root/specs" <<SPECS
*startfile:
$root/lib/crt1.o $root/lib/crti.o

*endfile:
$root/lib/crtn.o

*link_libgcc:
-L$root/lib -L$(dirname "$("$triple-gcc" -print-libgcc-file-name)")

*libgcc:
-lgcc
SPECS
    cat >"$root/cc" <<SCRIPT
#!/bin/sh
exec $triple-gcc $machine -specs $root/specs -static -fno-pie -no-pie -fstack-protector-strong \\
    -nostdinc -isystem $root/include -isystem $("$triple-gcc" -print-file-name=include) "\$@"
SCRIPT
    chmod +x "$root/cc"
}

build_libmicrohttpd() {
    CC=$root/cc CFLAGS="$CFLAGS -flto" "$sources/libmicrohttpd/configure" \
        --host="${triple%-*}-musl" --prefix="$root" --disable-shared --disable-https \
        --disable-curl --disable-bauth --disable-dauth --disable-postprocessor \
        --disable-httpupgrade --disable-epoll --disable-sendfile --disable-messages \
        --disable-dependency-tracking
    make -j"$(nproc)" -C src/microhttpd install-libLTLIBRARIES
    cp "$sources/libmicrohttpd/src/include/microhttpd.h" "$root/include"
}

# library NAME FILE... These four need no configuring, and the linker drops what is unused.
library() {
    name=$1
    shift
    # shellcheck disable=SC2086
    "$root/cc" $CFLAGS -flto -c "$@"
    "$AR" rcs "$root/lib/lib$name.a" ./*.o
}

# Replies are compressed, but only the page is unpacked. The checksum's table is made on first use.
build_zlib() {
    library z -DHAVE_UNISTD_H "$sources"/zlib/inf*.c "$sources/zlib/zutil.c"
    library z -O2 -DDYNAMIC_CRC_TABLE -DHAVE_UNISTD_H "$sources/zlib/adler32.c" \
        "$sources/zlib/compress.c" "$sources/zlib/crc32.c" "$sources/zlib/deflate.c" \
        "$sources/zlib/trees.c"
    cp "$sources/zlib/zlib.h" "$sources/zlib/zconf.h" "$root/include"
}

build_cjson() {
    library cjson "$sources/cjson/cJSON.c"
    install -D -m 644 -t "$root/include/cjson" "$sources/cjson/cJSON.h"
}

# Only its parser. Nothing asks for the version, which its configure script would define.
build_libyaml() {
    library yaml -DNDEBUG -DYAML_VERSION_STRING='""' -DYAML_VERSION_MAJOR=0 \
        -DYAML_VERSION_MINOR=0 -DYAML_VERSION_PATCH=0 -I"$sources/libyaml/include" \
        "$sources/libyaml/src/api.c" "$sources/libyaml/src/reader.c" \
        "$sources/libyaml/src/scanner.c" "$sources/libyaml/src/parser.c"
    cp "$sources/libyaml/include/yaml.h" "$root/include"
}

build_protobuf_c() {
    library protobuf-c -O2 -DNDEBUG "$sources/protobuf-c/protobuf-c/protobuf-c.c"
    install -D -m 644 -t "$root/include/protobuf-c" "$sources/protobuf-c/protobuf-c/protobuf-c.h"
}

# Runs a function in an empty folder, with its output in the log.
step() {
    mkdir "$root/work"
    (cd "$root/work" && "$1") >"$log" 2>&1
    rm -rf "$root/work"
}

echo "Building the libraries for $arch in $root"
rm -rf "$root"
mkdir -p "$root"
trap '[ $? = 0 ] || tail -n 30 "$log" >&2' EXIT

step build_musl
[ "$arch" != armv6 ] || step adapt_libgcc
step write_compiler
step build_libmicrohttpd
step build_zlib
step build_cjson
step build_libyaml
step build_protobuf_c
