#include "sparse/core/operator.h"

#include "sparse/core/conditions.h"
#include "sparse/core/linked.h"
#include "sparse/core/loose.h"
#include "sparse/core/operator_check.h"
#include "sparse/core/skew.h"

#include <math.h>
#include <string.h>

static fs_block_matrix view_of(fs_blocks blocks)
{
    const fs_csr *csr = &blocks.csr;
    if (blocks.size == 0)
        return (fs_block_matrix){0};
    return (fs_block_matrix){
        {csr->rows, (fs_index *)csr->row_start, (fs_index *)csr->column_indices},
        csr->columns,
        blocks.size,
        blocks.size,
        (double *)csr->values};
}

// Multiplies each held node's block of width x `columns` numbers by F from the left.
static void hold(const fs_operator *a, int columns, double *blocks)
{
    const int width = fs_width_of(a);
    for (size_t h = 0; h < (size_t)a->held_count; h++) {
        double *block = blocks + (size_t)a->held_nodes[h] * width * columns;
        if (a->projectors)
            fs_block_multiply(width, width, columns, a->projectors + h * width * width, block,
                              block);
        else
            memset(block, 0, (size_t)width * columns * sizeof *block);
    }
}

static void sum_over_processes(const fs_operator_forms *a, double *values, size_t count)
{
    if (a->distribution)
        a->distribution->sum(a->distribution->context, values, count);
}

static void multiply(void *context, const double *x, double *y)
{
    const fs_operator_forms *a = context;
    fs_elements_multiply(a->given.set_count, a->given.sets, x, y);
    sum_over_processes(a, y, a->base.equations.size);
    if (a->added.values)
        fs_block_matrix_accumulate(&a->added, a->given.scale, x, y);
}

static void reduce(void *context, double *x)
{
    const fs_operator_forms *a = context;
    fs_add_linked(&a->transposed_links, a->work, x);
    hold(&a->given, 1, x);
    fs_conditions_project(a->base.equations.conditions, x);
}

static void expand(void *context, double *x)
{
    const fs_operator_forms *a = context;
    hold(&a->given, 1, x);
    fs_conditions_project(a->base.equations.conditions, x);
    fs_add_linked(&a->links, a->work, x);
}

static fs_status round_to_float(fs_pool *pool, const fs_forms *base, fs_matrix **matrix,
                                fs_error *error)
{
    const fs_operator_forms *a = (const fs_operator_forms *)base;
    FS_SCRATCH(scratch);
    fs_matrix elements;
    fs_block_matrix reducing = a->transposed_links;
    FS_TRY(fs_matrix_from_elements(pool, a->given.set_count, a->given.sets, &elements, error));
    FS_TRY(fs_drop_skew_reactions(&scratch, &a->given, &reducing, error));
    return fs_link_in_float(pool, &elements, &a->added, a->given.scale, &a->links, &reducing,
                            matrix, error);
}

// With a message for a callback that fails without one.
static fs_error *await_reply(fs_callback_reply *reply, const char *callback)
{
    fs_error_set(&reply->error, (fs_location){0}, "the operator's %s failed", callback);
    return &reply->error;
}

static fs_status take_reply(fs_callback_reply *reply, fs_status status, fs_error *error)
{
    reply->status = status;
    if (status != FS_OK)
        *error = reply->error;
    return status;
}

// It lasts as long as the pool.
static fs_status ask_for_assembly(fs_pool *pool, const fs_forms *base, bool may_coarsen,
                                  fs_assembly *assembly, fs_error *error)
{
    const fs_operator_forms *forms = (const fs_operator_forms *)base;
    const fs_operator *a = &forms->given;
    *assembly = (fs_assembly){0};
    FS_TRY(take_reply(forms->reply, forms->reply->status, error)); // it is not asked twice
    const fs_status status =
        a->assemble(a->context, may_coarsen, assembly, await_reply(forms->reply, "assemble"));
    if (assembly->release)
        fs_on_release(pool, assembly->release, assembly->memory);
    FS_TRY(take_reply(forms->reply, status, error));
    FS_CHECK_MEMORY(pool, error);
    return fs_check_assembly(a, may_coarsen, assembly, error);
}

static fs_status assemble(fs_pool *pool, const fs_forms *base, fs_block_matrix *matrix,
                          fs_error *error)
{
    fs_assembly assembly;
    FS_TRY(ask_for_assembly(pool, base, false, &assembly, error));
    *matrix = view_of(assembly.matrix);
    return FS_OK;
}

