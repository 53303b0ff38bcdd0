#include "solver/analysis/refinement/contact_demands.h"

#include "solver/analysis/refinement/energy_demands.h"
#include "solver/constraints/contact/tractions.h"
#include "solver/results/contact/judged_pressure.h"
#include "solver/results/contact/limits.h"
#include "solver/results/contact/local_means.h"
#include "solver/results/contact/overlaps.h"

// A regular peak below this share of the pressure at a rim is not worth a finer mesh.
static const double LEAST_OF_HIGHEST = 0.8;

// Of the reach of a rim's mean. Smaller elements narrow its bar too slowly.
static const double DECIDING_COARSENESS = 0.25;

// Of the square of the mesh error, after one pass.
static const double SHARE_LEFT = 0.4;

// The elements of the nodes that a point weighs by more than the first shrink by the second.
static const double NEAR_WEIGHT = 0.1, OVERLAP_FACTOR = 0.4;
enum { PASSES_FOR_EDGES = 2 };

typedef struct {
    const fs_stress_survey *survey;
    fs_judged_pressure judged;
    fs_corner_field field;
} pressure_survey;

static void shield_narrow_contacts(const pressure_survey *p)
{
    const fs_stress_survey *s = p->survey;
    for (fs_index corner = 0; corner < s->mesh->corner_count; corner++)
        if (p->judged.is_unresolved[corner])
            fs_sample_for_stalls(s->about.demands, s->stalls, corner, (fs_stall_sample){0}, true);
}

// Chooses the corners that count. Returns their highest pressure, or 0 if rims bear far more.
static double choose_corners(const pressure_survey *p, const fs_check *check)
{
    const fs_stress_survey *s = p->survey;
    double level = 0, highest = 0;
    for (fs_index corner = 0; corner < s->mesh->corner_count; corner++) {
        const bool applies = p->judged.errors[corner] > 0 && (!check || check->applies[corner]);
        p->field.counts[corner] =
            applies && !p->judged.is_at_rim[corner] && fs_stall_of(s, corner) == FS_CONVERGING;
        highest = applies ? fmax(highest, p->judged.values[corner]) : highest;
        level = p->field.counts[corner] ? fmax(level, p->judged.values[corner]) : level;
    }
    return level >= (check ? 1 : LEAST_OF_HIGHEST) * highest ? level : 0;
}

// Under a limit, or without one everywhere.
static fs_status demand_pressure(const pressure_survey *p, fs_check *check, fs_error *error)
{
    const fs_stress_survey *s = p->survey;
    fs_demands *demands = s->about.demands;
    const double level = choose_corners(p, check);
    if (level == 0)
        return FS_OK;
    fs_sample_contenders(s, &p->field, level);
    const fs_peak_error found = fs_error_of_peak(s, &p->field, level);
    fs_settling_value value = {"",
                               s->about.result,
                               check ? FS_ITEM_LIMIT + (int)(check - s->about.checks->items)
                                     : FS_ITEM_PRESSURE,
                               FS_AS_STRESS,
                               level,
                               level,
                               fmax(found.above, found.below)};
    double aim;
    FS_TRY(fs_settle_value(
        demands, &value,
        fs_deciding_tolerance(demands, check ? fabs(fs_check_bound(check) / level - 1) : INFINITY),
        &aim, error, "%s%s", check ? "max_contact_pressure of " : "peak contact pressure",
        check ? check->limit->entry.name : ""));
    if (check)
        check->least_error = value.error;
    fs_demand_for_peak(s, &p->field, level, found, aim);
    return FS_OK;
}

// The mean at a rim is refined only while the bound lies within its bar.
static void demand_rims(const pressure_survey *p, const fs_check *check)
{
    fs_demands *demands = p->survey->about.demands;
    for (fs_index corner = 0; corner < demands->mesh->corner_count; corner++)
        if (check->applies[corner] && p->judged.coarseness[corner] > DECIDING_COARSENESS &&
            fabs(fs_check_bound(check) - p->judged.values[corner]) < p->judged.errors[corner])
            fs_demand_size(demands, corner, 0.5);
}

