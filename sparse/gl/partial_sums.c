#include "sparse/gl/partial_sums.h"

#include "sparse/gl/generate.h"

#include <stdlib.h>
#include <string.h>

_Static_assert((int)FS_TILE == FS_GROUP_SIZE, "a tile is a work group");

typedef struct {
    fs_array rows, data_start;
    fs_index first_result;
    const char *kernel;
} device_set;

// What the GPU needs of a matrix of elements. Each element leaves its own results, which rows
// gather. They lie set after set, and within a set by the element's node.
typedef struct fs_gathering {
    struct fs_gathering *older;
    fs_pool *pool; // that it lies in
    const fs_matrix *matrix;
    device_set *sets;
    fs_array row_start, row_results;
    fs_array results[2]; // for one column and for a block
} gathering;

size_t fs_gl_result_count(const fs_matrix *matrix)
{
    size_t count = 0;
    for (int s = 0; s < matrix->set_count; s++) {
        const fs_lists *rows = &matrix->sets[s].given.layout->rows;
        count += (size_t)rows->count * rows->length;
    }
    return count;
}

static fs_status make_gathering(fs_pool *pool, const fs_matrix *matrix, gathering **found,
                                fs_error *error)
{
    FS_SCRATCH(scratch);
    const size_t total = fs_gl_result_count(matrix);
    const fs_lists uses = {(fs_index)total, .length = 1,
                           .items = matrix->set_count == 1 ? matrix->sets->given.layout->rows.items
                                                           : FS_NEW(&scratch, fs_index, total)};
    device_set *sets = FS_NEW(pool, device_set, matrix->set_count);
    *found = FS_NEW(pool, gathering, 1);
    FS_CHECK_MEMORY(&scratch, error);
    FS_CHECK_MEMORY(pool, error);
    for (fs_index s = 0, first = 0; s < matrix->set_count; s++) {
        const fs_elements *set = &matrix->sets[s].given;
        const fs_lists *rows = &set->layout->rows;
        const size_t count = (size_t)rows->count * rows->length;
        sets[s] = (device_set){
            fs_array_over(rows->items, count),
            fs_array_over((void *)set->data_start, fs_batch_count(set->layout) + 1), first};
        if (matrix->set_count > 1)
            memcpy(uses.items + first, rows->items, count * sizeof *uses.items);
        first += (fs_index)count;
    }

    fs_lists gathered;
    FS_TRY(fs_lists_transpose(pool, &uses, matrix->rows, &gathered, NULL, error));
#pragma omp parallel for
    for (size_t k = 0; k < total; k++) {
        int s = matrix->set_count - 1;
        while (gathered.items[k] < sets[s].first_result)
            s--;
        const fs_lists *rows = &matrix->sets[s].given.layout->rows;
        const fs_index use = gathered.items[k] - sets[s].first_result;
        gathered.items[k] =
            sets[s].first_result + use % rows->length * rows->count + use / rows->length;
    }
    **found = (gathering){
        NULL,
        pool,
        matrix,
        sets,
        fs_array_over(gathered.start, matrix->rows + 1),
        fs_array_over(gathered.items, total),
        {{.count = total * matrix->width}, {.count = total * matrix->width * FS_COLUMNS}}};
    return FS_OK;
}

static void free_pool(fs_pool *pool)
{
    fs_pool_release(pool);
    free(pool);
}

struct fs_kernel_text {
    struct fs_kernel_text *older;
    char text[];
};

// Shaders are told apart by the address of their kernel, so each text gets one of its own.
static const char *keep_kernel(fs_gl_device *gl, const char *text)
{
    struct fs_kernel_text *kept = gl->newest_kernel;
    while (kept && strcmp(kept->text, text) != 0)
        kept = kept->older;
    if (kept)
        return kept->text;
    const size_t size = strlen(text) + 1;
    kept = fs_allocate(&gl->dispatcher.pool, 1, sizeof *kept + size);
    if (!kept)
        return NULL;
    kept->older = gl->newest_kernel;
    gl->newest_kernel = kept;
    return memcpy(kept->text, text, size);
}

static fs_status find_gathering(fs_gl_device *gl, const fs_matrix *matrix, gathering **found,
                                fs_error *error)
{
    for (*found = gl->newest_gathering; *found; *found = (*found)->older)
        if ((*found)->matrix == matrix)
            return FS_OK;
    fs_pool *pool = calloc(1, sizeof *pool);
    if (!pool)
        return FS_OUT_OF_MEMORY(error);
    fs_status status = make_gathering(pool, matrix, found, error);
    for (int s = 0; s < matrix->set_count && status == FS_OK; s++) {
        (*found)->sets[s].kernel = keep_kernel(gl, matrix->sets[s].given.glsl);
        status = (*found)->sets[s].kernel ? FS_OK : FS_OUT_OF_MEMORY(error);
    }
    if (status != FS_OK) {
        free_pool(pool);
        return status;
    }
    (*found)->older = gl->newest_gathering;
    gl->newest_gathering = *found;
    return FS_OK;
}

