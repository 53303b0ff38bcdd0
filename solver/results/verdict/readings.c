#include "solver/results/verdict/readings.h"

#include "solver/model/doubts.h"
#include "solver/results/contact/limits.h"
#include "solver/results/heat/results.h"
#include "solver/results/recovery/singularities.h"
#include "solver/results/recovery/steps.h"
#include "solver/results/recovery/yielding.h"
#include "solver/results/verdict/excess_stiffness.h"
#include "solver/results/verdict/judged_stress.h"
#include "solver/results/verdict/path_ends.h"
#include "solver/results/verdict/plastic_errors.h"
#include "solver/results/verdict/temperature_error.h"

// A smaller relative error is the solver's: a mesh that is exact may reach a bound, and pass.
static const double NEGLIGIBLE_ERROR = 1e-4;

enum { OF_SINGULAR_FIELDS = FS_OF_STRESS | 1 << FS_PLASTIC_STRAIN };
enum { WORST, AT_BEST, AT_WORST, AT_CORNER, READING_COUNT };

typedef struct {
    const fs_model *model;
    const fs_results *results;
    fs_judged_stress stress;
    const double *second_order_errors; // of each node's displacement, or NULL
    double displacement_error;         // relative: the mesh's, for the check at hand
    double least_stress_error;         // likewise
    double least_strain_error;         // likewise
    double temperature_error;
    double *plastic_strain_errors; // for each point; NULL unless a material is plastic
} fields;

static double usage_of(const fs_check *check, double value)
{
    return fs_severity(check->quantity) > 0 ? value / fs_check_bound(check)
                                            : fs_check_bound(check) / value;
}

// At a singularity it grows with refinement, so there it proves nothing.
static double plastic_strain_at(const fields *f, fs_index point, int reading)
{
    if (!f->plastic_strain_errors ||
        (reading == AT_BEST && f->stress.singularities[point] != FS_SMOOTH))
        return 0;
    const double strain = f->results->plastic_strains[point],
                 error = fmax(f->plastic_strain_errors[point], f->least_strain_error * strain);
    return error > NEGLIGIBLE_ERROR * strain
               ? fmax(strain + ((reading == AT_WORST) - (reading == AT_BEST)) * error, 0)
               : strain;
}

// The quantity at a point, for one of the readings. NAN where there is no safety factor.
static double value_at(const fields *f, fs_quantity quantity, fs_index point, fs_index node,
                       int reading)
{
    const fs_results *results = f->results;
    const double errors = (reading == AT_WORST) - (reading == AT_BEST);
    if (quantity == FS_TEMPERATURE)
        return results->heat->solve.temperatures[node] + errors * f->temperature_error;
    if (quantity == FS_DISPLACEMENT) {
        const double travel = fs_safe_length(results->equilibrium->displacements[node]),
                     error = f->displacement_error + (f->second_order_errors && travel > 0
                                                          ? f->second_order_errors[node] / travel
                                                          : 0);
        return error > NEGLIGIBLE_ERROR ? travel * pow(1 + error, errors) : travel;
    }
    const double plastic_strain = plastic_strain_at(f, point, reading);
    if (quantity == FS_PLASTIC_STRAIN)
        return plastic_strain;
    const double own = (reading == AT_CORNER ? f->stress.across : f->stress.von_mises)[point],
                 error = fmax(f->stress.errors[point], f->least_stress_error * own),
                 stress = error > NEGLIGIBLE_ERROR * own ? fmax(own + errors * error, 0) : own;
    if (quantity == FS_VON_MISES)
        return fmin(stress, fs_strength_at(f->model, results, point, plastic_strain));
    const bool has_yielded = plastic_strain > 0 && results->plastic_strains[point] > 0;
    return fs_safety_factor(f->model, results, point, stress, has_yielded ? plastic_strain : 0);
}

// Keeps the larger of values that are signed by their severity.
static void consider(const fs_mesh *mesh, fs_peak *kept, fs_peak other)
{
    if (other.value > kept->value ||
        (other.value == kept->value && mesh->node_ids[other.node] < mesh->node_ids[kept->node]))
        *kept = other;
}

static void find_peaks(const fields *f, const fs_check *check, fs_peak peaks[READING_COUNT])
{
    const fs_mesh *mesh = f->model->mesh;
    const double sign = fs_severity(check->quantity);
    for (int r = 0; r < READING_COUNT; r++)
        peaks[r] = (fs_peak){-INFINITY};
#pragma omp parallel
    {
        fs_peak own[READING_COUNT] = {{-INFINITY}, {-INFINITY}, {-INFINITY}, {-INFINITY}};
#pragma omp for nowait
        for (fs_index point = 0; point < f->results->points.count; point++) {
            const fs_index node = fs_point_node(mesh, &f->results->points, point);
            const fs_singularity singularity = OF_SINGULAR_FIELDS >> check->quantity & 1
                                                   ? f->stress.singularities[point]
                                                   : FS_SMOOTH;
            for (int r = 0; check->applies[point] && r < READING_COUNT; r++)
                if (r != AT_CORNER || fs_is_corner_of_part(singularity))
                    consider(mesh, &own[r],
                             (fs_peak){sign * value_at(f, check->quantity, point, node, r), node,
                                       singularity});
        }
#pragma omp critical
        for (int r = 0; r < READING_COUNT; r++)
            consider(mesh, &peaks[r], own[r]);
    }
}

static void keep_worse(const fs_check *check, fs_limit_reading *kept, int result, fs_peak peak)
{
    if (fs_governs(check->quantity, peak.value, result, kept->peak.value, kept->result))
        *kept = (fs_limit_reading){result, usage_of(check, peak.value), peak};
}

