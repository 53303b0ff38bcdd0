#include "sparse/cpu/products.h"

#define NUMBER float
#define KERNEL fs_float_kernel
#include "sparse/cpu/pieces_template.h"

// A column of a block fills the front of a SIMD register; the lanes behind it read on into the next
// column, and what they give is overwritten by the next row.
typedef float narrow __attribute__((vector_size(16), aligned(4), may_alias));
typedef float wide __attribute__((vector_size(32), aligned(4), may_alias));

typedef struct {
    const fs_matrix *matrix;
    const float *x;
    fs_index first, count;
    float *y;
} strip;

#define COLUMN narrow
#define MULTIPLY_ROWS multiply_narrow_rows
#include "sparse/cpu/rows_template.h"
#define COLUMN wide
#define MULTIPLY_ROWS multiply_wide_rows
#include "sparse/cpu/rows_template.h"

FS_SPECIALISED void multiply_rows(strip s, fs_matrix_kind kind, int height, int width,
                                  int differenced, int components)
{
    if (height * components <= 4)
        multiply_narrow_rows(s, kind, height, width, differenced, components);
    else
        multiply_wide_rows(s, kind, height, width, differenced, components);
}

FS_SIMD_CLONES static void multiply_stored(strip s, int components)
{
    const fs_matrix *a = s.matrix;
#define SPECIALISE(KIND, HEIGHT, WIDTH, DIFFERENCED, COMPONENTS)                                   \
    if (a->kind == (KIND) && a->height == (HEIGHT) && a->width == (WIDTH) &&                       \
        a->differenced == (DIFFERENCED) && components == (COMPONENTS)) {                           \
        multiply_rows(s, KIND, HEIGHT, WIDTH, DIFFERENCED, COMPONENTS);                            \
        return;                                                                                    \
    }
    SPECIALISE(FS_SPARSE, 1, 1, 0, 3)
    SPECIALISE(FS_SPARSE, 3, 3, 3, 1)
    SPECIALISE(FS_SPARSE, 3, 3, 0, 1)
    SPECIALISE(FS_SPARSE, 3, 6, 0, 1)
    SPECIALISE(FS_SPARSE, 6, 3, 0, 1)
    SPECIALISE(FS_SPARSE, 6, 6, 0, 1)
    SPECIALISE(FS_SPARSE, 6, 6, 3, 1)
    SPECIALISE(FS_DENSE, 3, 3, 0, 1)
    SPECIALISE(FS_DENSE, 6, 6, 0, 1)
    SPECIALISE(FS_BLOCK_DIAGONAL, 3, 3, 0, 1)
    SPECIALISE(FS_BLOCK_DIAGONAL, 6, 6, 0, 1)
    multiply_rows(s, a->kind, a->height, a->width, a->differenced, components);
}

void fs_cpu_multiply_chunk(const fs_matrix *matrix, fs_index chunk, const float *x)
{
    multiply_chunk(matrix->pieces, matrix->kernel.on_cpu, matrix->values.host, chunk, x,
                   matrix->slots);
}

void fs_cpu_multiply_strip(const fs_matrix *matrix, int width, const float *x, fs_index first,
                           fs_index count, float *y)
{
    if (matrix->kind == FS_PIECES)
        gather_slots(matrix->pieces, matrix->slots, first, count, y);
    else
        multiply_stored((strip){matrix, x, first, count, y}, width / matrix->height);
}