// Bolt force, slip and opening depend on the stiffness of the whole mesh. They may be next to
// nothing, so their error is a share of the bound at the least.
static fs_status demand_stiffness(const fs_stress_survey *s, fs_check *check, fs_error *error)
{
    const fs_stress_question *about = &s->about;
    fs_joint_reading reading;
    FS_TRY(fs_read_joint_quantity(about->step, s->results, check, &reading, error));
    const double bound = fs_check_bound(check), highest = reading.peak.value,
                 scale = fmax(highest, bound);
    if (reading.most == highest)
        return FS_OK;
    fs_settling_value value = {"",
                               about->result,
                               FS_ITEM_LIMIT + (int)(check - about->checks->items),
                               fs_measure_of(check->quantity),
                               highest,
                               scale,
                               (reading.most - highest) / scale,
                               .rests_on_change = true};
    FS_TRY(fs_settle_value(about->demands, &value,
                           fs_deciding_tolerance(about->demands, fabs(bound - highest) / scale),
                           &(double){0}, error, "%s of %s", fs_quantity_key(check->quantity),
                           check->limit->entry.name));
    check->least_error = value.error * scale / fabs(highest);
    return value.is_settled ? FS_OK
                            : fs_demand_less_mesh_error(
                                  (fs_energy_question){about->demands, about->result, about->step},
                                  s->results, SHARE_LEFT, error);
}

fs_status fs_demand_for_overlaps(fs_demands *demands, const fs_step *step, fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_pairing *pairing = &fs_contact_of(step->load_case.deformation)->pairing;
    const fs_lists *rows = &pairing->state.weights.pattern;
    double *depths;
    FS_TRY(fs_find_hidden_overlaps(&scratch, step, demands->accuracy, &depths, error));
    for (fs_index j = 0; j < pairing->state.point_count; j++) {
        const fs_point_geometry *geometry = &pairing->geometry[j];
        if (depths[j] == 0 || (geometry->dips_at_edge && demands->pass_number >= PASSES_FOR_EDGES))
            continue;
        for (fs_index k = rows->start[j]; k < rows->start[j + 1]; k++) {
            fs_index ends[2];
            fs_find_ends_of_node(demands->mesh, rows->items[k], ends);
            for (int end = 0; end < 2 && fabs(pairing->state.weights.values[k]) > NEAR_WEIGHT;
                 end++)
                fs_demand_size(demands, ends[end], OVERLAP_FACTOR);
        }
    }
    return FS_OK;
}

fs_status fs_demand_for_joints(const fs_stress_survey *s, fs_error *error)
{
    FS_SCRATCH(scratch);
    pressure_survey p = {s};
    if (s->results->contact) {
        FS_TRY(fs_find_judged_pressure(&scratch, s->about.step, s->results->contact, &p.judged,
                                       error));
        p.field = (fs_corner_field){p.judged.values, p.judged.errors,
                                    FS_NEW(&scratch, bool, s->mesh->corner_count)};
        FS_CHECK_MEMORY(&scratch, error);
        shield_narrow_contacts(&p);

        FS_TRY(demand_pressure(&p, NULL, error));
    }
    const fs_checks *checks = s->about.checks;
    for (fs_check *check = checks->items; check < checks->items + checks->count; check++) {
        if (!fs_is_of_joints(check->quantity) || !fs_check_concerns(checks, check, s->about.result))
            continue;
        check->least_error = 0;
        if (check->quantity != FS_CONTACT_PRESSURE) {
            FS_TRY(demand_stiffness(s, check, error));
        } else if (s->results->contact) {
            FS_TRY(demand_pressure(&p, check, error));
            demand_rims(&p, check);
        }
    }
    return FS_OK;
}
