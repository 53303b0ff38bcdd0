// Checks statements, and fuses them into passes.
#include "sparse/core/device.h"

#include <string.h>

// The operand's place in the list, where it is added if new. Clears `fits` if the list is full.
static int8_t enlist(void **list, int8_t *count, int capacity, void *operand, bool *fits)
{
    if (!operand)
        return FS_NONE;
    for (int8_t i = 0; i < *count; i++)
        if (list[i] == operand)
            return i;
    if (*count == capacity) {
        *fits = false;
        return 0;
    }
    list[*count] = operand;
    return (*count)++;
}

static int8_t enlist_vector(fs_pass *pass, fs_vector *vector, bool *fits)
{
    return enlist(pass->vectors, &pass->form.vector_count, FS_PASS_VECTORS, vector, fits);
}

static int8_t enlist_scalar(fs_pass *pass, fs_scalar *scalar, bool *fits)
{
    const int8_t place =
        enlist(pass->scalars, &pass->form.scalar_count, FS_PASS_SCALARS, scalar, fits);
    // An inner product is known only when the pass has ended.
    for (int s = 0; s < pass->form.statement_count; s++)
        if (pass->form.statements[s].is_inner_product && pass->form.statements[s].target == place)
            *fits = false;
    return place;
}

static int8_t enlist_product(fs_pass *pass, int8_t matrix, int8_t vector, bool *fits)
{
    fs_pass_form *form = &pass->form;
    for (int8_t p = 0; p < form->product_count; p++) {
        if (form->products[p].matrix != matrix)
            continue;
        if (form->products[p].vector == vector)
            return p;
        if (fs_matrix_has_one_product(pass->matrices[matrix]))
            *fits = false;
    }
    if (form->product_count == FS_PASS_PRODUCTS) {
        *fits = false;
        return 0;
    }
    form->products[form->product_count].matrix = matrix;
    form->products[form->product_count].vector = vector;
    return form->product_count++;
}

static fs_term_form enlist_term(fs_pass *pass, const fs_term *term, bool *fits)
{
    fs_term_form form = {.vector = enlist_vector(pass, term->vector, fits), .product = FS_NONE};
    form.diagonal =
        enlist(pass->matrices, &pass->form.matrix_count, FS_PASS_MATRICES, term->matrix, fits);
    form.weights = enlist_vector(pass, term->weights, fits);
    form.numerator = enlist_scalar(pass, term->numerator, fits);
    form.denominator = enlist_scalar(pass, term->denominator, fits);
    if (term->matrix && term->matrix->kind != FS_BLOCK_DIAGONAL) {
        form.product = enlist_product(pass, form.diagonal, form.vector, fits);
        form.vector = form.diagonal = FS_NONE;
    }
    return form;
}

typedef struct {
    const fs_vector *shape; // of the rows that the statement runs over
    fs_vector *vector_target, *remainder;
    fs_scalar *scalar_target;
    const fs_term *terms;
    bool is_norm;
} statement;

// Adds the statement to the queued pass if the two can run as one.
static bool fuse(fs_device *device, const statement *added)
{
    fs_pass pass = device->queued;
    fs_pass_form *form = &pass.form;
    const fs_vector *shape = added->shape;
    if (form->statement_count == FS_PASS_STATEMENTS ||
        (form->statement_count > 0 && (pass.rows != shape->rows || form->width != shape->width ||
                                       pass.columns != shape->columns)))
        return false;
    pass.rows = shape->rows;
    pass.columns = shape->columns;
    form->width = (int8_t)shape->width;

    bool fits = true;
    fs_statement_form *entry = &form->statements[form->statement_count];
    for (int t = 0; t < FS_MAX_TERMS && added->terms[t].vector; t++, entry->term_count++) {
        entry->terms[t] = enlist_term(&pass, &added->terms[t], &fits);
        pass.factors[form->statement_count][t] = (float)added->terms[t].factor;
    }
    entry->is_inner_product = added->scalar_target != NULL;
    entry->is_norm = added->is_norm;
    if (entry->is_inner_product) {
        entry->target = enlist_scalar(&pass, added->scalar_target, &fits);
    } else {
        entry->target = enlist_vector(&pass, added->vector_target, &fits);
        form->written[entry->target] = true;
    }
    entry->remainder = enlist_vector(&pass, added->remainder, &fits);
    if (added->remainder)
        form->written[entry->remainder] = true;
    form->statement_count++;

    for (int p = 0; p < form->product_count; p++)
        fits = fits && !form->written[form->products[p].vector];
    fits = fits && (!device->can_run || device->can_run(device, &pass));
    if (fits)
        device->queued = pass;
    return fits;
}

static bool is_like(const fs_vector *x, const fs_vector *shape)
{
    return x->rows == shape->rows && x->width == shape->width && x->columns == shape->columns;
}

static bool has_shape(const fs_term *term, const fs_vector *shape)
{
    const fs_vector *x = term->vector;
    const fs_matrix *a = term->matrix;
    if (x->columns != shape->columns || (term->weights && !is_like(term->weights, shape)))
        return false;
    if (!a)
        return is_like(x, shape);
    if (fs_matrix_is_full(a) && x->columns > 1)
        return false;
    if (a->rows != shape->rows || a->columns != x->rows)
        return false;
    if (fs_matrix_has_scalar_blocks(a) && a->kind == FS_SPARSE && a->differenced == 0)
        return x->width == shape->width;
    return a->height == shape->width && a->width == x->width;
}

