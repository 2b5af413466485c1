# Fills in the completion for fish.

function quoted(string) {
    return "'" replace(replace(string, "\\", "\\\\"), "'", "\\'") "'"
}

function action(c, i) {
    if (takes[c, i] == "nothing") return ""
    if (takes[c, i] == "file") return " -r -F"
    if (takes[c, i] == "folder") return " -x -a '(__fish_complete_directories)'"
    return " -x" (takes[c, i] == "choice" ? " -a " quoted(choices[c, i]) : "")
}

function print_command(c,    when, i, spelling) {
    print "\ncomplete -c ferry -n __ferry_is -f -a " name[c] " -d " quoted(summary[c])
    when = "complete -c ferry -n '__ferry_is " name[c]
    if (words_repeat[c]) print when "' -f -a " quoted(words[c])
    else if (words[c]) print when "; and not __fish_seen_subcommand_from " words[c] "' -f -a " quoted(words[c])

    for (i = 1; i <= items[c]; i++) {
        spelling = flag[c, i] ~ /^--/ ? "-l " substr(flag[c, i], 3) : "-s " substr(flag[c, i], 2)
        if (is_first_form(c, i)) print when "' " spelling action(c, i) " -d " quoted(text[c, i])
    }
}

function fill(mark,    c) {
    for (c = 1; c <= commands; c++)
        print_command(c)
}
