// Turns supports and relations into the model's constrained directions and constraint matrix.
#pragma once

#include "solver/constraints/equations.h"
#include "solver/model/long_relations.h"

// Extends step->constrained, which the supports have filled, by the directions that the relations
// take, and sets the constraint matrix. Supports that hold the same directions as in the last call
// share its constraint matrix, and cost only their values.
fs_status fs_eliminate_relations(const fs_description *description, fs_step *step, fs_error *error);

// A relation that the supports' values break, and the supports that weigh most in it.
typedef struct {
    const fs_relation *relation; // NULL if there is none
    int mover, rival;            // the rival may be -1
} fs_contradiction;

// The same, for a caller that words a contradiction itself. With one, the model stays as it is.
fs_status fs_resolve_relations(fs_step *step, fs_contradiction *found, fs_error *error);

// The rest is between the steps of that.

typedef struct {
    fs_constrained_node constrained;
    const fs_relation *leaf; // gives all dependent directions; or else each has a pivot
    fs_index pivots[3];
} fs_bound_node;

// The displacement along a dependent direction equals the sum, which has no dependent direction.
typedef struct {
    fs_index node;
    fs_vector3 direction;
    fs_sum sum;

    // The relation's condition along this vector is `size` times the pivot's own equation, plus
    // these multiples of earlier ones.
    fs_vector3 condition;
    double size;
    size_t first_multiple, multiple_end;
} fs_pivot;

typedef struct {
    fs_index pivot;
    double factor;
} fs_pivot_multiple;

// Only triangles keep their multiples. Their sums still name the directions of later pivots, and
// so do those of mere pivots.
typedef enum { FS_TO_MPC, FS_TO_TRIANGLES, FS_TO_PIVOTS } fs_elimination_goal;

typedef struct {
    fs_elimination_goal goal;
    fs_index least_masters; // of a long relation; 0 if none counts as long
    fs_index node_count, bound_count;
    fs_index *slots;      // of each node in `bound`
    fs_bound_node *bound; // slot 0 holds nothing, and stands for every free node
    FS_GROWING(fs_pivot) pivots;
    FS_GROWING(fs_pivot_multiple) multiples;
    FS_GROWING(fs_sum) repeats; // conditions that the others imply if these sums vanish
} fs_solved_relations;

static inline fs_bound_node *fs_bound_at(const fs_solved_relations *solved, fs_index node)
{
    return &solved->bound[solved->slots[node]];
}

static inline fs_bound_node *fs_bind(fs_solved_relations *solved, fs_index node)
{
    if (solved->slots[node] == 0) {
        solved->slots[node] = ++solved->bound_count;
        fs_bound_at(solved, node)->constrained.node = node;
    }
    return fs_bound_at(solved, node);
}

// The weights of a tie are local however many they are, and ties are what yields.
static inline bool fs_is_long(const fs_relation *relation, fs_index least_masters)
{
    return least_masters > 0 && relation->master_count >= least_masters && !relation->yields;
}

// The model as it was before its relations took their directions.
fs_status fs_keep_only_supports(fs_pool *pool, const fs_step *step, fs_step *supported,
                                fs_error *error);

// The model must hold only what its supports do.
fs_status fs_solve_relations(fs_pool *pool, const fs_step *step, fs_elimination_goal goal,
                             fs_solved_relations *solved, fs_error *error);

// The same to FS_TO_PIVOTS. Long relations come after all others, and are leaves only on nodes
// without stiffness.
fs_status fs_solve_long_relations_last(fs_pool *pool, const fs_step *step, fs_index least_masters,
                                       fs_solved_relations *solved, fs_error *error);

// Gaussian elimination of the relations, which come with their masters' relations first.
fs_status fs_choose_pivots(fs_pool *pool, const fs_step *step, const fs_relation *const relations[],
                           fs_index count, fs_solved_relations *solved, fs_error *error);

// Rids each pivot's sum of the directions that are dependent.
fs_status fs_substitute_backwards(fs_pool *pool, fs_solved_relations *solved, fs_error *error);

typedef enum { FS_FROM_FREE_DIRECTIONS, FS_FROM_SUPPORTED_DIRECTIONS } fs_mpc_source;

// What the dependent directions take from one kind of direction.
fs_status fs_build_mpc(fs_pool *pool, const fs_solved_relations *solved, fs_mpc_source source,
                       fs_block_matrix *mpc, fs_error *error);
