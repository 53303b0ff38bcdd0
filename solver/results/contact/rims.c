#include "solver/results/contact/rims.h"

#include "mesh/incidence.h"
#include "mesh/notch.h"
#include "mesh/select/edge_kind.h"
#include "mesh/select/edge_side.h"
#include "mesh/topology.h"
#include "solver/model/building.h"
#include "solver/results/recovery/singularities.h"
#include "solver/results/recovery/steps.h"

// Two meshes of one round outline cover more of each other's hats.
static const double FLUSH = 0.85;

// The least weight with which a point lies at a node.
static const double NEAR = 0.1;

// Of the pressure.
static const double NOTABLE_SHEAR = 0.01;

// Of the von Mises stress. What a rim raises is compression.
static const double TENSILE = 0.8;

void fs_clear_contact_rims(const fs_step *step)
{
    for (fs_index node = 0; node < step->model->mesh->node_count; node++)
        if (step->singularities[node] == FS_AT_CONTACT_RIM)
            step->singularities[node] = FS_SMOOTH;
}

// A face on a plane of symmetry mirrors the contact instead of ending it.
static bool is_free_sharp_edge(const fs_step *step, fs_face face, fs_index a, fs_index b)
{
    const fs_mesh *mesh = step->model->mesh;
    const fs_face next = fs_outer_face_across(mesh, face, a, b);
    return !fs_meet_smoothly(mesh, face, next, a, b) && fs_hollowness(mesh, face, next, a, b) < 0 &&
           fs_face_is_free(step, next);
}

static bool is_pressed(const fs_contact_side *side, fs_index corner)
{
    return side->nodes[corner].mean.pressure > 0;
}

static bool is_partly_bare(const fs_contact_survey *survey, int side, fs_index corner)
{
    return is_pressed(&survey->sides[side], corner) &&
           survey->sides[side].nodes[corner].mean.coverage < FLUSH &&
           survey->closed_covers[corner] < FLUSH;
}

// Visits the partly bare corners that a point lies at, and tells whether there are any.
static bool mark_bare_corners(const fs_contact_survey *survey, int side, fs_index point)
{
    const fs_mesh *mesh = survey->step->model->mesh;
    const fs_lists *rows = &survey->state->weights.pattern;
    bool has_any = false;
    for (fs_index k = rows->start[point]; k < rows->start[point + 1]; k++) {
        fs_index ends[2];
        fs_find_ends_of_node(mesh, rows->items[k], ends);
        for (int end = 0; end < 2 && fs_contact_weight(survey->state, side, k) > NEAR; end++) {
            const fs_index corner = ends[end];
            if (!is_partly_bare(survey, side, corner))
                continue;
            fs_mark_singularity(survey->step->singularities, corner, FS_AT_CONTACT_RIM);
            has_any = true;
        }
    }
    return has_any;
}

// Friction ends abruptly at a free edge, where no shear can be in balance.
static bool is_singular_at_edge(const fs_contact_survey *survey, int side,
                                const fs_contact_point *point)
{
    if (point->status == FS_OPEN)
        return false;
    return mark_bare_corners(survey, !side, (fs_index)(point - survey->state->points)) ||
           fs_length(point->shear) > NOTABLE_SHEAR * point->pressure;
}

static void mark_edge(const fs_contact_survey *survey, int side, const fs_contact_face *face, int a)
{
    const fs_step *step = survey->step;
    fs_index nodes[FS_MAX_FACE_NODES];
    const int count = fs_face_nodes(step->model->mesh, face->face, nodes),
              corners = fs_side_of(step->model->mesh, face->face)->corner_count,
              b = (a + 1) % corners;
    const fs_contact_side *own = &survey->sides[side];
    if (face->sharpness[a] == 0 || face->sharpness[b] == 0 || !is_pressed(own, nodes[a]) ||
        !is_pressed(own, nodes[b]) || !is_free_sharp_edge(step, face->face, nodes[a], nodes[b]))
        return;
    const fs_index edge[3] = {nodes[a], nodes[b], count > corners ? nodes[corners + a] : nodes[a]};
    int singular = 0, asked = 0;
    for (int i = 0; i < 3; i++) {
        const fs_contact_point *point = own->nodes[edge[i]].nearest;
        asked += point != NULL;
        singular += point && is_singular_at_edge(survey, side, point);
    }
    for (int i = 0; i < 3 && 2 * singular > asked; i++)
        fs_mark_singularity(step->singularities, edge[i], FS_AT_CONTACT_RIM);
}

