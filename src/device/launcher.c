#include "device/launcher.h"

#include "base/checked.h"
#include "base/settings.h"
#include "base/text.h"

/* The first that is set counts. Slurm's is last: under an mpirun inside a Slurm job, every rank on
 * a node inherits the same value of it from the batch script or from mpirun's daemon. */
static const char *const variables[] = {
    "OMPI_COMM_WORLD_LOCAL_RANK", /* Open MPI */
    "MVP_COMM_WORLD_LOCAL_RANK",  /* MVAPICH */
    "MV2_COMM_WORLD_LOCAL_RANK",  /* MVAPICH2 */
    "MPI_LOCALRANKID",            /* MPICH's Hydra */
    "SLURM_LOCALID",
};

static bool parse_place(const char *text, int64_t *place) {
    for (*place = 0; fy_is_digit(*text); text++) {
        if (!fy_multiply(*place, 10, place) || !fy_add(*place, *text - '0', place)) return false;
    }
    return !*text;
}

ferry_status fy_place_on_node(int64_t *place) {
    *place = 0;
    for (size_t i = 0; i < FY_LENGTH(variables); i++) {
        const char *value = fy_environment(variables[i]);
        if (!value) continue;
        if (parse_place(value, place)) return FERRY_OK;
        return fy_invalid("%s is \"%s\", which is not a place on a node; the selector \"rank\" "
                          "needs a whole number from 0 there, or the variable unset",
                          variables[i], value);
    }
    return FERRY_OK;
}
