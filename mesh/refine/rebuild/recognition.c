// A mesher puts its nodes on the true surface to the last digit. So a surface that passes through
// more nodes than it has parameters is the true one. It is fitted to a few facets, and spreads from
// them as far as it holds. The simplest kinds go first, which leaves each fillet standing alone.
#include "mesh/refine/rebuild/recognition.h"

#include "mesh/select/cad_edge.h"
#include "mesh/select/patch.h"

enum { SEED_CORNERS = 13, SEED_NODES = 22, AXIS_NODES = 60, MOST_REFITS = 10 };
static const int FEWEST_NODES[] = {
    [FS_CYLINDER] = 7, [FS_CONE] = 8, [FS_SPHERE] = 7, [FS_TORUS] = 10};

// Between a facet and its surface. A lid across a bore has its nodes on the bore too.
static const double WIDEST_LEAN = 50 * FS_DEGREE;

// Of a facet's size. Where two surfaces cross, a CAD model's curve only comes near to them.
static const double STRAY = 2e-3;

typedef struct {
    fs_pool *pool;
    fs_hull *hull;
    fs_index count, *region; // the facets that the present surface has reached
    uint8_t *tried;          // for each facet: a bit for each kind that has failed there
    double *marks;           // for each corner; zero between uses
} search;

// Of the circle through its corners. There a facet's normal is nearest to the surface's.
static fs_vector3 centre_of(const fs_hull *hull, const fs_hull_facet *facet)
{
    const fs_vector3 origin = fs_facet_position(hull, facet, 0);
    return fs_add(origin, fs_circle_centre(fs_subtract(fs_facet_position(hull, facet, 1), origin),
                                           fs_subtract(fs_facet_position(hull, facet, 2), origin)));
}

static bool lies_on(const fs_hull *hull, const fs_hull_facet *facet, const fs_revolved *surface,
                    double tolerance)
{
    fs_vector3 normal = {0};
    for (int k = 0; k < hull->true_nodes; k++) {
        const fs_surface_offset offset =
            fs_offset_from_revolved(surface, fs_facet_position(hull, facet, k));
        if (!(fabs(offset.distance) <= tolerance))
            return false;
        normal = fs_add(normal, offset.normal);
    }
    return fabs(fs_dot(fs_unit(normal), facet->normal)) > cos(WIDEST_LEAN);
}

static void claim(search *s, fs_index facet, const fs_revolved *surface)
{
    s->hull->facets[facet].surface = surface;
    s->region[s->count++] = facet;
}

static void give_up_region(search *s)
{
    for (; s->count > 0; s->count--)
        s->hull->facets[s->region[s->count - 1]].surface = NULL;
}

static void spread(search *s, double slack)
{
    const fs_hull *hull = s->hull;
    for (fs_index k = 0; k < s->count; k++)
        for (int edge = 0; edge < 3; edge++) {
            const fs_hull_facet *from = &hull->facets[s->region[k]];
            if (from->across[edge] < 0)
                continue;
            const fs_hull_facet *next = &hull->facets[from->across[edge]];
            if (!next->surface && lies_on(hull, next, from->surface,
                                          fmax(fs_facet_tolerance(hull, next), slack * next->size)))
                claim(s, from->across[edge], from->surface);
        }
}

// A cone or a torus starts from the axis that it has.
static void fit(const fs_hull *hull, const fs_vicinity *near, fs_revolved *surface)
{
    fs_face faces[FS_MOST_NEAR_FACETS];
    fs_vector3 normal = {0};
    for (int k = 0; k < near->count; k++) {
        const fs_hull_facet *facet = &hull->facets[near->facets[k]];
        faces[k] = facet->face;
        normal = fs_add_scaled(normal,
                               copysign(facet->size * facet->size, fs_dot(normal, facet->normal)),
                               facet->normal);
    }
    if (surface->kind == FS_PLANE)
        *surface = fs_revolved_plane(near->points[0], fs_unit(normal));
    else if (surface->kind == FS_CYLINDER)
        *surface = fs_revolved_of_round(fs_fit_cylinder(hull->mesh, faces, near->count));
    else if (surface->kind == FS_SPHERE)
        *surface = fs_revolved_of_round(fs_fit_sphere(hull->mesh, faces, near->count));
    else
        fs_fit_revolved(surface, near->node_count, near->points);
}

static bool holds(const fs_hull *hull, const fs_vicinity *near, const fs_revolved *surface,
                  double leeway)
{
    for (int k = 0; k < near->count; k++) {
        const fs_hull_facet *facet = &hull->facets[near->facets[k]];
        if (!lies_on(hull, facet, surface, leeway * fs_facet_tolerance(hull, facet)))
            return false;
    }
    return true;
}