static fs_status apply_elements(fs_gl_device *gl, fs_matrix *matrix, gathering *gathered, int s,
                                fs_vector *x, fs_error *error)
{
    const fs_layout *layout = matrix->sets[s].given.layout;
    device_set *set = &gathered->sets[s];
    fs_dispatch dispatch;
    fs_dispatch_begin(&dispatch, fs_generate_elements);
    dispatch.form.pass.width = (int8_t)layout->width;
    dispatch.form.element_nodes = layout->rows.length;
    dispatch.form.kernel = set->kernel;
    fs_dispatch_add(&dispatch, "rows", FS_NONE, FS_READS_INDICES, &set->rows);
    fs_dispatch_add(&dispatch, "data_start", FS_NONE, FS_READS_INDICES, &set->data_start);
    fs_dispatch_add(&dispatch, "data", FS_NONE, FS_READS_FLOATS, &matrix->sets[s].data);
    fs_dispatch_add(&dispatch, "x", FS_NONE, FS_READS_FLOATS, &x->values);
    fs_dispatch_add(&dispatch, "results", FS_NONE, FS_WRITES_FLOATS,
                    &gathered->results[x->columns > 1]);
    dispatch.integers[0] = layout->rows.count;
    dispatch.integers[1] = fs_column_bits(x->columns);
    dispatch.integers[2] = set->first_result;
    dispatch.group_count = fs_groups_for((int64_t)layout->rows.count * x->columns);
    return fs_dispatch_run(&gl->dispatcher, &dispatch, error);
}

static fs_status apply_full(fs_gl_device *gl, fs_matrix *matrix, fs_vector *x, fs_error *error)
{
    const fs_full_layout layout = matrix->layout;
    const bool transposed = matrix->kind == FS_FULL_TRANSPOSED;
    fs_vector *slots = fs_work_with(&matrix->slots, 1);
    if (!slots->values.host)
        return FS_OUT_OF_MEMORY(error);
    fs_dispatch dispatch;
    fs_dispatch_begin(&dispatch, fs_generate_full);
    dispatch.form.matrices[0].kind = matrix->kind;
    fs_dispatch_add(&dispatch, "values", FS_NONE, FS_READS_QUADS, fs_full_values(matrix));
    fs_dispatch_add(&dispatch, "x", FS_NONE, transposed ? FS_READS_FLOATS : FS_READS_QUADS,
                    &x->values);
    fs_dispatch_add(&dispatch, "slots", FS_NONE, FS_WRITES_FLOATS, &slots->values);
    const GLint integers[FS_INTEGER_COUNT] = {layout.rows,
                                              0,
                                              layout.quads,
                                              layout.across,
                                              layout.span,
                                              layout.segments,
                                              transposed ? matrix->rows : matrix->columns};
    memcpy(dispatch.integers, integers, sizeof integers);
    dispatch.group_count =
        layout.segments * (transposed ? (layout.quads - 1) / layout.across + 1
                                      : fs_groups_for((int64_t)layout.rows * layout.across));
    return fs_dispatch_run(&gl->dispatcher, &dispatch, error);
}

fs_status fs_gl_partial_sums(fs_gl_device *gl, fs_matrix *matrix, fs_vector *x, fs_row_arrays *rows,
                             fs_error *error)
{
    if (fs_matrix_is_full(matrix)) {
        *rows = (fs_row_arrays){&matrix->slots.single.values};
        return apply_full(gl, matrix, x, error);
    }
    gathering *gathered = NULL;
    FS_TRY(find_gathering(gl, matrix, &gathered, error));
    *rows = (fs_row_arrays){&gathered->results[x->columns > 1], &gathered->row_start,
                            &gathered->row_results};
    for (int s = 0; s < matrix->set_count; s++)
        FS_TRY(apply_elements(gl, matrix, gathered, s, x, error));
    return FS_OK;
}

void fs_gl_drop_gatherings(fs_gl_device *gl, const fs_pool *pool)
{
    for (gathering **link = &gl->newest_gathering; *link;) {
        gathering *each = *link;
        if (pool && !fs_pool_owns(pool, each->matrix)) {
            link = &each->older;
            continue;
        }
        *link = each->older;
        fs_gl_storage_drop(&gl->dispatcher.storage, each->pool);
        free_pool(each->pool);
    }
}
