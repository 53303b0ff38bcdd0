// Refinement goes by the error bars of the stress, whose size falls with the square of the
// elements'. The highest stress needs the smallest; a lower one may be as uncertain as it is below
// the highest, which both finds hidden peaks and keeps their surroundings from spoiling them.
#include "solver/analysis/refinement/stress_demands.h"

#include "mesh/measure.h"
#include "mesh/notch.h"
#include "solver/analysis/refinement/stalls.h"
#include "solver/analysis/refinement/stretches.h"
#include "solver/model/doubts.h"
#include "solver/results/recovery/local_error.h"
#include "solver/results/recovery/singularities.h"
#include "solver/results/recovery/steps.h"
#include "solver/results/verdict/judged_stress.h"

// The highest of many scattered values is too high by up to this times their mean error bar.
static const double BIAS_OF_HIGHEST = 1.5;

// The highest end of many bars lies further above the true peak than one bar does. Once a change
// can vouch for the value, this share of it counts.
static const double SHARE_OF_HIGHEST_BAR = 0.75;

// Curved elements in a notch err alike, which their scatter does not show: by this share of the
// stress times the square of the angle through which they turn.
static const double ERROR_OF_TURN = 0.02;

// The distance below the peak counts from a level that is lower by the peak's error, up to the
// first, to a stress that is higher by the second share of its own.
static const double MOST_DISCOUNT = 0.15, SHARE_OF_BAR = 0.25;

// A peak below these shares of the root mean squares of the von Mises and the principal stress is
// not worth a finer mesh.
static const double LEAST_OF_VON_MISES = 0.8, LEAST_OF_PRINCIPAL = 0.05;

// The turn of a notch over one element, in radians: up to the first it shows a peak of its own, and
// from the second on the error falls at its full rate.
static const double SEEN_TURN = 1, RESOLVED_TURN = 0.2;

// Elements of this share of the wall's thickness let the structural stress be read where it should.
static const double STRUCTURAL_COARSENESS = 0.3;

// A field as the corners see it.
typedef struct {
    double *highest; // at the corner and in the middle of its edges
    double *errors;
    bool *counts; // towards the value in question
} corner_field;

typedef struct {
    fs_stress_question about;
    const fs_mesh *mesh;
    fs_results *results;
    fs_stall_record *stalls;
    corner_field stress;
    double *unseen; // for each corner: the relative error that its elements share
    fs_index *tops; // for each corner: the point of its highest stress
    double level;   // the highest regular stress, or the least that matters
} survey;

static fs_index node_of(const survey *s, fs_index point)
{
    return fs_point_node(s->mesh, &s->results->points, point);
}

static fs_status make_field(fs_pool *pool, const fs_mesh *mesh, corner_field *field,
                            fs_error *error)
{
    *field = (corner_field){FS_NEW(pool, double, mesh->corner_count),
                            FS_NEW(pool, double, mesh->corner_count),
                            FS_NEW(pool, bool, mesh->corner_count)};
    FS_CHECK_MEMORY(pool, error);
    return FS_OK;
}

// The corners that answer for a stress point: the ends of its edge, or its own twice.
static void find_ends(const survey *s, fs_index point, fs_index ends[2])
{
    const fs_index node = node_of(s, point), edge = node - s->mesh->corner_count;
    for (int end = 0; end < 2; end++)
        ends[end] = edge < 0 ? node : s->mesh->edge_ends[edge][end];
}

// An arc that turns through a small angle bulges by its square times the radius over 8.
static double error_of_turn(const survey *s, fs_index corner)
{
    const fs_mesh *mesh = s->mesh;
    const fs_lists *around = &mesh->corner_elements;
    double bulge = 0;
    for (fs_index k = around->start[corner]; k < around->start[corner + 1]; k++)
        for (int a = 4; mesh->curved[around->items[k]] && a < mesh->nodes_per_element; a++) {
            const fs_index node = fs_element_nodes(mesh, around->items[k])[a],
                           *ends = mesh->edge_ends[node - mesh->corner_count];
            if (ends[0] == corner || ends[1] == corner)
                bulge = fmax(bulge, fs_length(fs_edge_bulge(mesh, ends[0], ends[1], node)));
        }
    return bulge > 0 ? ERROR_OF_TURN * 8 * bulge * fs_notch_at(mesh, corner).curvature : 0;
}

