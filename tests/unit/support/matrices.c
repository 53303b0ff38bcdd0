#include "tests/unit/support/matrices.h"

int random_below(uint64_t *seed, int limit)
{
    return (int)(random_uniform(seed) * limit);
}

double *random_numbers(uint64_t *seed, size_t count)
{
    double *numbers = FS_NEW(&test_pool, double, count);
    for (size_t i = 0; i < count; i++)
        numbers[i] = 2 * random_uniform(seed) - 1;
    return numbers;
}

fs_lists random_lists(uint64_t *seed, fs_index count, fs_index target_count, int length)
{
    fs_lists lists = {count, FS_NEW(&test_pool, fs_index, count + 1),
                      FS_NEW(&test_pool, fs_index, 2 * count * length)};
    for (fs_index i = 0; i < count; i++) {
        const int wanted = random_below(seed, 2 * length + 1), own = FS_MIN(wanted, target_count);
        for (int k = 0; k < own; k++) {
            const fs_index first = k * target_count / own, end = (k + 1) * target_count / own;
            lists.items[lists.start[i] + k] = first + random_below(seed, end - first);
        }
        lists.start[i + 1] = lists.start[i] + own;
    }
    return lists;
}

fs_block_matrix random_blocks(uint64_t *seed, fs_index rows, fs_index columns, int height,
                              int width, int length)
{
    const fs_lists pattern = random_lists(seed, rows, columns, length);
    return (fs_block_matrix){pattern, columns, height, width,
                             random_numbers(seed, (size_t)pattern.start[rows] * height * width)};
}

fs_block_matrix poisson_matrix(int side, int block_size, bool held)
{
    static const int STEPS[5][2] = {{0, -1}, {-1, 0}, {0, 0}, {1, 0}, {0, 1}};
    const fs_index rows = side * side;
    const fs_block_matrix matrix = {
        {rows, FS_NEW(&test_pool, fs_index, rows + 1), FS_NEW(&test_pool, fs_index, 5 * rows)},
        rows,
        block_size,
        block_size,
        FS_NEW(&test_pool, double, 5 * rows * block_size * block_size)};
    for (fs_index row = 0, k = 0; row < rows; matrix.pattern.start[++row] = k) {
        const int x = row % side, y = row / side;
        const int diagonal = held ? 4 : (x > 0) + (y > 0) + (x < side - 1) + (y < side - 1);
        for (int s = 0; s < 5; s++) {
            const int i = x + STEPS[s][0], j = y + STEPS[s][1];
            if (i < 0 || j < 0 || i == side || j == side)
                continue;
            for (int c = 0; c < block_size; c++)
                fs_block(&matrix, k)[c * block_size + c] = s == 2 ? diagonal : -1;
            matrix.pattern.items[k++] = j * side + i;
        }
    }
    return matrix;
}

double plain_dot(size_t count, const double *x, const double *y)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += x[i] * y[i];
    return sum;
}

double *multiply_blocks(const fs_block_matrix *matrix, const double *x)
{
    const fs_lists *pattern = &matrix->pattern;
    const int height = matrix->height, width = matrix->width;
    double *y = FS_NEW(&test_pool, double, (size_t)height *(size_t)pattern->count);
    for (fs_index row = 0; row < pattern->count; row++)
        for (fs_index k = pattern->start[row]; k < pattern->start[row + 1]; k++)
            for (int n = 0; n < height * width; n++)
                y[row * height + n / width] +=
                    fs_block(matrix, k)[n] * x[pattern->items[k] * width + n % width];
    return y;
}

void assert_all_near(size_t count, const double *values, const double *expected, double tolerance)
{
    double largest = 0;
    for (size_t i = 0; i < count; i++)
        largest = fmax(largest, fabs(expected[i]));
    for (size_t i = 0; i < count; i++)
        assert_near(values[i], expected[i], tolerance * largest);
}

static test_matrix *new_matrix(size_t most_entries)
{
    test_matrix *made = FS_NEW(&test_pool, test_matrix, 1);
    made->entries = FS_NEW(&test_pool, struct test_entry, most_entries);
    return made;
}

static void add_entry(test_matrix *matrix, size_t row, size_t column, double value)
{
    matrix->entries[matrix->count++] = (struct test_entry){row, column, value};
}

test_matrix *sparse_test_matrix(fs_block_matrix blocks, int width, int differenced)
{
    const fs_lists *pattern = &blocks.pattern;
    const int size = blocks.height * blocks.width, copies = width / blocks.height;
    test_matrix *made = new_matrix((size_t)pattern->start[pattern->count] * size * copies);
    assert_ok(fs_matrix_from_blocks(&test_pool, &blocks, differenced, &made->matrix, &test_error));
    for (fs_index row = 0; row < pattern->count; row++)
        for (fs_index k = pattern->start[row]; k < pattern->start[row + 1]; k++)
            for (int n = 0; n < size; n++)
                for (int c = 0; c < copies; c++)
                    add_entry(made, (row * blocks.height + n / blocks.width) * copies + c,
                              (pattern->items[k] * blocks.width + n % blocks.width) * copies + c,
                              fs_block(&blocks, k)[n]);
    return made;
}

