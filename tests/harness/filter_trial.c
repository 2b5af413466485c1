/* Makes a filter's images and masks, and calls it. */
#include "filters.h"

static const char *const kind_names[FILTER_KINDS] = {
    "box",      "correlate", "convolve",  "correlate separable",    "convolve separable",
    "Gaussian", "Sobel",     "gradients", "gradients and magnitude"};

filter_case filter_of(filter_kind kind, pixel_format format, int64_t mask_width,
                      int64_t mask_height) {
    bool has_signs = kind == GRADIENTS || kind == GRADIENTS_AND_MAGNITUDE;
    filter_case filter = {
        .kind = kind,
        .format = format,
        .magnitude_type = format.result_type,
        .height = by_effort(6, 21, 21, 70),
        .width = by_effort(11, 83, 83, 301),
        .mask_width = kind < SOBEL ? mask_width : 3,
        .mask_height = kind < SOBEL ? mask_height : 3,
        .sigma_x = (double)(mask_width - 1) / 8,
        .sigma_y = (double)(mask_height - 1) / 8,
        .mask_type = FERRY_F32,
        .in = SITE(ON_DEVICE, PITCHED),
        .out = SITE(ON_DEVICE, PITCHED),
        .mask = PLAIN_HOST,
        .scale = kind == BOX || format.result_type == FERRY_U8 ? 200 : 30000,
        .options = FERRY_INIT(ferry_filter_options),
    };

    if (kind == BOX) filter.format.result_type = format.type;
    if (has_signs && is_unsigned(format.result_type)) filter.format.result_type = FERRY_I16;
    if (kind >= SOBEL) filter.scale /= 4;
    return filter;
}

pixel_format format_at(int64_t index) {
    static const ferry_type types[] = {FERRY_U8, FERRY_F32, FERRY_U16, FERRY_I16};
    int64_t lap = index / INPUT_FORMATS;

    return (pixel_format){types[index % 3], (int)(3 * index + 3) % 4 + 1, types[(index + lap) % 4]};
}

static double brightest(ferry_type type, double of_reals) {
    return type == FERRY_U8 ? UINT8_MAX : type == FERRY_F32 ? of_reals : UINT16_MAX;
}

static double random_share(void) {
    return (double)random_below(INT64_C(1) << 32) * 0x1p-32;
}

static double random_pixel(const filter_case *filter) {
    static const double specials[] = {NAN, INFINITY, -INFINITY, 1e25, -1e25};
    ferry_type type = filter->format.type;
    double most = brightest(type, filter->scale);
    int64_t rarity = 4 * (filter->mask_width * filter->mask_height + 1);

    if (filter->pixels == BRIGHTEST_PIXELS) return most;
    if (filter->pixels == STARK_PIXELS) return most * (double)random_below(2);
    if (filter->pixels == FAINT_PIXELS) return (double)random_below(9);
    if (is_integer(type)) return (double)random_below((int64_t)most + 1);
    if (filter->pixels == SPECIAL_PIXELS && !random_below(rarity))
        return specials[random_below(LENGTH(specials))];
    return (float)(most * (1.25 * random_share() - 0.25));
}

/* Real weights add up to about `gain`. */
static specimen *new_mask(const filter_case *filter, ferry_shape shape, double gain) {
    specimen *mask = new_input(filter->mask_type, shape, filter->mask, SMALL_VALUES);
    if (is_integer(mask->type) || filter->weights == WHOLE_WEIGHTS) return mask;

    for (int64_t i = 0; i < mask->count; i++) {
        long double weight = gain * (4 * random_share() - 1) / (double)mask->count;

        if (filter->weights == SPARSE_WEIGHTS && random_below(2)) weight = copysignl(0, weight);
        if (filter->weights == HALF_WEIGHTS) weight = value_of(mask->type, mask->model, i) / 2;
        if (filter->weights == EQUAL_WEIGHTS) weight = gain / (double)mask->count;
        set_value(mask->type, mask->model, i, weight);
    }
    upload(mask);
    return mask;
}

static void make_masks(filter_trial *trial) {
    const filter_case *filter = &trial->given;
    double gain = brightest(filter->format.result_type, filter->scale) /
                  brightest(filter->format.type, filter->scale);

    if (filter->format.result_type == FERRY_I16) gain /= random_below(2) ? 2 : -2;
    if (filter->kind == CORRELATE || filter->kind == CONVOLVE)
        trial->mask = new_mask(filter, FERRY_SHAPE(filter->mask_height, filter->mask_width), gain);
    if (filter->kind == CORRELATE_SEPARABLE || filter->kind == CONVOLVE_SEPARABLE) {
        trial->mask = new_mask(filter, FERRY_SHAPE(filter->mask_width), gain);
        trial->down = new_mask(filter, FERRY_SHAPE(filter->mask_height), 1);
    }
}

/* The harness pads a last axis alone, so an image with channels is made as rows of elements. */
static specimen *new_image(const filter_case *filter, ferry_type type, site where, bool is_input) {
    int channels = filter->format.channels;
    bool by_rows = where.layout == PITCHED || where.layout == CROPPED;
    ferry_shape shape = FERRY_SHAPE(filter->height, filter->width, channels);

    if (by_rows || !channels)
        shape = FERRY_SHAPE(filter->height, filter->width * (channels ? channels : 1));
    return is_input ? new_input(type, shape, where, ANY_BITS) : new_output(type, shape, where);
}

