#!/bin/sh
# Prints the C source that assets.h declares, for the files in a folder.
set -eu

content_type() {
    case $1 in
    *.html) echo "text/html; charset=utf-8" ;;
    *.js) echo "text/javascript; charset=utf-8" ;;
    *.css) echo "text/css; charset=utf-8" ;;
    *.json) echo "application/json" ;;
    *.svg) echo "image/svg+xml" ;;
    *)
        echo "embed.sh: no content type is known for $1" >&2
        return 1
        ;;
    esac
}

# zopfli writes gzip's format a few percent smaller, and far more slowly. Static builds ask for it.
pack() {
    if [ "${PACKER:-}" = zopfli ]; then zopfli -c "$1"; else gzip -9n <"$1"; fi
}

echo '#include "api/assets.h"'
number=0
entries=
for file in "$1"/*; do
    number=$((number + 1))
    type=$(content_type "$file")
    sum=$(cksum <"$file" | tr ' ' -)

    echo "static const uint8_t bytes_${number}[] = {"
    pack "$file" | od -An -v -tu1 | sed 's/[0-9][0-9]*/&,/g'
    echo "};"
    entries="$entries{\"${file##*/}\", \"$type\", \"W/\\\"$sum\\\"\",
        {bytes_$number, sizeof bytes_$number}},"
done
printf 'const asset assets[] = {%s {0}};\n' "$entries"
