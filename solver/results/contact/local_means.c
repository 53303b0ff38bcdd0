#include "solver/results/contact/local_means.h"

#include "mesh/measure.h"
#include "mesh/select/edge_side.h"
#include "solver/constraints/contact/tractions.h"

// Less is what rounding leaves of a weight that is 0.
static const double NO_WEIGHT = 1e-6;

static void sum_closed_covers(fs_contact_survey *survey)
{
    for (fs_index first = 0; first < survey->state->point_count;
         first = fs_run_from(survey->state, first).end) {
        fs_survey_run(survey, fs_run_from(survey->state, first));
        for (const fs_contact_side *side = survey->sides; side < survey->sides + 2; side++)
            for (fs_index i = 0; i < side->count; i++) {
                const fs_local_mean *mean = &side->nodes[side->list[i]].mean;
                if (mean->area > 0)
                    survey->closed_covers[side->list[i]] += mean->coverage * mean->closed_share;
            }
    }
}

fs_status fs_begin_contact_survey(fs_pool *pool, const fs_step *step, fs_contact_survey *survey,
                                  fs_error *error)
{
    const fs_mesh *mesh = step->model->mesh;
    *survey = (fs_contact_survey){
        step, fs_contact_state_of(step),
        .faces = FS_NEW(pool, const fs_contact_face *, FS_MAX_SIDES *(size_t)mesh->element_count),
        .closed_covers = FS_NEW(pool, double, mesh->corner_count),
        .hats = FS_NEW(pool, double, mesh->corner_count)};
    for (int side = 0; side < 2; side++)
        survey->sides[side] = (fs_contact_side){.list = FS_NEW(pool, fs_index, mesh->node_count),
                                                FS_NEW(pool, fs_side_node, mesh->node_count)};
    FS_CHECK_MEMORY(pool, error);
    sum_closed_covers(survey);
    return FS_OK;
}

fs_point_run fs_run_from(const fs_contact_state *state, fs_index first)
{
    const fs_contact_point *own = &state->points[first], *next = own + 1;
    while (next < state->points + state->point_count && next->contact == own->contact &&
           next->patches[0] == own->patches[0] && next->patches[1] == own->patches[1])
        next++;
    return (fs_point_run){first, (fs_index)(next - state->points)};
}

const fs_contact_face *fs_next_face_of_side(const fs_contact_survey *survey, int side,
                                            fs_index corner, fs_index *cursor)
{
    for (fs_face face; fs_next_outer_face_at(survey->step->model->mesh, corner, cursor, &face);) {
        const fs_contact_face *found = survey->faces[fs_face_key(face)];
        if (found && found->patch == survey->sides[side].patch)
            return found;
    }
    return NULL;
}

static void index_faces(fs_contact_survey *survey, const fs_contact *contact)
{
    if (contact == survey->contact)
        return;
    for (fs_index i = 0; survey->contact && i < survey->contact->face_count; i++)
        survey->faces[fs_face_key(survey->contact->faces[i].face)] = NULL;
    for (fs_index i = 0; i < contact->face_count; i++)
        survey->faces[fs_face_key(contact->faces[i].face)] = &contact->faces[i];
    survey->contact = contact;
}

static void note_point(fs_contact_side *side, fs_index node, const fs_contact_point *point,
                       double weight, bool is_own)
{
    fs_side_node *at = &side->nodes[node];
    if (!at->nearest)
        side->list[side->count++] = node;
    if (is_own || (!at->is_own && weight > at->nearest_weight))
        *at = (fs_side_node){at->mean, point, weight, is_own};
}

// Until the run ends, a mean holds sums over its area, and its scatter the squared pressures.
static void add_to_mean(fs_local_mean *sum, const fs_contact_point *point, double area)
{
    const bool is_closed = point->status != FS_OPEN;
    sum->area += area;
    sum->closed_share += area * is_closed;
    sum->sticking_share += area * (point->status == FS_STICKING);
    sum->pressure += area * point->pressure;
    sum->scatter += area * point->pressure * point->pressure;
    sum->slip += area * fs_length(point->slip);
    sum->gap += area * point->gap;
    sum->closed_gap += area * is_closed * point->gap;
}

