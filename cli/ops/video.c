/* ferry video */
#include "interrupt.h"
#include "ops/task.h"
#include "ops/video_feed.h"
#include "ops/video_report.h"
#include "progress.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    BLACK_LEVEL,
    BLACK_SHARE,
    BLACK_SECONDS,
    TOLERANCE,
    FROZEN_DIFFERENCE,
    FROZEN_SECONDS,
    LIMITS
};
enum { ONLY_INTERVALS = CLI_FIRST_OWN_OPTION + LIMITS, USUAL_RATE = 25 };

static const struct option options[] = {
    {"black-level", required_argument, NULL, CLI_FIRST_OWN_OPTION + BLACK_LEVEL},
    {"black-share", required_argument, NULL, CLI_FIRST_OWN_OPTION + BLACK_SHARE},
    {"black-seconds", required_argument, NULL, CLI_FIRST_OWN_OPTION + BLACK_SECONDS},
    {"tolerance", required_argument, NULL, CLI_FIRST_OWN_OPTION + TOLERANCE},
    {"frozen-difference", required_argument, NULL, CLI_FIRST_OWN_OPTION + FROZEN_DIFFERENCE},
    {"frozen-seconds", required_argument, NULL, CLI_FIRST_OWN_OPTION + FROZEN_SECONDS},
    {"intervals", no_argument, NULL, ONLY_INTERVALS},
    CLI_JSON_OPTION,
    CLI_LAST_OPTIONS,
};

/* A level or a difference is in the samples' units, or is a share of the range from black to white.
 */
typedef struct limit {
    double value;
    bool is_share;
    bool is_given;
} limit;

typedef struct analysis {
    limit limits[LIMITS];
    const char *name;
    ferry_frame_options thresholds;
    double frozen_difference; /* in the samples' units */
    video_report report;

    /* The runs of frames that reach to the latest. */
    interval black, frozen;
    double frozen_brightness; /* of that run's first frame */
} analysis;

static cli_result take_limit(analysis *job, int which, const char *text) {
    bool is_time = which == BLACK_SECONDS || which == FROZEN_SECONDS;
    bool is_whole = which == BLACK_LEVEL || which == TOLERANCE;
    char *end = NULL;
    double number = strtod(text, &end);
    bool is_percent = !is_time && strcmp(end, "%") == 0;
    bool is_share = is_percent || which == BLACK_SHARE;

    if (job->limits[which].is_given) return cli_misuse("give --%s once", options[which].name);
    if (is_percent) number /= 100;
    job->limits[which] = (limit){number, is_share, true};
    if (end > text && (is_percent || !*end) && number >= 0 &&
        (is_share ? number <= 1 : !is_whole || number == floor(number)))
        return CLI_OK;
    return cli_misuse("--%s takes %s, not \"%s\"", options[which].name,
                      is_time                ? "seconds, as 0.5"
                      : which == BLACK_SHARE ? "a share from 0 to 1, or a percentage"
                      : is_whole
                          ? "a whole number in the samples' units, or a share of the range, as 10%"
                          : "a number in the samples' units, or a share of the range, as 0.1%",
                      text);
}

static cli_result take_options(int argc, char **argv, analysis *job) {
    for (int option; (option = cli_next_option(argc, argv, ":h", options)) != -1;) {
        if (option == ONLY_INTERVALS) job->report.only_intervals = true;
        else if (take_limit(job, option - CLI_FIRST_OWN_OPTION, optarg)) return CLI_MISUSED;
    }
    return optind + 1 == argc ? CLI_OK : cli_misuse("give one Y4M file, or - for a pipe");
}

/* The largest sample up to a level, which rounding may have left just short of one. */
static uint32_t whole_level(double level) {
    return (uint32_t)(level + 1e-9);
}

static double in_samples(limit given, double start, double range) {
    return given.is_share ? start + given.value * range : given.value;
}