static fs_status read_stress(survey *s, fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_mesh *mesh = s->mesh;
    const fs_results *results = s->results;
    fs_element_error *of_elements = FS_NEW(&scratch, fs_element_error, mesh->element_count);
    FS_CHECK_MEMORY(&scratch, error);
    fs_find_element_errors(s->about.step, results, NULL, of_elements);
#pragma omp parallel for schedule(dynamic, 256)
    for (fs_index corner = 0; corner < mesh->corner_count; corner++) {
        s->unseen[corner] = error_of_turn(s, corner);
        s->stress.errors[corner] =
            s->unseen[corner] * results->von_mises[corner] +
            fs_point_stress_error(s->about.step, results, of_elements, corner);
        s->tops[corner] = corner;
    }
    for (fs_index point = 0; point < results->points.count; point++) {
        fs_index ends[2];
        find_ends(s, point, ends);
        for (int end = 0; end < 2; end++)
            if (results->von_mises[point] > s->stress.highest[ends[end]]) {
                s->stress.highest[ends[end]] = results->von_mises[point];
                s->tops[ends[end]] = point;
            }
        if (point >= mesh->node_count && ends[0] == ends[1]) // of a further material
            s->stress.errors[*ends] =
                fmax(s->stress.errors[*ends],
                     fs_point_stress_error(s->about.step, results, of_elements, point));
    }
    return FS_OK;
}

static double least_level(const survey *s)
{
    const double unit = s->results->max_von_mises.value;
    double volume = 0, von_mises = 0, principal = 0;
    for (fs_index corner = 0; corner < s->mesh->corner_count; corner++) {
        const double size = s->about.demands->widths[corner], weight = size * size * size;
        const fs_vector3 own = fs_scale(1 / unit, s->results->principal_stresses[corner]);
        volume += weight;
        von_mises += weight * pow(s->results->von_mises[corner] / unit, 2);
        principal += weight * fs_dot(own, own);
    }
    return unit * fmax(LEAST_OF_VON_MISES * sqrt(von_mises / volume),
                       LEAST_OF_PRINCIPAL * sqrt(principal / volume));
}

static double turn_at(const survey *s, fs_index corner)
{
    return fs_notch_at(s->mesh, corner).curvature * s->about.demands->widths[corner];
}

static fs_stall stall_at(const survey *s, fs_index corner)
{
    return fs_stall_at(s->about.demands, s->stalls, corner);
}

static fs_hot_spot *highest_regular_spot(fs_results *results)
{
    for (int i = 0; i < results->hot_spot_count; i++)
        if (results->hot_spots[i].peak.singularity == FS_SMOOTH)
            return &results->hot_spots[i];
    return NULL;
}

// A corner counts towards the peak if the stress rises from it to a regular summit. One above the
// highest regular hot spot lies on the flank of a singular one.
static fs_status find_regular_hills(const survey *s, double peak, fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_mesh *mesh = s->mesh;
    const double *highest = s->stress.highest;
    fs_index *uphill = FS_NEW(&scratch, fs_index, mesh->corner_count);
    bool *is_regular = FS_NEW(&scratch, bool, mesh->corner_count);
    FS_CHECK_MEMORY(&scratch, error);
    for (fs_index corner = 0; corner < mesh->corner_count; corner++)
        uphill[corner] = corner;
    for (fs_index edge = 0; edge < mesh->node_count - mesh->corner_count; edge++)
        for (int end = 0; end < 2; end++) {
            const fs_index from = mesh->edge_ends[edge][end], to = mesh->edge_ends[edge][1 - end];
            uphill[from] = highest[to] > highest[uphill[from]] ? to : uphill[from];
        }
#pragma omp parallel for schedule(dynamic, 256)
    for (fs_index corner = 0; corner < mesh->corner_count; corner++)
        is_regular[corner] =
            uphill[corner] == corner && highest[corner] <= peak &&
            fs_singularity_of_peak(s->about.step, node_of(s, s->tops[corner])) == FS_SMOOTH;
#pragma omp parallel for schedule(dynamic, 256)
    for (fs_index corner = 0; corner < mesh->corner_count; corner++) {
        fs_index summit = corner;
        while (uphill[summit] != summit)
            summit = uphill[summit];
        s->stress.counts[corner] = is_regular[summit] && stall_at(s, corner) == FS_CONVERGING;
    }
    return FS_OK;
}

