# Fills in the man page.

function roff(string) {
    string = replace(string, "\\", "\\e")
    string = replace(string, "-", "\\-")
    string = replace(string, "^", "\\(ha")
    string = replace(string, "'", "\\(aq")
    while (match(string, /`[^`]*`/))
        string = substr(string, 1, RSTART - 1) "\\fB" substr(string, RSTART + 1, RLENGTH - 2) "\\fR" \
                 substr(string, RSTART + RLENGTH)
    return "\\&" string
}

function print_item(c, i) {
    if (kind[c, i] == "paragraph") print ".PP\n" roff(text[c, i])
    else if (kind[c, i] == "example") print ".IP\n.EX\n" roff(text[c, i]) "\n.EE"
    else if (value[c, i] == "") print ".TP\n" roff("`" term[c, i] "`") "\n" roff(text[c, i])
    else print ".TP\n" roff("`" flag[c, i] "`") " \\fI" roff(value[c, i]) "\\fR\n" roff(text[c, i])
}

# How many commands have this option, in the same words.
function users(c, i,    other, k, count) {
    for (other = 1; other <= commands; other++) {
        for (k = 1; k <= items[other]; k++)
            count += kind[other, k] == "option" && term[other, k] == term[c, i] && text[other, k] == text[c, i]
    }
    return count
}

function print_shared(least, most,    c, i, printed) {
    for (c = 1; c <= commands; c++) {
        for (i = 1; i <= items[c]; i++) {
            if (users(c, i) >= least && users(c, i) <= most && !printed[term[c, i]]++) print_item(c, i)
        }
    }
}

function print_command(c,    u, i, shared) {
    print ".SS \"ferry " name[c] "\"\n" roff(summary[c])
    for (u = 1; u <= usages[c]; u++)
        print (u == 1 ? ".PP" : ".br") "\n" roff("`" usage[c, u] "`")
    for (i = 1; i <= items[c]; i++) {
        if (users(c, i) < commands / 2) print_item(c, i)
        else if (users(c, i) < commands) shared = shared (shared ? ", `" : "`") flag[c, i] "`"
    }
    if (shared) print ".PP\n" roff("It also takes " shared ".")
}

function fill(mark,    c) {
    if (mark == "@EVERY_COMMAND@") print_shared(commands, commands)
    if (mark == "@MOST_COMMANDS@") print_shared(commands / 2, commands - 1)
    for (c = 1; c <= commands; c++) {
        if (mark == "@SUMMARIES@") print ".TP 12\n.B " name[c] "\n" roff(summary[c])
        if (mark == "@COMMANDS@") print_command(c)
    }
}
