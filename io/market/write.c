#include "io/market/write.h"

#include "mesh/write/text.h"

#include <string.h>

static fs_status write_head(fs_output *output, const char *start, const char *comment,
                            fs_error *error)
{
    FS_TRY(fs_write_text(output, error, "%s" FESOLVE_VERSION "\n", start));
    fs_output_write(output, comment, strlen(comment));
    return FS_OK;
}

static char *put_value(const void *context, fs_index row, char *text)
{
    return fs_put_real(text, ((const double *)context)[row], FS_ROUND_TRIP_DIGITS);
}

fs_status fs_market_write_array(fs_output *output, const char *comment, fs_index rows, int count,
                                double *const columns[], fs_error *error)
{
    FS_TRY(write_head(output, FS_MARKET_ARRAY, comment, error));
    FS_TRY(fs_write_text(output, error, "%d %d\n", rows, count));
    for (int c = 0; c < count; c++)
        FS_TRY(fs_write_rows(output, rows, 1, put_value, columns[c], error));
    return FS_OK;
}

typedef struct {
    const fs_block_matrix *matrix;
    double factor;
    fs_index *block_rows; // of each block
} triangle;

static bool is_listed(const triangle *t, fs_index block, int entry)
{
    const fs_index row = t->block_rows[block], column = t->matrix->pattern.items[block];
    const int size = t->matrix->height;
    return (column < row || (column == row && entry % size <= entry / size)) &&
           fs_block(t->matrix, block)[entry] != 0;
}

// A line for each entry.
static char *put_block(const void *context, fs_index block, char *text)
{
    const triangle *t = context;
    const int size = t->matrix->height;
    char *end = text;
    for (int entry = 0; entry < size * size; entry++) {
        if (!is_listed(t, block, entry))
            continue;
        if (end > text)
            end[-1] = '\n';
        end = fs_put_integer(end, (int64_t)t->block_rows[block] * size + entry / size + 1);
        end =
            fs_put_integer(end, (int64_t)t->matrix->pattern.items[block] * size + entry % size + 1);
        end = fs_put_real(end, t->factor * fs_block(t->matrix, block)[entry], FS_ROUND_TRIP_DIGITS);
    }
    return end;
}

fs_status fs_market_write_symmetric(fs_output *output, const char *comment,
                                    const fs_block_matrix *matrix, double factor, fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_lists *pattern = &matrix->pattern;
    const fs_index blocks = pattern->start[pattern->count];
    const int size = matrix->height;
    const triangle t = {matrix, factor, FS_NEW(&scratch, fs_index, blocks)};
    FS_CHECK_MEMORY(&scratch, error);
    long count = 0;
#pragma omp parallel for reduction(+ : count)
    for (fs_index row = 0; row < pattern->count; row++)
        for (fs_index k = pattern->start[row]; k < pattern->start[row + 1]; k++) {
            t.block_rows[k] = row;
            for (int entry = 0; entry < size * size; entry++)
                count += is_listed(&t, k, entry);
        }
    FS_TRY(write_head(output, FS_MARKET_SYMMETRIC, comment, error));
    FS_TRY(fs_write_text(output, error, "%d %d %ld\n", pattern->count * size, pattern->count * size,
                         count));
    return fs_write_rows(output, blocks, 3 * size * size, put_block, &t, error);
}
