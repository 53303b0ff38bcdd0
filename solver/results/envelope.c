#include "solver/results/envelope.h"

#include "solver/model/quantity.h"
#include "solver/results/recovery/steps.h"

static fs_status allocate(fs_pool *pool, fs_envelope *envelope, const fs_mesh *mesh,
                          const fs_results *results, fs_error *error)
{
    const fs_index point_count = results->points.count;
    envelope->displacements = FS_NEW(pool, fs_vector3, mesh->node_count);
    envelope->displacement_cases = FS_NEW(pool, double, mesh->node_count);
    envelope->stresses = FS_NEW(pool, fs_stress, point_count);
    envelope->von_mises = FS_NEW(pool, double, point_count);
    envelope->von_mises_cases = FS_NEW(pool, double, point_count);
    if (results->safety_factors)
        envelope->safety_factors = FS_NEW(pool, double, point_count);
    FS_CHECK_MEMORY(pool, error);
    return FS_OK;
}

fs_status fs_widen_envelope(fs_pool *pool, fs_envelope *envelope, int result, const fs_mesh *mesh,
                            const fs_results *results, fs_error *error)
{
    if (!envelope->displacements)
        FS_TRY(allocate(pool, envelope, mesh, results, error));
    const fs_vector3 *displacements = results->equilibrium->displacements;
#pragma omp parallel for
    for (fs_index node = 0; node < mesh->node_count; node++)
        if (fs_governs(FS_DISPLACEMENT, fs_safe_length(displacements[node]), result,
                       fs_safe_length(envelope->displacements[node]),
                       (int)envelope->displacement_cases[node] - 1)) {
            envelope->displacements[node] = displacements[node];
            envelope->displacement_cases[node] = result + 1;
        }
#pragma omp parallel for
    for (fs_index point = 0; point < results->points.count; point++)
        if (fs_governs(FS_VON_MISES, results->von_mises[point], result, envelope->von_mises[point],
                       (int)envelope->von_mises_cases[point] - 1)) {
            envelope->stresses[point] = results->stresses[point];
            envelope->von_mises[point] = results->von_mises[point];
            envelope->von_mises_cases[point] = result + 1;
            if (envelope->safety_factors)
                envelope->safety_factors[point] = results->safety_factors[point];
        }
    return FS_OK;
}
