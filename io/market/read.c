#include "io/market/read.h"

#include "base/lists.h"
#include "base/printable.h"
#include "mesh/read/scanner.h"

#include <inttypes.h>
#include <string.h>

#define BANNER "%%MatrixMarket matrix coordinate real general"

// Parts of the file are counted, and then parsed, side by side.
enum { PARTS = 256, LONGEST_QUOTE = 60 };

typedef struct {
    const fs_file *file;
    const char *end;
    bool is_array, is_pattern;
    int64_t promised; // lines of entries
    fs_market_matrix *matrix;
} reader;

static const char *next_line(const char *at, const char *end)
{
    const char *line_end = memchr(at, '\n', (size_t)(end - at));
    return line_end ? line_end + 1 : end;
}

// The first word of the first line from here on that is neither blank nor a comment.
static const char *find_data(const char *at, const char *end)
{
    while ((at = fs_skip_blanks(at)) < end && (*at == '\n' || *at == '%'))
        at = next_line(at, end);
    return FS_MIN(at, end);
}

static fs_location locate(const reader *r, const char *at)
{
    return fs_scanner_location(&(fs_scanner){r->file, at, r->end});
}

static fs_status refuse_line(const reader *r, const char *at, const char *expected,
                             const char *remedy, fs_error *error)
{
    char found[LONGEST_QUOTE + 1] = {0};
    memcpy(found, at, FS_MIN(strcspn(at, "\r\n"), (size_t)LONGEST_QUOTE));
    return FS_REJECT(error, locate(r, at), "expected %s, not \"%s\"\n%s", expected,
                     fs_printable(found).text, remedy);
}

