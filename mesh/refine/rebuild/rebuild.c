// Each edge becomes a curve on the surfaces of its facets, and each facet is then spanned between
// its three curves and laid onto its own surface.
#include "mesh/refine/rebuild/rebuild.h"

#include "base/one_thread.h"
#include "mesh/measure.h"
#include "mesh/refine/rebuild/free_form.h"
#include "mesh/refine/rebuild/recognition.h"
#include "mesh/refine/rebuild/rims.h"
#include "mesh/select/edge_side.h"

enum { NEWTON_STEPS = 4 };

// Surfaces that meet at less than this angle do not fix the curve between them.
static const double LEAST_CROSSING = 15 * FS_DEGREE;

// Of an edge's length: a quarter of a circle bulges by 0.21.
static const double LONGEST_MOVE = 0.25;

typedef struct {
    const fs_hull *hull;
    fs_index a, b, middle;
    int count;
    const fs_hull_facet *guides[2]; // whose surfaces it lies on, the surest first
} hull_edge;

// A surface misses its nodes by their rounding. That is interpolated, so that they stay.
static double miss_at(const fs_hull *hull, const fs_hull_facet *facet, const double w[3])
{
    double miss = 0;
    for (int node = 0; node < hull->true_nodes; node++) {
        const int k = node % 3, next = (k + 1) % 3;
        double at[3] = {0};
        at[k] = node < 3 ? 1 : 0.5;
        at[next] = 1 - at[k];
        const double shape = node >= 3               ? 4 * w[k] * w[next]
                             : hull->true_nodes == 6 ? w[k] * (2 * w[k] - 1)
                                                     : w[k];
        if (shape != 0)
            miss += shape *
                    fs_offset_from_facet(facet, at, fs_facet_position(hull, facet, node)).distance;
    }
    return miss;
}

// Newton's method, onto one surface or the crossing of two. A point that strays stays where it was.
static fs_vector3 laid_on(const fs_hull *hull, int count, const fs_hull_facet *const facets[],
                          double weights[][3], fs_vector3 start, double reach)
{
    double misses[2];
    for (int i = 0; i < count; i++)
        misses[i] = miss_at(hull, facets[i], weights[i]);
    fs_vector3 x = start;
    for (int step = 0; step < NEWTON_STEPS; step++) {
        fs_vector3 move = {0}, fixed = {0};
        for (int i = 0; i < count; i++) {
            const fs_surface_offset offset = fs_offset_from_facet(facets[i], weights[i], x);
            const fs_vector3 free =
                fs_add_scaled(offset.normal, -fs_dot(offset.normal, fixed), fixed);
            const double gap = misses[i] - offset.distance - fs_dot(move, offset.normal);
            move = fs_add_scaled(move, gap / fs_dot(free, free), free);
            fixed = offset.normal;
        }
        x = fs_add(x, move);
    }
    return fs_length(fs_subtract(x, start)) < LONGEST_MOVE * reach ? x : start;
}

static void weigh_ends(const hull_edge *edge, const fs_hull_facet *facet, double t, double w[3])
{
    for (int k = 0; k < 3; k++)
        w[k] = facet->nodes[k] == edge->a ? 1 - t : facet->nodes[k] == edge->b ? t : 0;
}

static bool cross_each_other(const hull_edge *edge, const fs_hull_facet *const facets[2])
{
    for (int end = 0; end < 2; end++) {
        fs_vector3 normals[2];
        for (int i = 0; i < 2; i++) {
            double weights[3];
            weigh_ends(edge, facets[i], end, weights);
            normals[i] = fs_offset_from_facet(facets[i], weights,
                                              edge->hull->mesh->positions[end ? edge->b : edge->a])
                             .normal;
        }
        if (fabs(fs_dot(normals[0], normals[1])) < cos(LEAST_CROSSING))
            return true;
    }
    return false;
}

// Outer faces go before inner ones, and simple surfaces before others.
static int rank_of(const fs_hull_facet *facet)
{
    return (facet->surface ? (int)facet->surface->kind : FS_TORUS + 1) + 8 * facet->is_inner;
}