// Whether the true peak may lie at the corner, or nearly so.
static bool contends(const corner_field *field, fs_index corner, double level)
{
    return field->counts[corner] && field->highest[corner] + field->errors[corner] >= level;
}

static void sample_for_stalls(const survey *s, const corner_field *field, double level)
{
    const fs_demands *demands = s->about.demands;
    for (fs_index corner = 0; corner < s->mesh->corner_count; corner++)
        if (contends(field, corner, level) && field->errors[corner] > level * demands->accuracy / 8)
            fs_sample_for_stalls(demands, s->stalls, corner,
                                 (fs_stall_sample){demands->widths[corner],
                                                   s->stress.errors[corner],
                                                   s->stress.highest[corner]},
                                 turn_at(s, corner) > RESOLVED_TURN);
    fs_find_stalls(demands, s->stalls);
}

// Of a field's highest value, as shares of that.
typedef struct {
    double above, below;
    double above_all; // with the wide bars that a few ill-shaped elements always have
} peak_error;

static double mean_error_around(const survey *s, const corner_field *field, fs_index corner)
{
    const fs_lists *around = &s->mesh->corner_elements;
    double sum = 0, count = 0;
    for (fs_index k = around->start[corner]; k < around->start[corner + 1]; k++)
        for (int a = 0; a < 4; a++) {
            const fs_index other = fs_element_nodes(s->mesh, around->items[k])[a];
            sum += field->counts[other] ? field->errors[other] : 0;
            count += field->counts[other];
        }
    return sum / count;
}

static peak_error error_of_peak(const survey *s, const corner_field *field, double level)
{
    peak_error found = {0};
    for (fs_index corner = 0, count = 0; corner < s->mesh->corner_count; corner++) {
        if (!contends(field, corner, level))
            continue;
        const double own = field->errors[corner] / level, gap = 1 - field->highest[corner] / level;
        found.above_all = fmax(found.above_all, own - gap);
        if (own - gap > found.above)
            found.above =
                fmax(found.above, fmin(own, mean_error_around(s, field, corner) / level) - gap);
        count++;
        found.below += (BIAS_OF_HIGHEST * own - found.below) / count;
    }
    found.above *= s->about.demands->pass_number > 0 ? SHARE_OF_HIGHEST_BAR : 1;
    return found;
}

static void demand_field(const survey *s, const corner_field *field, double level, peak_error error,
                         double aim)
{
    const double low = level * (1 - fmin(error.above_all, MOST_DISCOUNT));
    for (fs_index corner = 0; aim > 0 && corner < s->mesh->corner_count; corner++) {
        const double own = field->errors[corner],
                     distance = low - field->highest[corner] - SHARE_OF_BAR * own;
        if (field->counts[corner])
            fs_demand_size(s->about.demands, corner,
                           sqrt((aim * level / sqrt(BIAS_OF_HIGHEST) + fmax(distance, 0)) / own));
    }
}

// On the flank of a singularity, a notch shows its own peak only once its elements are small.
static void demand_hidden_notches(const survey *s)
{
    for (fs_index corner = 0; corner < s->mesh->corner_count; corner++) {
        if (s->stress.counts[corner] ||
            s->stress.highest[corner] + s->stress.errors[corner] < s->level)
            continue;
        const double turn = turn_at(s, corner);
        if (turn > SEEN_TURN && fs_is_free_notch(s->about.step, corner))
            fs_demand_size(s->about.demands, corner, SEEN_TURN / turn);
    }
}

static void mark_if_growing(const survey *s, fs_peak *peak)
{
    if (peak->singularity == FS_SMOOTH &&
        stall_at(s, fs_node_corner(s->mesh, peak->node)) == FS_STALLED_GROWING)
        peak->singularity = FS_AT_RISING_PEAK;
}

