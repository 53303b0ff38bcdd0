#include "mesh/refine/sliding.h"

#include "mesh/measure.h"

// A corner moves by at most this share of the edge, and only if its elements keep this share of
// their volume.
static const double LONGEST_SLIDE = 0.3, KEPT_VOLUME = 0.4;

// A patch that turns so far that it has quarters can be continued only a little past its edges.
static const double SLIDE_ON_QUARTERS = 0.1;

// Whether all faces of the geometry at one end of an edge run along all of it.
static bool geometry_lets_slide(const fs_first_mesh *first, fs_index corner, fs_index other,
                                double share)
{
    const fs_lists *around = &first->corner_patches;
    const fs_index begin = around->start[corner], end = around->start[corner + 1];
    if (!first->mesh->is_of_cad_file || (begin < end && first->mesh->cad_sites[corner] == 0))
        return false;
    for (fs_index k = begin; k < end; k++) {
        bool runs_along = false;
        for (fs_index j = begin; j < end; j++)
            runs_along |=
                first->patches[around->items[j]].cad_face ==
                    first->patches[around->items[k]].cad_face &&
                fs_place_is_within(&(fs_first_place){1, {other}}, 3,
                                   first->patch_corners.items + 3 * (size_t)around->items[j]);
        if (!runs_along || (first->patches[around->items[k]].quarters && share > SLIDE_ON_QUARTERS))
            return false;
    }
    return true;
}

static bool imprints_let_slide(const fs_imprint_step *s, fs_index corner, fs_index other)
{
    for (size_t i = 0; i < s->imprints->bounds.count; i++) {
        const fs_bound *bound = &s->imprints->bounds.items[i];
        if (fabs(fs_distance_beyond(bound, s->mesh->positions[corner])) <= s->tolerance &&
            (bound->kind != FS_PLANE_BOUND ||
             fabs(fs_distance_beyond(bound, s->mesh->positions[other])) > s->tolerance))
            return false;
    }
    return true;
}

static bool elements_let_slide(const fs_imprint_step *s, fs_index corner)
{
    const fs_mesh *mesh = s->mesh;
    const fs_lists *around = &mesh->corner_elements;
    for (fs_index k = around->start[corner]; k < around->start[corner + 1]; k++) {
        const fs_index element = around->items[k], *nodes = fs_element_nodes(mesh, element);
        fs_vector3 x[4];
        for (int a = 0; a < 4; a++)
            x[a] = fs_add(mesh->positions[nodes[a]], s->plan.shifts[nodes[a]]);
        if (fs_tetrahedron_volume(x) < KEPT_VOLUME * fs_corner_volume(mesh, element))
            return false;
    }
    return true;
}

// Replaces the cut of an edge, and those of the other edges at its nearer end, if that end may
// move.
static void try_slide(fs_imprint_step *s, fs_index edge)
{
    const fs_mesh *mesh = s->mesh;
    const fs_index *ends = mesh->edge_ends[edge];
    const double cut = s->plan.cuts[edge];
    const fs_index corner = ends[cut > 0.5], other = ends[cut <= 0.5];
    if (!geometry_lets_slide(s->imprints->first, corner, other, fmin(cut, 1 - cut)) ||
        !imprints_let_slide(s, corner, other))
        return;
    const fs_first_place place = fs_place_on_edge(ends, cut);
    s->plan.shifts[corner] =
        fs_subtract(fs_position_of_place(s->imprints->first, &place), mesh->positions[corner]);
    if (!elements_let_slide(s, corner) ||
        !fs_surface_reaches(s->imprints->first, corner, s->plan.shifts[corner])) {
        s->plan.shifts[corner] = (fs_vector3){0};
        return;
    }
    const fs_lists *around = &mesh->corner_elements;
    for (fs_index k = around->start[corner]; k < around->start[corner + 1]; k++)
        for (int a = 4; a < mesh->nodes_per_element; a++) {
            const fs_index next = fs_element_nodes(mesh, around->items[k])[a] - mesh->corner_count;
            if (mesh->edge_ends[next][0] == corner || mesh->edge_ends[next][1] == corner)
                s->plan.cuts[next] = 0;
        }
}

// The shortest slides come first.
void fs_slide_corners(fs_imprint_step *s)
{
    enum { ROUNDS = 8 };
    for (int round = 1; round <= ROUNDS; round++)
        for (fs_index edge = 0; edge < s->mesh->node_count - s->mesh->corner_count; edge++) {
            const double share = fmin(s->plan.cuts[edge], 1 - s->plan.cuts[edge]);
            if (share > 0 && share <= LONGEST_SLIDE * round / ROUNDS)
                try_slide(s, edge);
        }
}
