// A sum of weight * u[master], as it grows.
#pragma once

#include "solver/constraints/equations.h"

typedef struct {
    fs_index count;
    fs_index *places; // of each node in the sum, from 1
    fs_index *masters;
    double *weights;
} fs_weighted_sum;

static inline void fs_add_weight(fs_weighted_sum *sum, fs_index master, double weight)
{
    if (sum->places[master] == 0) {
        sum->masters[sum->count] = master;
        sum->weights[sum->count] = 0;
        sum->places[master] = ++sum->count;
    }
    sum->weights[sum->places[master] - 1] += weight;
}

// Drops negligible weights, and makes the rest sum to 1.
void fs_prune_sum(fs_weighted_sum *sum);

// Moves a master of the sum to that position in it.
void fs_move_master(fs_weighted_sum *sum, fs_index master, fs_index position);

// Leaves the work space clean, and the relation without masters if the pool fails.
void fs_store_sum(fs_pool *pool, const fs_weighted_sum *sum, fs_relation *relation);
