#include "sparse/cpu/products.h"

#include "sparse/cpu/full.h"
#include "sparse/cpu/lanes.h"

#define NUMBER float
#define KERNEL fs_float_kernel
#include "sparse/cpu/elements_template.h"

// A column of a block fills the front of a SIMD register; the lanes behind it read on into the next
// column, and what they give is overwritten by the next row.
typedef float narrow __attribute__((vector_size(16), aligned(4), may_alias));
typedef float wide __attribute__((vector_size(32), aligned(4), may_alias));

typedef struct {
    const fs_matrix *matrix;
    int columns;
    const float *x;
    fs_index first, count;
    float *y;
} strip;

// The blocks of the strip's row i.
typedef struct {
    size_t begin, end;
} block_range;

FS_SPECIALISED block_range blocks_of_row(strip s, fs_matrix_kind kind, size_t i)
{
    const fs_index *row_start = s.matrix->row_start.host;
    const size_t row = s.first + i, length = kind == FS_DENSE ? (size_t)s.matrix->columns : 1;
    return kind == FS_SPARSE ? (block_range){row_start[row], row_start[row + 1]}
                             : (block_range){row * length, (row + 1) * length};
}

// The row of x that block k multiplies.
FS_SPECIALISED size_t block_column(const fs_index *columns, fs_matrix_kind kind, size_t i,
                                   block_range blocks, size_t k)
{
    return kind == FS_SPARSE ? (size_t)columns[k] : kind == FS_DENSE ? k - blocks.begin : i;
}

#define COLUMN narrow
#define MULTIPLY_ROWS multiply_narrow_rows
#include "sparse/cpu/rows_template.h"
#define COLUMN wide
#define MULTIPLY_ROWS multiply_wide_rows
#include "sparse/cpu/rows_template.h"

// Here the SIMD lanes are the vector's columns.
FS_SPECIALISED void multiply_block_rows(strip s, fs_matrix_kind kind, int height, int width,
                                        int differenced, int components)
{
    const float *values = s.matrix->values.host, *row_sums = s.matrix->row_sums.host;
    const fs_index *columns = s.matrix->block_columns.host;
    const fs_columns *all_x = (const fs_columns *)s.x;
    for (size_t i = 0; i < (size_t)s.count; i++) {
        const size_t row = s.first + i;
        const block_range blocks = blocks_of_row(s, kind, i);
        fs_columns sums[FS_MAX_WIDTH] = {{0}}, own[FS_MAX_WIDTH] = {{0}};
        for (int j = 0; j < differenced; j++) {
            own[j] = all_x[row * width + j];
            for (int c = 0; c < height; c++)
                sums[c] += row_sums[(row * differenced + j) * height + c] * own[j];
        }
        for (size_t k = blocks.begin; k < blocks.end; k++) {
            const fs_columns *x =
                all_x + block_column(columns, kind, i, blocks, k) * width * components;
            const float *block = values + k * height * width;
            for (int j = 0; j < width * components; j++) {
                fs_columns entry = x[j];
                if (j < differenced)
                    entry -= own[j];
                if (components > 1)
                    sums[j] += *block * entry;
                for (int c = 0; c < height && components == 1; c++)
                    sums[c] += block[j * height + c] * entry;
            }
        }
        for (int c = 0; c < height * components; c++)
            ((fs_columns *)s.y)[i * height * components + c] = sums[c];
    }
}

// One column, and blocks of one number.
FS_SPECIALISED void multiply_scalar_rows(strip s, fs_matrix_kind kind, int differenced)
{
    const float *restrict values = s.matrix->values.host, *restrict x = s.x,
                          *row_sums = s.matrix->row_sums.host;
    const fs_index *columns = s.matrix->block_columns.host;
    float *restrict y = s.y;
    for (size_t i = 0; i < (size_t)s.count; i++) {
        const block_range blocks = blocks_of_row(s, kind, i);
        const float own = differenced ? x[s.first + i] : 0;
        float sum = differenced ? own * row_sums[s.first + i] : 0;
        if (kind == FS_BLOCK_DIAGONAL)
            sum = values[blocks.begin] * x[i];
        else
            for (size_t k = blocks.begin; k < blocks.end; k++)
                sum += values[k] * (x[block_column(columns, kind, i, blocks, k)] - own);
        y[i] = sum;
    }
}