// Each fit to a wider region reaches further through the rounding of the nodes.
static void grow(search *s, const fs_vicinity *seed, fs_revolved *surface)
{
    s->count = 0;
    for (int k = 0; k < seed->count; k++)
        claim(s, seed->facets[k], surface);
    for (fs_index refit = 0, before = s->count; refit < MOST_REFITS; refit++, before = s->count) {
        spread(s, 0);
        if (s->count == before)
            return;
        fs_vicinity sample;
        fs_begin_vicinity(s->hull, *s->region, &sample);
        for (int64_t k = 1; k < FS_MOST_NEAR_FACETS; k++)
            fs_add_to_vicinity(s->hull, s->region[k * s->count / FS_MOST_NEAR_FACETS], &sample);
        fs_revolved better = *surface;
        fit(s->hull, &sample, &better);
        if (holds(s->hull, &sample, &better, 2))
            *surface = better;
    }
}

// The flat facets of a cylinder or a cone form strips, with four corners and none inside. Any
// further nodes lie along the rulings, over one of which the surface runs on.
static bool is_true_plane(const search *s)
{
    for (fs_index k = 0; k < 3 * s->count; k++) {
        const fs_hull_facet *facet = &s->hull->facets[s->region[k / 3]];
        const fs_vector3 at = fs_facet_position(s->hull, facet, k % 3);
        s->marks[facet->nodes[k % 3]] +=
            fs_angle_between(fs_subtract(fs_facet_position(s->hull, facet, (k + 1) % 3), at),
                             fs_subtract(fs_facet_position(s->hull, facet, (k + 2) % 3), at));
    }
    bool has_ruling = false;
    for (fs_index k = 0; k < 3 * s->count; k++) {
        const fs_hull_facet *facet = &s->hull->facets[s->region[k / 3]];
        const fs_index next = facet->across[k % 3];
        has_ruling |= next >= 0 && s->hull->facets[next].surface != facet->surface &&
                      fabs(s->marks[facet->nodes[k % 3]] - M_PI) < FS_FLAT_ANGLE;
    }
    int bends = 0;
    for (fs_index k = 0; k < 3 * s->count; k++) {
        double *angle = &s->marks[s->hull->facets[s->region[k / 3]].nodes[k % 3]];
        bends += *angle > 0 && fabs(*angle - M_PI) > FS_FLAT_ANGLE;
        *angle = 0;
    }
    return bends > 4 || (s->count > 3 && !has_ruling) || s->hull->true_nodes == 6;
}

// Two rings of nodes lie on a sphere and on many tori. Such a strip has no corner inside, around
// which each facet leads on to another.
static bool is_strip(const search *s)
{
    const fs_hull_facet *facets = s->hull->facets;
    for (fs_index k = 0; k < 3 * s->count; k++) {
        const fs_hull_facet *facet = &facets[s->region[k / 3]];
        if (facet->across[k % 3] < 0 || facets[facet->across[k % 3]].surface != facet->surface)
            s->marks[facet->nodes[k % 3]] = s->marks[facet->nodes[(k + 1) % 3]] = 1;
    }
    bool is_all_rim = true;
    for (fs_index k = 0; k < 3 * s->count; k++)
        is_all_rim &= s->marks[facets[s->region[k / 3]].nodes[k % 3]] > 0;
    for (fs_index k = 0; k < 3 * s->count; k++)
        s->marks[facets[s->region[k / 3]].nodes[k % 3]] = 0;
    return is_all_rim && s->hull->true_nodes == 3;
}

static void guess_axis(const fs_hull *hull, const fs_vicinity *near, fs_revolved *surface)
{
    fs_vector3 centres[FS_MOST_NEAR_FACETS], normals[FS_MOST_NEAR_FACETS];
    for (int k = 0; k < near->count; k++) {
        const fs_hull_facet *facet = &hull->facets[near->facets[k]];
        centres[k] = centre_of(hull, facet);
        normals[k] = facet->normal;
        for (int j = 0; facet->is_inner && j < 3 * k; j++)
            if (near->facets[j / 3] == facet->across[j % 3] &&
                fs_dot(normals[j / 3], normals[k]) < 0)
                normals[k] = fs_scale(-1, normals[k]);
    }
    fs_guess_axis(surface, near->count, centres, normals);
}

static bool fits(const fs_hull *hull, const fs_vicinity *seed, fs_revolved *surface)
{
    fit(hull, seed, surface);
    return holds(hull, seed, surface, 1);
}

