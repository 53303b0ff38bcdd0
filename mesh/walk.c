#include "mesh/walk.h"

#include "mesh/measure.h"
#include "mesh/select/edge_side.h"
#include "mesh/topology.h"

// Far more than a line crosses in any mesh; rounding could send it round an edge for ever.
enum { MOST_STEPS = 10000 };

// A face with straight edges, and the plane that fits it best. Positions are relative to the start
// of the walk.
typedef struct {
    int count;
    fs_index nodes[FS_MAX_FACE_NODES];
    fs_vector3 corners[FS_MAX_FACE_CORNERS], centre, outward;
} polygon;

static polygon polygon_of(const fs_mesh *mesh, fs_face face, fs_vector3 origin)
{
    polygon p = {.count = fs_side_of(mesh, face)->corner_count};
    fs_face_nodes(mesh, face, p.nodes);
    for (int a = 0; a < p.count; a++) {
        p.corners[a] = fs_subtract(mesh->positions[p.nodes[a]], origin);
        p.centre = fs_add_scaled(p.centre, 1.0 / p.count, p.corners[a]);
    }
    p.outward = fs_cross(fs_subtract(p.corners[2], p.corners[0]),
                         fs_subtract(p.corners[p.count - 1], p.corners[1]));
    return p;
}

// In the polygon's plane, and square to the edge from corner k to the next.
static fs_vector3 out_over_edge(const polygon *p, int k)
{
    return fs_cross(fs_subtract(p->corners[(k + 1) % p->count], p->corners[k]), p->outward);
}

static bool surrounds(polygon p, fs_vector3 position)
{
    for (int k = 0; k < p.count; k++)
        if (fs_dot(out_over_edge(&p, k), fs_subtract(position, p.corners[k])) > 0)
            return false;
    return true;
}

static fs_vector3 first_corner(const fs_mesh *mesh, fs_face face)
{
    return mesh->positions[fs_element_nodes(mesh, face.element)[fs_side_of(mesh, face)->nodes[0]]];
}

// Shortens `*reach` and returns true if a line leaves a half-space before it has covered that.
static bool leaves_sooner(fs_vector3 to_boundary, fs_vector3 outward, fs_vector3 direction,
                          double *reach)
{
    const double rate = fs_dot(outward, direction), gap = fs_dot(outward, to_boundary);
    if (!(rate > 0 && gap < rate * *reach))
        return false;
    *reach = fmax(gap, 0) / rate;
    return true;
}

// Newton's method for the weights of the corners at a position; a triangle takes one step.
static void find_point(const fs_element_type *type, const polygon *face, fs_vector3 position,
                       double point[])
{
    fs_centre_point(type, point);
    fs_vector3 at = fs_reference_coordinates(type, point);
    for (int step = 0; step < 8; step++) {
        fs_basis basis;
        type->evaluate(type, at, &basis);
        fs_vector3 miss = position, first = {0}, second = {0};
        for (int a = 0; a < face->count; a++) {
            miss = fs_add_scaled(miss, -basis.values[a], face->corners[a]);
            first = fs_add_scaled(first, basis.slopes[a].x, face->corners[a]);
            second = fs_add_scaled(second, basis.slopes[a].y, face->corners[a]);
        }
        const double area = fs_dot(face->outward, fs_cross(first, second));
        const fs_vector3 change = {fs_dot(face->outward, fs_cross(miss, second)) / area,
                                   fs_dot(face->outward, fs_cross(first, miss)) / area};
        at = fs_add(at, change);
        if (fs_length(change) < 1e-8)
            break;
    }
    fs_point_at_coordinates(type, at, point);
}

fs_surface_point fs_walk_on_surface(const fs_mesh *mesh, fs_surface_point from,
                                    fs_vector3 direction, double length, fs_barrier *ends_at,
                                    const void *context)
{
    const fs_vector3 origin = first_corner(mesh, from.face);
    fs_surface_point at = {from.face};
    polygon face = polygon_of(mesh, at.face, origin);
    fs_vector3 position = {0};
    for (int k = 0; k < face.count; k++)
        position = fs_add_scaled(position, from.point[k], face.corners[k]);
    fs_index a = -1, b = -1; // the edge last crossed, in the winding of the face before it
    for (int step = 0; step < MOST_STEPS; step++) {
        double reach = length - at.distance;
        int exit = -1;
        for (int k = 0; k < face.count; k++) {
            const int end = (k + 1) % face.count;
            const fs_vector3 outward = out_over_edge(&face, k);
            if ((face.nodes[k] != b || face.nodes[end] != a) &&
                leaves_sooner(fs_subtract(face.corners[k], position), outward, direction, &reach))
                exit = k;
        }
        position = fs_add_scaled(position, reach, direction);
        at.distance += reach;
        if (exit < 0)
            break;
        const int end = (exit + 1) % face.count;
        const fs_vector3 start = face.corners[exit],
                         along = fs_unit(fs_subtract(face.corners[end], start));
        position = fs_add_scaled(start, fs_dot(fs_subtract(position, start), along), along);
        a = face.nodes[exit];
        b = face.nodes[end];
        const fs_face next = fs_outer_face_across(mesh, at.face, a, b);
        if (ends_at(context, at.face, next, a, b))
            break;
        // The next face is unfolded about the edge.
        const double across = -fs_dot(direction, fs_edge_side_at(mesh, at.face, a, b).away);
        direction = fs_add_scaled(fs_scale(fs_dot(direction, along), along), across,
                                  fs_edge_side_at(mesh, next, a, b).away);
        at.face = next;
        face = polygon_of(mesh, next, origin);
    }
    find_point(fs_type(fs_side_of(mesh, at.face)->type->linear), &face, position, at.point);
    return at;
}

double fs_thickness_under(const fs_mesh *mesh, fs_face face)
{
    const fs_vector3 origin = first_corner(mesh, face),
                     start = polygon_of(mesh, face, origin).centre,
                     inward = fs_scale(-1, fs_middle_normal(mesh, face));
    double depth = 0;
    for (int step = 0; step < MOST_STEPS; step++) {
        const fs_vector3 position = fs_add_scaled(start, depth, inward);
        double reach = INFINITY;
        fs_face exit = {face.element, -1};
        for (int side = 0; side < fs_element_type_of(mesh, face.element)->side_count; side++) {
            const polygon wall = polygon_of(mesh, (fs_face){face.element, side}, origin);
            if (side != face.side &&
                leaves_sooner(fs_subtract(wall.centre, position), wall.outward, inward, &reach))
                exit.side = side;
        }
        depth += reach;
        fs_face beyond[2];
        const int count = exit.side < 0 ? 0 : fs_opposite_faces(mesh, exit, beyond);
        if (count == 0)
            break;
        face = beyond[count == 2 && surrounds(polygon_of(mesh, beyond[1], origin),
                                              fs_add_scaled(start, depth, inward))];
    }
    return depth;
}
