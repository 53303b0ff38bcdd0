#include "mesh/select/cad_faces.h"

#include "mesh/select/cad_edge.h"

// As a share of a face's size, how far it may lie off its neighbour's surface.
static const double SLACK = 1e-3;
enum { MOST_RIM_CORNERS = 64 };

typedef struct {
    double area;
    bool is_flat;
    fs_round_surface cylinder, sphere; // unless it is flat
    fs_index joined_to;                // a face of the same surface, or this one
    fs_index compared_with;            // the last face, plus 1
} cad_face;

typedef struct {
    const fs_patch *patch;
    fs_patch_parts parts;
    cad_face *faces;
} cad_division;

static bool is_inside(const fs_patch *patch, const void *context, fs_index facet, int edge)
{
    (void)context;
    const fs_facet *own = &patch->facets[facet];
    return !fs_is_on_cad_curve(patch->mesh, own->nodes[edge], fs_facet_corner(own, edge + 1));
}

static cad_face describe_face(const cad_division *division, fs_index part, fs_face buffer[])
{
    const fs_patch *patch = division->patch;
    const fs_lists *lists = &division->parts.facets;
    cad_face face = {.is_flat = fs_part_bend(patch, &division->parts, part) < FS_COPLANAR_ANGLE,
                     .joined_to = part};
    fs_index count = 0;
    for (fs_index k = lists->start[part]; k < lists->start[part + 1]; k++) {
        buffer[count++] = patch->facets[lists->items[k]].face;
        face.area += patch->facets[lists->items[k]].area;
    }
    if (!face.is_flat) {
        face.cylinder = fs_fit_cylinder(patch->mesh, buffer, count);
        face.sphere = fs_fit_sphere(patch->mesh, buffer, count);
    }
    return face;
}

static bool lies_on(const cad_division *division, fs_index part, const fs_round_surface *surface)
{
    const fs_lists *lists = &division->parts.facets;
    const double slack = SLACK * fmin(surface->radius, sqrt(division->faces[part].area));
    if (!(surface->misfit <= slack))
        return false;
    for (fs_index k = lists->start[part]; k < lists->start[part + 1]; k++)
        for (int a = 0; a < division->patch->facets[lists->items[k]].corner_count; a++) {
            const fs_index corner = division->patch->facets[lists->items[k]].nodes[a];
            if (fs_distance_from(surface, division->patch->mesh->positions[corner]) > slack)
                return false;
        }
    return true;
}

static bool share_round_surface(const cad_division *division, fs_index a, fs_index b)
{
    const bool is_larger = division->faces[a].area > division->faces[b].area;
    const cad_face *larger = &division->faces[is_larger ? a : b];
    return lies_on(division, is_larger ? b : a, &larger->cylinder) ||
           lies_on(division, is_larger ? b : a, &larger->sphere);
}

typedef struct {
    int count;
    fs_vector3 offsets[MOST_RIM_CORNERS]; // from the point where it starts
    double length;
} rim;

// The other curve of a facet's face at a point where the curve to `from` ends. It is empty if the
// same face lies beyond both.
static rim rim_from(const cad_division *division, fs_index facet, fs_index point, fs_index from,
                    fs_index beyond)
{
    const fs_patch *patch = division->patch;
    const fs_index *part_of = division->parts.part_of, part = part_of[facet];
    for (int turns = 0; facet >= 0 && part_of[facet] == part && turns < MOST_RIM_CORNERS; turns++) {
        // Of the facet's two edges at the point, take the one that does not lead to `from`.
        const fs_facet *own = &patch->facets[facet];
        int at = 0;
        while (at + 1 < own->corner_count && own->nodes[at] != point)
            at++;
        const int before = (at + own->corner_count - 1) % own->corner_count;
        const bool goes_on = own->nodes[before] == from;
        from = fs_facet_corner(own, goes_on ? at + 1 : before);
        facet = own->across[goes_on ? at : before];
    }
    rim found = {0};
    if (facet >= 0 && (part_of[facet] == beyond || part_of[facet] == part))
        return found;
    const fs_vector3 *x = patch->mesh->positions;
    fs_index ends[2] = {point, from};
    do {
        found.offsets[found.count++] = fs_subtract(x[ends[1]], x[point]);
        found.length += fs_length(fs_subtract(x[ends[1]], x[ends[0]]));
    } while (found.count < MOST_RIM_CORNERS &&
             fs_step_along_curve(patch->mesh, ends, &(fs_face){0}));
    return found;
}

