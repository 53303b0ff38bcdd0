#include "solver/results.h"

#include "solver/recovery/steps.h"

fs_status fs_recover_results(fs_pool *pool, const fs_model *model,
                             const fs_equilibrium *equilibrium, fs_results *results,
                             fs_error *error)
{
    *results = (fs_results){.name = model->load_case.name, .equilibrium = equilibrium};
    FS_TRY(fs_find_stress_points(pool, model, &results->points, error));
    FS_TRY(fs_recover_stresses(pool, model, results, error));
    fs_find_peaks(model, results);
    FS_TRY(fs_find_safety_factors(pool, model, results, error));
    FS_TRY(fs_estimate_mesh_error(pool, model, results, error));
    FS_TRY(fs_sum_resultants(pool, model, results, error));
    return fs_evaluate_probes(pool, model, results, error);
}
