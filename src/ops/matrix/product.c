#include "ops/matrix/product.h"

#define MOST_SCRATCH (512 * FY_MIB)

ferry_status fy_product_room(const fy_op *op, int64_t *bytes) {
    ferry_status status = fy_op_room(op, bytes);

    *bytes = fy_min(*bytes, MOST_SCRATCH);
    return status;
}

/* Packing a pair of matrices takes as long as adding this many terms one by one. */
static bool is_tiny_for_cpu(const fy_product *product) {
    return product->c.rows * product->c.columns <= 128 / (product->a.columns + 1);
}

static ferry_status dispatch(fy_op *op, fy_product product) {
    if (fy_scalar_is(product.alpha, 0) || !product.a.columns) {
        product.a.columns = product.b.rows = 0;
        product.alpha = (fy_scalar){0};
        return fy_scalar_is(product.beta, 1) ? FERRY_OK : fy_product_by_elements(op, &product);
    }
    if (product.c.rows == 1 && product.c.columns > 1 && !product.lower)
        product = fy_product_transposed(product);
    if (product.c.columns == 1) return fy_product_by_vector(op, &product);
    if (!fy_is_host(op->device)) return fy_product_by_tiles(op, &product);
    return is_tiny_for_cpu(&product) ? fy_product_by_elements(op, &product)
                                     : fy_product_by_panels(op, &product);
}

ferry_status fy_product_run(fy_op *op, const fy_product *product) {
    int mark = op->held_count;

    if (!product->c.batch || !product->c.rows || !product->c.columns) return FERRY_OK;
    ferry_status status = dispatch(op, *product);
    fy_op_rewind(op, mark);
    return status;
}