static cli_result fit_to_clip(analysis *job, const y4m_reader *reader) {
    static const int levels[] = {BLACK_LEVEL, TOLERANCE, FROZEN_DIFFERENCE};
    y4m_header *clip = &job->report.clip;
    int most = (1 << reader->header.depth) - 1;

    for (size_t i = 0; i < sizeof levels / sizeof *levels; i++) {
        if (job->limits[levels[i]].value > most)
            return cli_misuse("--%s is %g, and the samples of %s go up to %d",
                              options[levels[i]].name, job->limits[levels[i]].value, reader->name,
                              most);
    }
    job->name = reader->name;
    *clip = reader->header;
    if (!clip->frames) {
        cli_say("warning: %s gives no frame rate, so times are for %d frames a second",
                reader->name, USUAL_RATE);
        clip->frames = USUAL_RATE;
        clip->seconds = 1;
    }
    double black = clip->full_range ? 0 : 16 << (clip->depth - 8);
    double range = clip->full_range ? most : (235 - 16) << (clip->depth - 8);
    job->thresholds =
        FERRY_INIT(ferry_frame_options,
                   .black_level = whole_level(in_samples(job->limits[BLACK_LEVEL], black, range)),
                   .tolerance = whole_level(in_samples(job->limits[TOLERANCE], 0, range)));
    job->frozen_difference = in_samples(job->limits[FROZEN_DIFFERENCE], 0, range);
    return CLI_OK;
}

static cli_result end_run(analysis *job, interval run, int64_t fewest, double seconds) {
    int64_t length = run.stop - run.first;

    if (length < fewest || report_time(&job->report, length) < seconds) return CLI_OK;
    return report_interval(&job->report, run);
}

static cli_result end_black(analysis *job) {
    return end_run(job, job->black, 1, job->limits[BLACK_SECONDS].value);
}

static cli_result end_frozen(analysis *job) {
    return end_run(job, job->frozen, 2, job->limits[FROZEN_SECONDS].value);
}

/* A frozen run starts with the frame that is then repeated. A slow fade changes little from frame
 * to frame, and is told apart by its brightness. */
static cli_result follow_runs(analysis *job, int64_t frame, const double *figures) {
    double brightness = figures[FERRY_FRAME_BRIGHTNESS];
    bool repeats = figures[FERRY_FRAME_DIFFERENCE] <= job->frozen_difference &&
                   fabs(brightness - job->frozen_brightness) <= job->frozen_difference;
    cli_result result = CLI_OK;

    if (figures[FERRY_FRAME_BLACK] < job->limits[BLACK_SHARE].value) {
        result = end_black(job);
        job->black.first = frame + 1;
    }
    if (!repeats) {
        if (!result) result = end_frozen(job);
        job->frozen.first = frame;
        job->frozen_brightness = brightness;
    }
    job->black.stop = job->frozen.stop = frame + 1;
    return result;
}

/* Samples that fill all 16 bits, or have their bytes swapped, would never count as black. */
static int64_t count_within_depth(const analysis *job, const double *figures, int64_t count) {
    int most = (1 << job->report.clip.depth) - 1;
    int64_t sound = 0;

    while (sound < count && figures[sound * FERRY_FRAME_FIGURES + FERRY_FRAME_BRIGHTNESS] <= most)
        sound++;
    return sound;
}

static cli_result measure(analysis *job, ferry_queue *queue, ferry_array frames,
                          ferry_array previous) {
    double figures[FEED_LONGEST_BATCH * FERRY_FRAME_FIGURES] = {0};
    ferry_frame_options given = job->thresholds;
    int64_t first = job->report.count;
    int64_t count = frames.shape[0];

    given.previous = previous.place ? &previous : NULL;
    cli_result result = task_check(ferry_frame_statistics(
        queue, FERRY_OUT(figures, count, FERRY_FRAME_FIGURES), frames, &given));
    if (result) return result;

    int64_t sound = count_within_depth(job, figures, count);
    result = report_frames(&job->report, figures, sound);
    for (int64_t i = 0; i < sound && !result; i++)
        result = follow_runs(job, first + i, figures + i * FERRY_FRAME_FIGURES);
    if (result || sound == count) return result;
    return cli_fail(
        "%s has samples of over %d bits in frame %" PRId64
        "; its header has the wrong depth, or they are not in the low bits of little-endian words",
        job->name, job->report.clip.depth, first + sound);
}

