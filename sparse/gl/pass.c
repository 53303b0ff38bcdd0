#include "sparse/gl/pass.h"

#include "sparse/gl/generate.h"
#include "sparse/gl/partial_sums.h"

#include <string.h>

enum { SLICES_PER_LANE = 2, SECTOR = 4 };

// So many invocations keep a GPU busy; a software renderer needs far fewer.
enum { BUSY_INVOCATIONS = 1 << 18, BUSY_SOFTWARE_INVOCATIONS = 1 << 8 };

// A pass without matrices gives each of about this many groups one long run of quads. With more
// groups than it holds at once, an H100 loses a third of its bandwidth.
enum { BUSY_GROUPS = 1024, STREAM_QUADS = 2 };

// Mesa's software renderer silently ends a shader's loops after 65,535 rounds.
enum { LONGEST_ROW = 1 << 19 };

// Long rows come in small matrices, where one invocation a row would leave the GPU idle. And the
// lanes of a row should read at least a SECTOR of neighbouring numbers.
static int lanes_per_row(const fs_gl_device *gl, const fs_pass *pass)
{
    const int busy = gl->context.description.kind == FS_GL_SOFTWARE ? BUSY_SOFTWARE_INVOCATIONS
                                                                    : BUSY_INVOCATIONS;
    int lanes = 1;
    for (int m = 0; m < pass->form.matrix_count; m++) {
        const fs_matrix *matrix = pass->matrices[m];
        if (matrix->kind == FS_ELEMENTS || matrix->kind == FS_BLOCK_DIAGONAL)
            continue;
        const int64_t slices = (int64_t)fs_matrix_row_length(matrix) * matrix->width;
        while (lanes * pass->columns < FS_GROUP_SIZE && SLICES_PER_LANE * lanes < slices &&
               (lanes == 1 ||
                (lanes * matrix->height * pass->columns < SECTOR &&
                 2 * SLICES_PER_LANE * lanes < slices) ||
                (int64_t)pass->rows * lanes * pass->columns < busy))
            lanes *= 2;
    }
    return lanes;
}

static fs_status add_matrix(fs_gl_device *gl, const fs_pass *pass, int m, fs_dispatch *dispatch,
                            fs_error *error)
{
    fs_matrix *matrix = pass->matrices[m];
    fs_row_arrays rows = {&matrix->values, &matrix->row_start, &matrix->block_columns};
    if ((int64_t)matrix->longest_row * matrix->width > LONGEST_ROW)
        return FS_FAIL(
            error, FS_MACHINE_FAILED,
            "a matrix's row has more than %d entries, too many for the GPU\nUse --backend cpu.",
            LONGEST_ROW);
    for (int p = 0; p < pass->form.product_count && fs_matrix_has_one_product(matrix); p++)
        if (pass->form.products[p].matrix == m)
            FS_TRY(fs_gl_partial_sums(gl, matrix, pass->vectors[pass->form.products[p].vector],
                                      &rows, error));

    dispatch->form.matrices[m].kind = matrix->kind;
    dispatch->form.matrices[m].width = matrix->kind == FS_ELEMENTS ? 1 : matrix->width;
    dispatch->form.matrices[m].differenced = matrix->differenced;
    dispatch->form.matrices[m].scalar_blocks =
        matrix->kind == FS_ELEMENTS ||
        (fs_matrix_has_scalar_blocks(matrix) && matrix->differenced == 0);
    dispatch->form.matrices[m].has_long_rows =
        matrix->longest_row > FS_LONG_ROW &&
        lanes_per_row(gl, pass) * pass->columns < FS_GROUP_SIZE / 4;
    dispatch->integers[3 + m] =
        fs_matrix_is_full(matrix) ? matrix->layout.segments : matrix->columns;
    fs_dispatch_add(dispatch, "values", m, FS_READS_FLOATS, rows.values);
    if (matrix->kind == FS_SPARSE || matrix->kind == FS_ELEMENTS) {
        fs_dispatch_add(dispatch, "start", m, FS_READS_INDICES, rows.row_start);
        fs_dispatch_add(dispatch, "columns", m, FS_READS_INDICES, rows.columns);
    }
    if (matrix->differenced > 0)
        fs_dispatch_add(dispatch, "sums", m, FS_READS_FLOATS, &matrix->row_sums);

    return FS_OK;
}

static fs_status reserve_group_sums(fs_gl_device *gl, size_t count, fs_error *error)
{
    if (gl->group_sums && gl->group_sums->count >= count)
        return FS_OK;
    // Waiting dispatches may still need the smaller ones.
    gl->group_sums = FS_NEW(&gl->sums_pool, fs_array, 1);
    FS_CHECK_MEMORY(&gl->sums_pool, error);
    gl->group_sums->count = 2 * count;
    return FS_OK;
}

static fs_status finish_sum(fs_gl_device *gl, int part, fs_index group_count, fs_scalar *target,
                            bool is_norm, fs_error *error)
{
    fs_dispatch dispatch;
    fs_dispatch_begin(&dispatch, fs_generate_finish_sum);
    fs_dispatch_add(&dispatch, "group_sums", FS_NONE, FS_READS_FLOATS, gl->group_sums);
    fs_dispatch_add(&dispatch, "scalar", FS_NONE, FS_WRITES_FLOATS, &target->values);
    const int columns = (int)target->values.count;
    dispatch.integers[0] = part * group_count;
    dispatch.integers[1] = fs_column_bits(columns);
    dispatch.integers[2] = group_count;
    dispatch.integers[3] = is_norm;
    dispatch.group_count = columns;
    return fs_dispatch_run(&gl->dispatcher, &dispatch, error);
}