static fs_status read_banner(reader *r, const char **at, fs_error *error)
{
    if (strncmp(*at, "\x1F\x8B", 2) == 0)
        return FS_REJECT(error, (fs_location){r->file->path},
                         "the file is compressed\nUnpack it with gunzip or tar.");
    if (strncmp(*at, "\xFF\xFE", 2) == 0 || strncmp(*at, "\xFE\xFF", 2) == 0)
        return FS_REJECT(error, (fs_location){r->file->path},
                         "the file is UTF-16 text\nSave it as UTF-8.");
    *at += strncmp(*at, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    *at += strspn(*at, " \t\r\n");
    fs_scanner words = {r->file, *at + strspn(*at, "%"), r->end};
    bool valid = fs_scan_accept(&words, "MatrixMarket") && fs_scan_accept(&words, "matrix");
    r->is_array = fs_scan_accept(&words, "array");
    valid &= r->is_array || fs_scan_accept(&words, "coordinate");
    if (fs_scan_accept(&words, "complex"))
        return FS_REJECT(error, locate(r, *at),
                         "the matrix is complex\nWrite it as a real one of twice the size.");
    r->is_pattern = !r->is_array && fs_scan_accept(&words, "pattern");
    valid &= r->is_pattern || fs_scan_accept(&words, "real") || fs_scan_accept(&words, "double") ||
             fs_scan_accept(&words, "integer") || fs_scan_accept(&words, "unsigned-integer");
    if (fs_scan_accept(&words, "symmetric") || fs_scan_accept(&words, "hermitian"))
        r->matrix->mirror = 1;
    else if (fs_scan_accept(&words, "skew-symmetric"))
        r->matrix->mirror = -1;
    else
        valid &= fs_scan_accept(&words, "general");
    if (!valid || !fs_scan_at_line_end(&words))
        return refuse_line(r, *at, "a Matrix Market banner",
                           "Begin the file with a line such as " BANNER
                           ", and end lines with LF or CR LF.",
                           error);
    *at = words.at;
    return FS_OK;
}

// These return the start of the next word, or NULL once anything is wrong.
static const char *take_integer(const char *at, int64_t least, int64_t most, int64_t *value)
{
    at = at ? fs_parse_integer(at, value) : NULL;
    return at && fs_ends_word(*at) && *value >= least && *value <= most ? fs_skip_blanks(at) : NULL;
}

static const char *take_real(const char *at, double *value)
{
    at = at ? fs_parse_real(at, value) : NULL;
    return at && isfinite(*value) ? fs_skip_blanks(at) : NULL;
}

static bool ends_line(const reader *r, const char *at)
{
    return at && (at == r->end || *at == '\n' || *at == '%');
}

static fs_status read_sizes(reader *r, const char *line, fs_error *error)
{
    fs_market_matrix *matrix = r->matrix;
    int64_t rows = 0, columns = 0;
    const char *at = take_integer(take_integer(line, 1, FS_MOST_MARKET_ROWS, &rows), 1,
                                  FS_MOST_MARKET_ROWS, &columns);
    if (!ends_line(r, r->is_array ? at : take_integer(at, 0, INT64_MAX, &r->promised)))
        return refuse_line(
            r, line,
            r->is_array ? "the numbers of rows and columns"
                        : "the numbers of rows, columns and entries",
            "Rows and columns may number from 1 to 200 million. A comment begins with %.", error);
    if (matrix->mirror && rows != columns)
        return FS_REJECT(error, locate(r, line),
                         "a symmetric matrix must be square\nCall it general in the first line.");
    if (r->is_array)
        r->promised = matrix->mirror ? rows * (rows + matrix->mirror) / 2 : rows * columns;
    if (r->promised > INT32_MAX / (matrix->mirror ? 2 : 1))
        return FS_REJECT(error, locate(r, line),
                         "the matrix has 2^31 entries or more\nGive a smaller one.");
    matrix->rows = (int32_t)rows;
    matrix->columns = (int32_t)columns;
    matrix->count = (int32_t)r->promised;
    return FS_OK;
}

// Returns the first line that is wrong, or NULL.
static const char *read_part(const reader *r, const char *line, const char *end,
                             fs_market_entry *entry)
{
    for (; (line = find_data(line, end)) < end; entry++) {
        int64_t row = 1, column = 1;
        const char *at = line;
        if (!r->is_array)
            at = take_integer(take_integer(at, 1, r->matrix->rows, &row), 1, r->matrix->columns,
                              &column);
        *entry = (fs_market_entry){(int32_t)(row - 1), (int32_t)(column - 1), 1};
        at = r->is_pattern ? at : take_real(at, &entry->value);
        if (!ends_line(r, at))
            return line;
        line = at;
    }
    return NULL;
}

static fs_status refuse_entry(const reader *r, const char *line, fs_error *error)
{
    char remedy[200];
    snprintf(remedy, sizeof remedy,
             "Rows count from 1 to %d and columns from 1 to %d; values are finite, with a decimal "
             "point.",
             r->matrix->rows, r->matrix->columns);
    return refuse_line(r, line,
                       r->is_array     ? "one value"
                       : r->is_pattern ? "a row and a column"
                                       : "a row, a column and a value",
                       remedy, error);
}

static fs_status read_entries(fs_pool *pool, const reader *r, const char *begin, fs_error *error)
{
    const char *starts[PARTS + 1] = {begin}, *faults[PARTS];
    int64_t firsts[PARTS + 1] = {0};
    for (int p = 1; p <= PARTS; p++) {
        const char *even = begin + (r->end - begin) * p / PARTS;
        starts[p] = even <= starts[p - 1] ? starts[p - 1] : next_line(even, r->end);
    }
#pragma omp parallel for schedule(dynamic)
    for (int p = 0; p < PARTS; p++) {
        int64_t count = 0;
        for (const char *at = starts[p], *end = starts[p + 1]; (at = find_data(at, end)) < end;
             at = next_line(at, end))
            count++;
        firsts[p + 1] = count;
    }
    for (int p = 0; p < PARTS; p++)
        firsts[p + 1] += firsts[p];
    r->matrix->entries = FS_NEW(pool, fs_market_entry, firsts[PARTS]);
    FS_CHECK_MEMORY(pool, error);
#pragma omp parallel for schedule(dynamic)
    for (int p = 0; p < PARTS; p++)
        faults[p] = read_part(r, starts[p], starts[p + 1], r->matrix->entries + firsts[p]);
    for (int p = 0; p < PARTS; p++)
        if (faults[p])
            return refuse_entry(r, faults[p], error);
    if (firsts[PARTS] != r->promised)
        return FS_REJECT(error, locate(r, begin - 1),
                         "this line calls for %" PRId64 " entries, and the file has %" PRId64
                         "\nCorrect the line, or copy the file again if it is cut short.",
                         r->promised, firsts[PARTS]);
    return FS_OK;
}

// An array runs down its columns, from the diagonal or just below it if it has a mirror image.
static void place_array(fs_market_matrix *matrix)
{
    fs_market_entry *entry = matrix->entries;
    for (int32_t column = 0; column < matrix->columns; column++)
        for (int32_t row = matrix->mirror ? column + (matrix->mirror < 0) : 0; row < matrix->rows;
             row++, entry++)
            *entry = (fs_market_entry){row, column, entry->value};
}

// With both triangles, the entries may be meant once or twice.
static fs_status check_triangle(const fs_market_matrix *matrix, fs_error *error)
{
    bool below = false, above = false, on = false;
#pragma omp parallel for reduction(|| : below, above, on)
    for (int32_t k = 0; k < matrix->count; k++) {
        const fs_market_entry *entry = &matrix->entries[k];
        below = below || entry->row > entry->column;
        above = above || entry->row < entry->column;
        on = on || (entry->row == entry->column && entry->value != 0);
    }
    if ((below && above) || (on && matrix->mirror < 0))
        return FS_REJECT(error, (fs_location){matrix->path},
                         "the matrix is called %ssymmetric, but has entries %s\nList one triangle "
                         "only, or call it general in the first line.",
                         matrix->mirror < 0 ? "skew-" : "",
                         below && above ? "on both sides of the diagonal" : "on the diagonal");
    return FS_OK;
}

fs_status fs_market_parse(fs_pool *pool, const fs_file *file, fs_market_matrix *matrix,
                          fs_error *error)
{
    *matrix = (fs_market_matrix){file->path};
    reader r = {file, file->bytes + file->size, .matrix = matrix};
    const char *at = file->bytes;
    FS_TRY(read_banner(&r, &at, error));
    at = find_data(at, r.end);
    FS_TRY(read_sizes(&r, at, error));
    FS_TRY(read_entries(pool, &r, next_line(at, r.end), error));
    if (r.is_array)
        place_array(matrix);
    return matrix->mirror ? check_triangle(matrix, error) : FS_OK;
}

fs_status fs_market_read(fs_pool *pool, const char *path, fs_market_matrix *matrix, fs_error *error)
{
    FS_SCRATCH(scratch);
    fs_file file;
    FS_TRY(fs_file_read(&scratch, path, (fs_location){0}, &file, error));
    file.path = path; // the matrix names it in later messages
    return fs_market_parse(pool, &file, matrix, error);
}

// Place k holds entry k, and place count + k its mirror image, which on the diagonal is zero.
static fs_market_entry entry_at(const fs_market_matrix *matrix, fs_index place)
{
    if (place < matrix->count)
        return matrix->entries[place];
    const fs_market_entry entry = matrix->entries[place - matrix->count];
    return (fs_market_entry){entry.column, entry.row,
                             entry.row == entry.column ? 0 : matrix->mirror * entry.value};
}

static fs_index place_count(const fs_market_matrix *matrix)
{
    return matrix->mirror ? 2 * matrix->count : matrix->count;
}

fs_status fs_market_to_csr(fs_pool *pool, const fs_market_matrix *matrix, fs_csr *csr,
                           fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_index count = place_count(matrix);
    if (count < matrix->rows)
        return FS_FAIL(
            error, FS_NO_ANSWER,
            "%s: the matrix is singular: it has fewer entries than rows\nGive each row an entry.",
            matrix->path);
    fs_lists rows = {count, .items = FS_NEW(&scratch, fs_index, count), .length = 1}, places;
    double *values = FS_NEW(pool, double, count);
    FS_CHECK_MEMORY(&scratch, error);
    FS_CHECK_MEMORY(pool, error);
#pragma omp parallel for
    for (fs_index k = 0; k < count; k++)
        rows.items[k] = entry_at(matrix, k).row;
    FS_TRY(fs_lists_transpose(pool, &rows, matrix->rows, &places, NULL, error));
#pragma omp parallel for
    for (fs_index k = 0; k < count; k++) {
        const fs_market_entry entry = entry_at(matrix, places.items[k]);
        places.items[k] = entry.column;
        values[k] = entry.value;
    }
    *csr = (fs_csr){matrix->rows, matrix->columns, places.start, places.items, values};
    return FS_OK;
}

fs_status fs_market_to_dense(fs_pool *pool, const fs_market_matrix *matrix, double **values,
                             fs_error *error)
{
    if ((int64_t)matrix->rows * matrix->columns > INT32_MAX)
        return FS_REJECT(error, (fs_location){matrix->path},
                         "the columns hold 2^31 numbers or more\nGive fewer at a time.");
    *values = FS_NEW(pool, double, (size_t)matrix->rows * matrix->columns);
    FS_CHECK_MEMORY(pool, error);
    for (fs_index k = 0; k < place_count(matrix); k++) {
        const fs_market_entry entry = entry_at(matrix, k);
        (*values)[(size_t)entry.column * matrix->rows + entry.row] += entry.value;
    }
    return FS_OK;
}