/* Whatever stops the stream, the report is brought to its end. */
static cli_result stream(analysis *job, ferry_queue *queue, video_feed *feed, int64_t expected) {
    ferry_array frames, previous;

    cli_result result = report_begin(&job->report, &job->thresholds);
    while (!result && feed_next(feed, &frames, &previous)) {
        result = measure(job, queue, frames, previous);
        progress_update("run", expected > 0 ? (double)job->report.count / (double)expected : -1);
    }
    if (!result && interrupt_caught())
        result = cli_fail("interrupted before frame %" PRId64, job->report.count);
    bool complete = !result && !*feed->reader->problem.text;
    cli_result ended = end_black(job);
    if (!ended) ended = end_frozen(job);
    cli_result closed = report_end(&job->report, complete && !ended);
    return result || ended || closed ? CLI_FAILED : CLI_OK;
}

/* The first frames are read while the device opens. */
static cli_result analyse(analysis *job, y4m_reader *reader) {
    int64_t expected = y4m_expected_count(reader);
    op_task task = {0};
    video_feed feed;

    cli_result result = fit_to_clip(job, reader);
    if (result) return result;
    interrupt_catch();
    result = feed_start(&feed, reader);
    if (!result) result = task_start(&task);
    if (!result) result = stream(job, task.queue, &feed, expected);
    feed_stop(&feed);
    cli_stage(NULL);
    ferry_queue_release(task.queue);
    return result;
}

static cli_result run(int argc, char **argv) {
    analysis job = {.limits = {[BLACK_LEVEL] = {.value = 0.1, .is_share = true},
                               [BLACK_SHARE] = {.value = 0.98, .is_share = true},
                               [BLACK_SECONDS] = {.value = 0.5},
                               [TOLERANCE] = {.value = 0.01, .is_share = true},
                               [FROZEN_DIFFERENCE] = {.value = 0.001, .is_share = true},
                               [FROZEN_SECONDS] = {.value = 0.5}},
                    .black = {.kind = "black"},
                    .frozen = {.kind = "frozen"}};
    y4m_reader reader;

    cli_result result = take_options(argc, argv, &job);
    if (result) return result;
    if (y4m_open(argv[optind], &reader)) result = analyse(&job, &reader);
    if (*reader.problem.text)
        result = cli_fail("%s %s%s", reader.name, reader.problem.text,
                          reader.count && !result ? "; the frames before it are reported" : "");
    y4m_close(&reader);
    interrupt_obey();
    return result;
}

const cli_command cli_video = {
    "video",
    "Measure each frame of a Y4M video, and find where it is black or frozen.",
    "IN.y4m [OPTION...]\n\n"
    "It prints a CSV row for each frame, and tells of the intervals on standard error. For other\n"
    "videos: ffmpeg -i FILE -strict -1 -f yuv4mpegpipe - | ferry video -\n"
    "Each X is in the samples' units or, as 10%, a share of the range from black to white.\n\n"
    "  --json            print one JSON object, with the frames and the intervals\n"
    "  --intervals       print the intervals in place of the frames\n"
    "  --black-level X   a pixel is black up to this; 10% by default\n"
    "  --black-share N   a frame is black from this share of black pixels; 0.98 by default\n"
    "  --black-seconds N\n"
    "                    the shortest black interval; 0.5 by default\n"
    "  --tolerance X     a pixel is unchanged up to this difference; 1% by default\n"
    "  --frozen-difference X\n"
    "                    a frame is frozen up to this mean difference; 0.1% by default\n"
    "  --frozen-seconds N\n"
    "                    the shortest frozen interval; 0.5 by default\n",
    run,
};
