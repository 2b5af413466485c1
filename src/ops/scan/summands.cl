/* What a scan adds up. */

#define value_t total_t
#define link_t total_t
#define NOTHING 0

INLINE total_t evaluate(const ulong *numbers, long position, in_t element) {
    return PASTE(convert_, total_t)(element);
}

INLINE total_t weigh(total_t value) {
    return value;
}
