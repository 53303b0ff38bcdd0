#include "solver/results/results.h"

#include "solver/model/material_motion.h"
#include "solver/model/references.h"
#include "solver/results/contact/results.h"
#include "solver/results/joints/forces.h"
#include "solver/results/recovery/steps.h"
#include "solver/results/recovery/stress_store.h"
#include "solver/results/recovery/yielding.h"
#include "solver/results/verdict/plastic_errors.h"

static fs_status find_reference_motions(fs_pool *pool, const fs_step *step, fs_results *results,
                                        fs_error *error)
{
    const fs_model *model = step->model;
    results->references = FS_NEW(pool, fs_reference_result, model->reference_count);
    FS_CHECK_MEMORY(pool, error);
    for (int r = 0; r < model->reference_count; r++) {
        const fs_vector3 *pair = &results->equilibrium->displacements[fs_reference_node(model, r)];
        const fs_vector3 summed = fs_scale(1 / model->references[r].length, pair[1]);
        results->references[r] = (fs_reference_result){
            pair[0], fs_has_large_displacement(step)
                         ? fs_rotation_vector(step->load_case.deformation->rotations[r], summed)
                         : summed};
    }
    return FS_OK;
}

// With their peaks and their error.
static fs_status find_stresses(fs_pool *pool, const fs_step *step, fs_results *results,
                               fs_error *error)
{
    FS_SCRATCH(scratch);
    fs_stress_store store;
    FS_TRY(
        fs_stress_store_create(&scratch, step, results->equilibrium->displacements, &store, error));
    FS_TRY(fs_recover_stresses(pool, step, &store, results, error));
    fs_find_peaks(step, results);
    return fs_estimate_mesh_error(pool, step, &store, results, error);
}

fs_status fs_recover_results_at(fs_pool *pool, const fs_step *step, const fs_state *equilibrium,
                                const fs_stress_points *points, fs_results *results,
                                fs_error *error)
{
    const fs_model *model = step->model;
    *results =
        (fs_results){.name = step->load_case.name, .equilibrium = equilibrium, .points = *points};
    FS_TRY(fs_recover_contact(pool, step, results, error));
    FS_TRY(find_stresses(pool, step, results, error));
    FS_TRY(fs_recover_plastic_strains(pool, step, results, error));
    FS_TRY(fs_find_safety_factors(pool, step, results, error));
    if (results->plastic_strains) {
        fs_limit_recovered_stresses(model, results);
        fs_find_peaks(step, results);
    }
    FS_TRY(fs_find_hot_spots(step, NULL, results, error));
    if (equilibrium->path && equilibrium->path->end != FS_LOAD_REACHED)
        results->collapse_error = fs_collapse_error(step, results, NULL);
    FS_TRY(fs_sum_resultants(pool, step, results, error));
    FS_TRY(find_reference_motions(pool, step, results, error));
    FS_TRY(fs_sum_sections(pool, step, results, error));
    FS_TRY(fs_sum_joint_forces(pool, step, results, error));
    FS_TRY(fs_evaluate_probes(pool, step, results, error));
    fs_linearise_paths(step, results);
    return FS_OK;
}

fs_status fs_recover_results(fs_pool *pool, const fs_step *step, const fs_state *equilibrium,
                             fs_results *results, fs_error *error)
{
    fs_stress_points points;
    FS_TRY(fs_find_stress_points(pool, step->model, &points, error));
    return fs_recover_results_at(pool, step, equilibrium, &points, results, error);
}

void fs_release_fields(fs_pool *pool, fs_results *results)
{
    FS_RELEASE(pool, results->stresses);
    FS_RELEASE(pool, results->von_mises);
    FS_RELEASE(pool, results->principal_stresses);
    FS_RELEASE(pool, results->plastic_strains);
    FS_RELEASE(pool, results->material_temperatures);
    FS_RELEASE(pool, results->safety_factors);
    FS_RELEASE(pool, results->element_errors);
    if (results->contact)
        fs_release_contact_fields(pool, results->contact);
}
