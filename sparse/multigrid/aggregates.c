// Greedy aggregation after Vanek, Mandel and Brezina.
#include "sparse/multigrid/aggregation.h"

#include <math.h>

enum { UNASSIGNED = -1 };
// A coupling is strong above STRONG. A row's few strongest count too, unless they are faint as
// between steel and rubber: that keeps aggregates from shrinking on levels with long rows.
static const float STRONG = 0.1F, FAINT = 0.01F;
enum { FEWEST_STRONG = 4 };
// In a long row of scalars, so does all above a share of the strongest. Smaller aggregates would
// fill in the coarse levels, which then cost more than the finest.
static const float NEAR_STRONGEST = 0.1F;
enum { LONG_SCALAR_ROW = 20 };

static double squared_norm(const fs_block_matrix *matrix, fs_index position)
{
    const double *block = fs_block(matrix, position);
    double sum = 0;
    for (int i = 0; i < matrix->height * matrix->width; i++)
        sum += block[i] * block[i];
    return sum;
}

// |Aij| / sqrt(|Aii| |Ajj|) for each block; zero on the diagonal.
static void measure_strengths(const fs_block_matrix *matrix, const fs_index *bodies, double *scales,
                              float *strengths)
{
    const fs_lists *pattern = &matrix->pattern;
#pragma omp parallel
    {
#pragma omp for
        for (fs_index i = 0; i < pattern->count; i++) {
            const double norm = sqrt(squared_norm(matrix, fs_block_position(pattern, i, i)));
            scales[i] = norm > 0 ? 1 / norm : 0;
        }
#pragma omp for
        for (fs_index i = 0; i < pattern->count; i++)
            for (fs_index k = pattern->start[i]; k < pattern->start[i + 1]; k++) {
                const fs_index j = pattern->items[k];
                strengths[k] =
                    i == j ? 0 : sqrtf((float)(squared_norm(matrix, k) * scales[i] * scales[j]));
                strengths[k] *= bodies && bodies[i] != bodies[j] ? FAINT : 1;
            }
    }
}

static float strong_threshold(const float *strengths, fs_index count, bool of_scalars)
{
    float strongest[FEWEST_STRONG] = {0}; // descending
    for (fs_index k = 0; k < count; k++) {
        float strength = strengths[k];
        for (int i = 0; i < FEWEST_STRONG; i++) {
            const float weaker = FS_MIN(strength, strongest[i]);
            strongest[i] = FS_MAX(strength, strongest[i]);
            strength = weaker;
        }
    }
    const float strong =
        of_scalars && count > LONG_SCALAR_ROW ? NEAR_STRONGEST * strongest[0] : STRONG;
    return FS_MAX(FAINT, FS_MIN(strong, 0.99F * strongest[FEWEST_STRONG - 1]));
}

// A row whose strong neighbours are all free founds an aggregate with them.
static fs_index found_aggregates(const fs_block_matrix *matrix, const float *strengths,
                                 bool all_are_strong, fs_index *aggregates, fs_index count)
{
    const fs_lists *pattern = &matrix->pattern;
    for (fs_index i = 0; i < pattern->count; i++) {
        if (aggregates[i] != UNASSIGNED)
            continue;
        const float threshold =
            all_are_strong
                ? 0
                : strong_threshold(strengths + pattern->start[i],
                                   pattern->start[i + 1] - pattern->start[i], matrix->height == 1);
        bool all_free = true, coupled = false;
        for (fs_index k = pattern->start[i]; k < pattern->start[i + 1] && all_free; k++)
            if (strengths[k] > threshold) {
                coupled = true;
                all_free = aggregates[pattern->items[k]] == UNASSIGNED;
            }
        if (!all_free || !coupled)
            continue;
        for (fs_index k = pattern->start[i]; k < pattern->start[i + 1]; k++)
            if (strengths[k] > threshold)
                aggregates[pattern->items[k]] = count;
        aggregates[i] = count++;
    }
    return count;
}

// Each free row joins the aggregate of its strongest assigned neighbour.
static void join_aggregates(const fs_lists *pattern, const float *strengths, fs_index *aggregates,
                            fs_index *joined)
{
#pragma omp parallel
    {
#pragma omp for
        for (fs_index i = 0; i < pattern->count; i++) {
            joined[i] = aggregates[i];
            float strongest = 0;
            for (fs_index k = pattern->start[i];
                 k < pattern->start[i + 1] && aggregates[i] == UNASSIGNED; k++)
                if (strengths[k] > strongest && aggregates[pattern->items[k]] != UNASSIGNED) {
                    strongest = strengths[k];
                    joined[i] = aggregates[pattern->items[k]];
                }
        }
#pragma omp for
        for (fs_index i = 0; i < pattern->count; i++)
            aggregates[i] = joined[i];
    }
}

fs_status fs_aggregate(const fs_block_matrix *matrix, const fs_index *bodies, fs_index *aggregates,
                       fs_index *count, fs_error *error)
{
    const fs_lists *pattern = &matrix->pattern;
    FS_SCRATCH(scratch);
    double *scales = FS_NEW(&scratch, double, pattern->count);
    float *strengths = FS_NEW(&scratch, float, pattern->start[pattern->count]);
    fs_index *joined = FS_NEW(&scratch, fs_index, pattern->count);
    FS_CHECK_MEMORY(&scratch, error);
    measure_strengths(matrix, bodies, scales, strengths);

    for (fs_index i = 0; i < pattern->count; i++)
        aggregates[i] = UNASSIGNED;
    *count = found_aggregates(matrix, strengths, false, aggregates, 0);
    join_aggregates(pattern, strengths, aggregates, joined);
    // What is left has weak couplings only.
    *count = found_aggregates(matrix, strengths, true, aggregates, *count);
    join_aggregates(pattern, strengths, aggregates, joined);
    return FS_OK;
}
