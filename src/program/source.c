/* Ferry does not evaluate #if. It pastes every include where it stands and leaves the choosing to
 * the compiler. An include that is not found stays as it is, and so fails only if it is reached. */
#include "program/source.h"

#include "base/file.h"
#include "program/lexer.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { DEEPEST = 200, MOST_REENTRIES = 8, MOST_REPEATED_BYTES = 4 << 20 };

typedef struct known_file {
    fy_file_identity identity;
    int open; /* how many times it is being pasted right now */
    bool seen;
    bool taken; /* it was pasted under no condition, so its guard is now set */
} known_file;

typedef struct flattener {
    const fy_source *source;
    fy_text *out;
    bool complete;
    size_t repeated_bytes;
    fy_text undefined; /* the names of all #undefs so far, any of which could reopen a guard */
    int depth;
    known_file *files;
    size_t file_count;
} flattener;

typedef struct unit {
    const char *name;
    bool is_file;
    const char *text;
    const char *mask;
    bool conditional; /* whether it is reached depends on an #if */
    bool guarded;     /* all of it is inside #ifndef X, #define X, #endif */
    fy_phrase guard;  /* that X */
    bool once;        /* it has #pragma once */
} unit;

static ferry_status paste_file(flattener *state, const char *path, bool conditional);

static void mark_line(fy_text *out, size_t line, const char *name) {
    fy_text_print(out, "#line %zu \"", line);
    for (const char *c = name; *c; c++) {
        if (*c == '"' || *c == '\\') fy_text_append(out, "\\", 1);
        fy_text_append(out, *c == '\n' || *c == '\r' ? " " : c, 1);
    }
    fy_text_append(out, "\"\n", 2);
}

static int nesting_change(fy_token directive) {
    if (fy_token_among(directive, "if ifdef ifndef")) return 1;
    return fy_token_is(directive, "endif") ? -1 : 0;
}

static bool is_pragma_once(fy_token directive) {
    return fy_token_is(directive, "pragma") && fy_token_is(fy_token_after(directive), "once");
}

static void find_guards(unit *file) {
    fy_token guard = {0};
    int seen = 0;
    int nesting = 0;

    file->guarded = true;
    for (const char *line = file->mask; *line; line = fy_next_line(line)) {
        fy_token first = fy_token_at(line);
        if (!first.size || fy_token_is(first, "\n")) continue;

        fy_token directive = fy_directive_of(line);
        fy_token name = fy_token_after(directive);
        if (seen == 0) {
            guard = name;
            file->guarded = fy_token_is(directive, "ifndef");
        } else if (seen == 1) {
            file->guarded &= fy_token_is(directive, "define") && name.size == guard.size &&
                             !memcmp(name.start, guard.start, name.size);
        } else if (nesting == 0 || (nesting == 1 && fy_token_among(directive, "else elif"))) {
            file->guarded = false;
        }
        file->once |= is_pragma_once(directive);
        nesting += nesting_change(directive);
        seen++;
    }
    file->guarded &= seen > 2 && guard.size < sizeof file->guard.text;
    if (file->guarded) file->guard = fy_phrase_of("%.*s", (int)guard.size, guard.start);
}

static bool try_folder(fy_text *path, const char *folder, size_t folder_size, fy_token name) {
    fy_file_identity identity;

    path->size = 0;
    fy_text_append(path, folder, folder_size);
    if (folder_size && folder[folder_size - 1] != '/') fy_text_append(path, "/", 1);
    fy_text_append(path, name.start, name.size);
    return !path->failed && fy_file_identify(path->data, &identity);
}

static bool find_include(const flattener *state, const unit *from, fy_token name, bool quoted,
                         fy_text *path) {
    if (fy_path_is_absolute(name.start)) return try_folder(path, "", 0, name);
    if (quoted && from->is_file &&
        try_folder(path, from->name, fy_path_folder_size(from->name), name))
        return true;
    for (size_t i = 0; i < state->source->include_path_count; i++) {
        const char *folder = state->source->include_paths[i];
        if (try_folder(path, folder, strlen(folder), name)) return true;
    }
    return try_folder(path, "", 0, name);
}

