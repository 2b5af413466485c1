# Fills in the completion for bash.

function print_command(c,    i, what) {
    printf "    %s) words='%s' repeat=%d takes=(", name[c], words[c], words_repeat[c]
    for (i = 1; i <= items[c]; i++) {
        what = takes[c, i] (takes[c, i] == "choice" ? " " choices[c, i] : "")
        if (is_first_form(c, i)) printf "\n        [%s]='%s'", flag[c, i], what
    }
    print ") ;;"
}

function fill(mark,    c, names) {
    for (c = 1; c <= commands; c++) {
        print_command(c)
        names = names " " name[c]
    }
    print "    '') words='" trim(names) "' ;;"
}
