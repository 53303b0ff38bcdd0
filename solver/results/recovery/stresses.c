// The recovered stress with its invariants, and the total strain.
#include "solver/results/recovery/nodal_average.h"
#include "solver/results/recovery/steps.h"

fs_status fs_recover_stresses(fs_pool *pool, const fs_step *step, const fs_stress_store *store,
                              fs_results *results, fs_error *error)
{
    const fs_index point_count = results->points.count;
    results->stresses = FS_NEW(pool, fs_stress, point_count);
    results->von_mises = FS_NEW(pool, double, point_count);
    results->principal_stresses = FS_NEW(pool, fs_vector3, point_count);
    FS_CHECK_MEMORY(pool, error);
    fs_element_field field = fs_stress_field(step, results->equilibrium->displacements);
    field.store = store;
    FS_TRY(fs_average_at_points(field, &results->points, NULL, (double *)results->stresses, error));
#pragma omp parallel for
    for (fs_index point = 0; point < point_count; point++) {
        const fs_stress_invariants invariants = fs_stress_invariants_of(&results->stresses[point]);
        results->von_mises[point] = invariants.von_mises;
        results->principal_stresses[point] = invariants.principal;
    }
    return FS_OK;
}

fs_status fs_recover_strains(const fs_step *step, const fs_results *results, double strains[],
                             fs_error *error)
{
    return fs_average_at_points(fs_strain_field(step, results->equilibrium->displacements),
                                &results->points, NULL, strains, error);
}
