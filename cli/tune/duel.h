/* Tells a gain from noise. */
#ifndef CLI_TUNE_DUEL_H
#define CLI_TUNE_DUEL_H

#include "tune/search.h"

/* Measures `result->tuning` and its rival in turns, and fills in the rest. The first is faster if
 * it loses at most `losses_allowed` rounds, and gains enough. False if the rival fails. */
bool duel_run(const judge *rules, const fy_tuning *rival, int losses_allowed, comparison *result);

#endif
