#include "mesh/measure.h"

#include "mesh/element/quadrature.h"
#include "mesh/topology.h"

#include <string.h>

// A shape function times the cubic Jacobian has degree 5.
static void curved_element_shares(const fs_mesh *mesh, fs_index element, double volumes[10])
{
    memset(volumes, 0, 10 * sizeof *volumes);
    for (int q = 0; q < FS_VOLUME_RULE_POINTS; q++) {
        double point[4], values[10];
        const double weight = fs_volume_rule(q, point);
        const double volume = weight * fs_element_map_at(mesh, element, point).volume;
        fs_shape_values(10, point, values);
        for (int a = 0; a < 10; a++)
            volumes[a] += values[a] * volume;
    }
}

void fs_element_node_shares(const fs_mesh *mesh, fs_index element, double volumes[])
{
    if (mesh->curved[element]) {
        curved_element_shares(mesh, element, volumes);
        return;
    }
    const double volume = fs_corner_volume(mesh, element);
    for (int a = 0; a < mesh->nodes_per_element; a++)
        volumes[a] = volume * (mesh->nodes_per_element == 4 ? 0.25 : a < 4 ? -0.05 : 0.2);
}

double fs_element_volume(const fs_mesh *mesh, fs_index element)
{
    if (!mesh->curved[element])
        return fs_corner_volume(mesh, element);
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

fs_vector3 fs_face_map_at(const fs_mesh *mesh, fs_face face, const double point[3],
                          fs_vector3 tangents[2])
{
    // x = sum of La xa + sum of 4 La Lb bulge(ab)
    fs_index nodes[6];
    fs_face_nodes(mesh, face, nodes);
    fs_vector3 offset = {0}, slopes[3]; // dx/dL
    for (int a = 0; a < 3; a++) {
        slopes[a] = fs_subtract(mesh->positions[nodes[a]], mesh->positions[nodes[0]]);
        offset = fs_add_scaled(offset, point[a], slopes[a]);
    }
    for (int a = 0; a < 3 && mesh->curved[face.element]; a++) {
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

fs_vector3 fs_face_normal(const fs_mesh *mesh, fs_face face, const double point[3])
{
    fs_vector3 tangents[2];
    fs_face_map_at(mesh, face, point, tangents);
    return fs_scale(0.5, fs_cross(tangents[0], tangents[1]));
}

// A shape function times the normal has degree 4.
static void curved_face_shares(const fs_mesh *mesh, fs_face face, double areas[6],
                               fs_vector3 normals[6])
{
    memset(areas, 0, 6 * sizeof *areas);
    memset(normals, 0, 6 * sizeof *normals);
    for (int q = 0; q < FS_FACE_RULE_POINTS; q++) {
        double point[3];
        const double weight = fs_face_rule(q, point);
        const fs_vector3 normal = fs_scale(weight, fs_face_normal(mesh, face, point));
        for (int a = 0; a < 6; a++) {
            const double value = fs_face_shape_value(6, a, point);
            areas[a] += value * fs_length(normal);
            normals[a] = fs_add_scaled(normals[a], value, normal);
        }
    }
}

int fs_face_node_shares(const fs_mesh *mesh, fs_face face, double areas[6], fs_vector3 normals[6])
{
    const int count = mesh->nodes_per_element == 4 ? 3 : 6;
    if (mesh->curved[face.element]) {
        curved_face_shares(mesh, face, areas, normals);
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
    double areas[6], area = 0;
    fs_vector3 normals[6];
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
