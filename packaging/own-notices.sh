#!/bin/sh
# own-notices.sh VERSION PAGE
# Prints the licences of what every build holds: tailboard, and the packages in the bundled PAGE.
set -eu

printf '==== tailboard %s ====\n\n' "$1"
cat LICENSE

# A bundle ends with each package's licence, in a comment that starts with its name.
awk '/^\*\// { inside = 0 }
    inside
    /^\/\*! / { inside = 1; print "\n\n==== " $2 " ====" }' "$2"/*.js
