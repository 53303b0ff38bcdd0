// Runs a pass strip by strip, so that its statements meet their operands in the first-level cache.
#include "sparse/device.h"
#include "base/simd.h"
#include "sparse/cpu/open.h"
#include "sparse/cpu/products.h"

#include <stdio.h>
#include <stdlib.h>

// A strip's length depends on the pass alone, so sums do not depend on the number of threads.
enum { LONG_STRIP = FS_STRIP, SHORT_STRIP = 16, STRIP_ROOM = (LONG_STRIP + 1) * FS_MAX_WIDTH };

// Below this many multiplications, waking threads costs more than it saves.
enum { SMALLEST_THREADED = 40000 };

typedef struct {
    const fs_pass *pass;
    float *vectors[FS_PASS_VECTORS]; // the current column
    float coefficients[FS_PASS_STATEMENTS][FS_MAX_TERMS];
    double (*strip_sums)[FS_PASS_STATEMENTS];
} bound_pass;

// The target may be one of the operands.
FS_SPECIALISED void combine_terms(int term_count, const float *coefficients,
                                  const float *const *operands, int length, float *target)
{
#pragma omp simd
    for (int i = 0; i < length; i++) {
        float sum = 0;
        for (int t = 0; t < term_count; t++)
            sum += coefficients[t] * operands[t][i];
        target[i] = sum;
    }
}

FS_SIMD_CLONES static void combine(int term_count, const float *restrict coefficients,
                                   const float *const *restrict operands, int length, float *target)
{
    if (term_count == 1)
        combine_terms(1, coefficients, operands, length, target);
    else if (term_count == 2)
        combine_terms(2, coefficients, operands, length, target);
    else if (term_count == 3)
        combine_terms(3, coefficients, operands, length, target);
    else
        combine_terms(term_count, coefficients, operands, length, target);
}

FS_SIMD_CLONES static void combine_in_two(int term_count, const float *coefficients,
                                          const float *const *operands, int length, float *target,
                                          float *remainder)
{
    double sums[STRIP_ROOM];
    for (int i = 0; i < length; i++)
        sums[i] = 0;
    for (int t = 0; t < term_count; t++)
        for (int i = 0; i < length; i++)
            sums[i] += (double)coefficients[t] * operands[t][i];
    for (int i = 0; i < length; i++) {
        const float rounded = (float)sums[i];
        target[i] = rounded;
        remainder[i] = (float)(sums[i] - rounded);
    }
}

FS_SIMD_CLONES static double inner_product(const float *x, const float *y, int length)
{
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int i = 0; i < length; i++)
        sum += (double)x[i] * y[i];
    return sum;
}

static void run_strip(const bound_pass *bound, fs_index strip, fs_index strip_rows)
{
    const fs_pass *pass = bound->pass;
    const fs_pass_form *form = &pass->form;
    const fs_index first = strip * strip_rows, count = FS_MIN(strip_rows, pass->rows - first);
    const size_t offset = (size_t)first * form->width;
    _Alignas(64) float products[FS_PASS_PRODUCTS][STRIP_ROOM], scaled[FS_MAX_TERMS][STRIP_ROOM];

    for (int p = 0; p < form->product_count; p++)
        fs_cpu_multiply_strip(pass->matrices[form->products[p].matrix], form->width,
                              bound->vectors[form->products[p].vector], first, count, products[p]);

    for (int s = 0; s < form->statement_count; s++) {
        const fs_statement_form *statement = &form->statements[s];
        const float *operands[FS_MAX_TERMS] = {0};
        for (int t = 0; t < statement->term_count; t++) {
            const fs_term_form *term = &statement->terms[t];
            operands[t] = term->product != FS_NONE ? products[term->product]
                                                   : bound->vectors[term->vector] + offset;
            if (term->diagonal != FS_NONE) {
                fs_cpu_multiply_strip(pass->matrices[term->diagonal], form->width, operands[t],
                                      first, count, scaled[t]);
                operands[t] = scaled[t];
            }
        }
        if (statement->is_inner_product)
            bound->strip_sums[strip][s] =
                inner_product(operands[0], operands[1], count * form->width);
        else if (statement->remainder != FS_NONE)
            combine_in_two(statement->term_count, bound->coefficients[s], operands,
                           count * form->width, bound->vectors[statement->target] + offset,
                           bound->vectors[statement->remainder] + offset);
        else
            combine(statement->term_count, bound->coefficients[s], operands, count * form->width,
                    bound->vectors[statement->target] + offset);
    }
}

