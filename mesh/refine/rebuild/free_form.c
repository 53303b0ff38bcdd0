#include "mesh/refine/rebuild/free_form.h"

#include "mesh/select/patch.h"

enum { FITTED_NODES = 16 };

// A fit that comes this near to a known surface beside it is meant to be tangent.
static const double NEARLY_TANGENT = 12 * FS_DEGREE;

// Facets that lean less to a plane do not curve towards it.
static const double LEAST_LEAN = 1e-3;

// Of the waviness. These cover the errors of the peaks in notches that follow splines and ellipses.
static const double SHARE_OF_SPREAD = 1, SHARE_OF_TURN = 0.02, SHARE_WITH_MIDDLES = 0.15;

static fs_vector3 aligned(fs_vector3 normal, fs_vector3 with)
{
    return fs_scale(copysign(1, fs_dot(normal, with)), normal);
}

// The facets that run on smoothly around a corner, and what ends them on either side.
typedef struct {
    fs_vicinity near;
    fs_vector3 normal;         // their mean
    const fs_revolved *beside; // into which they run on, or NULL
    int cut_count;
    fs_vector3 cuts[2]; // the normals of planes that cut them off
} fan;

static void note_cut(const fs_hull *hull, fs_index middle, fan *around)
{
    int count;
    const fs_index *facets = fs_facets_at_edge(hull, middle, &count);
    for (int k = 0; k < count && around->cut_count < 2; k++) {
        const fs_revolved *other = hull->facets[facets[k]].surface;
        if (other && other->kind == FS_PLANE) {
            around->cuts[around->cut_count++] = other->axis;
            return;
        }
    }
}

static void share_out(fs_hull *hull, fs_index corner, const fs_quadric *quadric, fan *around)
{
    fs_vector3 normal = {0};
    for (int k = 0; k < around->near.count; k++) {
        fs_hull_facet *facet = &hull->facets[around->near.facets[k]];
        const int at = fs_facet_corner_position(facet, corner);
        facet->quadrics[at] = quadric;
        normal = fs_add(normal, aligned(facet->normal, normal));
        for (int side = 0; side < 2; side++) {
            const int edge = (at + 2 * side) % 3;
            const fs_index next = facet->across[edge];
            if (next < 0)
                note_cut(hull, facet->nodes[3 + edge], around);
            else if (hull->facets[next].surface)
                around->beside = hull->facets[next].surface;
            else
                fs_add_to_vicinity(hull, next, &around->near);
        }
    }
    around->normal = fs_unit(normal);
}

// A fit from one side errs most in its normal, and a kink there would be a notch. So it is made
// tangent to a surface beside it, and square to a plane of symmetry. That is one to which the fit
// stands much more nearly square than the facets do.
static void fit_corner(fs_hull *hull, fs_index first, fs_index corner, fs_quadric *quadric)
{
    const fs_vector3 origin = hull->mesh->positions[corner];
    fan around = {0};
    fs_vicinity *near = &around.near;
    fs_begin_vicinity(hull, first, near);
    share_out(hull, corner, quadric, &around);
    fs_widen_vicinity(hull, FITTED_NODES, near);
    *quadric = fs_fit_quadric(origin, around.normal, false, near->node_count, near->points);
    fs_vector3 normal = fs_offset_from_quadric(quadric, origin).normal;
    bool is_known = false;
    for (const fs_vector3 *cut = around.cuts; cut < around.cuts + around.cut_count; cut++)
        if (fabs(fs_dot(normal, *cut)) < 0.6 * fabs(fs_dot(around.normal, *cut)) - LEAST_LEAN) {
            normal = fs_unit(fs_add_scaled(normal, -fs_dot(normal, *cut), *cut));
            is_known = true;
        }
    if (around.beside) {
        const fs_vector3 other = fs_offset_from_revolved(around.beside, origin).normal;
        if (fabs(fs_dot(other, normal)) > cos(NEARLY_TANGENT)) {
            normal = other;
            is_known = true;
        }
    }
    if (is_known)
        *quadric = fs_fit_quadric(origin, normal, true, near->node_count, near->points);
}

fs_status fs_fit_free_form(fs_pool *pool, fs_hull *hull, fs_error *error)
{
    for (fs_index i = 0; i < hull->count; i++)
        for (int k = 0; k < 3; k++) {
            const fs_hull_facet *facet = &hull->facets[i];
            if (facet->surface || facet->is_jagged || facet->quadrics[k])
                continue;
            fs_quadric *quadric = FS_NEW(pool, fs_quadric, 1);
            FS_CHECK_MEMORY(pool, error);
            fit_corner(hull, i, facet->nodes[k], quadric);
        }
    return FS_OK;
}

fs_surface_offset fs_offset_from_facet(const fs_hull_facet *facet, const double weights[3],
                                       fs_vector3 position)
{
    if (facet->surface)
        return fs_offset_from_revolved(facet->surface, position);
    fs_surface_offset sum = {0};
    for (int k = 0; k < 3; k++) {
        if (weights[k] == 0)
            continue;
        const fs_surface_offset own = fs_offset_from_quadric(facet->quadrics[k], position);
        const double weight = copysign(weights[k], fs_dot(own.normal, facet->normal));
        sum.distance += weight * own.distance;
        sum.normal = fs_add_scaled(sum.normal, weight, own.normal);
    }
    sum.normal = fs_unit(sum.normal);
    return sum;
}

// The quadrics disagree by more than their blend errs. With few nodes they agree all the same, so
// the angle by which the facet turns sets a least value.
double fs_facet_waviness(const fs_hull *hull, const fs_hull_facet *facet, fs_vector3 middle)
{
    if (!facet->quadrics[0])
        return 0;
    double lowest = INFINITY, highest = -INFINITY, turn = 0;
    for (int k = 0; k < 3; k++) {
        const double weights[3] = {k == 0, k == 1, k == 2},
                     distance = fs_offset_from_facet(facet, weights, middle).distance;
        const fs_vector3 normal =
            fs_offset_from_facet(facet, weights, fs_facet_position(hull, facet, k)).normal;
        lowest = fmin(lowest, distance);
        highest = fmax(highest, distance);
        turn = fmax(turn, 2 * fs_angle_between(normal, facet->normal));
    }
    return (hull->true_nodes == 6 ? SHARE_WITH_MIDDLES : 1) *
           fmax(SHARE_OF_SPREAD * (highest - lowest) / facet->size, SHARE_OF_TURN * pow(turn, 3));
}