// A constant for each component, less its part along the node's held directions.
static void set_free_constants(const fs_block_matrix *matrix, fs_index node, double *constants)
{
    const int width = matrix->width;
    const double *block = fs_block(matrix, fs_block_position(&matrix->pattern, node, node));
    if (!fs_block_range_projector(width, block, constants))
        for (int k = 0; k < width * width; k++)
            constants[k] = k % (width + 1) == 0;
}

// From vectors one after another to a block of them for each node.
static fs_near_null_space gather_modes(fs_pool *pool, fs_index nodes, int width, int count,
                                       const double *vectors)
{
    const size_t size = (size_t)nodes * width;
    double *modes = FS_NEW(pool, double, size *count);
#pragma omp parallel for if (size > FS_SMALLEST_THREADED)
    for (size_t i = 0; i < (modes && vectors ? size : 0); i++)
        for (int m = 0; m < count; m++)
            modes[i * count + m] = vectors[m * size + i];
    return (fs_near_null_space){count, count >= width ? width : 0, modes};
}

static fs_status assemble_coarsely(fs_pool *pool, const fs_forms *base, fs_coarse_level *level,
                                   fs_error *error)
{
    fs_assembly assembly;
    FS_TRY(ask_for_assembly(pool, base, true, &assembly, error));
    const int width = assembly.matrix.size, count = assembly.near_null_count;
    const fs_index nodes = assembly.matrix.csr.rows;
    *level = (fs_coarse_level){view_of(assembly.interpolation), view_of(assembly.matrix),
                               gather_modes(pool, nodes, width, count > 0 ? count : width,
                                            count > 0 ? assembly.near_null_space : NULL),
                               view_of(assembly.second_interpolation)};
    level->second_near_null_space = gather_modes(pool, level->second_interpolation.column_count,
                                                 width, count, assembly.second_near_null_space);
    level->near_null_space.bodies = assembly.bodies;
    level->second_near_null_space.bodies =
        fs_coarse_bodies(pool, &level->second_interpolation, assembly.bodies);
    FS_CHECK_MEMORY(pool, error);
#pragma omp parallel for if (nodes > FS_SMALLEST_THREADED)
    for (fs_index node = 0; node < (count == 0 ? nodes : 0); node++)
        set_free_constants(&level->matrix, node,
                           level->near_null_space.values + (size_t)node * width * width);
    return FS_OK;
}

fs_status fs_refuse_range(const char *what, fs_failure *failure, fs_error *error)
{
    failure->cause = FS_OUT_OF_RANGE;
    return FS_FAIL(error, FS_BAD_INPUT,
                   "%s not finite, or too large or small to compute with\nCheck the exponents, and "
                   "the operator's scale.",
                   what);
}

// D = F D F
static void hold_diagonal(const fs_operator *a, double *blocks)
{
    const int width = fs_width_of(a);
    hold(a, width, blocks);
    for (size_t h = 0; a->projectors && h < (size_t)a->held_count; h++) {
        double *block = blocks + (size_t)a->held_nodes[h] * width * width;
        fs_block_multiply(width, width, width, block, a->projectors + h * width * width, block);
    }
}

static fs_status find_diagonal(fs_operator_forms *a, fs_failure *failure, fs_error *error)
{
    fs_pool *pool = &a->of_values;
    fs_pool_release(pool);
    const size_t size = a->base.equations.size, width = (size_t)fs_width_of(&a->given);
    double *blocks = a->base.diagonal = FS_NEW(pool, double, size *width),
           *entries = FS_NEW(pool, double, size);
    a->base.equations.diagonal = entries;
    FS_CHECK_MEMORY(pool, error);
    const fs_status status =
        a->given.find_diagonal(a->given.context, blocks, await_reply(a->reply, "find_diagonal"));
    FS_TRY(take_reply(a->reply, status, error));
    sum_over_processes(a, blocks, size * width);
    fs_add_diagonal(&a->added, a->given.scale, blocks);
    if (!isnormal(fs_largest_magnitude(size * width, blocks)))
        return fs_refuse_range("the diagonal's entries are", failure, error);
    if (a->links.values)
        FS_TRY(fs_add_linked_diagonal(&a->links, &a->transposed_links, blocks, error));
    hold_diagonal(&a->given, blocks);
    // An axis that is held but for rounding has only rounding in its entry, and in its residual.
#pragma omp parallel for
    for (size_t first = 0; first < size; first += width) {
        const double *block = blocks + first * width;
        double trace = 0;
        for (size_t c = 0; c < width; c++)
            trace += block[c * width + c];
        for (size_t c = 0; c < width; c++)
            entries[first + c] = block[c * width + c] > 1e-6 * trace ? block[c * width + c] : 0;
    }
    FS_TRY(fs_find_idle_unknowns(pool, &a->given, blocks, &a->is_idle, failure, error));
    if (a->distribution) // only our own smoothers need the blocks
        FS_RELEASE(pool, a->base.diagonal);
    return FS_OK;
}

