/* What is kept of each column, in the rows of `notes`. */
#define SHIFT 0     /* near the piece's mean, and taken off its values */
#define RESIDUAL 1  /* from the shift to the piece's mean */
#define GAP 2       /* from the mean of the earlier pieces to this one's */
#define MEAN_HIGH 3 /* of the pieces so far, as a sum of two numbers */
#define MEAN_LOW 4
#define SQUARES 5 /* the co-moment with itself */

#define NOTE(kind, column) FIRST(sum_t, notes)[(kind)*columns + (column)]
#define AT(name, row, column)                                                                      \
    FIRST(sum_t, name)[(row)*name##_row_step + (column)*name##_column_step]