static fs_status find_level(survey *s, fs_error *error)
{
    fs_results *results = s->results;
    mark_if_growing(s, &results->max_von_mises);
    for (int i = 0; i < results->hot_spot_count; i++)
        mark_if_growing(s, &results->hot_spots[i].peak);
    const fs_hot_spot *spot = highest_regular_spot(results);
    s->level = fmax(spot ? spot->peak.value : 0, least_level(s));
    return find_regular_hills(s, s->level, error);
}

static fs_status demand_peak(survey *s, fs_error *error)
{
    FS_TRY(find_level(s, error));
    sample_for_stalls(s, &s->stress, s->level);
    FS_TRY(find_level(s, error));
    demand_hidden_notches(s);

    fs_demands *demands = s->about.demands;
    fs_hot_spot *spot = highest_regular_spot(s->results);
    const peak_error found = error_of_peak(s, &s->stress, s->level);
    double aim = found.above > demands->accuracy ? demands->accuracy / 2 : 0;
    if (spot && spot->peak.value == s->level) {
        fs_settling_value value = {"",
                                   s->about.result,
                                   FS_ITEM_PEAK,
                                   FS_AS_STRESS,
                                   s->level,
                                   s->level,
                                   fmax(found.above, found.below)};
        FS_TRY(fs_settle_value(demands, &value, demands->accuracy, &aim, error, "peak von Mises"));
        if (value.error > 0) // or else its place has stalled
            spot->error = value.error;
    }
    demand_field(s, &s->stress, s->level, found, aim);
    return FS_OK;
}

// A probe on a singularity, or where refinement has stalled, has no error that could fall.
static double error_at(const survey *s, const fs_mesh_point *at)
{
    const fs_index *corners = fs_element_nodes(s->mesh, at->element);
    double sum = 0, regular = 0;
    for (int a = 0; a < 4; a++) {
        sum += at->point[a] * s->stress.errors[corners[a]];
        if (fs_singularity_at(s->about.step, corners[a]) == FS_SMOOTH &&
            stall_at(s, corners[a]) == FS_CONVERGING)
            regular += at->point[a];
    }
    return regular > 0.01 ? sum : NAN;
}

static void demand_point(const survey *s, const fs_mesh_point *at, double share)
{
    for (int a = 0; a < 4; a++) {
        const fs_index corner = fs_element_nodes(s->mesh, at->element)[a];
        fs_sample_for_stalls(s->about.demands, s->stalls, corner,
                             (fs_stall_sample){s->about.demands->widths[corner],
                                               s->stress.errors[corner], s->stress.highest[corner]},
                             turn_at(s, corner) > RESOLVED_TURN);
        fs_demand_size(s->about.demands, corner, sqrt(share));
    }
}

static fs_status demand_probes(const survey *s, fs_error *error)
{
    fs_demands *demands = s->about.demands;
    const fs_model *model = s->about.step->model;
    for (int i = 0; i < model->probe_count; i++) {
        const double value = s->results->probes[i].von_mises, scale = fmax(s->level, value),
                     share = error_at(s, &model->probes[i].found) / scale;
        double aim = 0;
        if (!isnan(share))
            FS_TRY(fs_settle_value(demands,
                                   &(fs_settling_value){"", s->about.result, FS_ITEM_PROBE + i,
                                                        FS_AS_STRESS, value, scale, share},
                                   demands->accuracy, &aim, error, "probe %s",
                                   model->probes[i].name));
        if (aim > 0)
            demand_point(s, &model->probes[i].found, aim / share);
    }
    for (int i = 0; i < model->requests.path_count; i++)
        for (int k = 0; k < model->requests.paths[i].point_count; k++) {
            const fs_mesh_point *at = &model->requests.paths[i].points[k].found;
            const double share =
                error_at(s, at) / fmax(s->level, s->results->paths[i].points[k].von_mises);
            if (share > demands->accuracy)
                demand_point(s, at, demands->accuracy / 2 / share);
        }
    fs_find_stalls(demands, s->stalls);
    return FS_OK;
}

