# Reads --help, and then prints a template in which the lines @SYNOPSIS@, @COMMANDS@, @OPTIONS@ and
# @EXAMPLES@ are replaced by its parts, as roff.
#
# A line that ends in a colon starts a part. An entry is indented by two spaces, and its description
# follows two more, or stands on lines that are indented further.

# Hyphens and quotes must stay the characters that a shell wants.
function literal(text) {
    gsub(/-/, "\\-", text)
    gsub(/'/, "\\(aq", text)
    return text
}

# Sets each match of a pattern in a font.
function emphasize(text, pattern, font,    done) {
    while (match(text, pattern)) {
        done = done substr(text, 1, RSTART - 1) "\\f" font substr(text, RSTART, RLENGTH) "\\fP"
        text = substr(text, RSTART + RLENGTH)
    }
    return done text
}

# What is typed as it stands is bold, and what stands for a value is italic.
function term(text,    words, count, i, done) {
    count = split(text, words, " ")
    for (i = 1; i <= count; i++) {
        if (words[i] ~ /^[A-Z]/)
            words[i] = emphasize(words[i], "[A-Z]+", "I")
        else
            words[i] = emphasize(words[i], "[A-Za-z_-]+", "B")
        done = done (i > 1 ? " " : "") words[i]
    }
    return literal(done)
}

function sentence(text) {
    text = toupper(substr(text, 1, 1)) substr(text, 2) "."
    return "\\&" literal(emphasize(text, "--[a-z_-]+", "B"))
}

function end_entry() {
    if (name == "")
        return
    if (part == "COMMANDS") {
        parts["SYNOPSIS"] = parts["SYNOPSIS"] term(name) " [\\fIOPTION\\fP...]\n.br\n"
        sub(/^tailboard /, "", name)
    }
    parts[part] = parts[part] ".TP\n" term(name) "\n" sentence(description) "\n"
    name = ""
}

FNR == NR && /^   / {
    sub(/^ +/, "")
    description = description (description == "" ? "" : " ") $0
    next
}

{ end_entry() }

FNR == NR && /^[A-Z].*:$/ {
    part = $0 == "Usage:" ? "COMMANDS" : $0 == "Examples:" ? "EXAMPLES" : "OPTIONS"
    if (part == "OPTIONS") {
        sub(/^Options for/, "For")
        parts[part] = parts[part] ".SS " substr($0, 1, length($0) - 1) "\n"
    }
}

FNR == NR && /^  / {
    line = substr($0, 3)
    if (part == "EXAMPLES") {
        parts[part] = parts[part] literal(line) "\n"
    } else {
        gap = match(line, /  +/)
        name = gap ? substr(line, 1, RSTART - 1) : line
        description = gap ? substr(line, RSTART + RLENGTH) : ""
    }
}

FNR == NR { next }

/^@[A-Z]+@$/ {
    part = substr($0, 2, length($0) - 2)
    if (parts[part] == "") {
        print "from-help.awk: --help has nothing for " $0 >"/dev/stderr"
        exit 1
    }
    printf "%s", parts[part]
    next
}

{
    sub(/@VERSION@/, version)
    sub(/@DAY@/, day)
    print
}
