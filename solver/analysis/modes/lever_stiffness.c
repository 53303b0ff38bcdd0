// A rotation t moves the point r of a rigid lever by t x r + t x (t x r) / 2. Forces f on the lever
// do work on the second term, which gives it the stiffness trace(S) I - (S + S') / 2 against
// turning, with S = sum of f r'. They are in balance, so r may start anywhere.
#include "solver/analysis/modes/lever_stiffness.h"

#include "base/numeric/symmetric.h"
#include "solver/constraints/discrete.h"
#include "solver/model/references.h"
#include "solver/model/springs.h"

fs_status fs_add_force_on_lever(fs_lever_stiffness *stiffness, const fs_turning *turning,
                                fs_vector3 force, fs_vector3 arm, fs_error *error)
{
    FS_CHECK_MEMORY(stiffness->pool, error); // it may have made the turning
    const size_t count = stiffness->levers.count;
    if (count == 0 || stiffness->levers.items[count - 1].turning != turning)
        FS_APPEND(stiffness->pool, error, stiffness->levers, (fs_lever){turning});
    fs_add_dyad(stiffness->levers.items[stiffness->levers.count - 1].dyads, 1, force, arm);
    return FS_OK;
}

static fs_vector3 between(const fs_model *model, fs_index from, fs_index to)
{
    return fs_subtract(fs_model_position(model, to), fs_model_position(model, from));
}

fs_status fs_add_joint_levers(fs_lever_stiffness *stiffness, const fs_model *model,
                              const fs_vector3 forces[], double factor, fs_error *error)
{
    for (size_t i = 0; i < model->equations->relations.count; i++) {
        const fs_relation *relation = &model->equations->relations.items[i];
        for (fs_index j = 0; relation->turning && j < relation->master_count; j++)
            if (!fs_is_rotation_node(model, relation->masters[j]))
                FS_TRY(fs_add_force_on_lever(
                    stiffness, relation->turning,
                    fs_master_coefficient(relation, j, fs_scale(factor, forces[i])),
                    between(model, relation->masters[j], relation->node), error));
    }
    return FS_OK;
}

fs_status fs_add_axial_springs(fs_lever_stiffness *stiffness, const fs_step *step,
                               const fs_state *solved, double factor, fs_error *error)
{
    for (const fs_spring *spring = step->spring_elements;
         spring && spring < step->spring_elements + step->spring_count; spring++)
        if (spring->is_axial)
            FS_TRY(fs_add_force_on_lever(
                stiffness,
                fs_turning_of_line(stiffness->pool, step->model, spring->nodes[0],
                                   spring->nodes[1]),
                fs_scale(factor, fs_spring_force_at(spring, 0, solved->displacements)),
                between(step->model, spring->nodes[1], spring->nodes[0]), error));
    return FS_OK;
}

static fs_status add_spring(fs_lever_stiffness *stiffness, const fs_spring_entry *spring,
                            const fs_model *model, const fs_state *solved, double factor,
                            fs_error *error)
{
    if (spring->end_count < 2 || spring->ends[0].is_rotation || spring->is_axial)
        return FS_OK;
    double stretch;
    FS_TRY(fs_find_listed_stretch(model, spring, solved->displacements, &stretch, error));
    const double tension = factor * spring->stiffness * stretch;
    for (int end = 0; end < 2; end++) {
        const fs_index node = fs_find_deck_node(model, spring->ends[end].node, true);
        if (node >= 0 && fs_length(spring->arms[end]) > 0)
            FS_TRY(fs_add_force_on_lever(
                stiffness, fs_turning_of_point(stiffness->pool, model, node),
                fs_scale(end == 0 ? -tension : tension, spring->ends[end].direction),
                spring->arms[end], error));
    }
    return FS_OK;
}

fs_status fs_add_spring_arms(fs_lever_stiffness *stiffness, const fs_discrete_parts *parts,
                             const fs_model *model, const fs_state *solved, double factor,
                             fs_error *error)
{
    for (size_t i = 0; i < parts->spring_count; i++)
        FS_TRY(add_spring(stiffness, &parts->springs[i], model, solved, factor, error));
    return FS_OK;
}

// The nodes bear the force's moment by a couple, which turns with the lever too.
fs_status fs_add_distributed_lever(fs_lever_stiffness *stiffness, const fs_model *model,
                                   const fs_load_distribution *distribution, fs_vector3 point,
                                   fs_vector3 force, fs_error *error)
{
    const fs_vector3 arm = fs_subtract(point, distribution->centre);
    if (fs_length(arm) == 0)
        return FS_OK;
    const fs_turning *turning = fs_turning_of_distribution(stiffness->pool, model, distribution);
    FS_TRY(fs_add_force_on_lever(stiffness, turning, force, arm, error));
    const fs_vector3 couple = fs_rows_times(distribution->flexibility, fs_cross(arm, force));
    for (fs_index i = 0; i < distribution->share_count; i++)
        FS_TRY(fs_add_force_on_lever(
            stiffness, turning, fs_cross(distribution->shares[i].lever, couple),
            fs_subtract(model->mesh->positions[distribution->shares[i].node], distribution->centre),
            error));
    return FS_OK;
}

static fs_vector3 rotation_of(const fs_turning *turning, const fs_vector3 displacements[])
{
    fs_vector3 sum = {0};
    for (size_t j = 0; j < (size_t)turning->count; j++)
        sum =
            fs_add(sum, fs_block_times(turning->weights + 9 * j, displacements[turning->nodes[j]]));
    return fs_scale(1 / turning->length, sum);
}

fs_vector3 fs_moment_against(const fs_lever *lever, fs_vector3 rotation)
{
    const fs_vector3 *dyads = lever->dyads;
    fs_vector3 moment = fs_add_scaled(fs_scale(dyads[0].x + dyads[1].y + dyads[2].z, rotation),
                                      -0.5, fs_rows_times(dyads, rotation));
    for (int i = 0; i < 3; i++)
        moment = fs_add_scaled(moment, -0.5 * fs_component(rotation, i), dyads[i]);
    return moment;
}

void fs_add_lever_forces(const fs_lever_stiffness *stiffness, const fs_vector3 displacements[],
                         fs_vector3 forces[])
{
    for (size_t i = 0; i < stiffness->levers.count; i++) {
        const fs_lever *lever = &stiffness->levers.items[i];
        const fs_turning *turning = lever->turning;
        const fs_vector3 moment = fs_scale(
            1 / turning->length, fs_moment_against(lever, rotation_of(turning, displacements)));
        for (size_t j = 0; j < (size_t)turning->count; j++)
            forces[turning->nodes[j]] =
                fs_add(forces[turning->nodes[j]],
                       fs_block_transpose_times(turning->weights + 9 * j, moment));
    }
}
