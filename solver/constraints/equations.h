// Relations that make a node's displacement follow those of other nodes.
#pragma once

#include "base/blocks.h"
#include "mesh/read/growing.h"
#include "solver/constraints/turning.h"
#include "solver/model/crossing.h"
#include "solver/model/description.h"

// u[node] = sum of weight * u[master]. Unless it is general, it holds for every rigid motion of its
// nodes, so scalar weights sum to 1 and reproduce the node's position, but for a gap.
typedef struct fs_relation {
    const char *role; // of the entry that made it, for messages: "tie"
    const fs_entry *entry;
    fs_index node;
    fs_vector3 direction; // if not zero, the relation holds only along this unit vector

    // A support that holds a direction of the node replaces the relation along it, as in a tie,
    // provided that a master is constrained that way too. Otherwise both hold, and the masters must
    // meet the support's condition.
    bool yields;

    // The mesh needs it, and no entry of the input. It lapses where supports prescribe all of it.
    bool joins_elements;

    fs_index master_count;
    const fs_index *masters; // distinct
    bool has_blocks;         // each weight is a 3 x 3 block, row by row
    const double *weights;

    // It may restrain a rigid motion, have no masters, or join any nodes of reference points.
    bool is_general;

    // If the relation stands for a rigid part between its nodes, how that turns; or else NULL.
    const fs_turning *turning;

    // Or NULL. Blocks that add to scalar weights, to carry a rotation over a gap. They are for the
    // turning's nodes, which are the first masters.
    const double *gap_weights;

    bool has_crossing; // which takes its place for heat
} fs_relation;

// The pool owns the list, and should own the masters and the weights too.
// A master may itself follow other nodes, and a node may have several relations: then all hold.
typedef struct fs_equations {
    fs_pool *pool;
    bool joins_displacements; // or else a field like temperature, which crosses a gap unchanged
    FS_GROWING(fs_relation) relations; // those of one entry stand together
    // So many at the end stand for springs between nodes. They are not imposed, but they hold in
    // any motion without energy.
    size_t elastic_count;
    const struct fs_elimination *latest;
    FS_GROWING(fs_crossing) crossings; // of the ties that have a conductance
} fs_equations;

// Keeps the relation's pointers, not copies.
static inline fs_status fs_add_relation(fs_equations *equations, fs_relation relation,
                                        fs_error *error)
{
    if (!equations->joins_displacements)
        relation.gap_weights = NULL;
    FS_APPEND(equations->pool, error, equations->relations, relation);
    return FS_OK;
}

static inline bool fs_has_gap_weight(const fs_relation *relation, fs_index master)
{
    return relation->gap_weights && master < relation->turning->count;
}

// The vector c for which the master adds c . u[master] to direction . u[node].
static inline fs_vector3 fs_master_coefficient(const fs_relation *relation, fs_index master,
                                               fs_vector3 direction)
{
    if (relation->has_blocks)
        return fs_block_transpose_times(relation->weights + 9 * (size_t)master, direction);
    const fs_vector3 plain = fs_scale(relation->weights[master], direction);
    return fs_has_gap_weight(relation, master)
               ? fs_add(plain, fs_block_transpose_times(relation->gap_weights + 9 * (size_t)master,
                                                        direction))
               : plain;
}

// What the master gives to the node when it moves so.
static inline fs_vector3 fs_weigh_master(const fs_relation *relation, fs_index master,
                                         fs_vector3 motion)
{
    const size_t at = 9 * (size_t)master;
    if (relation->has_blocks)
        return fs_block_times(relation->weights + at, motion);
    const fs_vector3 plain = fs_scale(relation->weights[master], motion);
    return fs_has_gap_weight(relation, master)
               ? fs_add(plain, fs_block_times(relation->gap_weights + at, motion))
               : plain;
}

// Whether the supports of the node do replace the relation.
bool fs_relation_yields(const fs_step *step, const fs_relation *relation);

// The orthonormal directions along which the relation holds, those without a support first, and
// their number.
int fs_relation_directions(const fs_step *step, const fs_relation *relation,
                           fs_vector3 directions[3]);
