# usage: awk -v version=V -f fill-in-help.awk HELP TEMPLATE
# HELP is the output of pileus --help-all. In the template, the line @COMMANDS@ becomes the manual's
# sections, and the line @OPTIONS@ becomes a line "COMMAND:OPTION:VALUE" for each option.

function roff(text) {
    gsub(/\\/, "\\\\e", text)
    gsub(/-/, "\\\\-", text)
    return "\\&" text
}

NR == FNR && /^usage: pileus / {
    command = $3 == "bench" ? $3 " " $4 : $3
    manual = manual ".SS \"" roff(substr($0, length("usage: ") + 1)) "\"\n"
    next
}

# The help begins in column 32, unless the option and its value reach that far.
NR == FNR && /^  --/ {
    value = substr($0, length($1) + 4, 1) == " " ? "" : $2
    help = substr($0, length($1) + length(value) + 4)
    sub(/^ +/, "", help)
    manual = manual ".TP\n\\fB" roff($1) "\\fR \\fI" roff(value) "\\fR\n" roff(help) "\n"
    options = options command ":" $1 ":" value "\n"
    next
}

NR == FNR {
    if (NF)
        manual = manual roff($0) "\n"
    next
}

$0 == "@COMMANDS@" { printf "%s", manual; next }
$0 == "@OPTIONS@" { printf "%s", options; next }
{ gsub(/@VERSION@/, version); print }