// The share of a check's bound that a unit of stress uses at a point.
static double usage_of_unit(const survey *s, const fs_check *check, fs_index point)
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
static fs_index read_usage(const survey *s, const fs_check *check, const fs_judged_stress *judged,
                           const corner_field *usage)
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
        find_ends(s, point, ends);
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
static void demand_structural_stress(const survey *s, const fs_check *check,
                                     const fs_judged_stress *judged, double least_usage)
{
    for (fs_index point = 0; point < s->results->points.count; point++) {
        const double error = judged->errors[point], value = judged->von_mises[point];
        const fs_index corner = fs_node_corner(s->mesh, node_of(s, point));
        if (judged->coarseness[point] > STRUCTURAL_COARSENESS &&
            usage_of_unit(s, check, point) * (value + error) > least_usage)
            fs_demand_size(s->about.demands, corner,
                           STRUCTURAL_COARSENESS / judged->coarseness[point]);
    }
}

static fs_status doubt_growth(const survey *s, const fs_check *check, fs_index corner,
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

static fs_status demand_limit(const survey *s, fs_check *check, const fs_judged_stress *judged,
                              fs_error *error)
{
    FS_SCRATCH(scratch);
    fs_demands *demands = s->about.demands;
    corner_field usage;
    FS_TRY(make_field(&scratch, s->mesh, &usage, error));
    const fs_index worst = read_usage(s, check, judged, &usage);
    const double unit = usage_of_unit(s, check, worst), level = unit * judged->von_mises[worst];
    if (!(level > 0))
        return FS_OK;
    // Where the part is hardly stressed, the error is a share of what it bears elsewhere.
    const double scale = fmax(level, fmin(unit * s->level, 1) / 10);
    sample_for_stalls(s, &usage, scale);
    fs_index growing = -1;
    for (fs_index corner = 0; corner < s->mesh->corner_count; corner++) {
        const fs_stall stall = usage.counts[corner] ? stall_at(s, corner) : FS_CONVERGING;
        usage.counts[corner] &= stall == FS_CONVERGING;
        if (stall == FS_STALLED_GROWING &&
            (growing < 0 || usage.highest[corner] > usage.highest[growing]))
            growing = corner;
    }
    if (growing >= 0)
        FS_TRY(doubt_growth(s, check, growing, error));

    const peak_error found = error_of_peak(s, &usage, scale);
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
    double aim;
    FS_TRY(fs_settle_value(demands, &value, tolerance, &aim, error, "%s of %s",
                           fs_quantity_key(check->quantity), check->limit->entry.name));
    check->least_error = value.error;
    demand_field(s, &usage, scale, found, aim);
    demand_structural_stress(s, check, judged, scale * (1 + tolerance));
    return FS_OK;
}

static fs_status demand_limits(const survey *s, fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_checks *checks = s->about.checks;
    if (!fs_is_judged(checks, s->about.result, FS_OF_STRESS))
        return FS_OK;
    fs_judged_stress judged;
    FS_TRY(fs_find_judged_stress(&scratch, s->about.step, s->results, NULL, &judged, error));
    for (fs_check *check = checks->items; check < checks->items + checks->count; check++)
        if (fs_comes_from_stress(check->quantity) &&
            fs_check_concerns(checks, check, s->about.result))
            FS_TRY(demand_limit(s, check, &judged, error));
    return FS_OK;
}

fs_status fs_demand_for_stress(const fs_stress_question *question, fs_results *results,
                               fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_mesh *mesh = question->demands->mesh;
    survey s = {*question, mesh, results, .unseen = FS_NEW(&scratch, double, mesh->corner_count),
                .tops = FS_NEW(&scratch, fs_index, mesh->corner_count)};
    FS_TRY(make_field(&scratch, mesh, &s.stress, error));
    FS_TRY(fs_begin_stall_records(question->demands, question->result, &s.stalls, error));
    FS_TRY(read_stress(&s, error));
    FS_TRY(demand_peak(&s, error));
    FS_TRY(demand_probes(&s, error));
    FS_TRY(demand_limits(&s, error));
    return fs_add_stress_changes(question->demands, results, s.level, error);
}
