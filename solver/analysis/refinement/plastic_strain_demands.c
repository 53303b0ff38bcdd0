// The error of a plastic strain has a local part, and one that the whole mesh's stiffness causes.
#include "solver/analysis/refinement/plastic_strain_demands.h"

#include "solver/analysis/refinement/energy_demands.h"
#include "solver/results/verdict/plastic_errors.h"

// The error of a smaller strain is a share of this much of the bound.
static const double LEAST_SCALE = 0.1;

// Of the estimate, after one pass.
static const double LEAST_SHARE_LEFT = 0.25;

typedef struct {
    double highest; // of all strains under the limit
    double reach;   // the highest end of a regular point's bar
    bool is_singular;
} strain_peak;

static strain_peak find_peak(const fs_results *results, const fs_check *check,
                             const fs_judged_stress *judged, const double errors[])
{
    strain_peak peak = {0};
    for (fs_index point = 0; point < results->points.count; point++) {
        if (!check->applies[point])
            continue;
        const double strain = results->plastic_strains[point];
        const bool is_singular = judged->singularities[point] != FS_SMOOTH;
        if (strain > peak.highest) {
            peak.highest = strain;
            peak.is_singular = is_singular;
        }
        if (!is_singular)
            peak.reach = fmax(peak.reach, strain + errors[point]);
    }
    return peak;
}

// The local part of each bar is to end below `level`. It falls with the square of the size.
static void demand_local_errors(const fs_stress_survey *s, const fs_check *check,
                                const fs_judged_stress *judged, const double errors[], double level)
{
    const double relative = fs_shared_plastic_strain_error(s->results);
    for (fs_index point = 0; point < s->results->points.count; point++) {
        const double strain = s->results->plastic_strains[point],
                     local = errors[point] - relative * strain;
        if (!check->applies[point] || judged->singularities[point] != FS_SMOOTH ||
            strain + local <= level)
            continue;
        fs_index ends[2];
        fs_ends_of_point(s, point, ends);
        for (int end = 0; end < 2; end++)
            fs_demand_size(s->about.demands, ends[end], sqrt((level - strain) / local));
    }
}

fs_status fs_demand_for_plastic_strain(const fs_stress_survey *s, fs_check *check,
                                       const fs_judged_stress *judged, fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_stress_question *about = &s->about;
    double *errors = FS_NEW(&scratch, double, s->results->points.count), aim;
    FS_CHECK_MEMORY(&scratch, error);
    FS_TRY(fs_find_plastic_strain_errors(about->step, s->results, judged->errors, errors, error));
    const strain_peak peak = find_peak(s->results, check, judged, errors);
    check->least_error = 0;
    if (peak.is_singular) // it grows with every refinement
        return FS_OK;
    const double bound = fs_check_bound(check), scale = fmax(peak.highest, LEAST_SCALE * bound),
                 bar = peak.reach - peak.highest;
    fs_settling_value value = {"",
                               about->result,
                               FS_ITEM_LIMIT + (int)(check - about->checks->items),
                               fs_measure_of(FS_PLASTIC_STRAIN),
                               peak.highest,
                               scale,
                               bar / scale};
    FS_TRY(fs_settle_value(
        about->demands, &value,
        fs_deciding_tolerance(about->demands, fabs(bound - peak.highest) / scale), &aim, error,
        "%s of %s", fs_quantity_key(FS_PLASTIC_STRAIN), check->limit->entry.name));
    check->least_error = value.error;
    if (aim == 0)
        return FS_OK;
    const double allowed = fmax(aim * scale, LEAST_SHARE_LEFT * bar),
                 shared = fs_shared_plastic_strain_error(s->results) * peak.highest,
                 kept = fmin(shared, allowed / 2);
    demand_local_errors(s, check, judged, errors, peak.highest + allowed - kept);
    return kept < shared ? fs_demand_less_mesh_error(
                               (fs_energy_question){about->demands, about->result, about->step},
                               s->results, kept / shared, error)
                         : FS_OK;
}