test_matrix *dense_test_matrix(uint64_t *seed, fs_index rows, fs_index columns, int width)
{
    const size_t length = (size_t)columns * width, count = length * rows * width;
    const double *entries = random_numbers(seed, count);
    test_matrix *made = new_matrix(count);
    assert_ok(fs_matrix_from_dense(&test_pool, rows, columns, width, entries, length, 1,
                                   &made->matrix, &test_error));
    for (size_t n = 0; n < count; n++)
        add_entry(made, n / length, n % length, entries[n]);
    return made;
}

// The inverse of I + v v' is I - v v' / (1 + v'v).
test_matrix *diagonal_test_matrix(uint64_t *seed, fs_index rows, int width)
{
    const size_t count = (size_t)rows * width * width;
    const double *v = random_numbers(seed, (size_t)rows * width);
    double *blocks = FS_NEW(&test_pool, double, count);
    test_matrix *made = new_matrix(count);
    for (int first = 0; first < rows * width; first += width) {
        double denominator = 1;
        for (int i = first; i < first + width; i++)
            denominator += v[i] * v[i];
        for (int i = first; i < first + width; i++)
            for (int j = first; j < first + width; j++) {
                blocks[made->count] = (i == j) + v[i] * v[j];
                add_entry(made, i, j, (i == j) - v[i] * v[j] / denominator);
            }
    }
    assert_ok(fs_matrix_from_inverses(&test_pool, rows, width, blocks, &made->matrix, &test_error));
    return made;
}

// A piece is a 3 x 3 matrix that acts on all components of its rows alike.
static void apply_pieces(const float *data, int data_count, float values[][FS_BATCH][FS_SLOT],
                         float results[][FS_BATCH][FS_SLOT])
{
    memset(results, 0, 3 * sizeof *results);
    for (int k = 0; k < data_count; k++)
        for (int lane = 0; lane < FS_BATCH; lane++)
            for (int c = 0; c < FS_SLOT; c++)
                results[k / 3][lane][c] += data[k * FS_BATCH + lane] * values[k % 3][lane][c];
}

static void apply_in_lanes(const float *data, int data_count, float lanes[][FS_SLOT][FS_BATCH])
{
    float results[3][FS_SLOT][FS_BATCH] = {{{0}}};
    for (int k = 0; k < data_count; k++)
        for (int c = 0; c < FS_SLOT; c++)
            for (int lane = 0; lane < FS_BATCH; lane++)
                results[k / 3][c][lane] += data[k * FS_BATCH + lane] * lanes[k % 3][c][lane];
    memcpy(lanes, results, sizeof results);
}

static const char APPLY_PIECE[] = "for (int i = 0; i < 3 * WIDTH; i++) {\n"
                                  "    results[i] = 0.0;\n"
                                  "    for (int b = 0; b < 3; b++)\n"
                                  "        results[i] += DATA(i / WIDTH * 3 + b) *\n"
                                  "                      values[b * WIDTH + i % WIDTH];\n"
                                  "}\n";

static void free_layout(void *layout)
{
    fs_piece_layout_free(layout);
}

test_matrix *pieces_test_matrix(uint64_t *seed, fs_index rows, int width, fs_index piece_count)
{
    const fs_index batches = (piece_count + FS_BATCH - 1) / FS_BATCH;
    fs_index *own_rows = FS_NEW(&test_pool, fs_index, 3 * piece_count),
             *start = FS_NEW(&test_pool, fs_index, batches + 1);
    for (fs_index batch = 0; batch <= batches; batch++)
        start[batch] = 9 * batch;
    for (fs_index k = 0; k < 3 * piece_count; k++)
        own_rows[k] = random_below(seed, rows);
    const double *data = random_numbers(seed, (size_t)batches * 9 * FS_BATCH);
    fs_pieces pieces = {NULL, start, data, NULL, apply_pieces, APPLY_PIECE, apply_in_lanes};
    assert_ok(
        fs_piece_layout_new(piece_count, 3, own_rows, rows, width, &pieces.layout, &test_error));
    fs_on_release(&test_pool, free_layout, pieces.layout);

    test_matrix *made = new_matrix((size_t)piece_count * 9 * width);
    assert_ok(fs_matrix_from_elements(&test_pool, 1, &pieces, &made->matrix, &test_error));
    for (fs_index p = 0; p < piece_count; p++)
        for (int k = 0; k < 9; k++)
            for (int c = 0; c < width; c++)
                add_entry(made, own_rows[3 * p + k / 3] * width + c,
                          own_rows[3 * p + k % 3] * width + c,
                          data[(p / FS_BATCH * 9 + k) * FS_BATCH + p % FS_BATCH]);
    return made;
}

void add_product(const test_matrix *matrix, const double *x, double *y)
{
    for (size_t n = 0; n < matrix->count; n++)
        y[matrix->entries[n].row] += matrix->entries[n].value * x[matrix->entries[n].column];
}