// A mesh is never too soft, so the error lies below the factor. A path that has found no collapse
// shows only that the factor is higher.
static void read_collapse(fs_check *check, int result, const fs_results *results, bool is_complete)
{
    const double factor = results->equilibrium->path->highest_factor,
                 error = results->collapse_error > NEGLIGIBLE_ERROR ? results->collapse_error : 0;
    keep_worse(check, &check->worst, result, (fs_peak){factor});
    keep_worse(check, &check->at_best, result, (fs_peak){is_complete ? factor : INFINITY});
    keep_worse(check, &check->at_worst, result, (fs_peak){factor * (1 - error)});
}

static fs_status read_joints(fs_check *check, int result, const fs_step *step,
                             const fs_results *results, fs_error *error)
{
    fs_joint_reading found;
    FS_TRY(fs_read_joint_quantity(step, results, check, &found, error));
    const double value = found.peak.value, shown = check->least_error * fabs(value),
                 ends[2] = {shown > 0 ? value - shown : found.least,
                            shown > 0 ? value + shown : found.most};
    keep_worse(check, &check->worst, result, found.peak);
    for (int end = 0; end < 2; end++) {
        found.peak.value =
            fabs(ends[end] - value) > NEGLIGIBLE_ERROR * fabs(value) ? ends[end] : value;
        keep_worse(check, end ? &check->at_worst : &check->at_best, result, found.peak);
    }
    return FS_OK;
}

static fs_status find_judged_fields(fs_pool *pool, const fs_step *step, const double added_errors[],
                                    fields *f, fs_error *error)
{
    FS_TRY(fs_find_judged_stress(pool, step, f->results, added_errors, &f->stress, error));
    if (!f->results->plastic_strains)
        return FS_OK;
    f->plastic_strain_errors = FS_NEW(pool, double, f->results->points.count);
    FS_CHECK_MEMORY(pool, error);
    return fs_find_plastic_strain_errors(step, f->results, f->stress.errors,
                                         f->plastic_strain_errors, error);
}

fs_status fs_read_fields(fs_checks *checks, int result, const fs_step *step,
                         const fs_results *results, const fs_second_order *left_out,
                         const double displacement_errors[], fs_error *error)
{
    const fs_load_path *path = results->equilibrium->path;
    const bool is_complete = fs_path_is_complete(fs_result_analysis(checks->study, result), path);
    if (!is_complete && fs_is_ingredient(checks->study, result))
        return FS_OK;
    FS_SCRATCH(scratch);
    fields f = {step->model, results, .second_order_errors = left_out->displacement_errors};
    if (fs_is_judged(checks, result, 1 << FS_TEMPERATURE))
        f.temperature_error = fs_temperature_error(step->model, results, NULL);
    if (fs_is_judged(checks, result, OF_SINGULAR_FIELDS))
        FS_TRY(find_judged_fields(&scratch, step, left_out->stress_errors, &f, error));
    for (fs_check *check = checks->items; check < checks->items + checks->count; check++) {
        if (!fs_check_concerns(checks, check, result))
            continue;
        if (check->quantity == FS_COLLAPSE_FACTOR)
            read_collapse(check, result, results, is_complete);
        if (fs_is_of_joints(check->quantity))
            FS_TRY(read_joints(check, result, step, results, error));
        if (!fs_is_field(check->quantity) || fs_is_of_joints(check->quantity))
            continue;
        fs_limit_reading *const readings[READING_COUNT] = {&check->worst, &check->at_best,
                                                           &check->at_worst, &check->at_corner};
        fs_peak peaks[READING_COUNT];
        const double by_adjoint =
            displacement_errors ? displacement_errors[check - checks->items] : NAN;
        f.displacement_error = isnan(by_adjoint) ? fs_response_error(results->mesh_error) *
                                                       fs_displacement_sensitivity(path)
                                                 : by_adjoint;
        f.least_stress_error = check->least_error;
        f.least_strain_error = check->quantity == FS_PLASTIC_STRAIN ? check->least_error : 0;
        find_peaks(&f, check, peaks);
        for (int r = 0; r < READING_COUNT; r++) {
            peaks[r].value *= fs_severity(check->quantity);
            if (r != AT_CORNER || isfinite(peaks[r].value))
                keep_worse(check, readings[r], result, peaks[r]);
        }
    }
    return FS_OK;
}

void fs_read_modes(fs_checks *checks, int result, const fs_modes *modes)
{
    // If only rigid modes were asked for, nothing shows that the limit is met.
    const bool is_unknown = modes->count > 0 && isinf(fs_lowest_mode_value(modes));
    const double lowest = is_unknown ? 0 : fs_lowest_mode_value(modes);
    double least = lowest; // a mesh is never too soft, so the error lies on this side
    for (const fs_mode *mode = modes->items; mode < modes->items + modes->count; mode++)
        if (mode->value > 0 && mode->error > NEGLIGIBLE_ERROR)
            least = fmin(least, mode->value * (1 - mode->error));
    for (fs_check *check = checks->items; check < checks->items + checks->count; check++) {
        if (fs_is_field(check->quantity) || !fs_check_concerns(checks, check, result))
            continue;
        keep_worse(check, &check->worst, result, (fs_peak){lowest});
        keep_worse(check, &check->at_best, result, (fs_peak){is_unknown ? INFINITY : lowest});
        keep_worse(check, &check->at_worst, result, (fs_peak){least});
    }
}