static void choose_guides(hull_edge *edge, const fs_index around[], fs_index count, bool is_rim)
{
    for (int i = 0; i < 1 + is_rim && edge->count == i; i++)
        for (fs_index k = 0; k < count; k++) {
            const fs_hull_facet *facet = &edge->hull->facets[around[k]];
            if (facet->is_jagged ||
                (edge->guides[i] && rank_of(edge->guides[i]) <= rank_of(facet)) ||
                (i == 1 &&
                 !cross_each_other(edge, (const fs_hull_facet *[]){*edge->guides, facet})))
                continue;
            edge->guides[i] = facet;
            edge->count = i + 1;
        }
}

// An edge that turns evenly about the axis keeps its place in a narrow fillet, and is exact where
// that runs out into its neighbours. Returns false near the axis.
static bool turn_about_axis(const fs_revolved *surface, fs_vector3 a, fs_vector3 b, bool is_rim,
                            fs_vector3 *middle)
{
    if (!surface || surface->kind == FS_PLANE || surface->kind == FS_SPHERE)
        return false;
    const fs_meridian_place from = fs_meridian_place_of(surface, a),
                            to = fs_meridian_place_of(surface, b);
    const double length = fs_length(fs_subtract(a, b));
    if (fs_dot(from.outward, to.outward) < 0.3 ||
        (is_rim && hypot(from.radius - to.radius, from.height - to.height) > 1e-3 * length))
        return false;
    *middle =
        fs_add_scaled(fs_add_scaled(surface->origin, (from.height + to.height) / 2, surface->axis),
                      (from.radius + to.radius) / 2, fs_unit(fs_add(from.outward, to.outward)));
    return true;
}

// How far the edge's middle lies from that of its chord, before it is laid onto its surfaces.
static fs_vector3 guess_bulge(hull_edge *edge, const fs_rims *rims, const fs_index around[],
                              fs_index count)
{
    const fs_mesh *mesh = edge->hull->mesh;
    if (edge->hull->true_nodes == 6)
        return fs_edge_bulge(mesh, edge->a, edge->b, edge->middle);
    const bool is_rim = rims->is_rim[edge->middle - mesh->corner_count];
    const fs_vector3 a = mesh->positions[edge->a], b = mesh->positions[edge->b];
    fs_vector3 found = {0};
    for (fs_index k = 0; k < count; k++)
        if (turn_about_axis(edge->hull->facets[around[k]].surface, a, b, is_rim, &found))
            return fs_add_scaled(found, -0.5, fs_add(a, b));
    if (!is_rim || !fs_find_rim_bulge(rims, edge->a, edge->b, &found))
        return (fs_vector3){0};
    // A free form would only disturb a straight line.
    while (fs_length(found) == 0 && edge->count > 0 && !edge->guides[edge->count - 1]->surface)
        edge->count--;
    return found;
}

// The offsets from the chord at its quarters, from the lower corner on.
static void shape_edge(const fs_hull *hull, const fs_rims *rims, fs_index middle,
                       fs_vector3 offsets[3])
{
    int count;
    const fs_index number = middle - hull->mesh->corner_count,
                   *ends = hull->mesh->edge_ends[number],
                   *around = fs_facets_at_edge(hull, middle, &count);
    hull_edge edge = {hull, ends[0], ends[1], middle};
    choose_guides(&edge, around, count, rims->is_rim[number]);
    const fs_vector3 a = hull->mesh->positions[edge.a],
                     chord = fs_subtract(hull->mesh->positions[edge.b], a),
                     bulge = guess_bulge(&edge, rims, around, count);
    // The quarters of a circular arc. The cosine is that of a quarter of its angle.
    const double slope = 4 * fs_dot(bulge, bulge) / fs_dot(chord, chord),
                 cosine = 1 / sqrt(1 + slope), rise = 1 - 1 / (2 + 2 * cosine),
                 spread = 1 / (4 * cosine);
    double largest = 0;
    for (int n = 0; n < 3; n++) {
        const double t = (n + 1) / 4.0;
        const fs_vector3 straight = fs_add_scaled(a, t, chord),
                         guess = fs_add_scaled(fs_add_scaled(a, 0.5 + (n - 1) * spread, chord),
                                               n == 1 ? 1 : rise, bulge);
        double weights[2][3];
        for (int i = 0; i < edge.count; i++)
            weigh_ends(&edge, edge.guides[i], t, weights[i]);
        offsets[n] = fs_subtract(
            laid_on(hull, edge.count, edge.guides, weights, guess, fs_length(chord)), straight);
        largest = fmax(largest, fs_length(offsets[n]));
    }
    for (int n = 0; largest < 1e-6 * fs_length(chord) && n < 3; n++)
        offsets[n] = fs_scale(n == 1 ? 1 : 0.75, hull->true_nodes == 6 ? bulge : (fs_vector3){0});
}

