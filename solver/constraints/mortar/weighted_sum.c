#include "solver/constraints/mortar/weighted_sum.h"

#include <string.h>

// Smaller weights come from rounding, or from faces that hardly overlap.
static const double NO_WEIGHT = 1e-10;

void fs_prune_sum(fs_weighted_sum *sum)
{
    const fs_index count = sum->count;
    double total = 0;
    sum->count = 0;
    for (fs_index k = 0; k < count; k++) {
        const double weight = sum->weights[k];
        sum->places[sum->masters[k]] = 0;
        if (fabs(weight) > NO_WEIGHT) {
            total += weight;
            fs_add_weight(sum, sum->masters[k], weight);
        }
    }
    for (fs_index k = 0; k < sum->count; k++)
        sum->weights[k] /= total;
}

void fs_move_master(fs_weighted_sum *sum, fs_index master, fs_index position)
{
    const fs_index former = sum->places[master] - 1, other = sum->masters[position];
    const double weight = sum->weights[former];
    sum->masters[former] = other;
    sum->weights[former] = sum->weights[position];
    sum->places[other] = former + 1;
    sum->masters[position] = master;
    sum->weights[position] = weight;
    sum->places[master] = position + 1;
}

void fs_store_sum(fs_pool *pool, const fs_weighted_sum *sum, fs_relation *relation)
{
    for (fs_index k = 0; k < sum->count; k++)
        sum->places[sum->masters[k]] = 0;
    fs_index *masters = FS_NEW(pool, fs_index, sum->count);
    double *weights = FS_NEW(pool, double, sum->count);
    if (!masters || !weights)
        return;
    relation->master_count = sum->count;
    relation->masters = memcpy(masters, sum->masters, (size_t)sum->count * sizeof *masters);
    relation->weights = memcpy(weights, sum->weights, (size_t)sum->count * sizeof *weights);
}