static fs_status check(const statement *added, fs_error *error)
{
    const fs_vector *shape = added->shape;
    if (!shape || !added->terms[0].vector || !(added->vector_target || added->scalar_target))
        return FS_FAIL(error, FS_BAD_INPUT, "a statement's target or first vector is NULL");
    if (!shape->values.host)
        return FS_OUT_OF_MEMORY(error);
    bool valid = shape->width <= FS_MAX_WIDTH &&
                 (shape->columns == 1 || shape->columns == FS_COLUMNS) &&
                 (!added->remainder || is_like(added->remainder, shape));
    int t = 0;
    for (; valid && t < FS_MAX_TERMS && added->terms[t].vector; t++)
        valid = has_shape(&added->terms[t], shape);
    if (valid)
        return FS_OK;
    return FS_FAIL(error, FS_BAD_INPUT,
                   "the sizes in term %d of a statement disagree with its %d rows", FS_MAX(t, 1),
                   shape->rows);
}

static void check_owners(fs_device *device, const statement *added)
{
    fs_device_may_use(device, added->vector_target ? &added->vector_target->values
                                                   : &added->scalar_target->values);
    for (int t = 0; t < FS_MAX_TERMS && added->terms[t].vector; t++) {
        const fs_term *term = &added->terms[t];
        fs_device_may_use(device, &term->vector->values);
        if (term->matrix)
            fs_device_may_use(device, &term->matrix->values);
        if (term->weights)
            fs_device_may_use(device, &term->weights->values);
        if (term->numerator)
            fs_device_may_use(device, &term->numerator->values);
        if (term->denominator)
            fs_device_may_use(device, &term->denominator->values);
    }
}

static bool queue(fs_device *device, const statement *added)
{
    if (fuse(device, added))
        return true;
    fs_flush(device);
    return fuse(device, added);
}

static void queue_or_fail(fs_device *device, const statement *added)
{
    fs_error error;
    if (device->status == FS_OK && !queue(device, added))
        fs_device_fail(device,
                       FS_FAIL(&error, FS_MACHINE_FAILED,
                               "a statement's arrays are too large for the GPU\nUse the CPU: "
                               "--backend cpu."),
                       &error);
}

// Replaces term t's product by a temporary that holds it.
static void form_product_apart(fs_device *device, const fs_vector *shape, int t, fs_term *term)
{
    fs_pool *pool = &device->temporary_pools[t];
    fs_vector **room = &device->temporaries[t];
    if (!*room || !is_like(*room, shape)) {
        fs_device_drop(device, pool);
        fs_pool_release(pool);
        const fs_vector made = fs_vector_create(pool, shape->rows, shape->width, shape->columns);
        *room = made.values.host ? FS_NEW(pool, fs_vector, 1) : NULL;
        if (!*room) {
            device->status = FS_OUT_OF_MEMORY(&device->error);
            return;
        }
        **room = made;
    }
    const fs_term product[FS_MAX_TERMS] = {fs_product(1, term->matrix, term->vector)};
    queue_or_fail(device, &(statement){*room, *room, .terms = product});
    term->vector = *room;
    term->matrix = NULL;
}

static void enqueue(fs_device *device, statement added)
{
    fs_error error;
    fs_device_fail(device, check(&added, &error), &error);
    if (device->status == FS_OK)
        check_owners(device, &added);
    if (device->status != FS_OK)
        return;
    fs_term terms[FS_MAX_TERMS + 1] = {{0}};
    memcpy(terms, added.terms, sizeof(fs_term[FS_MAX_TERMS]));
    added.terms = terms;
    for (int t = 0; terms[t].vector; t++) {
        fs_matrix *matrix = terms[t].matrix;
        if (!matrix || matrix->kind != FS_COMPOSED)
            continue;
        terms[t].vector = matrix->compose(matrix->context, device, terms[t].vector);
        terms[t].matrix = NULL;
        bool comes_again = false;
        for (int later = t + 1; terms[later].vector; later++)
            comes_again |= terms[later].matrix == matrix;
        if (comes_again)
            form_product_apart(device, added.shape, t, &terms[t]);
    }
    if (device->status != FS_OK || queue(device, &added))
        return;
    // A product reads the target, say, or there are too many arrays for one pass.
    for (int t = 0; terms[t].vector; t++)
        if (terms[t].matrix)
            form_product_apart(device, added.shape, t, &terms[t]);
    queue_or_fail(device, &added);
}

void fs_assign(fs_device *device, fs_vector *target, const fs_term terms[FS_MAX_TERMS])
{
    enqueue(device, (statement){.shape = target, .vector_target = target, .terms = terms});
}

void fs_assign_in_two(fs_device *device, fs_vector *target, fs_vector *remainder,
                      const fs_term terms[FS_MAX_TERMS])
{
    enqueue(device, (statement){target, target, remainder, .terms = terms});
}

static void sum_products(fs_device *device, fs_scalar *target, fs_vector *x, fs_vector *y,
                         bool is_norm)
{
    const fs_term operands[FS_MAX_TERMS] = {fs_times(1, y), fs_times(1, x)};
    enqueue(device, (statement){x, .scalar_target = target, .terms = operands, .is_norm = is_norm});
    if (device->status == FS_OK && x->rows == 0)
        memset(fs_overwrite(device, &target->values), 0, target->values.count * sizeof(float));
}

void fs_inner_product(fs_device *device, fs_scalar *target, fs_vector *x, fs_vector *y)
{
    sum_products(device, target, x, y, false);
}

void fs_vector_norm(fs_device *device, fs_scalar *target, fs_vector *x)
{
    sum_products(device, target, x, x, true);
}