static bool is_singular_otherwise(const fs_step *step, fs_index node)
{
    fs_index ends[2];
    fs_find_ends_of_node(step->model->mesh, node, ends);
    for (int end = 0; end < 2; end++) {
        const fs_singularity found = fs_singularity_at(step, ends[end]);
        if (found == FS_SMOOTH || found == FS_AT_CONTACT_RIM)
            return false;
    }
    return true;
}

// A singularity of the other side, such as the rim of a clamp, presses through a closed contact.
static bool faces_singularity(const fs_contact_survey *survey, int side, fs_index corner)
{
    const fs_lists *rows = &survey->state->weights.pattern;
    const ptrdiff_t row = survey->sides[side].nodes[corner].nearest - survey->state->points;
    for (fs_index k = rows->start[row]; k < rows->start[row + 1]; k++)
        if (fs_contact_weight(survey->state, !side, k) > NEAR &&
            is_singular_otherwise(survey->step, rows->items[k]))
            return true;
    return false;
}

// So that marked corners form lines.
static void mark_middle(const fs_step *step, fs_face face, int a)
{
    fs_index nodes[FS_MAX_FACE_NODES];
    const int count = fs_face_nodes(step->model->mesh, face, nodes),
              corners = fs_side_of(step->model->mesh, face)->corner_count;
    if (count > corners && step->singularities[nodes[a]] == FS_AT_CONTACT_RIM &&
        step->singularities[nodes[(a + 1) % corners]] == FS_AT_CONTACT_RIM)
        fs_mark_singularity(step->singularities, nodes[corners + a], FS_AT_CONTACT_RIM);
}

void fs_mark_contact_rims(const fs_contact_survey *survey)
{
    const fs_mesh *mesh = survey->step->model->mesh;
    for (int pass = 0; pass < 4; pass++) {
        const int side = pass % 2;
        for (fs_index i = 0; i < survey->sides[side].count; i++) {
            const fs_index corner = survey->sides[side].list[i];
            if (!is_pressed(&survey->sides[side], corner))
                continue;
            if (pass < 2 && faces_singularity(survey, side, corner))
                fs_mark_singularity(survey->step->singularities, corner, FS_AT_CONTACT_RIM);
            const fs_contact_face *face;
            for (fs_index cursor = 0;
                 (face = fs_next_face_of_side(survey, side, corner, &cursor));) {
                fs_index corners[FS_MAX_FACE_CORNERS];
                int a = fs_face_corners(mesh, face->face, corners) - 1;
                while (corners[a] != corner)
                    a--;
                if (pass < 2)
                    mark_edge(survey, side, face, a);
                else
                    mark_middle(survey->step, face->face, a);
            }
        }
    }
}

bool fs_is_beside_contact_rim(const fs_step *step, const fs_contact_results *contact, fs_index node)
{
    const fs_mesh *mesh = step->model->mesh;
    fs_face face;
    for (fs_index cursor = 0, corners[FS_MAX_FACE_CORNERS];
         fs_next_outer_face_at(mesh, fs_node_corner(mesh, node), &cursor, &face);)
        for (int a = fs_face_corners(mesh, face, corners); a-- > 0;)
            if (contact->statuses[corners[a]] != FS_NODE_NOT_IN_CONTACT &&
                fs_singularity_at(step, corners[a]) != FS_SMOOTH)
                return true;
    return false;
}

bool fs_is_in_open_bore(const fs_step *step, const fs_results *results, fs_index point)
{
    const fs_index node = fs_point_node(step->model->mesh, &results->points, point);
    if (!results->contact || results->contact->statuses[node] != FS_NODE_OPEN ||
        results->principal_stresses[point].x < TENSILE * results->von_mises[point] ||
        fs_notch_at(step->model->mesh, node).curvature == 0)
        return false;
    const fs_singularity near = fs_singularity_near(step, node);
    return near == FS_SMOOTH || near == FS_AT_CONTACT_RIM;
}
