// Refinement goes by the error bars of the stress. The highest stress needs the smallest; a lower
// one may be as uncertain as it is below the highest, which both finds hidden peaks and keeps their
// surroundings from spoiling them.
#include "solver/analysis/refinement/stress_survey.h"

#include "mesh/measure.h"
#include "mesh/notch.h"
#include "mesh/refine/ancestry.h"
#include "solver/results/recovery/local_error.h"

// A bar falls with this power of the elements' size: their scatter with the square, and the factor
// on the scatter falls too.
static const double ORDER_OF_BAR = 2.5;

// While a notch turns by more radians than this over an element, its error may fall slowly.
static const double RESOLVED_TURN = 0.05;

// The highest of many scattered values is too high by up to this times their mean error bar.
static const double BIAS_OF_HIGHEST = 1.15;

// The highest end of many bars lies further above the true peak than one bar does. Once a change
// can vouch for the value, this share of it counts.
static const double SHARE_OF_HIGHEST_BAR = 0.75;

// Curved elements in a notch err alike, which their scatter does not show: by this share of the
// stress times the square of the angle through which they turn.
static const double ERROR_OF_TURN = 0.02;

// Elements up to so many times as large as their width on a notch show its stress.
static const double MOST_WIDTHS = 1.25;

// The distance below the peak counts from a level that is lower by the peak's error, up to the
// first, to a stress that is higher by the second share of its own.
static const double MOST_DISCOUNT = 0.15, SHARE_OF_BAR = 0.25;

fs_status fs_make_corner_field(fs_pool *pool, const fs_mesh *mesh, fs_corner_field *field,
                               fs_error *error)
{
    *field = (fs_corner_field){FS_NEW(pool, double, mesh->corner_count),
                               FS_NEW(pool, double, mesh->corner_count),
                               FS_NEW(pool, bool, mesh->corner_count)};
    FS_CHECK_MEMORY(pool, error);
    return FS_OK;
}

// Of the elements at a corner in a notch.
typedef struct {
    double turn; // of the most bent edge, in radians
    double size; // the mean, across the notch
} span;

// An arc of radius r that turns through a small angle t bulges by r t^2 / 8.
static span span_at(const fs_mesh *mesh, fs_index corner, fs_notch notch)
{
    const fs_lists *around = &mesh->corner_elements;
    double bulge = 0, size = 0;
    for (fs_index k = around->start[corner]; k < around->start[corner + 1]; k++) {
        const fs_index *nodes = fs_element_nodes(mesh, around->items[k]);
        double furthest = 0;
        for (int a = 4; a < mesh->nodes_per_element; a++) {
            const fs_index *ends = mesh->edge_ends[nodes[a] - mesh->corner_count];
            if (ends[0] != corner && ends[1] != corner)
                continue;
            const fs_vector3 chord =
                fs_subtract(mesh->positions[ends[0]], mesh->positions[ends[1]]);
            bulge = fmax(bulge, fs_length(fs_edge_bulge(mesh, ends[0], ends[1], nodes[a])));
            furthest = fmax(furthest, fs_length(fs_cross(notch.axis, chord)));
        }
        size += furthest / (around->start[corner + 1] - around->start[corner]);
    }
    return (span){sqrt(8 * bulge * notch.curvature), size};
}

// A groove may be as narrow as its elements in the first mesh, r t. It then raises the stress by
// about t, which much larger elements around it do not show.
static double unseen_in_notch(const fs_mesh *mesh, fs_index corner, fs_notch notch)
{
    const span now = span_at(mesh, corner, notch);
    const fs_first_place *place = &mesh->first_places[corner];
    double turn = 0;
    for (int a = 0; a < place->count; a++)
        turn = fmax(turn, span_at(mesh->first->mesh, place->corners[a], notch).turn);
    const double widths = turn > now.turn / 2 ? now.size * notch.curvature / turn : 0;
    return ERROR_OF_TURN * now.turn * now.turn + turn * fmin(fmax(widths - MOST_WIDTHS, 0), 1);
}

