// The total force and moment of the loads, and of each support's reactions.
#include "solver/constraints/cut_couplings.h"
#include "solver/constraints/springs.h"
#include "solver/model/contacts.h"
#include "solver/model/references.h"
#include "solver/results/recovery/steps.h"

// What the loads leave of the internal force; `indirect` may be NULL.
static fs_vector3 unbalanced_at(const fs_step *step, const fs_results *results,
                                const fs_vector3 indirect[], fs_index node)
{
    const fs_vector3 force =
        fs_subtract(results->equilibrium->internal_forces[node], step->load_case.forces[node]);
    return indirect ? fs_add(force, indirect[node]) : force;
}

static void sum_spring_forces(const fs_step *step, fs_vector3 indirect[], fs_results *results)
{
    const fs_vector3 *displacements = results->equilibrium->displacements;
    for (fs_index i = 0; i < step->spring_count; i++) {
        const fs_spring *spring = &step->spring_elements[i];
        for (int a = 0; a < spring->node_count; a++) {
            const fs_index node = spring->nodes[a];
            const fs_vector3 force = fs_spring_force_at(spring, a, displacements);
            indirect[node] = fs_add(indirect[node], force);
            fs_resultant_accumulate(&results->reactions[spring->support], -1,
                                    fs_nodal_resultant(fs_loaded_shape(step), node, force));
        }
    }
}

static void sum_contact_forces(const fs_step *step, fs_vector3 indirect[], fs_results *results)
{
    const fs_contact_state *state = step->load_case.deformation->contact;
    const fs_lists *pattern = &state->motion.pattern;
    for (fs_index node = 0; node < fs_model_node_count(step->model); node++)
        indirect[node] = fs_subtract(indirect[node], state->forces[node]);
    for (fs_index j = 0; j < state->point_count; j++) {
        const fs_contact_point *point = &state->points[j];
        const int support = step->contacts->items[point->contact].support;
        for (fs_index k = pattern->start[j]; support >= 0 && k < pattern->start[j + 1]; k++)
            fs_resultant_accumulate(
                &results->reactions[support], point->area,
                fs_nodal_resultant(fs_loaded_shape(step), pattern->items[k],
                                   fs_block_transpose_times(fs_block(&state->motion, k),
                                                            fs_contact_traction(point))));
    }
}

// By virtual work, a support also bears the force on all that it would move. This reads only
// dependent directions and adds only to supported ones, so the order does not matter.
static void carry_to_supports(const fs_step *step, const fs_results *results, fs_vector3 indirect[])
{
    const fs_lists *pattern = &step->support_mpc.pattern;
    for (fs_index i = 0; step->support_mpc.values && i < step->constrained_count; i++) {
        const fs_index node = step->constrained[i].node;
        const fs_vector3 force = unbalanced_at(step, results, indirect, node);
        for (fs_index k = pattern->start[node]; k < pattern->start[node + 1]; k++)
            indirect[pattern->items[k]] =
                fs_add(indirect[pattern->items[k]],
                       fs_block_transpose_times(fs_block(&step->support_mpc, k), force));
    }
}

// A support supplies the unbalanced force along the directions that it holds.
static fs_status sum_reactions(const fs_step *step, fs_results *results, fs_error *error)
{
    FS_SCRATCH(scratch);
    fs_vector3 *indirect =
        NULL; // the forces of springs and contact, and those that constraints pass on
    const bool has_contact = step->load_case.deformation && step->load_case.deformation->contact;
    if (has_contact || step->spring_count > 0 || step->support_mpc.values) {
        indirect = FS_NEW(&scratch, fs_vector3, fs_model_node_count(step->model));
        FS_CHECK_MEMORY(&scratch, error);
        sum_spring_forces(step, indirect, results);
        if (has_contact)
            sum_contact_forces(step, indirect, results);
        carry_to_supports(step, results, indirect);
    }
    for (fs_index i = 0; i < step->constrained_count; i++) {
        const fs_constrained_node *constrained = &step->constrained[i];
        for (int d = 0; d < constrained->count; d++) {
            if (constrained->supports[d] < 0)
                continue;
            const fs_vector3 direction = constrained->directions[d];
            fs_resultant_accumulate(
                &results->reactions[constrained->supports[d]],
                fs_dot(unbalanced_at(step, results, indirect, constrained->node), direction),
                fs_nodal_resultant(fs_loaded_shape(step), constrained->node, direction));
        }
    }
    return FS_OK;
}

fs_status fs_sum_resultants(fs_pool *pool, const fs_step *step, fs_results *results,
                            fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_index node_count = fs_model_node_count(step->model),
                   chunk_count = fs_chunk_count(node_count);
    fs_resultant *chunks = FS_NEW(&scratch, fs_resultant, chunk_count);
    results->reactions = FS_NEW(pool, fs_resultant, step->support_count);
    FS_CHECK_MEMORY(&scratch, error);
    FS_CHECK_MEMORY(pool, error);

#pragma omp parallel for
    for (fs_index chunk = 0; chunk < chunk_count; chunk++) {
        const fs_index end = FS_MIN((chunk + 1) * FS_SUM_CHUNK, node_count);
        fs_resultant sum = {0};
        for (fs_index node = chunk * FS_SUM_CHUNK; node < end; node++)
            fs_resultant_accumulate(
                &sum, 1,
                fs_nodal_resultant(fs_loaded_shape(step), node, step->load_case.forces[node]));
        chunks[chunk] = sum;
    }
    for (fs_index chunk = 0; chunk < chunk_count; chunk++)
        fs_resultant_accumulate(&results->applied, 1, chunks[chunk]);
    FS_TRY(sum_reactions(step, results, error));
    return fs_add_cut_reactions(step, results->equilibrium, results->reactions, error);
}
