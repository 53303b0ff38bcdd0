#include "solver/analysis/refinement/limit_demands.h"

#include "solver/analysis/refinement/plastic_strain_demands.h"
#include "solver/model/doubts.h"
#include "solver/results/verdict/judged_stress.h"

// Elements of this share of the wall's thickness let the structural stress be read where it should.
// The second is for a verdict that its error bar leaves open.
static const double STRUCTURAL_COARSENESS = 0.4, DECIDING_COARSENESS = 0.2;

// The share of a check's bound that a unit of stress uses at a point.
static double usage_of_unit(const fs_stress_survey *s, const fs_check *check, fs_index point)
{
    if (!check->applies[point])
        return 0;
    const double strength =
        s->about.step->model->materials[fs_point_material(&s->results->points, point)]
            .yield_strength;
    return check->quantity == FS_VON_MISES ? 1 / fs_check_bound(check)
           : strength > 0                  ? fs_check_bound(check) / strength
                                           : 0;
}

// Fills in the usage at regular points, and returns the point at which any is highest.
static fs_index read_usage(const fs_stress_survey *s, const fs_check *check,
                           const fs_judged_stress *judged, const fs_corner_field *usage)
{
    fs_index worst = 0;
    double highest = 0;
    for (fs_index point = 0; point < s->results->points.count; point++) {
        const double unit = usage_of_unit(s, check, point), own = unit * judged->von_mises[point];
        if (own > highest) {
            highest = own;
            worst = point;
        }
        fs_index ends[2];
        fs_ends_of_point(s, point, ends);
        for (int end = 0; end < 2 && judged->singularities[point] == FS_SMOOTH; end++)
            if (own > usage->highest[ends[end]]) {
                usage->highest[ends[end]] = own;
                usage->errors[ends[end]] =
                    unit * judged->errors[point] + own * s->unseen[ends[end]];
                usage->counts[ends[end]] = true;
            }
    }
    return worst;
}

// The structural stress has an uncertainty that no mesh removes, so its place gets only the
// elements that its rule asks for.
static void demand_structural_stress(const fs_stress_survey *s, const fs_check *check,
                                     const fs_judged_stress *judged, double least_usage)
{
    for (fs_index point = 0; point < s->results->points.count; point++) {
        const double unit = usage_of_unit(s, check, point), usage = unit * judged->von_mises[point],
                     bar = unit * judged->errors[point],
                     wanted = fabs(usage - 1) < bar ? DECIDING_COARSENESS : STRUCTURAL_COARSENESS;
        if (usage + bar > least_usage)
            fs_demand_size(s->about.demands, fs_node_corner(s->mesh, fs_surveyed_node(s, point)),
                           wanted / judged->coarseness[point]);
    }
}

static fs_status doubt_growth(const fs_stress_survey *s, const fs_check *check, fs_index corner,
                              fs_error *error)
{
    return fs_raise_doubt(s->about.warnings,
                          (fs_doubt){"rising_peak", s->about.result, 1U << check->quantity,
                                     s->mesh->positions[corner],
                                     "Round the part or spread the load there, or leave the place "
                                     "out of the limit with `except`."},
                          error, "the stress under limit \"%s\" grows with every refinement",
                          check->limit->entry.name);
}

static fs_status demand_limit(const fs_stress_survey *s, fs_check *check,
                              const fs_judged_stress *judged, fs_error *error)
{
    FS_SCRATCH(scratch);
    fs_demands *demands = s->about.demands;
    fs_corner_field usage;
    FS_TRY(fs_make_corner_field(&scratch, s->mesh, &usage, error));
    const fs_index worst = read_usage(s, check, judged, &usage);
    const double unit = usage_of_unit(s, check, worst), level = unit * judged->von_mises[worst];
    if (!(level > 0))
        return FS_OK;
    // Where the part is hardly stressed, the error is a share of what it bears elsewhere.
    const double scale = fmax(level, fmin(unit * s->level, 1) / 10);
    fs_sample_contenders(s, &usage, scale);
    fs_index growing = -1;
    for (fs_index corner = 0; corner < s->mesh->corner_count; corner++) {
        const fs_stall stall = usage.counts[corner] ? fs_stall_of(s, corner) : FS_CONVERGING;
        usage.counts[corner] &= stall == FS_CONVERGING;
        if (stall == FS_STALLED_GROWING &&
            (growing < 0 || usage.highest[corner] > usage.highest[growing]))
            growing = corner;
    }
    if (growing >= 0)
        FS_TRY(doubt_growth(s, check, growing, error));

    const fs_peak_error found = fs_error_of_peak(s, &usage, scale);
    const double margin = fabs(1 - level) / scale,
                 tolerance = fs_deciding_tolerance(demands, margin),
                 shown = check->quantity == FS_VON_MISES ? judged->von_mises[worst]
                                                         : fs_check_bound(check) / level;
    // The verdict heeds every bar.
    const bool is_close = level < 1 && margin > 0 && found.above_all >= margin;
    fs_settling_value value = {"",
                               s->about.result,
                               FS_ITEM_LIMIT + (int)(check - s->about.checks->items),
                               fs_measure_of(check->quantity),
                               shown,
                               shown * scale / level,
                               fmax(is_close ? found.above_all : found.above, found.below)};
    const bool is_regular = judged->singularities[worst] == FS_SMOOTH &&
                            usage.counts[fs_node_corner(s->mesh, fs_surveyed_node(s, worst))];
    double aim = value.error > tolerance && found.above_all > 0 ? tolerance / 2 : 0;
    if (is_regular)
        FS_TRY(fs_settle_value(demands, &value, tolerance, &aim, error, "%s of %s",
                               fs_quantity_key(check->quantity), check->limit->entry.name));
    check->least_error = is_regular ? value.error : 0;
    fs_demand_for_peak(s, &usage, scale, found, aim);
    demand_structural_stress(s, check, judged, scale * (1 + tolerance));
    return FS_OK;
}

fs_status fs_demand_for_limits(const fs_stress_survey *s, fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_checks *checks = s->about.checks;
    if (!fs_is_judged(checks, s->about.result, FS_OF_STRESS | 1 << FS_PLASTIC_STRAIN))
        return FS_OK;
    fs_judged_stress judged;
    FS_TRY(fs_find_judged_stress(&scratch, s->about.step, s->results, NULL, &judged, error));
    for (fs_check *check = checks->items; check < checks->items + checks->count; check++) {
        if (!fs_check_concerns(checks, check, s->about.result))
            continue;
        if (fs_comes_from_stress(check->quantity))
            FS_TRY(demand_limit(s, check, &judged, error));
        else if (check->quantity == FS_PLASTIC_STRAIN)
            FS_TRY(fs_demand_for_plastic_strain(s, check, &judged, error));
    }
    return FS_OK;
}
