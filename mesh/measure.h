// Integrals over the elements, faces and edges of a prepared mesh, curved ones included.
#pragma once

#include "mesh/select.h"

#include <float.h>

double fs_element_volume(const fs_mesh *mesh, fs_index element);
double fs_mesh_volume(const fs_mesh *mesh);
double fs_face_area(const fs_mesh *mesh, fs_face face);

// The mean of the corners.
static inline fs_vector3 fs_element_centre(const fs_mesh *mesh, fs_index element)
{
    const fs_index *nodes = fs_element_nodes(mesh, element);
    const fs_vector3 *x = mesh->positions;
    const int count = fs_element_type_of(mesh, element)->corner_count;
    fs_vector3 sum = fs_add(fs_add(x[nodes[0]], x[nodes[3]]), fs_add(x[nodes[1]], x[nodes[2]]));
    for (int a = 4; a < count; a++)
        sum = fs_add(sum, x[nodes[a]]);
    return fs_scale(1.0 / count, sum);
}

// The volume that the element would have if its edges were straight; negative if it is left-handed.
double fs_integrate_corner_volume(const fs_mesh *mesh, fs_index element);

// The same, at once for a tetrahedron.
static inline double fs_corner_volume(const fs_mesh *mesh, fs_index element)
{
    if (!fs_is_tetrahedron(fs_element_type_of(mesh, element)))
        return fs_integrate_corner_volume(mesh, element);
    const fs_index *nodes = fs_element_nodes(mesh, element);
    const fs_vector3 *x = mesh->positions, origin = x[nodes[0]];
    return fs_dot(fs_subtract(x[nodes[1]], origin),
                  fs_cross(fs_subtract(x[nodes[2]], origin), fs_subtract(x[nodes[3]], origin))) /
           6;
}

// How far a mid-edge node is off the middle between two corners.
static inline fs_vector3 fs_edge_bulge(const fs_mesh *mesh, fs_index a, fs_index b, fs_index middle)
{
    const fs_vector3 *x = mesh->positions;
    return fs_scale(0.5, fs_add(fs_subtract(x[middle], x[a]), fs_subtract(x[middle], x[b])));
}

// How far rounding, to a double or to 16 digits in a file, may have moved a position.
static inline double fs_position_rounding(fs_vector3 position)
{
    return 4 * DBL_EPSILON * (fabs(position.x) + fabs(position.y) + fabs(position.z));
}

// Whether a node's deviation from an edge near a position is more than rounding would give.
static inline bool fs_exceeds_rounding(fs_vector3 deviation, fs_vector3 edge, fs_vector3 position)
{
    const double rounding = 2 * fs_position_rounding(position);
    return fs_dot(deviation, deviation) > 1e-18 * fs_dot(edge, edge) + rounding * rounding;
}

// Whether a mid-edge node is off the middle of its edge.
bool fs_find_curved_edge(const fs_mesh *mesh, fs_index element);

// The same, but quicker, once the mesh is prepared.
static inline bool fs_has_curved_edges(const fs_mesh *mesh, fs_index element)
{
    return mesh->curved[element] && (fs_is_tetrahedron(fs_element_type_of(mesh, element)) ||
                                     fs_find_curved_edge(mesh, element));
}

// Where a point of a face lies relative to the face's corner 0; and the derivatives of that along
// the face's reference coordinates, which on a triangle run towards corners 1 and 2.
fs_vector3 fs_face_map_at(const fs_mesh *mesh, fs_face face, const double point[],
                          fs_vector3 tangents[2]);

// The point in the middle of a face.
static inline const double *fs_face_centre(const fs_mesh *mesh, fs_face face)
{
    static const double CENTRES[2][FS_MAX_FACE_CORNERS] = {{1.0 / 3, 1.0 / 3, 1.0 / 3},
                                                           {0.25, 0.25, 0.25, 0.25}};
    return CENTRES[fs_side_of(mesh, face)->corner_count - 3];
}

// The outward normal at a point. Its length is the area that the face would have if it were
// stretched like this all over.
fs_vector3 fs_face_normal(const fs_mesh *mesh, fs_face face, const double point[]);
fs_vector3 fs_face_normal_at_node(const fs_mesh *mesh, fs_face face, int node);

// The integral of each node's shape function over the element: its share of the volume.
void fs_element_node_shares(const fs_mesh *mesh, fs_index element, double volumes[]);

// The same over a face, in the order of its nodes: the share of the area, and the share of the
// area times the outward normal. Returns the number of nodes.
int fs_face_node_shares(const fs_mesh *mesh, fs_face face, double areas[], fs_vector3 normals[]);

// The same over an edge, for its ends and then its middle. Returns the number of nodes, 2 or 3.
int fs_edge_node_shares(const fs_mesh *mesh, fs_edge edge, double lengths[3]);
