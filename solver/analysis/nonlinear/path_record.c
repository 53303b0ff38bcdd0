#include "solver/analysis/nonlinear/path_record.h"

#include "mesh/measure.h"
#include "solver/fem/element_stress.h"
#include "solver/loads/moved_loads.h"
#include "solver/loads/sum.h"
#include "solver/results/recovery/steps.h"

static fs_probe_reading read_probe(const fs_step *step, const fs_vector3 displacements[],
                                   const fs_mesh_point *at)
{
    const fs_mesh *mesh = step->model->mesh;
    const fs_element_type *type = fs_element_type_of(mesh, at->element);
    fs_basis basis;
    fs_element_stress stress;
    fs_basis_at(type, at->point, &basis);
    fs_element_stress_of(step, displacements, at->element, &stress);
    fs_probe_reading reading = {0};
    for (int a = 0; a < type->node_count; a++) {
        reading.displacement = fs_add_scaled(reading.displacement, basis.values[a],
                                             displacements[fs_element_nodes(mesh, at->element)[a]]);
        fs_stress_accumulate(&reading.stress, basis.values[a], &stress.at_nodes[a]);
    }
    return reading;
}

fs_status fs_record_increment(fs_pool *pool, const fs_loading_state *state,
                              const fs_iterate *iterate, fs_load_path *path, fs_error *error)
{
    const fs_step step = fs_step_of_state(state);
    const fs_model *model = step.model;
    const fs_vector3 *u = iterate->displacements;
    fs_results results = {.equilibrium = &(fs_state){iterate->displacements, iterate->forces}};
    FS_TRY(fs_sum_resultants(pool, &step, &results, error));
    fs_increment *increment = &path->increments[path->increment_count++];
    *increment = (fs_increment){iterate->factor,
                                .max_displacement = fs_length(u[fs_furthest_node(model->mesh, u)]),
                                iterate->sums.most_plastic_strain,
                                results.applied,
                                results.reactions,
                                FS_NEW(pool, fs_probe_reading, model->probe_count)};
    FS_CHECK_MEMORY(pool, error);
    for (int i = 0; i < model->probe_count; i++)
        increment->probes[i] = read_probe(&step, u, &model->probes[i].found);
    return FS_OK;
}

static void release_pool(void *pool)
{
    fs_pool_release(pool);
}

fs_status fs_complete_step(fs_pool *pool, const fs_ramp *ramp, const fs_loading_state *state,
                           double factor, fs_load_case *moved, fs_step *step, fs_error *error)
{
    fs_step *summed = FS_NEW(pool, fs_step, 1);
    FS_TRY(fs_list_ramped_loads(pool, ramp, &state->deformation, factor,
                                FS_DEAD_LOADS | FS_MOVING_LOADS, moved, error));
    *summed = *step = fs_step_of_state(state);
    fs_on_release(pool, release_pool, &summed->pool);
    summed->load_case = *moved;
    summed->load_case.deformation = &state->deformation;
    FS_TRY(fs_sum_loads(summed, error));
    fs_load_case *loads = &step->load_case;
    loads->section_loads = summed->load_case.section_loads;
    loads->joint_loads = summed->load_case.joint_loads;
    for (int end = 0; end < 2; end++) {
        const double weight = end == 0 ? 1 - factor : factor;
        if (weight != 0)
            FS_TRY(fs_list_factored_loads(pool, weight, ramp->ends[end], loads, error));
    }
    return FS_OK;
}

fs_status fs_keep_path_end(fs_pool *pool, const fs_ramp *ramp, const fs_iterate *end,
                           fs_end_state *result, fs_error *error)
{
    fs_iterate kept;
    fs_loading_state *state = &result->loading;
    FS_TRY(fs_new_iterate(pool, ramp, true, &kept, error));
    FS_TRY(fs_copy_iterate(ramp, end, &kept, error));
    FS_TRY(fs_load_iterate(pool, ramp, &kept, state, error));
    FS_TRY(fs_complete_step(pool, ramp, state, kept.factor, &result->moved, &result->step, error));
    result->state.displacements = kept.displacements;
    result->state.internal_forces = kept.forces;
    result->state.strain_energy = fmax(kept.sums.energy, 0);
    if (!ramp->form.is_large)
        return FS_OK;
    return fs_find_load_tangent(pool, state, &result->state, &result->moved, &result->tangent,
                                error);
}

fs_vector3 fs_place_of_failure(const fs_step *step, const fs_vector3 last_increment[])
{
    const fs_mesh *mesh = step->model->mesh;
    fs_vector3 place = mesh->positions[fs_furthest_node(mesh, last_increment)];
    double highest = 0;
    for (fs_index element = 0; element < mesh->element_count; element++) {
        double strains[FS_MAX_RULE_POINTS];
        fs_gauss_plastic_strains(step, element, strains);
        for (int q = 0; q < fs_element_type_of(mesh, element)->gauss.count; q++)
            if (strains[q] > highest) {
                highest = strains[q];
                place = fs_element_centre(mesh, element);
            }
    }
    return place;
}
