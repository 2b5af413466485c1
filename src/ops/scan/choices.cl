/* What a select adds up: one for each element that it keeps. */

#define KEEPS_FIRST
#define link_t ulong
#define NOTHING keep(0, 0)

typedef struct {
    int kept;
    element_t element;
} value_t;

INLINE value_t keep(int kept, element_t element) {
    value_t value = {kept, element};
    return value;
}

INLINE uint weigh(value_t value) {
    return value.kept;
}
