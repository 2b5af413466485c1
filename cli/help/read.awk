# Reads `ferry --help` and each command's --help, for the scripts beside this one to write out.
# The environment variable FERRY names the command.
#
#   name[c], summary[c]    for each c from 1 to commands
#   usage[c, u]            for each u up to usages[c]
#   kind[c, i]             for each i up to items[c]: "option", "term", "example" or "paragraph"
#   term[c, i], text[c, i]
#   flag[c, i], value[c, i]   an option's term in two, as "--axis" and "N"
#   takes[c, i]            "nothing", "file", "folder", "choice" or "anything"
#   choices[c, i]          separated by spaces
#   devices                those of --device, which may also come before the command
#   words[c]               the choices for the first argument; with words_repeat[c], for each

function fail(message) {
    print "cannot read ferry's help: " message | "cat >&2"
    exit 1
}

function ask(arguments, lines,    command, count, line) {
    command = "\"$FERRY\" " arguments
    while ((command | getline line) > 0)
        lines[++count] = line
    if (close(command) || !count) fail("`ferry " arguments "` failed")
    return count
}

# Unlike gsub(), this gives no meaning to & and \.
function replace(string, old, new,    done, at) {
    while ((at = index(string, old))) {
        done = done substr(string, 1, at - 1) new
        string = substr(string, at + length(old))
    }
    return done string
}

function trim(string) {
    sub(/^ +/, "", string)
    return string
}

# The single words among the members of a list, as in "point or comma", if there are several.
function listed(clause,    members, count, i, found, result) {
    gsub(/ \([^)]*\)| by default/, "", clause)
    sub(/^[a-z' ]*: /, "", clause)
    count = split(clause, members, /,? or |[,;] /)
    for (i = 1; i <= count; i++) {
        if (members[i] ~ /^[a-z][a-z0-9_]*$/) result = result (found++ ? " " : "") members[i]
    }
    return found > 1 ? result : ""
}

function classify(c, i,    clauses, count, k) {
    flag[c, i] = term[c, i]
    sub(/ .*/, "", flag[c, i])
    value[c, i] = trim(substr(term[c, i], length(flag[c, i]) + 1))

    if (value[c, i] == "") return "nothing"
    if (value[c, i] ~ /FILE/ || flag[c, i] == "-o") return "file"
    if (value[c, i] == "FOLDER") return "folder"
    if (value[c, i] ~ /\|/) choices[c, i] = replace(value[c, i], "|", " ")
    count = split(text[c, i], clauses, /; /)
    for (k = 1; k <= count && choices[c, i] == ""; k++)
        choices[c, i] = listed(clauses[k])
    return choices[c, i] == "" ? "anything" : "choice"
}

# They are in the usage, as "ferry random uniform|normal", or in a paragraph, as "NAME is a, b or c."
function find_words(c,    parts, u, i, list) {
    for (u = 1; u <= usages[c]; u++) {
        split(usage[c, u], parts, " ")
        if (parts[3] ~ /^[a-z][a-z0-9|]*$/) words[c] = words[c] " " replace(parts[3], "|", " ")
        if (parts[3] !~ /^\[[A-Z]+\.\.\.\]$/) continue

        gsub(/[^A-Z]/, "", parts[3])
        for (i = 1; i <= items[c]; i++) {
            if (index(text[c, i], parts[3] " is ") != 1) continue
            list = substr(text[c, i], length(parts[3] " is ") + 1)
            sub(/(; all by default)?\..*/, "", list)
            words[c] = listed(replace(list, "; or ", ", "))
            words_repeat[c] = 1
        }
    }
    words[c] = trim(words[c])
}

function add_item(c, what, head, body,    i) {
    i = ++items[c]
    kind[c, i] = what
    term[c, i] = head
    text[c, i] = body
}

function read_command(c,    lines, count, n, line, last, gap, i) {
    count = ask(name[c] " --help", lines)
    for (n = 3; lines[n] != ""; n++)
        usage[c, ++usages[c]] = substr(lines[n], length("usage: ") + 1)
    if (lines[3] !~ /^usage: ferry /) fail(name[c] " has no usage on its third line")

    for (n++; n <= count; n++) {
        line = trim(lines[n])
        last = c SUBSEP items[c]
        if (line == "") continue
        if (lines[n] ~ /^  ferry /) {
            add_item(c, "example", "", line)
        } else if (lines[n] ~ /^  [^ ]/) {
            gap = index(line "  ", "  ")
            add_item(c, line ~ /^-[-a-zA-Z]/ ? "option" : "term", substr(line, 1, gap - 1),
                     trim(substr(line, gap)))
        } else if (lines[n - 1] != "" && (lines[n] ~ /^ / || kind[last] == "paragraph")) {
            text[last] = trim(text[last] " " line)
        } else {
            add_item(c, "paragraph", "", line)
        }
    }
    add_item(c, "option", "--help", "print the command's usage and options")
    for (i = 1; i <= items[c]; i++) {
        if (kind[c, i] == "option") takes[c, i] = classify(c, i)
    }
    find_words(c)
}

# An option may have a line for each of its forms.
function is_first_form(c, i,    k) {
    for (k = 1; k < i; k++) {
        if (flag[c, k] == flag[c, i]) return 0
    }
    return kind[c, i] == "option"
}

function read_all(    lines, count, n, parts) {
    count = ask("--help", lines)
    for (n = 1; n <= count; n++) {
        if (lines[n] !~ /^  [a-z]/) continue
        split(lines[n], parts, " ")
        name[++commands] = parts[1]
        summary[commands] = trim(substr(lines[n], length(parts[1]) + 3))
        read_command(commands)
    }
    if (!commands) fail("it lists no commands")
    for (n = 1; n <= items[1]; n++) {
        if (flag[1, n] == "--device") devices = choices[1, n]
    }
}

# Each writer has a function fill(MARK), which prints what a template's line "@MARK@" stands for.
BEGIN { read_all() }
/^@[A-Z_]+@$/ { fill($0); next }
{ print replace(replace($0, "@VERSION@", version), "@DEVICES@", devices) }
