// Runs a pass strip by strip, so that its statements meet their operands in the first-level cache.
#include "sparse/core/device.h"
#include "base/simd.h"
#include "sparse/cpu/open.h"
#include "sparse/cpu/products.h"

#include <math.h>
#include <stdlib.h>

// A strip's length depends on the pass alone, so sums do not depend on the number of threads.
enum { LONG_STRIP = FS_STRIP, SHORT_STRIP = 16, STRIP_ROOM = (LONG_STRIP + 1) * FS_MAX_WIDTH };

// Below this many multiplications, waking threads costs more than it saves.
enum { SMALLEST_THREADED = 40000 };

// Loops take this many numbers at once. Lane l always meets column l % columns.
enum { LANES = 16 };
_Static_assert(LANES % FS_COLUMNS == 0, "a column keeps its lanes");

typedef float coefficients[FS_MAX_TERMS][LANES];

typedef struct {
    const fs_pass *pass;
    float *vectors[FS_PASS_VECTORS];
    coefficients coefficients[FS_PASS_STATEMENTS];
    int sum_count;      // of inner products, times columns
    double *strip_sums; // sum_count for each strip
} bound_pass;

// Runs the statement for i = 0 ... length - 1, with lane = i % LANES.
#define FOR_LANES(length, ...)                                                                     \
    {                                                                                              \
        int base = 0;                                                                              \
        for (; base + LANES <= (length); base += LANES)                                            \
            _Pragma("omp simd") for (int lane = 0; lane < LANES; lane++)                           \
            {                                                                                      \
                const int i = base + lane;                                                         \
                __VA_ARGS__;                                                                       \
            }                                                                                      \
        for (int lane = 0, i = base; i < (length); lane++, i++) {                                  \
            __VA_ARGS__;                                                                           \
        }                                                                                          \
    }

// The target may be one of the operands.
FS_SPECIALISED void combine_terms(int term_count, const coefficients factors,
                                  const float *const *operands, int length, float *target){
    FOR_LANES(length,
              {
                  float sum = 0;
                  for (int t = 0; t < term_count; t++)
                      sum += factors[t][lane] * operands[t][i];
                  target[i] = sum;
              })}

FS_SIMD_CLONES static void combine(int term_count, const float (*restrict factors)[LANES],
                                   const float *const *restrict operands, int length, float *target)
{
    if (term_count == 1)
        combine_terms(1, factors, operands, length, target);
    else if (term_count == 2)
        combine_terms(2, factors, operands, length, target);
    else if (term_count == 3)
        combine_terms(3, factors, operands, length, target);
    else
        combine_terms(term_count, factors, operands, length, target);
}

FS_SIMD_CLONES static void combine_in_two(int term_count, const coefficients factors,
                                          const float *const *operands, int length, float *target,
                                          float *remainder)
{
    double sums[STRIP_ROOM];
    for (int i = 0; i < length; i++)
        sums[i] = 0;
    for (int t = 0; t < term_count; t++)
        FOR_LANES(length, sums[i] += (double)factors[t][lane] * operands[t][i])
    for (int i = 0; i < length; i++) {
        const float rounded = (float)sums[i];
        target[i] = rounded;
        remainder[i] = (float)(sums[i] - rounded);
    }
}

FS_SIMD_CLONES static void weigh(const float *weights, const float *x, int length, float *target)
{
#pragma omp simd
    for (int i = 0; i < length; i++)
        target[i] = weights[i] * x[i];
}

// Adds to each column's sum.
FS_SIMD_CLONES static void inner_product(const float *x, const float *y, int length, int columns,
                                         double *sums)
{
    double lanes[LANES] = {0};
    FOR_LANES(length, lanes[lane] += (double)x[i] * y[i])
    for (int lane = 0; lane < LANES; lane++)
        sums[lane & (columns - 1)] += lanes[lane];
}

static void run_rows(const bound_pass *bound, fs_index first, fs_index count, double *sums)
{
    const fs_pass *pass = bound->pass;
    const fs_pass_form *form = &pass->form;
    const int columns = pass->columns, length = count * form->width * columns;
    const size_t offset = (size_t)first * form->width * columns;
    _Alignas(64) float products[FS_PASS_PRODUCTS][STRIP_ROOM], scaled[FS_MAX_TERMS][STRIP_ROOM];

    for (int p = 0; p < form->product_count; p++)
        fs_cpu_multiply_strip(pass->matrices[form->products[p].matrix], form->width, columns,
                              bound->vectors[form->products[p].vector], first, count, products[p]);

    for (int s = 0; s < form->statement_count; s++) {
        const fs_statement_form *statement = &form->statements[s];
        const float *operands[FS_MAX_TERMS] = {0};
        for (int t = 0; t < statement->term_count; t++) {
            const fs_term_form *term = &statement->terms[t];
            operands[t] = term->product != FS_NONE ? products[term->product]
                                                   : bound->vectors[term->vector] + offset;
            if (term->diagonal != FS_NONE) {
                fs_cpu_multiply_strip(pass->matrices[term->diagonal], form->width, columns,
                                      operands[t], first, count, scaled[t]);
                operands[t] = scaled[t];
            }
            if (term->weights != FS_NONE) {
                weigh(bound->vectors[term->weights] + offset, operands[t], length, scaled[t]);
                operands[t] = scaled[t];
            }
        }
        if (statement->is_inner_product) {
            inner_product(operands[0], operands[1], length, columns, sums);
            sums += columns;
        } else if (statement->remainder != FS_NONE) {
            combine_in_two(statement->term_count, bound->coefficients[s], operands, length,
                           bound->vectors[statement->target] + offset,
                           bound->vectors[statement->remainder] + offset);
        } else {
            combine(statement->term_count, bound->coefficients[s], operands, length,
                    bound->vectors[statement->target] + offset);
        }
    }
}