/* Whether the compiler is sure to get past the file's guard: nothing so far has named its macro. */
static bool guard_is_open(const flattener *state, const unit *file) {
    const char *name = file->guard.text;
    return file->guarded && !strstr(fy_text_string(state->out), name) &&
           !strstr(state->source->flags, name) && strncmp(name, "cl_", 3) != 0;
}

/* NOLINTBEGIN(misc-no-recursion): includes nest at most DEEPEST deep */

static ferry_status paste_include(flattener *state, const unit *from, fy_token directive,
                                  bool conditional, bool *pasted) {
    fy_token opening = fy_token_after(directive);
    bool quoted = fy_token_is(opening, "\"");
    if (!quoted && !fy_token_is(opening, "<")) {
        state->complete = false;
        return FERRY_OK;
    }

    fy_token name = {from->text + (opening.start - from->mask) + 1, 0};
    name.size = strcspn(name.start, quoted ? "\"\n" : ">\n");

    fy_text path = {0};
    ferry_status status = FERRY_OK;
    *pasted = find_include(state, from, name, quoted, &path);
    if (*pasted) status = paste_file(state, path.data, conditional);
    else if (path.failed) status = fy_no_host_memory();
    fy_text_free(&path);
    return status;
}

/* A file that is `repeated` has named its guard, so the text so far need not be searched. */
static ferry_status paste_lines(flattener *state, const unit *file, bool repeated) {
    size_t number = 1;
    int nesting = !repeated && guard_is_open(state, file) ? -1 : 0;
    bool shifted = false;

    mark_line(state->out, 1, file->name);
    for (const char *line = file->mask; *line;) {
        const char *text = file->text + (line - file->mask);
        size_t size = (size_t)(fy_next_line(line) - line);
        fy_token directive = fy_directive_of(line);
        bool replaced = state->complete && is_pragma_once(directive);

        nesting += nesting_change(directive);
        fy_token name = fy_token_after(directive);
        if (fy_token_is(directive, "undef"))
            fy_text_print(&state->undefined, "%.*s ", (int)name.size, name.start);
        if (fy_token_is(directive, "include_next")) state->complete = false;
        if (state->complete && fy_token_is(directive, "include")) {
            ferry_status status =
                paste_include(state, file, directive, file->conditional || nesting > 0, &replaced);
            if (status) return status;
        }
        if (!replaced) fy_text_append(state->out, text, size);
        if (!replaced && line[size - 1] != '\n') fy_text_append(state->out, "\n\n", 2);

        for (size_t i = 0; i < size; i++)
            number += text[i] == '\n';
        line += size;

        /* A mark inside a skipped branch is skipped too, so each later branch needs its own. */
        shifted |= replaced;
        if (replaced || (shifted && fy_token_among(directive, "else elif endif")))
            mark_line(state->out, number, file->name);
    }
    return FERRY_OK;
}

static known_file *find_known(flattener *state, const char *path) {
    fy_file_identity identity = {0};

    fy_file_identify(path, &identity);
    for (known_file *file = state->files; file && file < state->files + state->file_count; file++) {
        if (!memcmp(&file->identity, &identity, sizeof identity)) return file;
    }
    known_file *files = realloc(state->files, (state->file_count + 1) * sizeof *files);
    if (!files) return NULL;
    state->files = files;
    files[state->file_count] = (known_file){.identity = identity};
    return &files[state->file_count++];
}

