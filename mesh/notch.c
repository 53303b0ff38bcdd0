#include "mesh/notch.h"

#include "mesh/incidence.h"
#include "mesh/measure.h"
#include "mesh/select/edge_kind.h"
#include "mesh/select/edge_side.h"
#include "mesh/topology.h"

double fs_hollowness(const fs_mesh *mesh, fs_face face, fs_face next, fs_index a, fs_index b)
{
    const fs_edge_side own = fs_edge_side_at(mesh, face, a, b),
                       other = fs_edge_side_at(mesh, next, a, b);
    const fs_vector3 along = fs_unit(fs_subtract(mesh->positions[b], mesh->positions[a])),
                     tangent = fs_cross(own.normal, along);
    return fs_dot(other.normal, tangent) * (fs_dot(tangent, own.away) > 0 ? 1 : -1);
}

// The derivatives of both tangents along a reference axis, in the middle of the face. A central
// difference is exact for them.
static void differentiate_tangents(const fs_mesh *mesh, fs_face face, int axis,
                                   fs_vector3 derivatives[2])
{
    const fs_element_type *type = fs_side_of(mesh, face)->type;
    double point[FS_MAX_FACE_CORNERS];
    const fs_vector3 centre = fs_reference_coordinates(type, fs_face_centre(mesh, face));
    fs_vector3 tangents[2][2];
    for (int end = 0; end < 2; end++) {
        fs_point_at_coordinates(type, fs_add_scaled(centre, end - 0.5, fs_axis(axis)), point);
        fs_face_map_at(mesh, face, point, tangents[end]);
    }
    for (int i = 0; i < 2; i++)
        derivatives[i] = fs_subtract(tangents[1][i], tangents[0][i]);
}

// The larger root k of det(II - k I) = 0, for the fundamental forms in the middle of the face.
static fs_notch of_curved_face(const fs_mesh *mesh, fs_face face)
{
    const fs_element_type *type = fs_side_of(mesh, face)->type;
    fs_vector3 t[2], rates[2][2];
    fs_face_map_at(mesh, face, fs_face_centre(mesh, face), t);
    differentiate_tangents(mesh, face, 0, rates[0]);
    differentiate_tangents(mesh, face, 1, rates[1]);
    const fs_vector3 normal = fs_unit(fs_cross(t[0], t[1]));
    const double e = fs_dot(t[0], t[0]), f = fs_dot(t[0], t[1]), g = fs_dot(t[1], t[1]),
                 l = fs_dot(normal, rates[0][0]), m = fs_dot(normal, rates[0][1]),
                 n = fs_dot(normal, rates[1][1]), area = e * g - f * f,
                 mean = (l * g - 2 * m * f + n * e) / (2 * area),
                 k = mean + sqrt(fmax(mean * mean - (l * n - m * m) / area, 0));
    const double size = (type->coordinates[1].x - type->coordinates[0].x) * sqrt(fmax(e, g));
    if (!(k * size > FS_FLAT_ANGLE))
        return (fs_notch){0};
    // The rows of II - k I are square to the direction of k. On a sphere any will do.
    const fs_vector3 first = fs_add_scaled(fs_scale(k * f - m, t[0]), l - k * e, t[1]),
                     second = fs_add_scaled(fs_scale(k * g - n, t[0]), m - k * f, t[1]),
                     bent = fs_dot(first, first) > fs_dot(second, second) ? first : second;
    return (fs_notch){k, fs_unit(fs_cross(normal, fs_length(bent) > 0 ? bent : t[0]))};
}

// Between facets, the surface turns by an angle over the width of the narrower one.
static fs_notch of_edge(const fs_mesh *mesh, fs_face face, fs_index a, fs_index b)
{
    const fs_face next = fs_outer_face_across(mesh, face, a, b);
    const double turn = fs_hollowness(mesh, face, next, a, b);
    if (fs_has_curved_edges(mesh, next.element) || !(turn > FS_FLAT_ANGLE) ||
        !fs_meet_smoothly(mesh, face, next, a, b))
        return (fs_notch){0};
    return (fs_notch){turn / fmin(fs_edge_side_at(mesh, face, a, b).width,
                                  fs_edge_side_at(mesh, next, a, b).width),
                      fs_unit(fs_subtract(mesh->positions[b], mesh->positions[a]))};
}

fs_notch fs_notch_at(const fs_mesh *mesh, fs_index node)
{
    fs_notch sharpest = {0};
    fs_face face;
    for (fs_index cursor = 0;
         fs_next_outer_face_at(mesh, fs_node_corner(mesh, node), &cursor, &face);) {
        fs_index nodes[FS_MAX_FACE_NODES];
        bool has_node = false;
        for (int a = 0, count = fs_face_nodes(mesh, face, nodes); a < count; a++)
            has_node |= nodes[a] == node;
        const bool is_curved = fs_has_curved_edges(mesh, face.element);
        const int corners = fs_side_of(mesh, face)->corner_count;
        for (int a = 0; has_node && a < (is_curved ? 1 : corners); a++) {
            const fs_notch own = is_curved
                                     ? of_curved_face(mesh, face)
                                     : of_edge(mesh, face, nodes[a], nodes[(a + 1) % corners]);
            sharpest = own.curvature > sharpest.curvature ? own : sharpest;
        }
    }
    return sharpest;
}
