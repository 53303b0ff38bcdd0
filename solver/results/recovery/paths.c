// The stress along a path, split into membrane, bending and peak.
#include "solver/model/material_motion.h"
#include "solver/results/recovery/imbalance.h"
#include "solver/results/recovery/steps.h"

// With s from 0 to 1, membrane = integral of stress ds and bending = 6 * integral of
// stress (1/2 - s) ds: the linear distribution with the same force and moment. The stress is taken
// as linear between stations.
static void integrate(const fs_model *model, const fs_results *results, const fs_path *path,
                      fs_path_result *result)
{
    fs_stress before = fs_recovered_stress_at(model, results, &path->stations[0].found);
    for (int i = 1; i < path->station_count; i++) {
        const fs_stress after = fs_recovered_stress_at(model, results, &path->stations[i].found);
        const double start = path->stations[i - 1].share, end = path->stations[i].share,
                     step = end - start;
        fs_stress_accumulate(&result->membrane, step / 2, &before);
        fs_stress_accumulate(&result->membrane, step / 2, &after);
        fs_stress_accumulate(&result->bending, step * (1.5 - 2 * start - end), &before);
        fs_stress_accumulate(&result->bending, step * (1.5 - start - 2 * end), &after);
        before = after;
    }
}

// P stress P with P = I - n n'.
static fs_stress part_in_wall(const fs_stress *stress, fs_vector3 n)
{
    const fs_stress through = fs_stress_of_traction(fs_traction(stress, n), n);
    fs_stress in_wall = *stress;
    fs_stress_accumulate(&in_wall, -1, &through);
    return in_wall;
}

static void linearise(const fs_step *step, const fs_results *results, const fs_path *path,
                      fs_path_result *result)
{
    integrate(step->model, results, path, result);
    const fs_vector3 from = fs_loaded_position(step, path->from, result->points[0].displacement),
                     to = fs_loaded_position(step, path->to,
                                             result->points[path->point_count - 1].displacement);
    if (path->bends_in_wall_only)
        result->bending = part_in_wall(&result->bending, fs_unit(fs_subtract(to, from)));
    for (int side = 0; side < 2; side++) {
        fs_path_end *end = &result->ends[side];
        end->membrane_plus_bending = result->membrane;
        fs_stress_accumulate(&end->membrane_plus_bending, side == 0 ? 1 : -1, &result->bending);
        end->peak = end->total = result->points[side == 0 ? 0 : path->point_count - 1].stress;
        fs_stress_accumulate(&end->peak, -1, &end->membrane_plus_bending);
    }
}

void fs_linearise_paths(const fs_step *step, fs_results *results)
{
    const fs_model *model = step->model;
    for (int i = 0; i < model->requests.path_count; i++)
        linearise(step, results, &model->requests.paths[i], &results->paths[i]);
}
