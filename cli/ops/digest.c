/* ferry digest */
#include "formats/lines.h"
#include "ops/task.h"
#include "progress.h"

#include <errno.h>
#include <string.h>

enum { LONGEST_DIGEST = 64 };

static cli_result print_digests(const uint8_t *digests, size_t count, size_t size) {
    char line[2 * LONGEST_DIGEST + 1];

    progress_hide();
    for (size_t row = 0; row < count && !ferror(stdout); row++) {
        for (size_t i = 0; i < size; i++, digests++) {
            line[2 * i] = "0123456789abcdef"[*digests >> 4];
            line[2 * i + 1] = "0123456789abcdef"[*digests & 15];
        }
        line[2 * size] = '\n';
        fwrite(line, 1, 2 * size + 1, stdout);
    }
    int error = fflush(stdout) || ferror(stdout) ? errno : 0;
    progress_show();
    return error ? cli_fail("cannot write to standard output: %s", strerror(error)) : CLI_OK;
}

/* An editor's mark cannot be seen, and changes digests. */
static void warn_of_mark(const lines *reader) {
    static const char *const marks[][2] = {
        {"\xef\xbb\xbf", "UTF-8"}, {"\xff\xfe", "UTF-16"}, {"\xfe\xff", "UTF-16"}};

    for (size_t i = 0; reader->count && i < sizeof marks / sizeof *marks; i++) {
        size_t size = strlen(marks[i][0]);
        if (reader->offsets[1] >= size && !memcmp(reader->bytes, marks[i][0], size))
            cli_say("warning: %s starts with a %s byte order mark; its bytes are digested as they "
                    "are, the mark included",
                    reader->name, marks[i][1]);
    }
}

static cli_result digest_lines(op_task *task, ferry_digest_kind kind, lines *reader) {
    size_t size = ferry_digest_size(kind);
    ferry_array room;

    cli_result result = task_allocate(task, FERRY_U8, FERRY_SHAPE(LINES_MOST, size), &room);
    if (!result) result = task_start(task);
    if (!result) result = lines_next(reader);
    if (!result) warn_of_mark(reader);

    while (!result && reader->count) {
        ferry_array digests = ferry_view_slice(room, 0, 0, (int64_t)reader->count);
        ferry_array bytes = FERRY_IN(reader->bytes, reader->offsets[reader->count]);
        ferry_array offsets = FERRY_IN(reader->offsets, reader->count + 1);

        result = task_check(ferry_digest(task->queue, digests, kind, bytes, offsets, NULL));
        if (!result) result = print_digests(digests.data, reader->count, size);
        progress_update("run", lines_fraction(reader));
        if (!result) result = lines_next(reader);
    }
    return result;
}

static cli_result work(op_task *task) {
    static const char *const names[] = {"md5", "sha1", "sha256", "sha512", NULL};
    static const ferry_digest_kind kinds[] = {FERRY_MD5, FERRY_SHA1, FERRY_SHA256, FERRY_SHA512};
    const op_words *words = &task->words;
    const char *path = words->options[OPTION_LINES];
    lines reader;
    int chosen = 0;

    cli_result result = words_choose(words->operands[0], names, &chosen);
    if (result) return result;
    if (!path || words->operand_count > 1) return cli_misuse("name one file, with --lines FILE");

    result = lines_open(path, words->options[OPTION_KEEP_CR] != NULL, &reader);
    if (!result) result = digest_lines(task, kinds[chosen], &reader);
    lines_close(&reader);
    return result;
}

static cli_result run(int argc, char **argv) {
    static const op_form form = {.operands = "md5, sha1, sha256 or sha512",
                                 .reads_no_array = true,
                                 .least_operands = 1,
                                 .most_operands = ANY_NUMBER,
                                 .options = TAKES(OPTION_LINES) | TAKES(OPTION_KEEP_CR)};
    return task_main(argc, argv, &form, work);
}

const cli_command cli_digest = {
    "digest",
    "Print a digest of each line of a file.",
    "md5|sha1|sha256|sha512 --lines FILE [OPTION...]\n\n"
    "A line is digested without its LF or CR LF. The last one needs no ending.\n\n"
    "  --lines FILE      the file; - is standard input\n"
    "  --keep-cr         take a CR before an LF as part of the line\n",
    run,
};