FS_SPECIALISED void multiply_rows(strip s, fs_matrix_kind kind, int height, int width,
                                  int differenced, int components)
{
    if (s.columns > 1)
        multiply_block_rows(s, kind, height, width, differenced, components);
    else if (height * width * components == 1)
        multiply_scalar_rows(s, kind, differenced);
    else if (height * components <= 4)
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
    SPECIALISE(FS_SPARSE, 1, 1, 0, 1)
    SPECIALISE(FS_SPARSE, 1, 1, 1, 1)
    SPECIALISE(FS_SPARSE, 3, 3, 3, 1)
    SPECIALISE(FS_SPARSE, 3, 3, 0, 1)
    SPECIALISE(FS_SPARSE, 3, 6, 0, 1)
    SPECIALISE(FS_SPARSE, 6, 3, 0, 1)
    SPECIALISE(FS_SPARSE, 6, 6, 0, 1)
    SPECIALISE(FS_SPARSE, 6, 6, 3, 1)
    SPECIALISE(FS_DENSE, 1, 1, 0, 1)
    SPECIALISE(FS_DENSE, 3, 3, 0, 1)
    SPECIALISE(FS_DENSE, 6, 6, 0, 1)
    SPECIALISE(FS_BLOCK_DIAGONAL, 1, 1, 0, 1)
    SPECIALISE(FS_BLOCK_DIAGONAL, 3, 3, 0, 1)
    SPECIALISE(FS_BLOCK_DIAGONAL, 6, 6, 0, 1)
    multiply_rows(s, a->kind, a->height, a->width, a->differenced, components);
}

// Rows of a block lie too far apart, and in too loose an order, for the processor to foresee.
enum { ELEMENTS_AHEAD = 6, ROWS_AHEAD = 24 };

FS_SPECIALISED void prefetch_row(const fs_columns *row, size_t width)
{
    __builtin_prefetch(row);
    __builtin_prefetch(row + width - 1);
}

enum { ELEMENTS_AT_ONCE = FS_BATCH / FS_COLUMNS };

static fs_columns *block_slots(const fs_matrix *matrix, const fs_rounded_set *set)
{
    return (fs_columns *)matrix->slots.block.values.host + (size_t)set->first_slot * matrix->width;
}

static float *single_slots(const fs_matrix *matrix, const fs_rounded_set *set)
{
    return (float *)matrix->slots.single.values.host + (size_t)set->first_slot * FS_SLOT;
}

FS_SPECIALISED void multiply_elements(const fs_rounded_set *set, size_t length, size_t width,
                                      fs_index chunk, const fs_columns *x, fs_columns *slots)
{
    const fs_layout *layout = set->given.layout;
    const fs_index *slot_start = layout->chunk_start + chunk, *rows = layout->rows.items;
    const float *data = set->data.host;
    slots += slot_start[0] * width;
    memset(slots, 0, (slot_start[1] - slot_start[0]) * width * sizeof *slots);
    _Alignas(64) fs_columns lanes[FS_MAX_NODES_IN_ELEMENT][FS_SLOT][ELEMENTS_AT_ONCE] = {{{{0}}}};
    _Alignas(64) float own_data[FS_MAX_LANES_DATA][ELEMENTS_AT_ONCE][FS_COLUMNS];

    const size_t last = (size_t)layout->rows.count - 1,
                 end = FS_MIN(last + 1, ((size_t)chunk + 1) * FS_CHUNK);
    for (size_t first = (size_t)chunk * FS_CHUNK; first < end; first += ELEMENTS_AT_ONCE) {
        const fs_index *start = set->given.data_start + first / FS_BATCH;
        const size_t data_count = (size_t)(start[1] - start[0]);
        for (size_t p = 0; p < ELEMENTS_AT_ONCE; p++) {
            const size_t element = FS_MIN(first + p, last),
                         ahead = FS_MIN(element + ELEMENTS_AHEAD, last);
            for (size_t a = 0; a < length; a++) {
                prefetch_row(x + rows[ahead * length + a] * width, width);
                for (size_t c = 0; c < width; c++)
                    lanes[a][c][p] = x[rows[element * length + a] * width + c];
            }
            for (size_t k = 0; k < data_count; k++)
                for (size_t c = 0; c < FS_COLUMNS; c++)
                    own_data[k][p][c] = data[(start[0] + k) * FS_BATCH + element % FS_BATCH];
            for (size_t k = element % FS_BATCH; k < data_count; k += FS_BATCH)
                __builtin_prefetch(data + (start[1] + k) * FS_BATCH); // about the next batch's
        }
        set->given.in_lanes(own_data[0][0], (int)data_count, (float(*)[FS_SLOT][FS_BATCH])lanes);
        for (size_t p = 0; p < FS_MIN(ELEMENTS_AT_ONCE, end - first); p++)
            for (size_t a = 0; a < length; a++) {
                fs_columns *sums = slots + layout->slots[(first + p) * length + a] * width;
                for (size_t c = 0; c < width; c++)
                    sums[c] += lanes[a][c][p];
            }
    }
}

