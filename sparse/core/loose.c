#include "sparse/core/loose.h"

#include "base/numeric/block.h"
#include "base/numeric/host_vector.h"
#include "sparse/core/elements.h"

#include <math.h>

// Less of an axis than this is free by rounding alone.
static const double LEAST_FREE = 1e-12;

fs_status fs_refuse_loose(size_t unknown, fs_failure *failure, fs_error *error)
{
    *failure = (fs_failure){FS_LOOSE_UNKNOWN, INFINITY, unknown};
    return FS_FAIL(error, FS_NO_ANSWER,
                   "nothing but rounding holds unknown %zu in place\nHold it, or stiffen what "
                   "does, also beside the other unknowns of its node.",
                   unknown);
}

// The axis that lies most in the null space, once held and idle directions are stiff; else -1.
static int loose_axis(int width, const double *block, const double *projector)
{
    double largest = 0, stiffened[FS_SLOT * FS_SLOT], range[FS_SLOT * FS_SLOT];
    for (int c = 0; c < width; c++)
        largest = FS_MAX(largest, fabs(block[c * width + c]));
    if (largest == 0)
        return -1;
    for (int i = 0, k = 0; i < width; i++)
        for (int j = 0; j < width; j++, k++)
            stiffened[k] =
                i == j && block[k] == 0 ? largest : block[k] + largest * ((i == j) - projector[k]);
    if (!fs_block_range_projector(width, stiffened, range))
        return -1;
    int axis = 0;
    for (int c = 1; c < width; c++)
        axis = range[c * width + c] < range[axis * width + axis] ? c : axis;
    return axis;
}

fs_status fs_find_idle_unknowns(fs_pool *pool, const fs_operator *a, const double *diagonal,
                                bool **is_idle, fs_failure *failure, fs_error *error)
{
    const int width = fs_width_of(a);
    const size_t nodes = (size_t)fs_node_count_of(a), size = (size_t)width * width;
    FS_SCRATCH(scratch);
    const double **projectors = FS_NEW(&scratch, const double *, nodes);
    bool *marks = FS_NEW(pool, bool, nodes *width), any_idle = false;
    FS_CHECK_MEMORY(&scratch, error);
    FS_CHECK_MEMORY(pool, error);
    double all_free[FS_SLOT * FS_SLOT] = {0}, none_free[FS_SLOT * FS_SLOT] = {0};
    for (int c = 0; c < width; c++)
        all_free[c * width + c] = 1;
    for (size_t h = 0; h < (size_t)a->held_count; h++)
        projectors[a->held_nodes[h]] = a->projectors ? a->projectors + h * size : none_free;

    size_t loose = SIZE_MAX;
#pragma omp parallel for reduction(min : loose) reduction(|| : any_idle)
    for (size_t node = 0; node < nodes; node++) {
        const double *block = diagonal + node * size,
                     *projector = projectors[node] ? projectors[node] : all_free;
        for (int c = 0; c < width; c++)
            if (block[c * width + c] == 0 && projector[c * width + c] > LEAST_FREE)
                any_idle = marks[node * width + c] = true;
        const int axis = loose_axis(width, block, projector);
        if (axis >= 0)
            loose = FS_MIN(loose, node * width + axis);
    }
    *is_idle = any_idle ? marks : NULL;
    if (loose == SIZE_MAX)
        return FS_OK;
    if (diagonal[loose * width + loose % width] >= 0)
        return fs_refuse_loose(loose, failure, error);
    failure->cause = FS_NOT_DEFINITE;
    return FS_FAIL(error, FS_NO_ANSWER,
                   "the diagonal is negative at unknown %zu\nCheck the signs: the matrix must be "
                   "positive definite.",
                   loose);
}
