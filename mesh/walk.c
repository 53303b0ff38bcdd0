#include "mesh/walk.h"

#include "mesh/element/tetrahedron.h"
#include "mesh/measure.h"
#include "mesh/select/wing.h"
#include "mesh/topology.h"

// Far more than a line crosses in any mesh; rounding could send it round an edge for ever.
enum { MOST_STEPS = 10000 };

// Moves barycentric coordinates at the given rates until one is 0, or `most` is covered. Returns
// that coordinate, or -1. The one that it entered by does not count.
static int advance(int count, double point[], const double rates[], int entry, double most,
                   double *covered)
{
    int exit = -1;
    for (int k = 0; k < count; k++)
        if (k != entry && rates[k] < 0 && point[k] < -rates[k] * most) {
            most = fmax(point[k], 0) / -rates[k];
            exit = k;
        }
    for (int k = 0; k < count; k++)
        point[k] = k == exit ? 0 : point[k] + most * rates[k];
    *covered += most;
    return exit;
}

// The same point, in the coordinates of a neighbour. Returns the corner that only this one has.
static int pass_on(int count, const fs_index from[], const fs_index to[], double point[])
{
    double shared[4] = {0};
    int entry = -1;
    for (int k = 0; k < count; k++) {
        int a = 0;
        while (a < count && from[a] != to[k])
            a++;
        shared[k] = a < count ? point[a] : 0;
        entry = a < count ? entry : k;
    }
    for (int k = 0; k < count; k++)
        point[k] = shared[k];
    return entry;
}

fs_surface_point fs_walk_on_surface(const fs_mesh *mesh, fs_surface_point from,
                                    fs_vector3 direction, double length, fs_barrier *ends_at,
                                    const void *context)
{
    const fs_vector3 *x = mesh->positions;
    fs_surface_point at = from;
    at.distance = 0;
    for (int step = 0, entry = -1; step < MOST_STEPS; step++) {
        fs_index nodes[6], next_nodes[6];
        fs_face_nodes(mesh, at.face, nodes);
        const fs_vector3 normal =
            fs_cross(fs_subtract(x[nodes[1]], x[nodes[0]]), fs_subtract(x[nodes[2]], x[nodes[0]]));
        double rates[3];
        for (int k = 0; k < 3; k++) {
            const fs_vector3 opposite = fs_subtract(x[nodes[(k + 2) % 3]], x[nodes[(k + 1) % 3]]);
            rates[k] = fs_dot(fs_cross(normal, opposite), direction) / fs_dot(normal, normal);
        }
        const int exit = advance(3, at.point, rates, entry, length - at.distance, &at.distance);
        if (exit < 0)
            break;
        const fs_index a = nodes[(exit + 1) % 3], b = nodes[(exit + 2) % 3];
        const fs_face next = fs_outer_face_across(mesh, at.face, a, b);
        if (ends_at(context, at.face, next, a, b))
            break;
        // The next face is unfolded about the edge.
        const double across = -fs_dot(direction, fs_wing_at(mesh, at.face, a, b).away);
        const fs_vector3 along = fs_unit(fs_subtract(x[b], x[a]));
        direction = fs_add_scaled(fs_scale(fs_dot(direction, along), along), across,
                                  fs_wing_at(mesh, next, a, b).away);
        fs_face_nodes(mesh, next, next_nodes);
        entry = pass_on(3, nodes, next_nodes, at.point);
        at.face = next;
    }
    return at;
}

double fs_thickness_under(const fs_mesh *mesh, fs_face face)
{
    const fs_vector3 *x = mesh->positions, inward = fs_scale(-1, fs_middle_normal(mesh, face));
    double point[4] = {1.0 / 3, 1.0 / 3, 1.0 / 3, 1.0 / 3}, depth = 0;
    point[face.side] = 0;
    fs_index element = face.element;
    for (int step = 0, entry = face.side; step < MOST_STEPS; step++) {
        const fs_index *nodes = fs_element_nodes(mesh, element);
        const double volume = fs_corner_volume(mesh, element);
        double rates[4];
        for (int k = 0; k < 4; k++) {
            const int *corners = FS_FACE_NODES[k];
            const fs_vector3 origin = x[nodes[corners[0]]],
                             outward = fs_cross(fs_subtract(x[nodes[corners[1]]], origin),
                                                fs_subtract(x[nodes[corners[2]]], origin));
            rates[k] = -fs_dot(outward, inward) / (6 * volume);
        }
        const int exit = advance(4, point, rates, entry, INFINITY, &depth);
        if (exit < 0 || mesh->neighbours[element][exit] < 0)
            break;
        element = mesh->neighbours[element][exit];
        entry = pass_on(4, nodes, fs_element_nodes(mesh, element), point);
    }
    return depth;
}
