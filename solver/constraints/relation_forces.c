// With the conditions C u = 0, the multipliers m solve C' m = the force that loads, elements and
// springs leave unbalanced, along the directions without a support. The elimination has factored C
// into two triangles, L U.
#include "solver/constraints/relation_forces.h"

#include "solver/constraints/elimination.h"
#include "solver/fem/constraints.h"
#include "solver/model/constrained_node.h"

// No other relation acts on a leaf's node.
static void unload_leaves(const fs_solved_relations *factored, const fs_relation relations[],
                          fs_vector3 unbalanced[], fs_vector3 forces[])
{
    for (fs_index slot = 1; slot <= factored->bound_count; slot++) {
        const fs_relation *leaf = factored->bound[slot].leaf;
        if (!leaf)
            continue;
        const fs_constrained_node supported =
            fs_without_dependent(factored->bound[slot].constrained);
        const fs_vector3 force = fs_free_part(&supported, unbalanced[leaf->node]);
        forces[leaf - relations] = force;
        for (fs_index j = 0; j < leaf->master_count; j++)
            unbalanced[leaf->masters[j]] =
                fs_add(unbalanced[leaf->masters[j]], fs_master_coefficient(leaf, j, force));
    }
}

// U' along_pivots = unbalanced
static void unload_pivots(const fs_solved_relations *factored, fs_vector3 unbalanced[],
                          double along_pivots[])
{
    for (size_t i = 0; i < factored->pivots.count; i++) {
        const fs_pivot *pivot = &factored->pivots.items[i];
        along_pivots[i] = fs_dot(unbalanced[pivot->node], pivot->direction);
        for (const fs_equation_term *term = pivot->sum.terms;
             term < pivot->sum.terms + pivot->sum.count; term++)
            unbalanced[term->node] =
                fs_add_scaled(unbalanced[term->node], along_pivots[i], term->coefficient);
    }
}

// L' m = along_pivots
static void load_conditions(const fs_solved_relations *factored, const fs_relation relations[],
                            double along_pivots[], fs_vector3 forces[])
{
    for (size_t i = factored->pivots.count; i-- > 0;) {
        const fs_pivot *pivot = &factored->pivots.items[i];
        const double multiplier = along_pivots[i] / pivot->size;
        fs_vector3 *force = &forces[pivot->sum.relation - relations];
        *force = fs_add_scaled(*force, multiplier, pivot->condition);
        for (size_t k = pivot->first_multiple; k < pivot->multiple_end; k++) {
            const fs_pivot_multiple earlier = factored->multiples.items[k];
            along_pivots[earlier.pivot] -= multiplier * earlier.factor;
        }
    }
}

fs_status fs_find_relation_forces(fs_pool *pool, const fs_step *step, const fs_state *solved,
                                  fs_relation_forces *forces, fs_error *error)
{
    FS_SCRATCH(scratch);
    fs_step supported;
    fs_solved_relations factored;
    FS_TRY(fs_keep_only_supports(&scratch, step, &supported, error));
    supported.model = fs_loaded_shape(step);
    FS_TRY(fs_solve_relations(&scratch, &supported, FS_TO_TRIANGLES, &factored, error));
    fs_vector3 *unbalanced = FS_NEW(pool, fs_vector3, factored.node_count);
    double *along_pivots = FS_NEW(&scratch, double, factored.pivots.count);
    *forces = (fs_relation_forces){
        FS_NEW(pool, fs_vector3, step->model->equations->relations.count), unbalanced};
    FS_CHECK_MEMORY(&scratch, error);
    FS_CHECK_MEMORY(pool, error);

    fs_find_unbalanced_forces(step, solved, unbalanced);
    const fs_relation *relations = supported.model->equations->relations.items;
    unload_leaves(&factored, relations, unbalanced, forces->of_relations);
    unload_pivots(&factored, unbalanced, along_pivots);
    load_conditions(&factored, relations, along_pivots, forces->of_relations);
    return FS_OK;
}

// The transpose of the three steps above, backwards: L U x = the gaps.
fs_status fs_close_gaps(const fs_step *supported, const fs_vector3 gaps[], fs_vector3 motion[],
                        fs_error *error)
{
    FS_SCRATCH(scratch);
    fs_solved_relations factored;
    fs_prescribe((fs_constraints){supported->constrained_count, supported->constrained},
                 &motion->x);
    FS_TRY(fs_solve_relations(&scratch, supported, FS_TO_TRIANGLES, &factored, error));
    double *along = FS_NEW(&scratch, double, factored.pivots.count);
    FS_CHECK_MEMORY(&scratch, error);
    const fs_relation *relations = supported->model->equations->relations.items;
    for (size_t i = 0; i < factored.pivots.count; i++) {
        const fs_pivot *pivot = &factored.pivots.items[i];
        along[i] = fs_dot(pivot->condition, gaps[pivot->sum.relation - relations]);
        for (size_t k = pivot->first_multiple; k < pivot->multiple_end; k++)
            along[i] -=
                factored.multiples.items[k].factor * along[factored.multiples.items[k].pivot];
        along[i] /= pivot->size;
    }
    for (size_t i = factored.pivots.count; i-- > 0;) {
        const fs_pivot *pivot = &factored.pivots.items[i];
        for (const fs_equation_term *term = pivot->sum.terms;
             term < pivot->sum.terms + pivot->sum.count; term++)
            along[i] += fs_dot(term->coefficient, motion[term->node]);
        motion[pivot->node] = fs_add_scaled(motion[pivot->node], along[i], pivot->direction);
    }
    for (fs_index slot = 1; slot <= factored.bound_count; slot++) {
        const fs_relation *leaf = factored.bound[slot].leaf;
        if (!leaf)
            continue;
        fs_vector3 sum = gaps[leaf - relations];
        for (fs_index j = 0; j < leaf->master_count; j++)
            sum = fs_add(sum, fs_weigh_master(leaf, j, motion[leaf->masters[j]]));
        const fs_constrained_node own = fs_without_dependent(factored.bound[slot].constrained);
        motion[leaf->node] = fs_add(motion[leaf->node], fs_free_part(&own, sum));
    }
    return FS_OK;
}
