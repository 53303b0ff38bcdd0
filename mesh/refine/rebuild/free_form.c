#include "mesh/refine/rebuild/free_form.h"

#include "mesh/select/edge_side.h"

enum { FITTED_NODES = 16 };

// A fit that comes this near to a known surface beside it is meant to be tangent.
static const double NEARLY_TANGENT = 12 * FS_DEGREE;

static fs_vector3 aligned(fs_vector3 normal, fs_vector3 with)
{
    return fs_scale(copysign(1, fs_dot(normal, with)), normal);
}

static void fit_corner(fs_hull *hull, fs_index first, fs_index corner, fs_quadric *quadric)
{
    const fs_vector3 origin = hull->mesh->positions[corner];
    const fs_revolved *beside = NULL;
    fs_vector3 normal = {0};
    fs_vicinity near;
    fs_begin_vicinity(hull, first, &near);
    for (int k = 0; k < near.count; k++) {
        fs_hull_facet *facet = &hull->facets[near.facets[k]];
        const int at = fs_facet_corner_position(facet, corner);
        facet->quadrics[at] = quadric;
        normal = fs_add(normal, aligned(facet->normal, normal));
        for (int side = 0; side < 2; side++) {
            const fs_index next = facet->across[(at + 2 * side) % 3];
            if (next >= 0 && hull->facets[next].surface)
                beside = hull->facets[next].surface;
            else if (next >= 0)
                fs_add_to_vicinity(hull, next, &near);
        }
    }
    fs_widen_vicinity(hull, FITTED_NODES, &near);
    *quadric = fs_fit_quadric(origin, fs_unit(normal), false, near.node_count, near.points);
    if (!beside)
        return;
    const fs_vector3 known = fs_offset_from_revolved(beside, origin).normal;
    if (fabs(fs_dot(known, fs_offset_from_quadric(quadric, origin).normal)) > cos(NEARLY_TANGENT))
        *quadric = fs_fit_quadric(origin, known, true, near.node_count, near.points);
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
