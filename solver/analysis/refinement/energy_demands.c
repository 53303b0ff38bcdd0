#include "solver/analysis/refinement/energy_demands.h"

#include "mesh/refine/ancestry.h"
#include "mesh/refine/sizes.h"
#include "solver/results/heat/results.h"
#include "solver/results/recovery/steps.h"
#include "solver/results/verdict/temperature_error.h"

// The square of the mesh error, as a share of the accuracy.
static const double SHARE_OF_MESH_ERROR = 0.25;

// Of the model's diagonal.
static const double REACH_OF_POINT_FORCE = 0.03;

// A force on a point or a line has no finite energy. So a fixed region around it is left out: the
// nearby part of the first mesh's elements there. `share` gets what is left of the terms.
static fs_status leave_out_point_forces(fs_energy_question about, double terms[], double *share,
                                        fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_mesh *mesh = about.demands->mesh;
    const uint8_t *marks = about.step->singularities;
    bool *is_beside = FS_NEW(&scratch, bool, mesh->first->mesh->element_count), has_forces = false;
    double *distances = FS_NEW(&scratch, double, mesh->corner_count), whole = 0, kept = 0;
    FS_CHECK_MEMORY(&scratch, error);
    for (fs_index corner = 0; corner < mesh->corner_count; corner++) {
        whole += terms[corner];
        distances[corner] = INFINITY;
    }
    for (size_t k = 0; marks && k < (size_t)mesh->element_count * mesh->nodes_per_element; k++) {
        const fs_index node = mesh->element_nodes[k];
        if (marks[node] != FS_AT_POINT_SUPPORT && marks[node] != FS_AT_POINT_LOAD)
            continue;
        has_forces = is_beside[mesh->first_elements[k / mesh->nodes_per_element]] = true;
        distances[fs_node_corner(mesh, node)] = 0;
    }
    *share = 1;
    if (!has_forces || whole == 0)
        return FS_OK;
    FS_TRY(fs_grade_sizes(mesh, NULL, 1, distances, error));
    const double reach = REACH_OF_POINT_FORCE * fs_length(fs_subtract(mesh->upper, mesh->lower));
    for (fs_index element = 0; element < mesh->element_count; element++)
        for (int a = 0; a < 4 && is_beside[mesh->first_elements[element]]; a++)
            if (distances[fs_element_nodes(mesh, element)[a]] <= reach)
                terms[fs_element_nodes(mesh, element)[a]] = 0;
    for (fs_index corner = 0; corner < mesh->corner_count; corner++)
        kept += terms[corner];
    *share = kept / whole;
    return FS_OK;
}

// An error that two passes have not lowered belongs to a singularity without finite energy, such as
// a jump in a fixed temperature. If the value has stood still meanwhile, its changes are its error.
static void trust_steady_value(const fs_demands *demands, fs_settling_value *value)
{
    const fs_settling_value *last = fs_earlier_value(demands, value, 1),
                            *before = fs_earlier_value(demands, value, 2);
    if (!last || !before || before->is_settled || value->error < before->error / 2)
        return;
    const double change =
        (fabs(value->value - last->value) + fabs(last->value - before->value)) / value->scale;
    value->error = fmin(value->error, 2 * change);
}

static fs_status demand(fs_energy_question about, fs_settling_value value, const char *name,
                        double tolerance, double terms[], fs_error *error)
{
    double share, aim;
    FS_TRY(leave_out_point_forces(about, terms, &share, error));
    value.result = about.result;
    value.error *= share;
    trust_steady_value(about.demands, &value);
    FS_TRY(fs_settle_value(about.demands, &value, tolerance, &aim, error, "%s", name));
    if (aim > 0)
        fs_demand_less_energy(about.demands, terms, aim / value.estimate);
    return FS_OK;
}

double fs_tolerance_for(fs_energy_question about, fs_quantity quantity, double value, double scale)
{
    double least = about.demands->accuracy;
    for (int i = 0; i < about.checks->count; i++) {
        const fs_check *check = &about.checks->items[i];
        // A mesh is never too soft, so a mode below its bound is decided.
        const double margin = value - fs_check_bound(check);
        if (check->quantity == quantity && fs_check_concerns(about.checks, check, about.result))
            least = fmin(
                least, fs_deciding_tolerance(
                           about.demands, (fs_is_field(quantity) ? fabs(margin) : margin) / scale));
    }
    return least;
}

