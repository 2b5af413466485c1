/* Writes weights that come with the launch, which is quicker than a transfer and needs no wait. */

typedef struct {
    float values[PARCEL];
} parcel;

KERNEL void set_weights(ARRAY(weights), long count, parcel given) {
    for (int i = ITEM; i < count; i += GROUP)
        FIRST(float, weights)[i] = given.values[i];
}