static void spread_point(fs_contact_survey *survey, int side, fs_index index)
{
    const fs_mesh *mesh = survey->step->model->mesh;
    const fs_lists *rows = &survey->state->weights.pattern;
    const fs_contact_point *point = &survey->state->points[index];
    fs_index ends[2];
    for (fs_index k = rows->start[index]; k < rows->start[index + 1]; k++) {
        fs_find_ends_of_node(mesh, rows->items[k], ends);
        for (int end = 0; end < 2; end++)
            survey->hats[ends[end]] += fs_contact_weight(survey->state, side, k) / 2;
    }
    for (fs_index k = rows->start[index]; k < rows->start[index + 1]; k++) {
        fs_find_ends_of_node(mesh, rows->items[k], ends);
        for (int end = 0; end < 2; end++) {
            const double weight = survey->hats[ends[end]];
            survey->hats[ends[end]] = 0;
            if (weight <= NO_WEIGHT)
                continue;
            note_point(&survey->sides[side], ends[end], point, weight, false);
            add_to_mean(&survey->sides[side].nodes[ends[end]].mean, point, weight * point->area);
        }
    }
    if (side == 0)
        note_point(&survey->sides[side], point->node, point, 1, true);
}

static void finish_mean(const fs_contact_survey *survey, int side, fs_index corner)
{
    const fs_mesh *shape = fs_loaded_shape(survey->step)->mesh;
    fs_local_mean *mean = &survey->sides[side].nodes[corner].mean;
    const fs_local_mean sum = *mean;
    if (!(sum.area > 0))
        return;
    double whole = 0;
    const fs_contact_face *face;
    for (fs_index cursor = 0; (face = fs_next_face_of_side(survey, side, corner, &cursor));)
        whole += fs_face_area(shape, face->face) / fs_side_of(shape, face->face)->corner_count;
    const double pressure = sum.pressure / sum.area;
    *mean = (fs_local_mean){sum.area,
                            sum.area / fmax(whole, sum.area),
                            sum.closed_share / sum.area,
                            sum.sticking_share / sum.area,
                            pressure,
                            sqrt(fmax(sum.scatter / sum.area - pressure * pressure, 0)),
                            sum.slip / sum.area,
                            sum.gap / sum.area,
                            sum.closed_share > 0 ? sum.closed_gap / sum.closed_share : 0};
}

void fs_survey_run(fs_contact_survey *survey, fs_point_run run)
{
    const fs_contact_point *first = &survey->state->points[run.first];
    index_faces(survey, &survey->step->contacts->items[first->contact]);
    for (int s = 0; s < 2; s++) {
        fs_contact_side *side = &survey->sides[s];
        while (side->count > 0)
            side->nodes[side->list[--side->count]] = (fs_side_node){0};
        side->patch = first->patches[s];
        for (fs_index i = run.first; survey->contact->face_count > 0 && i < run.end; i++)
            spread_point(survey, s, i);
        for (fs_index i = 0; i < side->count; i++)
            finish_mean(survey, s, side->list[i]);
    }
}

bool fs_is_in_closed_area(const fs_contact_survey *survey, fs_index point)
{
    const fs_contact_point *at = &survey->state->points[point];
    if (at->status != FS_OPEN || survey->contact->face_count == 0)
        return at->status != FS_OPEN;
    fs_index ends[2];
    fs_find_ends_of_node(survey->step->model->mesh, at->node, ends);
    const fs_side_node *nodes = survey->sides[0].nodes;
    const fs_point_geometry *geometry =
        &fs_contact_of(survey->step->load_case.deformation)->pairing.geometry[point];
    const double pressure = fmin(nodes[ends[0]].mean.pressure, nodes[ends[1]].mean.pressure);
    return pressure > 0 && at->gap * geometry->stiffness < pressure;
}