// A cone, a torus or any other surface of revolution is cut in halves or quarters along its
// meridians. At the end of such a seam, the rims of both faces are arcs of one circle.
static bool continue_one_circle(const rim rims[2])
{
    if (rims[0].count < 2 || rims[1].count < 2)
        return false;
    const fs_vector3 u = rims[0].offsets[(rims[0].count - 1) / 2],
                     v = rims[1].offsets[(rims[1].count - 1) / 2];
    const fs_vector3 centre = fs_circle_centre(u, v), axis = fs_unit(fs_cross(u, v));
    const double radius = fs_length(centre), shorter = fmin(rims[0].length, rims[1].length);
    if (!(radius < 10 * shorter))
        return false;
    for (int side = 0; side < 2; side++)
        for (int k = 0; k < rims[side].count; k++) {
            const fs_vector3 spoke = fs_subtract(rims[side].offsets[k], centre);
            if (hypot(fs_length(spoke) - radius, fs_dot(spoke, axis)) >
                SLACK * fmin(radius, shorter))
                return false;
        }
    return true;
}

static bool is_meridian_seam(const cad_division *division, fs_index facet, int edge)
{
    const fs_facet *own = &division->patch->facets[facet];
    const fs_index next = own->across[edge], *part_of = division->parts.part_of;
    const fs_index point = own->nodes[edge], from = fs_facet_corner(own, edge + 1);
    // The facet beyond has this edge the other way round, and looks at its other end.
    return division->patch->mesh->cad_sites[point] == 0 &&
           continue_one_circle((rim[2]){rim_from(division, facet, point, from, part_of[next]),
                                        rim_from(division, next, point, from, part_of[facet])});
}

// Facets of a very coarse bore point almost anywhere, and no cylinder is fitted to them.
static bool is_steep_seam(const fs_patch *patch, const fs_facet *own, int edge)
{
    const fs_index a = own->nodes[edge], b = fs_facet_corner(own, edge + 1);
    const fs_edge_side sides[2] = {
        fs_edge_side_at(patch->mesh, own->face, a, b),
        fs_edge_side_at(patch->mesh, patch->facets[own->across[edge]].face, a, b)};
    return fs_dot(sides[0].normal, sides[1].normal) < cos(FS_SHARP_ANGLE) &&
           fs_is_seam(patch->mesh, sides);
}

// Takes the facets face by face, so that each pair of surfaces is compared once from each side.
static bool share_surface(const cad_division *division, fs_index facet, int edge)
{
    const fs_facet *facets = division->patch->facets, *own = &facets[facet];
    const fs_index a = division->parts.part_of[facet],
                   b = division->parts.part_of[own->across[edge]];
    cad_face *faces = division->faces;
    if (faces[a].is_flat && faces[b].is_flat &&
        fs_angle_between(own->normal, facets[own->across[edge]].normal) < FS_COPLANAR_ANGLE)
        return true;
    if (is_steep_seam(division->patch, own, edge))
        return true;
    if (faces[a].is_flat || faces[b].is_flat)
        return false;
    const bool is_new_pair = faces[b].compared_with != a + 1;
    faces[b].compared_with = a + 1;
    return (is_new_pair && share_round_surface(division, a, b)) ||
           is_meridian_seam(division, facet, edge);
}

static fs_index surface_of(cad_face faces[], fs_index face)
{
    while (faces[face].joined_to != face)
        face = faces[face].joined_to = faces[faces[face].joined_to].joined_to;
    return face;
}

fs_status fs_label_cad_faces(const fs_patch *patch, fs_index labels[], fs_error *error)
{
    FS_SCRATCH(scratch);
    cad_division division = {patch};
    FS_TRY(fs_patch_divide(&scratch, patch, is_inside, NULL, &division.parts, error));
    const fs_lists *lists = &division.parts.facets;
    const fs_index *part_of = division.parts.part_of;
    cad_face *faces = division.faces = FS_NEW(&scratch, cad_face, lists->count);
    fs_face *buffer = FS_NEW(&scratch, fs_face, patch->count);
    FS_CHECK_MEMORY(&scratch, error);
    for (fs_index part = 0; lists->count > 1 && part < lists->count; part++)
        faces[part] = describe_face(&division, part, buffer);
    for (fs_index k = 0; k < patch->count; k++)
        for (int edge = 0; edge < patch->facets[lists->items[k]].corner_count; edge++) {
            const fs_index facet = lists->items[k], next = patch->facets[facet].across[edge];
            if (next < 0)
                continue;
            const fs_index a = surface_of(faces, part_of[facet]),
                           b = surface_of(faces, part_of[next]);
            if (a != b && share_surface(&division, facet, edge))
                faces[b].joined_to = a;
        }
    for (fs_index facet = 0; facet < patch->count; facet++)
        labels[facet] = surface_of(faces, part_of[facet]);
    return FS_OK;
}