static bool is_finite(const fs_block_matrix *matrix)
{
    if (!matrix->values)
        return true;
    const size_t blocks = (size_t)matrix->pattern.start[matrix->pattern.count];
    return isfinite(fs_largest_magnitude(blocks * matrix->height * matrix->width, matrix->values));
}

// Up to the last one that an element has.
static fs_index count_body_nodes(const fs_operator *a)
{
    fs_index most = 0;
    for (int s = 0; s < a->set_count; s++) {
        const fs_layout *layout = a->sets[s].layout;
        fs_index count = layout->row_count;
        while (layout->first_slots[count - 1] == fs_slot_count(layout) - 1)
            count--;
        most = FS_MAX(most, count);
    }
    return most;
}

static bool takes_blocks(const fs_elements *set)
{
    bool takes = set->in_lanes;
    for (fs_index batch = 0; batch < fs_batch_count(set->layout); batch++)
        takes &= set->data_start[batch + 1] - set->data_start[batch] <= FS_MAX_LANES_DATA;
    return takes;
}

// Whether the caller gave `pieces` or `sets`, the solver has a copy as sets.
static fs_status copy_sets(fs_pool *pool, fs_operator_forms *a, fs_error *error)
{
    fs_elements *sets = FS_NEW(pool, fs_elements, a->given.set_count);
    FS_CHECK_MEMORY(pool, error);
    a->columns = FS_COLUMNS;
    for (int s = 0; s < a->given.set_count; s++) {
        sets[s] = a->given.sets[s];
        a->columns = takes_blocks(&sets[s]) ? a->columns : 1;
    }
    a->given.sets = sets;
    return FS_OK;
}

static void release_pool(void *pool)
{
    fs_pool_release(pool);
}

fs_status fs_operator_forms_create(fs_pool *pool, const fs_operator *given,
                                   const fs_distribution *distribution, fs_operator_forms *a,
                                   fs_failure *failure, fs_error *error)
{
    const fs_layout *layout = given->sets->layout;
    const size_t size = (size_t)layout->row_count * layout->width;
    *a = (fs_operator_forms){
        {.equations = {size, multiply, reduce, expand, a, .force_components = layout->width},
         .body_unknowns = distribution ? size : (size_t)count_body_nodes(given) * layout->width,
         .in_float = round_to_float,
         .on_corners = assemble_coarsely,
         .assemble = assemble},
        *given,
        view_of(given->added),
        view_of(given->links),
        .work = FS_NEW(pool, double, given->links.size > 0 ? size : 0),
        .reply = FS_NEW(pool, fs_callback_reply, 1),
        .distribution = distribution};
    a->given.scale = given->scale == 0 ? 1 : given->scale;
    if (!(a->given.scale > 0 && isfinite(a->given.scale)))
        return fs_refuse_range("the scale is negative,", failure, error);
    if (!is_finite(&a->added) || !is_finite(&a->links))
        return fs_refuse_range("the added matrix or the links are", failure, error);
    if (given->conditions.rows > 0)
        FS_TRY(
            fs_conditions_create(pool, &given->conditions, &a->base.equations.conditions, error));
    fs_on_release(pool, release_pool, &a->of_values);
    FS_TRY(copy_sets(pool, a, error));
    if (a->links.values)
        FS_TRY(fs_block_matrix_transpose(pool, &a->links, &a->transposed_links, error));
    return find_diagonal(a, failure, error);
}

fs_status fs_operator_forms_refresh(fs_operator_forms *a, const double *const data[],
                                    fs_failure *failure, fs_error *error)
{
    fs_elements *sets = (fs_elements *)a->given.sets; // the solver's own copy
    for (int s = 0; data && s < a->given.set_count; s++)
        sets[s].data = data[s] ? data[s] : sets[s].data;
    if (!is_finite(&a->added))
        return fs_refuse_range("the added matrix's entries are", failure, error);
    return find_diagonal(a, failure, error);
}