static fs_status read_stress(fs_stress_survey *s, fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_mesh *mesh = s->mesh;
    const fs_results *results = s->results;
    fs_element_error *of_elements = FS_NEW(&scratch, fs_element_error, mesh->element_count);
    FS_CHECK_MEMORY(&scratch, error);
    fs_find_element_errors(s->about.step, results, NULL, of_elements);
#pragma omp parallel for schedule(dynamic, 256)
    for (fs_index corner = 0; corner < mesh->corner_count; corner++) {
        const fs_notch notch = fs_notch_at(mesh, corner);
        s->curvatures[corner] = notch.curvature;
        s->unseen[corner] = notch.curvature > 0 ? unseen_in_notch(mesh, corner, notch) : 0;
        s->stress.errors[corner] =
            s->unseen[corner] * results->von_mises[corner] +
            fs_point_stress_error(s->about.step, results, of_elements, corner);
        s->tops[corner] = corner;
    }
    for (fs_index point = 0; point < results->points.count; point++) {
        fs_index ends[2];
        fs_ends_of_point(s, point, ends);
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

fs_status fs_survey_stress(fs_pool *pool, const fs_stress_question *question, fs_results *results,
                           fs_stress_survey *survey, fs_error *error)
{
    const fs_mesh *mesh = question->demands->mesh;
    *survey = (fs_stress_survey){*question,
                                 mesh,
                                 results,
                                 .tops = FS_NEW(pool, fs_index, mesh->corner_count),
                                 FS_NEW(pool, double, mesh->corner_count),
                                 FS_NEW(pool, double, mesh->corner_count)};
    FS_TRY(fs_make_corner_field(pool, mesh, &survey->stress, error));
    FS_TRY(fs_begin_stall_records(question->demands, question->result, &survey->stalls, error));
    return read_stress(survey, error);
}

fs_stall fs_stall_of(const fs_stress_survey *s, fs_index corner)
{
    return fs_turn_at(s, corner) > RESOLVED_TURN ? FS_CONVERGING
                                                 : fs_stall_at(s->about.demands, s->stalls, corner);
}

// Whether the true peak may lie at the corner, or nearly so.
static bool contends(const fs_corner_field *field, fs_index corner, double level)
{
    return field->counts[corner] && field->highest[corner] + field->errors[corner] >= level;
}

void fs_sample_corner(const fs_stress_survey *s, fs_index corner)
{
    const fs_demands *demands = s->about.demands;
    fs_sample_for_stalls(demands, s->stalls, corner,
                         (fs_stall_sample){demands->spans[corner], s->stress.errors[corner],
                                           s->stress.highest[corner]},
                         demands->hides_loads || fs_turn_at(s, corner) > RESOLVED_TURN);
}

void fs_sample_contenders(const fs_stress_survey *s, const fs_corner_field *field, double level)
{
    const fs_demands *demands = s->about.demands;
    for (fs_index corner = 0; corner < s->mesh->corner_count; corner++)
        if (contends(field, corner, level) && field->errors[corner] > level * demands->accuracy / 8)
            fs_sample_corner(s, corner);
    fs_find_stalls(demands, s->stalls);
}

static double mean_error_around(const fs_stress_survey *s, const fs_corner_field *field,
                                fs_index corner)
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

fs_peak_error fs_error_of_peak(const fs_stress_survey *s, const fs_corner_field *field,
                               double level)
{
    fs_peak_error found = {0};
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

void fs_demand_for_peak(const fs_stress_survey *s, const fs_corner_field *field, double level,
                        fs_peak_error error, double aim)
{
    const double low = level * (1 - fmin(error.above_all, MOST_DISCOUNT));
    for (fs_index corner = 0; aim > 0 && corner < s->mesh->corner_count; corner++) {
        const double own = field->errors[corner],
                     distance = low - field->highest[corner] - SHARE_OF_BAR * own,
                     allowed = aim * level / BIAS_OF_HIGHEST + fmax(distance, 0);
        if (field->counts[corner])
            fs_demand_size(s->about.demands, corner, pow(allowed / own, 1 / ORDER_OF_BAR));
    }
}
