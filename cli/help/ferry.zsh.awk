# Fills in the completion for zsh.

function quoted(string) {
    return "'" replace(string, "'", "'\\''") "'"
}

function action(c, i) {
    if (takes[c, i] == "nothing") return ""
    if (takes[c, i] == "file") return ":file:_ferry_files"
    if (takes[c, i] == "folder") return ":folder:_directories"
    return ":" value[c, i] ":" (takes[c, i] == "choice" ? "(" choices[c, i] ")" : " ")
}

# Any option may be repeated. A long one's value may follow =, and a short one's may follow at once.
function option(c, i,    joint) {
    if (takes[c, i] != "nothing") joint = flag[c, i] ~ /^--/ ? "=" : "+"
    return "*" flag[c, i] joint "[" replace(text[c, i], "]", "\\]") "]" action(c, i)
}

function print_command(c,    i) {
    print "    " name[c] ") specs=("
    for (i = 1; i <= items[c]; i++) {
        if (is_first_form(c, i)) print "        " quoted(option(c, i))
    }
    if (words[c]) print "        '" (words_repeat[c] ? "*" : "1") ":name:(" words[c] ")'"
    print "        " (words_repeat[c] ? "" : "'*:file:_ferry_files'") ") ;;"
}

function fill(mark,    c) {
    for (c = 1; c <= commands; c++) {
        if (mark == "@SUMMARIES@") print "    " quoted(name[c] ":" summary[c])
        if (mark == "@COMMANDS@") print_command(c)
    }
}
