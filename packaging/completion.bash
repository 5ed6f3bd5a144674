# Bash completion for tailboard. It reads the commands and options from `tailboard --help`.
# shellcheck shell=bash

# Prints the options in the parts of the help whose headings cover a command.
_tailboard_options() {
    awk -v command="$1" '
        /^[A-Z].*:$/ {
            applies = /every command/ ? command != "record" : $0 ~ ("^For.* " command "[ ,:]")
            applies = applies || (/TensorBoard/ && command == "serve")
        }
        applies && /^  /
        END { print "--help" }' | grep -oE -- '--[a-z][a-z_-]*' | sort -u
}

# _tailboard_offer COMPGEN_ARGUMENT...
_tailboard_offer() {
    mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen "$@")
}

_tailboard() {
    local help commands value ending word=$2 option=$3 command=serve
    help=$("${1/#\~/$HOME}" --help 2>/dev/null) || return
    commands=$(sed -nE '/^Usage:/,/^$/s/^  tailboard \[?([a-z]+).*/\1/p' <<<"$help")
    COMPREPLY=()

    # Bash makes three words of --option=value.
    [[ $option != = ]] || option=${COMP_WORDS[COMP_CWORD - 2]}
    [[ $word != = ]] || word=
    if [[ $option =~ ^-[a-z_-]+$ ]]; then
        value=$(sed -nE "s/^  (-., )?$option(, --[a-z-]+)? ([A-Z]+).*/\3/p" <<<"$help")
    fi
    if ((COMP_CWORD > 1)) && grep -qxF -- "${COMP_WORDS[1]}" <<<"$commands"; then
        command=${COMP_WORDS[1]}
    fi

    case ${value:-} in
    DIR | FILE | PATH) _tailboard_offer -f -- "$word" ;;
    COMMAND) _tailboard_offer -c -- "$word" ;;
    ?*) ;;
    *)
        if [[ $word == -* ]]; then
            _tailboard_offer -W "$(_tailboard_options "$command" <<<"$help")" -- "$word"
        else
            ((COMP_CWORD > 1)) || _tailboard_offer -W "$commands" -- "$word"
            _tailboard_offer -d -- "$word"
            _tailboard_offer -f -X '!*tfevents*' -- "$word"
            for ending in csv tsv json jsonl log out txt; do
                _tailboard_offer -f -X "!*.$ending" -- "$word"
            done
        fi
        ;;
    esac
}

complete -o filenames -F _tailboard tailboard
