#!/bin/sh
# conda.sh FOLDER PACKAGE...
# Makes a conda-forge environment in a folder of the build. Benchmarks, peers and linters need one.
set -eu

folder=$1
shift

for tool in micromamba mamba conda; do
    if command -v "$tool" >/dev/null; then
        echo "Installing from conda-forge into $folder: $*"
        rm -rf "$folder"
        exec "$tool" create --quiet --yes --prefix "$(realpath -m "$folder")" \
            --override-channels --channel conda-forge "$@" >/dev/null
    fi
done

echo "This target takes $* from conda-forge. Install micromamba, mamba or conda first." >&2
exit 1