// Each corner's part of the square of the mesh error, and the share of that which refinement
// lowers.
static fs_status find_mesh_error_terms(fs_pool *pool, fs_energy_question about,
                                       const fs_results *results, double **terms, double *share,
                                       fs_error *error)
{
    const fs_mesh *mesh = about.demands->mesh;
    *terms = FS_NEW(pool, double, mesh->corner_count);
    FS_CHECK_MEMORY(pool, error);
    for (fs_index element = 0; element < mesh->element_count; element++)
        for (int a = 0; a < 4; a++)
            (*terms)[fs_element_nodes(mesh, element)[a]] +=
                pow(results->element_errors[element], 2);
    return leave_out_point_forces(about, *terms, share, error);
}

fs_status fs_demand_for_mesh_error(fs_energy_question about, const fs_results *results,
                                   fs_error *error)
{
    FS_SCRATCH(scratch);
    double *terms, share;
    FS_TRY(find_mesh_error_terms(&scratch, about, results, &terms, &share, error));
    const double excess = share * pow(results->mesh_error, 2),
                 allowed = SHARE_OF_MESH_ERROR * about.demands->accuracy;
    if (excess > allowed)
        fs_demand_less_energy(about.demands, terms, allowed / 2 / excess);
    return FS_OK;
}

fs_status fs_demand_less_mesh_error(fs_energy_question about, const fs_results *results,
                                    double share_left, fs_error *error)
{
    FS_SCRATCH(scratch);
    double *terms;
    FS_TRY(find_mesh_error_terms(&scratch, about, results, &terms, &(double){0}, error));
    fs_demand_less_energy(about.demands, terms, share_left);
    return FS_OK;
}

fs_status fs_demand_for_displacement(fs_energy_question about, const fs_check *check, double value,
                                     double relative_error, double terms[], fs_error *error)
{
    FS_SCRATCH(scratch);
    const char *name = check
                           ? fs_format(&scratch, "max_displacement of %s", check->limit->entry.name)
                           : "max displacement";
    FS_CHECK_MEMORY(&scratch, error);
    const int item =
        check ? FS_ITEM_LIMIT + (int)(check - about.checks->items) : FS_ITEM_DISPLACEMENT;
    return demand(
        about, (fs_settling_value){.item = item, FS_AS_LENGTH, value, value, relative_error}, name,
        fs_deciding_tolerance(about.demands,
                              check ? fabs(fs_check_bound(check) / value - 1) : INFINITY),
        terms, error);
}

fs_status fs_demand_for_mode(fs_energy_question about, const fs_modes *modes, const fs_mode *mode,
                             double terms[], fs_error *error)
{
    FS_SCRATCH(scratch);
    const char *name = fs_format(&scratch, "mode %d", mode->number);
    FS_CHECK_MEMORY(&scratch, error);
    const fs_quantity quantity =
        fs_result_analysis(about.checks->study, about.result)->kind == FS_MODAL
            ? FS_FREQUENCY
            : FS_BUCKLING_FACTOR;
    return demand(about,
                  (fs_settling_value){.item = FS_ITEM_MODE + mode->number,
                                      fs_measure_of(quantity),
                                      mode->value,
                                      mode->value,
                                      mode->error},
                  name,
                  mode == fs_lowest_mode(modes)
                      ? fs_tolerance_for(about, quantity, mode->value, mode->value)
                      : about.demands->accuracy,
                  terms, error);
}

fs_status fs_demand_for_stability(fs_energy_question about, const fs_found_stability *found,
                                  double terms[], fs_error *error)
{
    if (found->factor <= 1 || found->factor * (1 - found->error) > 1)
        return FS_OK;
    return demand(
        about,
        (fs_settling_value){
            .item = FS_ITEM_STABILITY, FS_AS_NUMBER, found->factor, found->factor, found->error},
        "buckling factor", fs_deciding_tolerance(about.demands, 1 - 1 / found->factor), terms,
        error);
}

fs_status fs_demand_for_heat(fs_energy_question about, const fs_results *results, fs_error *error)
{
    FS_SCRATCH(scratch);
    double *terms = FS_NEW(&scratch, double, about.demands->mesh->corner_count);
    FS_CHECK_MEMORY(&scratch, error);
    const double hottest = results->heat->max_temperature.value,
                 range = hottest - results->heat->min_temperature.value,
                 degrees = fs_temperature_error(about.step->model, results, terms);
    // Less than that is the solver's noise on an even temperature.
    if (!(range > 100 * about.step->solver_tolerance * fabs(hottest)))
        return FS_OK;
    return demand(about,
                  (fs_settling_value){
                      .item = FS_ITEM_HOTTEST, FS_AS_TEMPERATURE, hottest, range, degrees / range},
                  "max temperature", fs_tolerance_for(about, FS_TEMPERATURE, hottest, range), terms,
                  error);
}