static void run_strip(const bound_pass *bound, fs_index strip, fs_index strip_rows)
{
    const fs_index end = FS_MIN((strip + 1) * strip_rows, bound->pass->rows),
                   most = LONG_STRIP / bound->pass->columns;
    for (fs_index first = strip * strip_rows; first < end; first += most)
        run_rows(bound, first, FS_MIN(most, end - first),
                 bound->strip_sums + (size_t)strip * bound->sum_count);
}

static float scalar_value(const fs_pass *pass, int place, int lane)
{
    if (place == FS_NONE)
        return 1;
    const fs_scalar *scalar = pass->scalars[place];
    return ((const float *)scalar->values.host)[lane % pass->columns];
}

static fs_status bind(fs_pool *pool, bound_pass *bound, fs_index strips, fs_error *error)
{
    const fs_pass *pass = bound->pass;
    for (int v = 0; v < pass->form.vector_count; v++) {
        fs_vector *vector = pass->vectors[v];
        bound->vectors[v] = vector->values.host;
        if (pass->form.written[v])
            vector->values.residence = FS_ON_HOST;
    }
    for (int s = 0; s < pass->form.statement_count; s++) {
        bound->sum_count += pass->form.statements[s].is_inner_product * pass->columns;
        for (int t = 0; t < pass->form.statements[s].term_count; t++) {
            const fs_term_form *term = &pass->form.statements[s].terms[t];
            for (int lane = 0; lane < LANES; lane++) {
                const float denominator = scalar_value(pass, term->denominator, lane);
                bound->coefficients[s][t][lane] =
                    denominator == 0
                        ? 0
                        : pass->factors[s][t] *
                              (scalar_value(pass, term->numerator, lane) / denominator);
            }
        }
    }
    for (int m = 0; m < pass->form.matrix_count; m++) {
        fs_matrix *matrix = pass->matrices[m];
        if (fs_matrix_has_one_product(matrix) &&
            !fs_work_with(&matrix->slots, pass->columns)->values.host)
            return FS_OUT_OF_MEMORY(error);
    }
    bound->strip_sums = FS_NEW(pool, double, (size_t)strips * bound->sum_count);
    FS_CHECK_MEMORY(pool, error);
    return FS_OK;
}

static void finish_sums(const bound_pass *bound, fs_index strips)
{
    const fs_pass *pass = bound->pass;
    const double *sums = bound->strip_sums;
    for (int s = 0; s < pass->form.statement_count; s++) {
        if (!pass->form.statements[s].is_inner_product)
            continue;
        fs_scalar *target = pass->scalars[pass->form.statements[s].target];
        target->values.residence = FS_ON_HOST;
        for (int column = 0; column < pass->columns; column++, sums++) {
            double sum = 0;
            for (size_t strip = 0; strip < (size_t)strips; strip++)
                sum += sums[strip * bound->sum_count];
            ((float *)target->values.host)[column] =
                (float)(pass->form.statements[s].is_norm ? sqrt(sum) : sum);
        }
    }
}

static fs_status run(fs_device *device, const fs_pass *pass, fs_error *error)
{
    (void)device;
    const fs_pass_form *form = &pass->form;
    const fs_index strip_rows = pass->rows > 16 * LONG_STRIP ? LONG_STRIP : SHORT_STRIP;
    const fs_index strips = (pass->rows + strip_rows - 1) / strip_rows;
    FS_SCRATCH(scratch);
    bound_pass bound = {pass};
    FS_TRY(bind(&scratch, &bound, strips, error));

    size_t work = (size_t)pass->rows * form->width * form->statement_count;
    for (int m = 0; m < form->matrix_count; m++)
        work += fs_cpu_product_size(pass->matrices[m]);

#pragma omp parallel if (work * pass->columns > SMALLEST_THREADED)
    {
        for (int p = 0; p < form->product_count; p++) {
            const fs_matrix *matrix = pass->matrices[form->products[p].matrix];
            if (!fs_matrix_has_one_product(matrix))
                continue;
#pragma omp for
            for (fs_index chunk = 0; chunk < fs_cpu_chunk_count(matrix); chunk++)
                fs_cpu_multiply_chunk(matrix, pass->columns, chunk,
                                      bound.vectors[form->products[p].vector]);
        }
#pragma omp for schedule(static, 4) nowait
        for (fs_index strip = 0; strip < strips; strip++)
            run_strip(&bound, strip, strip_rows);
    }
    finish_sums(&bound, strips);
    return FS_OK;
}

static fs_status download(fs_device *device, fs_array *array, fs_error *error)
{
    (void)device, (void)array;
    return FS_FAIL(error, FS_BAD_INPUT, "values that another device holds must be read from it");
}

static void close_device(fs_device *device)
{
    free(device);
}

fs_device fs_cpu_device(void)
{
    return (fs_device){run, download, close_device, .name = "CPU", .backend = {FS_BACKEND_CPU}};
}

fs_status fs_cpu_open(fs_device **device, fs_error *error)
{
    *device = malloc(sizeof **device);
    if (!*device)
        return FS_OUT_OF_MEMORY(error);
    **device = fs_cpu_device();
    return FS_OK;
}
