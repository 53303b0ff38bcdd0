#include "solver/analysis/refinement/stress_demands.h"

#include "solver/analysis/refinement/contact_demands.h"
#include "solver/analysis/refinement/limit_demands.h"
#include "solver/analysis/refinement/stretches.h"
#include "solver/results/contact/rims.h"
#include "solver/results/recovery/singularities.h"

// A notch that turns by more radians than this over an element shows no peak of its own.
static const double SEEN_TURN = 1;

// A peak below these shares of the root mean squares of the von Mises and the principal stress is
// not worth a finer mesh.
static const double LEAST_OF_VON_MISES = 0.8, LEAST_OF_PRINCIPAL = 0.05;

static double least_level(const fs_stress_survey *s)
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

static fs_hot_spot *highest_regular_spot(fs_results *results)
{
    for (int i = 0; i < results->hot_spot_count; i++)
        if (results->hot_spots[i].peak.singularity == FS_SMOOTH)
            return &results->hot_spots[i];
    return NULL;
}

// A corner counts towards the peak if the stress rises from it to a regular summit. One above the
// highest regular hot spot lies on the flank of a singular one.
static fs_status find_regular_hills(const fs_stress_survey *s, double peak, fs_error *error)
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
        is_regular[corner] = uphill[corner] == corner && highest[corner] <= peak &&
                             fs_singularity_of_peak(
                                 s->about.step, fs_surveyed_node(s, s->tops[corner])) == FS_SMOOTH;
#pragma omp parallel for schedule(dynamic, 256)
    for (fs_index corner = 0; corner < mesh->corner_count; corner++) {
        fs_index summit = corner;
        while (uphill[summit] != summit)
            summit = uphill[summit];
        const bool is_in_bore =
            !is_regular[summit] && fs_is_in_open_bore(s->about.step, s->results, corner);
        s->stress.counts[corner] =
            (is_regular[summit] || is_in_bore) && fs_stall_of(s, corner) == FS_CONVERGING;
        if (is_in_bore) // its edges may reach into the contact
            s->stress.highest[corner] = fmin(highest[corner], peak);
    }
    return FS_OK;
}

// On the flank of a singularity, a notch shows its own peak only once its elements are small.
static void demand_hidden_notches(const fs_stress_survey *s)
{
    for (fs_index corner = 0; corner < s->mesh->corner_count; corner++) {
        if (s->stress.counts[corner] ||
            s->stress.highest[corner] + s->stress.errors[corner] < s->level)
            continue;
        const double turn = fs_turn_at(s, corner);
        if (turn > SEEN_TURN && fs_is_free_notch(s->about.step, corner))
            fs_demand_size(s->about.demands, corner, SEEN_TURN / turn);
    }
}

// Finds the hot spots anew if some have turned out to be singular.
static fs_status heed_stalls(const fs_stress_survey *s, fs_error *error)
{
    FS_SCRATCH(scratch);
    static const fs_singularity SHOWN[] = {[FS_CONVERGING] = FS_SMOOTH,
                                           [FS_STALLED_BOUNDED] = FS_AT_JUMP,
                                           [FS_STALLED_GROWING] = FS_AT_RISING_PEAK};
    uint8_t *shown = FS_NEW(&scratch, uint8_t, s->mesh->corner_count);
    FS_CHECK_MEMORY(&scratch, error);
    bool has_stalls = false;
#pragma omp parallel for reduction(| : has_stalls)
    for (fs_index corner = 0; corner < s->mesh->corner_count; corner++) {
        shown[corner] = (uint8_t)SHOWN[fs_stall_of(s, corner)];
        has_stalls |= shown[corner] != FS_SMOOTH;
    }
    return has_stalls ? fs_find_hot_spots(s->about.step, shown, s->results, error) : FS_OK;
}

static fs_status find_level(fs_stress_survey *s, fs_error *error)
{
    fs_results *results = s->results;
    FS_TRY(heed_stalls(s, error));
    const fs_hot_spot *spot = highest_regular_spot(results);
    s->level = fmax(spot ? spot->peak.value : 0, least_level(s));
    return find_regular_hills(s, s->level, error);
}

static fs_status demand_peak(fs_stress_survey *s, fs_error *error)
{
    FS_TRY(find_level(s, error));
    fs_sample_contenders(s, &s->stress, s->level);
    FS_TRY(find_level(s, error));
    demand_hidden_notches(s);

    fs_demands *demands = s->about.demands;
    fs_hot_spot *spot = highest_regular_spot(s->results);
    const fs_peak_error found = fs_error_of_peak(s, &s->stress, s->level);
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
        spot->error = value.error;
    }
    fs_demand_for_peak(s, &s->stress, s->level, found, aim);
    return FS_OK;
}

// A probe on a singularity, or where refinement has stalled, has no error that could fall.
static double error_at(const fs_stress_survey *s, const fs_mesh_point *at)
{
    const fs_index *corners = fs_element_nodes(s->mesh, at->element);
    double sum = 0, regular = 0;
    for (int a = 0; a < 4; a++) {
        sum += at->point[a] * s->stress.errors[corners[a]];
        if (fs_singularity_at(s->about.step, corners[a]) == FS_SMOOTH &&
            fs_stall_of(s, corners[a]) == FS_CONVERGING)
            regular += at->point[a];
    }
    return regular > 0.01 ? sum : NAN;
}

static void demand_point(const fs_stress_survey *s, const fs_mesh_point *at, double share)
{
    for (int a = 0; a < 4; a++) {
        const fs_index corner = fs_element_nodes(s->mesh, at->element)[a];
        fs_sample_corner(s, corner);
        fs_demand_size(s->about.demands, corner, sqrt(share));
    }
}

static fs_status demand_probes(const fs_stress_survey *s, fs_error *error)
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

fs_status fs_demand_for_stress(const fs_stress_question *question, fs_results *results,
                               fs_error *error)
{
    FS_SCRATCH(scratch);
    fs_stress_survey s;
    FS_TRY(fs_survey_stress(&scratch, question, results, &s, error));
    FS_TRY(fs_demand_for_joints(&s, error));
    FS_TRY(demand_peak(&s, error));
    FS_TRY(demand_probes(&s, error));
    FS_TRY(fs_demand_for_limits(&s, error));
    return fs_add_stress_changes(&s, error);
}