FS_SIMD_CLONES static void multiply_block_chunk(const fs_matrix *matrix, const fs_rounded_set *set,
                                                fs_index chunk, const fs_columns *x)
{
    const size_t length = (size_t)set->given.layout->rows.length;
    fs_columns *slots = block_slots(matrix, set);
    if (length == 10 && matrix->width == 3)
        multiply_elements(set, 10, 3, chunk, x, slots);
    else if (matrix->width == 3)
        multiply_elements(set, length, 3, chunk, x, slots);
    else
        multiply_elements(set, length, (size_t)matrix->width, chunk, x, slots);
}

FS_SPECIALISED void gather_rows(const fs_layout *layout, const fs_columns *slots, size_t width,
                                fs_index first, fs_index count, bool adds,
                                fs_columns *restrict sums)
{
    const fs_index *own = layout->first_slots, *further = layout->further_slots.items,
                   *start = layout->further_slots.start, *rows = layout->further_rows;
    const fs_index last_row = layout->row_count - 1, last_further = start[last_row + 1] - 1;
    for (fs_index i = 0; i < count; i++) {
        prefetch_row(slots + own[FS_MIN(first + i + ROWS_AHEAD, last_row)] * width, width);
        for (size_t c = 0; c < width; c++)
            if (adds)
                sums[i * width + c] += slots[own[first + i] * width + c];
            else
                sums[i * width + c] = slots[own[first + i] * width + c];
    }
    for (fs_index k = start[first], end = start[first + count]; k < end; k++) {
        prefetch_row(slots + further[FS_MIN(k + ROWS_AHEAD, last_further)] * width, width);
        for (size_t c = 0; c < width; c++)
            sums[(rows[k] - first) * width + c] += slots[further[k] * width + c];
    }
}

FS_SIMD_CLONES static void gather_block_slots(const fs_matrix *matrix, fs_index first,
                                              fs_index count, fs_columns *sums)
{
    for (int s = 0; s < matrix->set_count; s++) {
        const fs_layout *layout = matrix->sets[s].given.layout;
        const fs_columns *slots = block_slots(matrix, &matrix->sets[s]);
        if (matrix->width == 3 && s == 0)
            gather_rows(layout, slots, 3, first, count, false, sums);
        else
            gather_rows(layout, slots, (size_t)matrix->width, first, count, s > 0, sums);
    }
}

static void gather_single_slots(const fs_matrix *matrix, fs_index first, fs_index count, float *y)
{
    slot_value padded[FS_STRIP];
    for (int s = 0; s < matrix->set_count; s++)
        gather_slots(matrix->sets[s].given.layout, single_slots(matrix, &matrix->sets[s]), first,
                     count, s > 0, padded);
    pack_rows(padded, count, (size_t)matrix->width, y);
}

size_t fs_cpu_product_size(const fs_matrix *matrix)
{
    size_t size = (fs_matrix_is_full(matrix) ? fs_full_values(matrix) : &matrix->values)->count;
    for (int s = 0; s < matrix->set_count; s++)
        size += matrix->sets[s].data.count;
    return size;
}

fs_index fs_cpu_chunk_count(const fs_matrix *matrix)
{
    fs_index count = fs_matrix_is_full(matrix) ? fs_cpu_full_chunk_count(matrix) : 0;
    for (int s = 0; s < matrix->set_count; s++)
        count += fs_chunk_count(matrix->sets[s].given.layout);
    return count;
}

void fs_cpu_multiply_chunk(const fs_matrix *matrix, int columns, fs_index chunk, const float *x)
{
    if (fs_matrix_is_full(matrix)) {
        fs_cpu_multiply_full_chunk(matrix, chunk, x);
        return;
    }
    const fs_rounded_set *set = matrix->sets;
    for (; chunk >= fs_chunk_count(set->given.layout); set++)
        chunk -= fs_chunk_count(set->given.layout);
    if (columns > 1)
        multiply_block_chunk(matrix, set, chunk, (const fs_columns *)x);
    else if (set->given.in_lanes && matrix->width > 2)
        fs_cpu_multiply_in_lanes(set, chunk, x, single_slots(matrix, set));
    else
        multiply_chunk(&set->given, set->given.in_float, set->data.host, chunk, x,
                       single_slots(matrix, set));
}

void fs_cpu_multiply_strip(const fs_matrix *matrix, int width, int columns, const float *x,
                           fs_index first, fs_index count, float *y)
{
    if (fs_matrix_is_full(matrix))
        fs_cpu_gather_full(matrix, first, count, y);
    else if (matrix->kind != FS_ELEMENTS)
        multiply_stored((strip){matrix, columns, x, matrix->first_row + first, count, y},
                        width / matrix->height);
    else if (columns > 1)
        gather_block_slots(matrix, first, count, (fs_columns *)y);
    else
        gather_single_slots(matrix, first, count, y);
}