// An edge's offset is t (1 - t) times a parabola, which is carried into the facet.
static fs_vector3 spanned_offset(fs_vector3 offsets[3][3], const double w[3])
{
    fs_vector3 sum = {0};
    for (int k = 0; k < 3; k++) {
        const double s = 2 * (w[(k + 1) % 3] - w[k]),
                     shares[3] = {s * (s - 1) * 8 / 3, 4 * (1 - s * s), s * (s + 1) * 8 / 3};
        for (int n = 0; n < 3; n++)
            sum = fs_add_scaled(sum, w[k] * w[(k + 1) % 3] * shares[n], offsets[k][n]);
    }
    return sum;
}

static fs_surface_patch patch_of(const fs_hull *hull, const fs_rims *rims,
                                 const fs_hull_facet *facet)
{
    fs_surface_patch patch = {.is_guessed = !facet->surface};
    fs_vector3 offsets[3][3], x[3];
    for (int k = 0; k < 3; k++) {
        fs_vector3 own[3];
        shape_edge(hull, rims, facet->nodes[3 + k], own);
        for (int n = 0; n < 3; n++)
            offsets[k][n] = own[facet->nodes[k] < facet->nodes[(k + 1) % 3] ? n : 2 - n];
        patch.corner_ids[k] = hull->mesh->node_ids[facet->nodes[k]];
        x[k] = fs_facet_position(hull, facet, k);
    }
    const bool is_curved = facet->surface ? facet->surface->kind != FS_PLANE : !facet->is_jagged;
    for (int k = 0; k <= FS_PATCH_DEGREE; k++)
        for (int j = 0; j + k <= FS_PATCH_DEGREE; j++) {
            double w[3] = {1 - (j + k) / 4.0, j / 4.0, k / 4.0};
            const fs_vector3 flat = fs_add_scaled(
                fs_add_scaled(x[0], w[1], fs_subtract(x[1], x[0])), w[2], fs_subtract(x[2], x[0]));
            patch.points[fs_patch_point(j, k)] =
                laid_on(hull, is_curved && w[0] * w[1] * w[2] > 0, &facet, &w,
                        fs_add(flat, spanned_offset(offsets, w)), facet->size);
        }
    patch.waviness = fs_facet_waviness(
        hull, facet, fs_patch_position(&patch, (double[]){1.0 / 3, 1.0 / 3, 1.0 / 3}));
    return patch;
}

static fs_status fit_surfaces(fs_pool *pool, fs_hull *hull, fs_error *error)
{
    FS_ON_ONE_THREAD;
    FS_TRY(fs_recognise_surfaces(pool, hull, error));
    return fs_fit_free_form(pool, hull, error);
}

fs_status fs_rebuild_surface(fs_pool *pool, const fs_mesh *mesh, const fs_surface_patch **patches,
                             fs_index *count, fs_error *error)
{
    FS_SCRATCH(scratch);
    fs_hull hull;
    fs_rims rims;
    FS_TRY(fs_find_hull(&scratch, mesh, &hull, error));
    FS_TRY(fit_surfaces(&scratch, &hull, error));
    FS_TRY(fs_find_rims(&scratch, &hull, &rims, error));
    fs_surface_patch *made = FS_NEW(pool, fs_surface_patch, hull.count);
    FS_CHECK_MEMORY(pool, error);
#pragma omp parallel for schedule(dynamic, 256)
    for (fs_index i = 0; i < hull.count; i++)
        made[i] = patch_of(&hull, &rims, &hull.facets[i]);
    *patches = made;
    *count = hull.count;
    return FS_OK;
}
