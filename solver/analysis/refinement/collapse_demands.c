#include "solver/analysis/refinement/collapse_demands.h"

#include "solver/model/doubts.h"
#include "solver/results/verdict/plastic_errors.h"

// A hinge's error falls more slowly than an elastic one, so this about halves it, with four times
// the unknowns. Smaller steps show no telling change, and larger ones may cost more than is needed.
static const double SHARE_LEFT = 0.25;

// A force on a point or a line crushes the ever smaller elements under it.
static bool is_crushed(const fs_demands *demands, const fs_settling_value *value,
                       const fs_results *results)
{
    const fs_settling_value *earlier = fs_earlier_value(demands, value, 1);
    const fs_singularity place = results->max_plastic_strain.singularity;
    return (place == FS_AT_POINT_LOAD || place == FS_AT_POINT_SUPPORT) && earlier &&
           value->value < earlier->value && value->error > earlier->error;
}

static fs_status demand_mechanism(fs_energy_question about, const fs_results *results,
                                  fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_mesh *mesh = about.demands->mesh;
    double *parts = FS_NEW(&scratch, double, mesh->element_count),
           *terms = FS_NEW(&scratch, double, mesh->corner_count);
    FS_CHECK_MEMORY(&scratch, error);
    fs_collapse_error(about.step, results, parts);
    for (fs_index element = 0; element < mesh->element_count; element++)
        for (int a = 0; a < 4; a++)
            terms[fs_element_nodes(mesh, element)[a]] += parts[element];
    fs_demand_less_energy(about.demands, terms, SHARE_LEFT);
    return FS_OK;
}

fs_status fs_demand_for_collapse(fs_energy_question about, fs_results *results,
                                 fs_warnings *warnings, fs_error *error)
{
    const fs_load_path *path = results->equilibrium->path;
    if (path->highest_factor == 0) // it follows a case that has failed
        return FS_OK;
    // The state before it shows neither the shape into which the part buckles, nor that one's
    // error.
    if (path->end == FS_AT_BIFURCATION) {
        about.demands->is_out_of_reach = true;
        return FS_OK;
    }
    const double factor = path->highest_factor, estimate = results->collapse_error;
    fs_settling_value value = {.result = about.result,
                               FS_ITEM_COLLAPSE,
                               FS_AS_NUMBER,
                               factor,
                               factor,
                               estimate,
                               .rests_on_change = estimate <= FS_UNRESOLVED_COLLAPSE};
    FS_TRY(fs_settle_value(about.demands, &value,
                           fs_tolerance_for(about, FS_COLLAPSE_FACTOR, factor, factor),
                           &(double){0}, error, "collapse factor"));
    results->collapse_error = fmin(value.error, 1);
    if (value.is_settled)
        return FS_OK;
    if (!is_crushed(about.demands, &value, results))
        return demand_mechanism(about, results, error);
    about.demands->is_out_of_reach = true;
    return fs_raise_doubt(
        warnings,
        (fs_doubt){"falling_collapse", about.result, 1 << FS_COLLAPSE_FACTOR,
                   about.demands->mesh->positions[results->max_plastic_strain.node],
                   "Spread the load or support there over an area."},
        error,
        "the part gives way under a force on a point or a line, so its collapse "
        "factor falls with every refinement");
}