// A cone or a fillet mostly shares its axis with a neighbour. Else the normals around show it.
static bool fit_seed(const fs_hull *hull, const fs_vicinity *seed, fs_revolved *surface)
{
    const fs_revolved_kind kind = surface->kind;
    if (kind != FS_PLANE && fits(hull, seed, &(fs_revolved){FS_PLANE}))
        return false;
    if (kind != FS_CONE && kind != FS_TORUS)
        return fits(hull, seed, surface);
    const fs_revolved *last = NULL;
    for (int k = 0; k < 3 * seed->count; k++) {
        int count;
        const fs_index *around =
            fs_facets_at_edge(hull, hull->facets[seed->facets[k / 3]].nodes[3 + k % 3], &count);
        while (count-- > 0) {
            const fs_revolved *other = hull->facets[around[count]].surface;
            if (!other || other == last || other->kind == FS_PLANE || other->kind == FS_SPHERE)
                continue;
            *surface = (fs_revolved){kind, other->origin, other->axis};
            if (fits(hull, seed, surface))
                return true;
            last = other;
        }
    }
    fs_vicinity wide = *seed;
    fs_widen_vicinity(hull, AXIS_NODES, &wide);
    guess_axis(hull, &wide, surface);
    return fits(hull, seed, surface);
}

// Leaves the region empty if it finds nothing. At last, any flat piece that stands alone is a
// plane.
static void try_seed(search *s, fs_index facet, bool is_last, fs_revolved *surface)
{
    const fs_revolved_kind kind = surface->kind;
    fs_vicinity seed;
    s->count = 0;
    fs_begin_vicinity(s->hull, facet, &seed);
    if (kind != FS_PLANE || is_last)
        fs_widen_vicinity(s->hull, s->hull->true_nodes == 6 ? SEED_NODES : SEED_CORNERS, &seed);
    for (int k = 0; k <= (seed.count - 1) / (kind == FS_TORUS || is_last ? 4 : 1); k++)
        s->tried[seed.facets[k]] |= (uint8_t)(1 << kind);
    if (seed.node_count < FEWEST_NODES[kind] || !fit_seed(s->hull, &seed, surface))
        return;
    grow(s, &seed, surface);
    for (fs_index k = 0; k < s->count; k++)
        s->tried[s->region[k]] |= (uint8_t)(1 << kind);
    if (kind == FS_PLANE ? !is_last && !is_true_plane(s) : kind >= FS_SPHERE && is_strip(s))
        give_up_region(s);
}

static fs_status find_all(search *s, fs_revolved_kind kind, bool is_last, fs_error *error)
{
    fs_revolved *surface = NULL;
    for (fs_index i = 0; i < s->hull->count; i++) {
        if (s->hull->facets[i].surface || s->hull->facets[i].is_jagged || s->tried[i] >> kind & 1)
            continue;
        surface = surface ? surface : FS_NEW(s->pool, fs_revolved, 1);
        FS_CHECK_MEMORY(s->pool, error);
        surface->kind = kind;
        try_seed(s, i, is_last, surface);
        surface = s->count > 0 ? NULL : surface;
    }
    return FS_OK;
}

// Beside a known surface, a seed may have failed by reaching into that.
static void reopen_borders(const search *s)
{
    for (fs_index k = 0; k < 3 * s->hull->count; k++) {
        const fs_index next = s->hull->facets[k / 3].across[k % 3];
        if (next < 0 || s->hull->facets[next].surface)
            s->tried[k / 3] = 0;
    }
}

static void take_strays(search *s)
{
    s->count = 0;
    for (fs_index i = 0; i < s->hull->count; i++)
        if (s->hull->facets[i].surface && s->hull->facets[i].surface->kind != FS_PLANE)
            s->region[s->count++] = i;
    spread(s, STRAY);
}

fs_status fs_recognise_surfaces(fs_pool *pool, fs_hull *hull, fs_error *error)
{
    FS_SCRATCH(scratch);
    search s = {pool, hull, .region = FS_NEW(&scratch, fs_index, hull->count),
                .tried = FS_NEW(&scratch, uint8_t, hull->count),
                .marks = FS_NEW(&scratch, double, hull->mesh->corner_count)};
    FS_CHECK_MEMORY(&scratch, error);
    for (int round = 0; round < 2; round++) {
        for (fs_revolved_kind kind = round ? FS_CYLINDER : FS_PLANE; kind <= FS_TORUS; kind++)
            FS_TRY(find_all(&s, kind, false, error));
        reopen_borders(&s);
    }
    take_strays(&s);
    return find_all(&s, FS_PLANE, true, error);
}