static bool reads_scalar(const fs_pass_form *form, int place)
{
    for (int s = 0; s < form->statement_count; s++)
        for (int t = 0; t < form->statements[s].term_count; t++)
            if (form->statements[s].terms[t].numerator == place ||
                form->statements[s].terms[t].denominator == place)
                return true;
    return false;
}

// Chooses how invocations share the rows.
static void lay_out(const fs_gl_device *gl, const fs_pass *pass, fs_dispatch *dispatch)
{
    dispatch->integers[1] = fs_column_bits(pass->columns);
    dispatch->form.streams = pass->form.matrix_count == 0 && pass->columns == 1;
    if (dispatch->form.streams) {
        const int64_t length = (int64_t)pass->rows * pass->form.width,
                      quads = (length + FS_QUAD - 1) / FS_QUAD;
        const int rounds = 1 + fs_groups_for(quads / STREAM_QUADS) / BUSY_GROUPS,
                  own = rounds * STREAM_QUADS;
        dispatch->form.pass.width = (int8_t)(FS_QUAD * STREAM_QUADS);
        dispatch->integers[0] = (GLint)quads;
        dispatch->integers[2] = rounds;
        dispatch->integers[3] = (GLint)length;
        dispatch->group_count = fs_groups_for((quads + own - 1) / own);
        return;
    }
    const int lanes = lanes_per_row(gl, pass);
    dispatch->form.shared_rows = lanes > 1;
    dispatch->integers[0] = pass->rows;
    dispatch->integers[2] = lanes;
    dispatch->group_count = fs_groups_for((int64_t)pass->rows * lanes * pass->columns);
}

fs_status fs_gl_run(fs_device *device, const fs_pass *pass, fs_error *error)
{
    fs_gl_device *gl = (fs_gl_device *)device;
    const fs_pass_form *form = &pass->form;
    const fs_statement_form *sums[FS_PASS_STATEMENTS];
    int sum_count = 0;
    for (int s = 0; s < form->statement_count; s++)
        if (form->statements[s].is_inner_product)
            sums[sum_count++] = &form->statements[s];

    fs_dispatch dispatch;
    fs_dispatch_begin(&dispatch, fs_generate_pass);
    dispatch.form.pass = *form;
    lay_out(gl, pass, &dispatch);
    memcpy(dispatch.factors, pass->factors, sizeof dispatch.factors);

    for (int m = 0; m < form->matrix_count; m++)
        FS_TRY(add_matrix(gl, pass, m, &dispatch, error));
    static const fs_access ACCESS[2][2] = {{FS_READS_FLOATS, FS_WRITES_FLOATS},
                                           {FS_READS_QUADS, FS_WRITES_QUADS}};
    for (int v = 0; v < form->vector_count; v++)
        fs_dispatch_add(&dispatch, "vector", v, ACCESS[dispatch.form.streams][form->written[v]],
                        &((fs_vector *)pass->vectors[v])->values);
    for (int s = 0; s < form->scalar_count; s++)
        if (reads_scalar(form, s))
            fs_dispatch_add(&dispatch, "scalar", s, FS_READS_FLOATS,
                            &((fs_scalar *)pass->scalars[s])->values);
    if (sum_count > 0) {
        FS_TRY(reserve_group_sums(gl, (size_t)sum_count * dispatch.group_count * pass->columns,
                                  error));
        fs_dispatch_add(&dispatch, "group_sums", FS_NONE, FS_WRITES_FLOATS, gl->group_sums);
    }

    FS_TRY(fs_dispatch_run(&gl->dispatcher, &dispatch, error));
    for (int part = 0; part < sum_count; part++)
        FS_TRY(finish_sum(gl, part, dispatch.group_count, pass->scalars[sums[part]->target],
                          sums[part]->is_norm, error));
    return FS_OK;
}

static size_t textures_of(const fs_gl_storage *storage, const fs_matrix *matrix, int columns)
{
    if (fs_matrix_is_full(matrix))
        return fs_gl_segment_count(storage, (size_t)matrix->slots.single.rows);
    size_t values = matrix->values.count, indices = matrix->block_columns.count;
    if (matrix->kind == FS_ELEMENTS) {
        indices = fs_gl_result_count(matrix);
        values = indices * matrix->width * columns;
    }
    const size_t count = fs_gl_segment_count(storage, values);
    if (matrix->kind != FS_SPARSE && matrix->kind != FS_ELEMENTS)
        return count;
    return count + fs_gl_segment_count(storage, indices) +
           fs_gl_segment_count(storage, (size_t)matrix->rows + 1) +
           (matrix->differenced > 0 ? fs_gl_segment_count(storage, matrix->row_sums.count) : 0);
}

bool fs_gl_can_run(const fs_device *device, const fs_pass *pass)
{
    const fs_gl_device *gl = (const fs_gl_device *)device;
    const fs_gl_storage *storage = &gl->dispatcher.storage;
    size_t textures = (size_t)pass->form.scalar_count, blocks = 1;
    for (int v = 0; v < pass->form.vector_count; v++)
        *(pass->form.written[v] ? &blocks : &textures) +=
            fs_gl_segment_count(storage, ((const fs_vector *)pass->vectors[v])->values.count);
    for (int m = 0; m < pass->form.matrix_count; m++)
        textures += textures_of(storage, pass->matrices[m], pass->columns);
    return textures <= (size_t)gl->most_textures && blocks <= (size_t)gl->most_blocks;
}
