#include "parts.h"

enum { MOST_SPECIMENS = 64, MOST_BLOCKS = 256 };

static struct {
    bool open;
    char words[300];
    uint64_t seed;
    int specimen_count;
    mounted specimens[MOST_SPECIMENS];
    int block_count;
    void *blocks[MOST_BLOCKS];
} trial;

static uint64_t trials_in_case;

static void describe_specimen(int number) {
    static const char *const places[] = {"host", "pinned", "device", "image", "other device"};
    static const char *const layouts[] = {"contiguous", "offset",   "misaligned",
                                          "stepped",    "reversed", "Fortran order",
                                          "pitched",    "cropped",  "broadcast"};
    const mounted *subject = &trial.specimens[number];
    const ferry_shape *shape = &subject->shown.shape;

    print_error("  specimen %d: %s[", number, ferry_type_name(subject->shown.type));
    for (int axis = 0; axis < shape->ndim; axis++)
        print_error("%s%" PRId64, axis ? ", " : "", shape->lengths[axis]);
    print_error("], %s, %s", places[subject->where.place], layouts[subject->where.layout]);
    if (subject->repeated) print_error(" along the axes 0x%x", subject->repeated);
    print_error("\n");
}

void describe_trial(void) {
    if (*knobs_in_force()) print_error("with the knobs %s\n", knobs_in_force());
    if (!trial.open) return;
    print_error("in trial %" PRIu64 ", \"%s\", with seed 0x%" PRIx64 "\n", trials_in_case,
                trial.words, trial.seed);
    for (int i = 0; i < trial.specimen_count; i++)
        describe_specimen(i);
}

void fail_trial(const char *file, int line, const char *format, ...) {
    va_list arguments;

    va_start(arguments, format);
    vprint_error(format, arguments);
    va_end(arguments);
    print_error("\n");
    describe_trial();
    _fail(file, line);
    abort();
}

static void close_trial(void) {
    while (trial.specimen_count)
        unmount(&trial.specimens[--trial.specimen_count]);
    while (trial.block_count)
        free(trial.blocks[--trial.block_count]);
    trial.open = false;
}

void abandon_trials(void) {
    ferry_finish(q);
    close_trial();
    trials_in_case = 0;
}

void begin_trial(const char *format, ...) {
    va_list arguments;

    REQUIRE(!trial.open, "the trial before was not ended");
    va_start(arguments, format);
    vsnprintf(trial.words, sizeof trial.words, format, arguments);
    va_end(arguments);
    trial.open = true;
    trial.seed = ++trials_in_case;
    for (const char *letter = trial.words; *letter; letter++)
        trial.seed = (trial.seed ^ (unsigned char)*letter) * UINT64_C(0x100000001b3);
    seed_random(trial.seed);
}

void *trial_memory(int64_t count, size_t size) {
    REQUIRE(trial.open, "no trial has begun");
    REQUIRE(trial.block_count < MOST_BLOCKS, "the trial has too many blocks of memory");
    void *block = calloc((size_t)count + 1, size);
    REQUIRE(block, "the host is out of memory");
    return trial.blocks[trial.block_count++] = block;
}

static size_t bytes_of(const specimen *subject) {
    return (size_t)subject->count * ferry_type_size(subject->type);
}

static specimen *new_specimen(ferry_type type, ferry_shape shape, site where) {
    void *model = trial_memory(elements_in(shape), ferry_type_size(type));

    REQUIRE(trial.specimen_count < MOST_SPECIMENS, "the trial has too many specimens");
    mounted *subject = &trial.specimens[trial.specimen_count++];
    *subject = (mounted){
        .shown = {.type = type, .shape = shape, .count = elements_in(shape), .model = model},
        .where = where,
    };
    mount(subject);
    return &subject->shown;
}

static site unrepeated(site where) {
    return SITE(where.place, where.layout == BROADCAST ? STEPPED : where.layout);
}