/* Pastes a file, unless the compiler would skip all of it anyway. */
static ferry_status paste_tracked(flattener *state, const unit *file) {
    known_file *known = find_known(state, file->name);
    if (!known) return fy_no_host_memory();

    size_t index = (size_t)(known - state->files);
    fy_phrase guard = file->once ? fy_phrase_of("FERRY_ONCE_%zu", index) : file->guard;
    bool shut = *guard.text && !fy_has_word(fy_text_string(&state->undefined), guard.text);
    if (shut && (known->taken || known->open)) {
        /* The compiler checks Ferry's reasoning, which a predefined macro could upset. */
        fy_text_print(state->out,
                      "#ifndef %s\n#error Ferry left out a header that is needed here; include it "
                      "earlier\n#endif\n",
                      guard.text);
        return FERRY_OK;
    }
    bool repeated = known->seen;
    if (repeated) state->repeated_bytes += strlen(file->text) + 64;
    state->complete &= state->repeated_bytes <= MOST_REPEATED_BYTES;
    known->seen = true;
    if (known->open >= MOST_REENTRIES || state->depth >= DEEPEST) {
        fy_text_print(state->out, "#error includes nest too deeply: does a file include itself "
                                  "without a guard?\n");
        return FERRY_OK;
    }

    known->taken |= !file->conditional;
    known->open++;
    state->depth++;
    if (file->once) fy_text_print(state->out, "#ifndef %s\n#define %s\n", guard.text, guard.text);
    ferry_status status = paste_lines(state, file, repeated);
    if (file->once) fy_text_print(state->out, "#endif\n");
    state->depth--;
    state->files[index].open--;
    return status;
}

static ferry_status paste_unit(flattener *state, unit file) {
    if (!strncmp(file.text, "\xef\xbb\xbf", 3)) file.text += 3;
    if (state->out->size + strlen(file.text) > FY_LARGEST_SOURCE)
        return fy_invalid("the source, with its includes, passes the limit of 64 MiB at %s",
                          file.name);

    char *mask = fy_mask_source(file.text);
    if (!mask) return fy_no_host_memory();
    file.mask = mask;
    find_guards(&file);
    if (strstr(mask, "__has_include")) state->complete = false;

    ferry_status status =
        file.is_file ? paste_tracked(state, &file) : paste_lines(state, &file, false);
    free(mask);
    return status;
}

static ferry_status paste_file(flattener *state, const char *path, bool conditional) {
    fy_text text = {0};
    ferry_status status = FERRY_OK;

    int error = fy_file_read(path, FY_LARGEST_SOURCE, &text);
    if (error == EFBIG)
        status = fy_fail(FERRY_ERROR_FILE, "%s is larger than a source's limit of 64 MiB", path);
    else if (error == ENOMEM) status = fy_no_host_memory();
    else if (error)
        status = fy_fail(FERRY_ERROR_FILE, "cannot read %s: %s", path, fy_reason(error).text);
    else if (strlen(text.data) != text.size)
        status = fy_fail(FERRY_ERROR_FILE,
                         "%s has NUL bytes, so it is binary or UTF-16; save it as UTF-8", path);
    else
        status = paste_unit(
            state,
            (unit){.name = path, .is_file = true, .text = text.data, .conditional = conditional});
    fy_text_free(&text);
    return status;
}

/* NOLINTEND(misc-no-recursion) */

static ferry_status paste_main(const fy_source *source, fy_text *out, bool *complete) {
    flattener state = {.source = source, .out = out, .complete = *complete};

    ferry_status status =
        source->text ? paste_unit(&state, (unit){.name = source->name, .text = source->text})
                     : paste_file(&state, source->name, false);
    if (!status && (out->failed || state.undefined.failed)) status = fy_no_host_memory();
    *complete = state.complete;
    fy_text_free(&state.undefined);
    free(state.files);
    return status;
}

ferry_status fy_source_flatten(const fy_source *source, fy_text *out, bool *complete) {
    size_t start = out->size;

    ferry_status status = paste_main(source, out, complete);
    if (status || *complete) return status;
    out->size = start;
    fy_text_append(out, "", 0);
    return paste_main(source, out, complete);
}
