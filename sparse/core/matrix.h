// Matrices in float, as expressions use them on any device.
#pragma once

#include "base/numeric/block_matrix.h"
#include "sparse/core/elements.h"
#include "sparse/core/full.h"

typedef enum {
    FS_SPARSE,
    FS_DENSE, // of blocks, and small
    FS_BLOCK_DIAGONAL,
    FS_ELEMENTS,
    FS_FULL, // see sparse/core/full.h; it takes vectors of width 1 and one column
    FS_FULL_TRANSPOSED,
    FS_COMPOSED,
} fs_matrix_kind;

// A set of elements in float. The CPU's slots of all sets lie in one array.
typedef struct {
    fs_elements given;
    fs_array data;
    fs_index first_slot;
} fs_rounded_set;

struct fs_matrix {
    fs_matrix_kind kind;
    fs_index rows, columns; // of blocks
    int height, width;      // of a block; 1 x 1 blocks scale all components of a wider vector alike
    fs_array values;        // block after block, each column by column
    fs_array row_start, block_columns; // FS_SPARSE
    fs_index longest_row;
    fs_index
        first_row; // if not 0, the arrays hold that many rows before this one's; for the CPU only

    // Difference form: y_i = sum_j A_ij (x_j - x_i) + (sum_j A_ij) x_i in the first `differenced`
    // components. The row sums are formed in double, so rounding cannot stiffen a constant vector.
    int differenced;
    fs_array row_sums; // height x differenced for each row, column by column

    int set_count; // FS_ELEMENTS
    fs_rounded_set *sets;
    fs_work_vector slots; // partial sums: the CPU's of elements, and any device's of a full matrix

    fs_full_layout layout;

    // FS_COMPOSED: queues the statements of a product and returns the vector that will hold it.
    fs_vector *(*compose)(void *context, fs_device *device, fs_vector *x);
    void *context;
    int part_count; // the matrices that those statements use
    struct fs_matrix *parts;

    struct fs_matrix *stored;     // what a shared matrix is made of, or NULL
    struct fs_matrix *transposed; // NULL until it is asked for
};

// A rounded copy. Only a square matrix can be differenced.
fs_status fs_matrix_from_blocks(fs_pool *pool, const fs_block_matrix *source, int differenced,
                                fs_matrix *matrix, fs_error *error);

// From rows x columns blocks; entry (i, j) is entries[i * row_step + j * column_step].
fs_status fs_matrix_from_dense(fs_pool *pool, fs_index rows, fs_index columns, int block_size,
                               const double *entries, size_t row_step, size_t column_step,
                               fs_matrix *matrix, fs_error *error);

// The block-diagonal matrix of the pseudo-inverses of symmetric blocks.
fs_status fs_matrix_from_inverses(fs_pool *pool, fs_index rows, int block_size,
                                  const double *blocks, fs_matrix *matrix, fs_error *error);

// Rounds the data, and borrows the rest.
fs_status fs_matrix_from_elements(fs_pool *pool, int set_count, const fs_elements sets[],
                                  fs_matrix *matrix, fs_error *error);

// FS_FULL, from entries that lie row by row.
fs_status fs_matrix_from_rows(fs_pool *pool, fs_index rows, fs_index columns, const double *entries,
                              fs_matrix *matrix, fs_error *error);

// Sets matrix->transposed, for a sparse or full matrix of scalars, shared or not.
fs_status fs_matrix_transpose(fs_pool *pool, fs_matrix *matrix, fs_error *error);

// Copies the values of a matrix with the same pattern, and keeps any room that the device has for
// them. False if the pattern differs.
bool fs_matrix_take_values(fs_device *device, fs_matrix *matrix, const fs_matrix *from);

// A view of some rows of a sparse or full matrix. Unless they are the first, it is for the CPU.
fs_matrix fs_matrix_rows(fs_pool *pool, const fs_matrix *matrix, fs_index first, fs_index count);

static inline bool fs_matrix_is_full(const fs_matrix *matrix)
{
    return matrix->kind == FS_FULL || matrix->kind == FS_FULL_TRANSPOSED;
}

// A transpose reads those of its matrix.
static inline fs_array *fs_full_values(const fs_matrix *matrix)
{
    const fs_matrix *owner = matrix->kind == FS_FULL ? matrix : matrix->transposed;
    return (fs_array *)&(owner->stored ? owner->stored : owner)->values;
}

// Whether a product passes through room of the matrix's own, which holds one at a time.
static inline bool fs_matrix_has_one_product(const fs_matrix *matrix)
{
    return matrix->kind == FS_ELEMENTS || matrix->kind == FS_COMPOSED || fs_matrix_is_full(matrix);
}

static inline bool fs_matrix_has_scalar_blocks(const fs_matrix *matrix)
{
    return matrix->height == 1 && matrix->width == 1;
}

// Blocks in an average row, for choosing how to share out the work.
static inline fs_index fs_matrix_row_length(const fs_matrix *matrix)
{
    if (matrix->kind == FS_SPARSE)
        return (fs_index)(matrix->block_columns.count / (size_t)FS_MAX(matrix->rows, 1));
    if (fs_matrix_is_full(matrix))
        return matrix->layout.segments;
    return matrix->kind == FS_DENSE ? matrix->columns : 1;
}