ferry_array image_of(const filter_case *filter, const specimen *subject) {
    ferry_shape shape = FERRY_SHAPE(filter->height, filter->width, filter->format.channels);

    if (!filter->format.channels || subject->shape.ndim == 3) return subject->array;
    return ferry_view_reshape(subject->array, shape);
}

filter_trial begin_filter(filter_case filter) {
    filter_trial trial = {.results = filter.kind > SOBEL ? (int)(filter.kind - SOBEL) + 1 : 1};

    begin_trial("%s of %" PRId64 " x %" PRId64 " on %d channels, edge %u, bands of %" PRId64,
                kind_names[filter.kind], filter.mask_width, filter.mask_height,
                filter.format.channels, filter.options.edge, filter.options.band_rows);
    if (filter.options.edge == FERRY_EDGE_CONSTANT && filter.options.constant == 0)
        filter.options.constant = random_pixel(&filter);
    trial.given = filter;
    trial.in = new_image(&filter, filter.format.type, filter.in, true);
    for (int64_t i = 0; i < trial.in->count; i++)
        set_value(trial.in->type, trial.in->model, i, random_pixel(&filter));
    upload(trial.in);
    for (int i = 0; i < trial.results; i++) {
        ferry_type type = i == 2 ? filter.magnitude_type : filter.format.result_type;
        trial.out[i] = new_image(&filter, type, filter.out, false);
    }
    make_masks(&trial);
    return trial;
}

ferry_status run_filter_on(const filter_trial *trial, const ferry_array *out, ferry_array in) {
    const filter_case *filter = &trial->given;
    const ferry_filter_options *options = &filter->options;

    switch (filter->kind) {
    case BOX: return ferry_box_blur(q, *out, in, filter->mask_width, filter->mask_height, options);
    case CORRELATE: return ferry_correlate(q, *out, in, trial->mask->array, options);
    case CONVOLVE: return ferry_convolve(q, *out, in, trial->mask->array, options);
    case CORRELATE_SEPARABLE:
        return ferry_correlate_separable(q, *out, in, trial->mask->array, trial->down->array,
                                         options);
    case CONVOLVE_SEPARABLE:
        return ferry_convolve_separable(q, *out, in, trial->mask->array, trial->down->array,
                                        options);
    case GAUSSIAN:
        return ferry_gaussian_blur(q, *out, in, filter->sigma_x, filter->sigma_y, options);
    case SOBEL: return ferry_sobel(q, *out, in, options);
    case GRADIENTS: return ferry_sobel_gradients(q, out[0], out[1], NULL, in, options);
    default: return ferry_sobel_gradients(q, out[0], out[1], &out[2], in, options);
    }
}

ferry_status run_filter(const filter_trial *trial) {
    ferry_array out[MOST_RESULTS] = {0};

    for (int i = 0; i < trial->results; i++)
        out[i] = image_of(&trial->given, trial->out[i]);
    return run_filter_on(trial, out, image_of(&trial->given, trial->in));
}

void end_filter(const filter_trial *trial) {
    expect_filtered(trial);
    end_trial();
}

void check_filter(filter_case filter) {
    filter_trial trial = begin_filter(filter);

    OK(run_filter(&trial));
    end_filter(&trial);
}

void check_against_box(filter_case filter) {
    filter.weights = EQUAL_WEIGHTS;
    filter_trial trial = begin_filter(filter);
    const double *sums = box_sums_of(&trial);

    OK(run_filter(&trial));
    for (int64_t i = 0; i < trial.in->count; i++)
        expect_near(trial.out[0], i,
                    rint(sums[i] / (double)(filter.mask_width * filter.mask_height)), 1);
    end_filter(&trial);
}

/* Cuts the image down until the oracle has about so many terms to add. */
static void shrink(filter_case *filter, int64_t terms) {
    int64_t channels = filter->format.channels ? filter->format.channels : 1;
    int64_t taps = filter->kind == CORRELATE || filter->kind == CONVOLVE
                       ? filter->mask_width * filter->mask_height
                       : filter->mask_width + filter->mask_height;
    int64_t most_pixels = terms / channels / (taps + 16) + 1;

    while (filter->width * filter->height > most_pixels) {
        if (filter->width > 32 * filter->height || filter->height < 2) filter->width /= 2;
        else filter->height -= (filter->height + 3) / 4;
    }
}

/* The lists' lengths and the number of edges have no factor in common. */
void check_filter_at_sizes(filter_case filter, int64_t turns) {
    static const int64_t widths[] = {1100, 1, 130, 2,  64,  3,   257, 5,  16, 31,  512, 8,
                                     33,   4, 127, 17, 255, 128, 65,  15, 7,  256, 2051};
    static const int64_t heights[] = {37, 1, 70, 2, 16, 1, 3, 33, 8, 131, 5, 64, 17, 32, 9, 4, 65};

    for (int64_t turn = 0; turn < turns; turn++) {
        filter.width = widths[turn % (int64_t)LENGTH(widths)];
        filter.height = heights[turn % (int64_t)LENGTH(heights)];
        filter.options.edge = (filter.options.edge + 1) % EDGES;
        shrink(&filter, by_effort(5000, 2000000, 4000000, 8000000));
        check_filter(filter);
    }
}

int64_t random_side(int64_t most) {
    return (int64_t)pow((double)most + 1, random_share());
}

void check_filter_at_random(filter_case filter) {
    filter.width = random_side(4000) + random_below(2) * filter.mask_width;
    filter.height = random_side(400) + random_below(2) * filter.mask_height;
    filter.options.edge = (uint32_t)random_below(EDGES);
    shrink(&filter, by_effort(5000, 4000000, 10000000, 40000000));
    check_filter(filter);
}
