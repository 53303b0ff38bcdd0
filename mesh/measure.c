#include "mesh/measure.h"

#include "mesh/element/map.h"
#include "mesh/topology.h"

#include <string.h>

void fs_element_node_shares(const fs_mesh *mesh, fs_index element, double volumes[])
{
    const fs_element_type *type = fs_element_type_of(mesh, element);
    if (fs_is_tetrahedron(type) && !mesh->curved[element]) {
        const double volume = fs_corner_volume(mesh, element);
        for (int a = 0; a < type->node_count; a++)
            volumes[a] = volume * (type->node_count == 4 ? 0.25 : a < 4 ? -0.05 : 0.2);
        return;
    }
    memset(volumes, 0, (size_t)type->node_count * sizeof *volumes);
    double volume = 0;
    for (int q = 0; q < type->precise.count; q++) {
        const fs_quadrature_point *at = &type->precise.points[q];
        if (q == 0 || mesh->curved[element])
            volume = fs_element_map_from(mesh, element, &at->basis).volume;
        for (int a = 0; a < type->node_count; a++)
            volumes[a] += at->basis.values[a] * at->weight * volume;
    }
}

bool fs_find_curved_edge(const fs_mesh *mesh, fs_index element)
{
    const fs_element_type *type = fs_element_type_of(mesh, element);
    const fs_index *nodes = fs_element_nodes(mesh, element);
    const fs_vector3 *x = mesh->positions;
    for (int middle = type->corner_count; middle < type->node_count; middle++) {
        const int *ends = type->edges[middle - type->corner_count];
        const fs_index a = nodes[ends[0]], b = nodes[ends[1]];
        if (fs_exceeds_rounding(fs_edge_bulge(mesh, a, b, nodes[middle]), fs_subtract(x[b], x[a]),
                                x[nodes[0]]))
            return true;
    }
    return false;
}

// Gauss's theorem: a third of the sum of centre . area over the faces, warped ones too.
double fs_integrate_corner_volume(const fs_mesh *mesh, fs_index element)
{
    const fs_element_type *type = fs_element_type_of(mesh, element);
    const fs_index *nodes = fs_element_nodes(mesh, element);
    fs_vector3 x[FS_MAX_CORNERS];
    for (int a = 0; a < type->corner_count; a++)
        x[a] = fs_subtract(mesh->positions[nodes[a]], mesh->positions[nodes[0]]);
    double sum = 0;
    for (const fs_element_side *side = type->sides; side < type->sides + type->side_count; side++) {
        const fs_vector3 a = x[side->nodes[0]], b = x[side->nodes[1]], c = x[side->nodes[2]],
                         d = x[side->nodes[side->corner_count - 1]];
        sum += fs_dot(fs_add(fs_add(a, b), fs_add(c, d)),
                      fs_cross(fs_subtract(c, a), fs_subtract(d, b)));
    }
    return sum / 24;
}

static double integrate_volume(const fs_mesh *mesh, fs_index element, fs_quadrature rule)
{
    double volume = 0;
    for (int q = 0; q < rule.count; q++)
        volume += rule.points[q].weight *
                  fs_element_map_from(mesh, element, &rule.points[q].basis).volume;
    return volume;
}

double fs_element_volume(const fs_mesh *mesh, fs_index element)
{
    const fs_element_type *type = fs_element_type_of(mesh, element);
    if (!fs_has_curved_edges(mesh, element))
        return fs_corner_volume(mesh, element);
    if (!fs_is_tetrahedron(type))
        return integrate_volume(mesh, element, type->precise);
    // The rule of five points, exact for the cubic Jacobian.
    const double centre[4] = {0.25, 0.25, 0.25, 0.25};
    double volume = -0.8 * fs_element_map_at(mesh, element, centre).volume;
    for (int corner = 0; corner < 4; corner++) {
        double point[4] = {1.0 / 6, 1.0 / 6, 1.0 / 6, 1.0 / 6};
        point[corner] = 0.5;
        volume += 0.45 * fs_element_map_at(mesh, element, point).volume;
    }
    return volume;
}

double fs_mesh_volume(const fs_mesh *mesh)
{
    enum { CHUNKS = 256 };
    double sums[CHUNKS], volume = 0;
    const fs_index size = mesh->element_count / CHUNKS + 1;
#pragma omp parallel for
    for (int chunk = 0; chunk < CHUNKS; chunk++) {
        const fs_index end = FS_MIN((chunk + 1) * size, mesh->element_count);
        double sum = 0;
        for (fs_index element = chunk * size; element < end; element++)
            sum += fs_element_volume(mesh, element);
        sums[chunk] = sum;
    }
    for (int chunk = 0; chunk < CHUNKS; chunk++)
        volume += sums[chunk];
    return volume;
}

static fs_vector3 quadrilateral_map(const fs_mesh *mesh, const fs_element_type *type,
                                    const fs_index nodes[], const double point[],
                                    fs_vector3 tangents[2])
{
    fs_basis basis;
    fs_basis_at(type, point, &basis);
    fs_vector3 offset = tangents[0] = tangents[1] = (fs_vector3){0};
    for (int a = 1; a < type->node_count; a++) {
        const fs_vector3 x = fs_subtract(mesh->positions[nodes[a]], mesh->positions[nodes[0]]);
        offset = fs_add_scaled(offset, basis.values[a], x);
        tangents[0] = fs_add_scaled(tangents[0], basis.slopes[a].x, x);
        tangents[1] = fs_add_scaled(tangents[1], basis.slopes[a].y, x);
    }
    return offset;
}