site input_site(int64_t turn) {
    return SITE((site_place)(turn % PLACES), (site_layout)(turn % LAYOUTS));
}

site output_site(int64_t turn) {
    int64_t lap = turn / SITES;
    return unrepeated(SITE((site_place)((2 * turn + 2 + lap) % PLACES),
                           (site_layout)((4 * turn + lap) % LAYOUTS)));
}

specimen *new_input(ferry_type type, ferry_shape shape, site where, data_kind kind) {
    specimen *subject = new_specimen(type, shape, where);

    fill_values(type, subject->model, subject->count, kind);
    upload(subject);
    return subject;
}

specimen *new_input_of(ferry_type type, ferry_shape shape, site where, const void *elements) {
    specimen *subject = new_specimen(type, shape, unrepeated(where));

    if (subject->count) memcpy(subject->model, elements, bytes_of(subject));
    upload(subject);
    return subject;
}

specimen *new_output(ferry_type type, ferry_shape shape, site where) {
    specimen *subject = new_specimen(type, shape, unrepeated(where));

    memset(subject->model, POISON, bytes_of(subject));
    upload(subject);
    return subject;
}

static int number_of(const specimen *subject) {
    return (int)((const mounted *)subject - trial.specimens);
}

static void fetch(specimen *subject) {
    int64_t damaged = 0;

    if (!subject->found)
        subject->found = trial_memory(subject->count, ferry_type_size(subject->type));
    bool intact = download((mounted *)subject, &damaged);
    REQUIRE(intact, "specimen %d: a sentinel was overwritten, %" PRId64 " bytes from element 0",
            number_of(subject), damaged);
}

const void *read_back(specimen *subject) {
    fetch(subject);
    ((mounted *)subject)->callers_to_check = true;
    return subject->found;
}

static void print_element(const char *label, ferry_type type, const void *elements, int64_t i) {
    size_t size = ferry_type_size(type);

    print_error("%s", label);
    if (is_integer(type) || is_real(type)) print_error(" %.20Lg,", value_of(type, elements, i));
    print_error(" bytes");
    for (size_t byte = 0; byte < size && byte < 32; byte++)
        print_error(" %02x", ((const unsigned char *)elements)[(size_t)i * size + byte]);
    print_error("\n");
}

void expect_model(specimen *subject) {
    size_t size = ferry_type_size(subject->type);
    int64_t first = 0;
    int64_t wrong = 0;

    fetch(subject);
    if (!memcmp(subject->found, subject->model, bytes_of(subject))) return;
    for (int64_t i = 0; i < subject->count; i++) {
        size_t at = (size_t)i * size;
        if (memcmp((char *)subject->found + at, (char *)subject->model + at, size) != 0 && !wrong++)
            first = i;
    }
    print_element("wanted", subject->type, subject->model, first);
    print_element("found ", subject->type, subject->found, first);
    fail_trial(__FILE__, __LINE__,
               "specimen %d: element %" PRId64 " is the first of %" PRId64 " that are wrong",
               number_of(subject), first, wrong);
}

void expect_near(specimen *subject, int64_t i, long double wanted, long double tolerance) {
    if (!((mounted *)subject)->callers_to_check) read_back(subject);

    long double found = value_of(part_type(subject->type), subject->found, i);
    bool near = isfinite(wanted) && isfinite(found) && fabsl(found - wanted) <= tolerance;
    REQUIRE(near || found == wanted || (isnan(found) && isnan(wanted)),
            "specimen %d: element %" PRId64 " is %.20Lg, not within %Lg of %.20Lg",
            number_of(subject), i, found, tolerance, wanted);
}

void end_trial(void) {
    REQUIRE(trial.open, "no trial has begun");
    OK(ferry_finish(q));
    for (int i = 0; i < trial.specimen_count; i++) {
        if (trial.specimens[i].callers_to_check) fetch(&trial.specimens[i].shown);
        else expect_model(&trial.specimens[i].shown);
    }
    close_trial();
}
