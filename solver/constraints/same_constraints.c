#include "solver/constraints/same_constraints.h"

#include <string.h>

// What rounding leaves between two ways of writing the same supports.
static const double ROUNDING = 1e-12;

static bool same_span(const fs_constrained_node *a, const fs_constrained_node *b)
{
    bool same = a->node == b->node && a->count == b->count;
    for (int i = 0; same && i < a->count; i++) {
        fs_vector3 rest = a->directions[i];
        for (int k = 0; k < b->count; k++)
            rest = fs_add_scaled(rest, -fs_dot(rest, b->directions[k]), b->directions[k]);
        same = fs_length(rest) <= ROUNDING;
    }
    return same;
}

static bool same_matrix(const fs_block_matrix *a, const fs_block_matrix *b)
{
    if (!a->values || !b->values || a->values == b->values)
        return a->values == b->values;
    const fs_lists *first = &a->pattern, *second = &b->pattern;
    const size_t rows = (size_t)first->count, blocks = (size_t)first->start[rows];
    if (first->count != second->count ||
        memcmp(first->start, second->start, (rows + 1) * sizeof(fs_index)) != 0 ||
        memcmp(first->items, second->items, blocks * sizeof(fs_index)) != 0)
        return false;
    for (size_t block = 0; block < blocks; block++) {
        double size = 0, difference = 0;
        for (size_t i = 9 * block; i < 9 * (block + 1); i++) {
            size += fabs(a->values[i]);
            difference += fabs(a->values[i] - b->values[i]);
        }
        if (difference > ROUNDING * size)
            return false;
    }
    return true;
}

bool fs_same_constraints(const fs_step *a, const fs_step *b)
{
    bool same = a->constrained_count == b->constrained_count;
    for (fs_index i = 0; same && a->constrained != b->constrained && i < a->constrained_count; i++)
        same = same_span(&a->constrained[i], &b->constrained[i]);
    return same && same_matrix(&a->mpc, &b->mpc) && same_matrix(&a->springs, &b->springs);
}

// Each direction's reaction counts for the support that held the nearest one.
static fs_constrained_node restated(const fs_constrained_node *constrained,
                                    const fs_constrained_node *leader)
{
    fs_constrained_node result = *leader;
    for (int i = 0; i < result.count; i++) {
        double largest_cosine = 0;
        result.values[i] = 0;
        for (int k = 0; k < constrained->count; k++) {
            const double cosine = fs_dot(result.directions[i], constrained->directions[k]);
            result.values[i] += cosine * constrained->values[k];
            if (fabs(cosine) > largest_cosine) {
                largest_cosine = fabs(cosine);
                result.supports[i] = constrained->supports[k];
            }
        }
    }
    return result;
}

void fs_share_constraints(const fs_step *leader, fs_step *step)
{
    step->mpc = leader->mpc;
    step->springs = leader->springs;
    for (fs_index i = 0; step->constrained != leader->constrained && i < step->constrained_count;
         i++)
        step->constrained[i] = restated(&step->constrained[i], &leader->constrained[i]);
}