fs_vector3 fs_face_map_at(const fs_mesh *mesh, fs_face face, const double point[],
                          fs_vector3 tangents[2])
{
    fs_index nodes[FS_MAX_FACE_NODES];
    const int count = fs_face_nodes(mesh, face, nodes);
    if (fs_side_of(mesh, face)->corner_count == 4)
        return quadrilateral_map(mesh, fs_side_of(mesh, face)->type, nodes, point, tangents);

    // x = sum of La xa + sum of 4 La Lb bulge(ab)
    fs_vector3 offset = {0}, slopes[3]; // dx/dL
    for (int a = 0; a < 3; a++) {
        slopes[a] = fs_subtract(mesh->positions[nodes[a]], mesh->positions[nodes[0]]);
        offset = fs_add_scaled(offset, point[a], slopes[a]);
    }
    for (int a = 0; a < count - 3 && mesh->curved[face.element]; a++) {
        const int b = (a + 1) % 3;
        const fs_vector3 bulge = fs_edge_bulge(mesh, nodes[a], nodes[b], nodes[3 + a]);
        offset = fs_add_scaled(offset, 4 * point[a] * point[b], bulge);
        slopes[a] = fs_add_scaled(slopes[a], 4 * point[b], bulge);
        slopes[b] = fs_add_scaled(slopes[b], 4 * point[a], bulge);
    }
    tangents[0] = fs_subtract(slopes[1], slopes[0]);
    tangents[1] = fs_subtract(slopes[2], slopes[0]);
    return offset;
}

fs_vector3 fs_face_normal(const fs_mesh *mesh, fs_face face, const double point[])
{
    fs_vector3 tangents[2];
    fs_face_map_at(mesh, face, point, tangents);
    return fs_scale(fs_side_of(mesh, face)->type->measure, fs_cross(tangents[0], tangents[1]));
}

fs_vector3 fs_face_normal_at_node(const fs_mesh *mesh, fs_face face, int node)
{
    const int corners = fs_side_of(mesh, face)->corner_count;
    double point[FS_MAX_FACE_CORNERS] = {0};
    point[node % corners] += 0.5;
    point[(node + (node >= corners)) % corners] += 0.5;
    return fs_face_normal(mesh, face, point);
}

static void integrate_face_shares(const fs_mesh *mesh, fs_face face, double areas[],
                                  fs_vector3 normals[])
{
    const fs_element_type *type = fs_side_of(mesh, face)->type;
    memset(areas, 0, (size_t)type->node_count * sizeof *areas);
    memset(normals, 0, (size_t)type->node_count * sizeof *normals);
    for (int q = 0; q < type->precise.count; q++) {
        const fs_quadrature_point *at = &type->precise.points[q];
        const fs_vector3 normal = fs_scale(at->weight, fs_face_normal(mesh, face, at->point));
        for (int a = 0; a < type->node_count; a++) {
            areas[a] += at->basis.values[a] * fs_length(normal);
            normals[a] = fs_add_scaled(normals[a], at->basis.values[a], normal);
        }
    }
}

int fs_face_node_shares(const fs_mesh *mesh, fs_face face, double areas[], fs_vector3 normals[])
{
    const int count = fs_side_of(mesh, face)->node_count;
    if (mesh->curved[face.element] || fs_side_of(mesh, face)->corner_count == 4) {
        integrate_face_shares(mesh, face, areas, normals);
        return count;
    }
    // The last three nodes carry a third each, and the corners of a 6-node face nothing.
    const fs_vector3 normal = fs_face_normal(mesh, face, (double[3]){1, 0, 0});
    for (int a = 0; a < count; a++) {
        const double share = a < count - 3 ? 0 : 1.0 / 3;
        areas[a] = share * fs_length(normal);
        normals[a] = fs_scale(share, normal);
    }
    return count;
}

double fs_face_area(const fs_mesh *mesh, fs_face face)
{
    double areas[FS_MAX_FACE_NODES], area = 0;
    fs_vector3 normals[FS_MAX_FACE_NODES];
    const int count = fs_face_node_shares(mesh, face, areas, normals);
    for (int a = 0; a < count; a++)
        area += areas[a];
    return area;
}

int fs_edge_node_shares(const fs_mesh *mesh, fs_edge edge, double lengths[3])
{
    const fs_vector3 chord =
        fs_subtract(mesh->positions[edge.ends[1]], mesh->positions[edge.ends[0]]);
    if (edge.middle < 0) {
        lengths[0] = lengths[1] = fs_length(chord) / 2;
        return 2;
    }
    // Four Gauss points on x(s) = centre + s chord / 2 + (1 - s^2) bulge, for s from -1 to 1.
    const fs_vector3 bulge = fs_edge_bulge(mesh, edge.ends[0], edge.ends[1], edge.middle);
    memset(lengths, 0, 3 * sizeof *lengths);
    for (int q = 0; q < 4; q++) {
        const double pair = q < 2 ? 1 : -1, side = q % 2 ? 1 : -1;
        const double s = side * sqrt((3 - 2 * pair * sqrt(1.2)) / 7);
        const double weight = (18 + pair * sqrt(30)) / 36;
        const double length =
            weight * fs_length(fs_add_scaled(fs_scale(0.5, chord), -2 * s, bulge));
        lengths[0] += s * (s - 1) / 2 * length;
        lengths[1] += s * (s + 1) / 2 * length;
        lengths[2] += (1 - s * s) * length;
    }
    return 3;
}