static float scalar_value(const fs_pass *pass, int place, int column)
{
    if (place == FS_NONE)
        return 1;
    const fs_scalar *scalar = pass->scalars[place];
    return ((const float *)scalar->values.host)[column];
}

static void bind(bound_pass *bound, int column)
{
    const fs_pass *pass = bound->pass;
    for (int v = 0; v < pass->form.vector_count; v++) {
        fs_vector *vector = pass->vectors[v];
        bound->vectors[v] = (float *)vector->values.host + column * fs_vector_length(vector);
        if (pass->form.written[v])
            vector->values.residence = FS_ON_HOST;
    }
    for (int s = 0; s < pass->form.statement_count; s++)
        for (int t = 0; t < pass->form.statements[s].term_count; t++) {
            const fs_term_form *term = &pass->form.statements[s].terms[t];
            const float denominator = scalar_value(pass, term->denominator, column);
            bound->coefficients[s][t] =
                denominator == 0 ? 0
                                 : pass->factors[s][t] *
                                       (scalar_value(pass, term->numerator, column) / denominator);
        }
}

static fs_status run(fs_device *device, const fs_pass *pass, int column, fs_error *error)
{
    (void)device;
    const fs_pass_form *form = &pass->form;
    const fs_index strip_rows = pass->rows > 16 * LONG_STRIP ? LONG_STRIP : SHORT_STRIP;
    const fs_index strips = (pass->rows + strip_rows - 1) / strip_rows;
    FS_SCRATCH(scratch);
    bound_pass bound = {pass, .strip_sums = FS_NEW(&scratch, double[FS_PASS_STATEMENTS], strips)};
    FS_CHECK_MEMORY(&scratch, error);
    bind(&bound, column);

    size_t work = (size_t)pass->rows * form->width * form->statement_count;
    for (int m = 0; m < form->matrix_count; m++)
        work += ((const fs_matrix *)pass->matrices[m])->values.count;

#pragma omp parallel if (work > SMALLEST_THREADED)
    {
        for (int p = 0; p < form->product_count; p++) {
            const fs_matrix *matrix = pass->matrices[form->products[p].matrix];
            if (matrix->kind != FS_PIECES)
                continue;
#pragma omp for
            for (fs_index chunk = 0; chunk < fs_pieces_chunk_count(matrix->pieces); chunk++)
                fs_cpu_multiply_chunk(matrix, chunk, bound.vectors[form->products[p].vector]);
        }
#pragma omp for schedule(static, 4) nowait
        for (fs_index strip = 0; strip < strips; strip++)
            run_strip(&bound, strip, strip_rows);
    }

    for (int s = 0; s < form->statement_count; s++) {
        if (!form->statements[s].is_inner_product)
            continue;
        double sum = 0;
        for (fs_index strip = 0; strip < strips; strip++)
            sum += bound.strip_sums[strip][s];
        fs_scalar *target = pass->scalars[form->statements[s].target];
        ((float *)target->values.host)[column] = (float)sum;
        target->values.residence = FS_ON_HOST;
    }
    return FS_OK;
}

static fs_status download(fs_device *device, fs_array *array, fs_error *error)
{
    (void)device, (void)array;
    return FS_FAIL(error, FS_BAD_INPUT, "values that another device holds must be read from it");
}

static void forget(fs_device *device)
{
    (void)device;
}

static void close_device(fs_device *device)
{
    free(device);
}

fs_status fs_cpu_open(fs_device **device, fs_error *error)
{
    *device = malloc(sizeof **device);
    if (!*device)
        return FS_OUT_OF_MEMORY(error);
    **device = (fs_device){run, download, forget, close_device, .name = "CPU"};
    return FS_OK;
}
