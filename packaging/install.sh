#!/bin/sh
# install.sh install DESTDIR PREFIX PROGRAM MAN_PAGE
# install.sh uninstall DESTDIR PREFIX
# The one list of what an installation holds. `make install` and every release are laid out by it.
set -eu

action=$1
prefix=${3%/}
root=$2$prefix
packaging=$(dirname "$0")

case $3 in
/*) ;;
*)
    echo "PREFIX must be an absolute path, not \"$3\"." >&2
    exit 2
    ;;
esac

program=$root/bin/tailboard
man_page=$root/share/man/man1/tailboard.1
completion=$root/share/bash-completion/completions/tailboard
unit=$root/lib/systemd/system/tailboard.service

if [ "$action" = uninstall ]; then
    rm -fv "$program" "$man_page" "$completion" "$unit"
    exit
fi

# put MODE FROM TO
put() {
    (umask 022 && mkdir -p "$(dirname "$3")")
    install -m "$1" "$2" "$3"
    echo "install $3"
}

put 755 "$4" "$program"
put 644 "$5" "$man_page"
put 644 "$packaging/completion.bash" "$completion"

# Only Linux has systemd.
[ "$(uname -s)" = Linux ] || exit 0

# The prefix is escaped for systemd, which expands %, and then for sed.
escaped=$(printf %s "$prefix" | sed 's/%/%%/g; s/[\\&|]/\\&/g')
filled=$(mktemp)
trap 'rm -f "$filled"' EXIT
sed "s|@PREFIX@|$escaped|" "$packaging/systemd/tailboard.service.in" >"$filled"
put 644 "$filled" "$unit"
