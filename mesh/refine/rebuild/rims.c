#include "mesh/refine/rebuild/rims.h"

#include "mesh/select/edge_side.h"

// By how much of their sum two curvatures differ: on one circle, and on a smooth curve.
static const double SAME_CIRCLE = 0.005, SAME_CURVE = 0.35;

// A rim that turns by less than this angle is straight.
static const double LEAST_TURN = 1e-4;

static bool is_rim(const fs_hull *hull, fs_index edge)
{
    const fs_hull_facet *found[2];
    int count = 0;
    for (fs_index k = hull->edge_facets.start[edge]; k < hull->edge_facets.start[edge + 1]; k++)
        if (!hull->facets[hull->edge_facets.items[k]].is_jagged)
            found[count++ > 0] = &hull->facets[hull->edge_facets.items[k]];
    if (count != 2)
        return count > 0;
    bool is_linked = false;
    for (int k = 0; k < 3; k++)
        is_linked |= found[0]->across[k] == found[1] - hull->facets;
    return found[0]->surface != found[1]->surface || found[0]->groups != found[1]->groups ||
           (!found[0]->surface && !is_linked);
}

fs_status fs_find_rims(fs_pool *pool, const fs_hull *hull, fs_rims *rims, fs_error *error)
{
    const fs_mesh *mesh = hull->mesh;
    *rims = (fs_rims){mesh, FS_NEW(pool, bool, hull->edge_facets.count),
                      .ends = FS_NEW(pool, fs_index[2], 3 * (size_t)hull->count)};
    FS_CHECK_MEMORY(pool, error);
    fs_index count = 0;
    for (fs_index edge = 0; edge < hull->edge_facets.count; edge++) {
        rims->is_rim[edge] = is_rim(hull, edge);
        for (int end = 0; rims->is_rim[edge] && end < 2; end++)
            rims->ends[count][end] = mesh->edge_ends[edge][end];
        count += rims->is_rim[edge];
    }
    return fs_lists_transpose(pool, &(fs_lists){count, .items = *rims->ends, .length = 2},
                              mesh->corner_count, &rims->corner_ends, NULL, error);
}

// The corner to which the rim goes on from a past b with the least turn; or -1.
static fs_index corner_after(const fs_rims *rims, fs_index a, fs_index b)
{
    const fs_vector3 *x = rims->mesh->positions, along = fs_unit(fs_subtract(x[b], x[a]));
    double best = cos(FS_WIDEST_FACET_ANGLE);
    fs_index found = -1;
    for (fs_index k = rims->corner_ends.start[b]; k < rims->corner_ends.start[b + 1]; k++) {
        const fs_index *ends = rims->ends[rims->corner_ends.items[k]], next = ends[ends[0] == b];
        const double cosine = fs_dot(along, fs_unit(fs_subtract(x[next], x[b])));
        found = cosine > best ? next : found;
        best = fmax(best, cosine);
    }
    return found;
}

// Of the circle through three corners: its axis, times its curvature.
static fs_vector3 bend_of(const fs_rims *rims, fs_index a, fs_index b, fs_index c)
{
    const fs_vector3 *x = rims->mesh->positions, turn = fs_cross(fs_unit(fs_subtract(x[b], x[a])),
                                                                 fs_unit(fs_subtract(x[c], x[b])));
    return fs_scale(fs_length(turn) < LEAST_TURN ? 0 : 2 / fs_length(fs_subtract(x[c], x[a])),
                    turn);
}

static bool agree(fs_vector3 a, fs_vector3 b, double share)
{
    return fs_length(fs_subtract(a, b)) <= share * fs_length(fs_add(a, b));
}

bool fs_find_rim_bulge(const fs_rims *rims, fs_index a, fs_index b, fs_vector3 *bulge)
{
    fs_vector3 bends[2] = {{0}};
    bool goes_on[2], is_circle[2] = {false, false};
    for (int end = 0; end < 2; end++) {
        const fs_index from = end ? a : b, to = end ? b : a, next = corner_after(rims, from, to);
        goes_on[end] = next >= 0;
        if (next < 0)
            continue;
        const fs_index last = corner_after(rims, to, next);
        const fs_vector3 bend = bend_of(rims, from, to, next);
        is_circle[end] = fs_length(bend) == 0 ||
                         (last >= 0 && agree(bend, bend_of(rims, to, next, last), SAME_CIRCLE));
        bends[end] = fs_scale(end ? 1 : -1, bend);
    }
    const bool is_smooth = goes_on[0] && goes_on[1] && agree(bends[0], bends[1], SAME_CURVE);
    if (!is_smooth && is_circle[0] == is_circle[1])
        return false;
    const fs_vector3 bend = is_circle[0] == is_circle[1] ? fs_scale(0.5, fs_add(bends[0], bends[1]))
                                                         : bends[is_circle[1]],
                     chord = fs_subtract(rims->mesh->positions[b], rims->mesh->positions[a]);
    const double sine = fs_length(bend) * fs_length(chord) / 2;
    *bulge = fs_scale(fs_length(chord) / (4 + 4 * sqrt(1 - sine * sine)), fs_cross(chord, bend));
    return true;
}
