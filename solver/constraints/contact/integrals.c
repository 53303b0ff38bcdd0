#include "solver/constraints/contact/integrals.h"

#include "base/numeric/symmetric.h"
#include "solver/constraints/mortar/segment_rule.h"

#include <string.h>

// Parallel surfaces differ by less in the cosine of their normals, and in their curvatures.
static const double PARALLEL = 0.99, CURVATURE_SHARE = 0.25, NO_CURVATURE = 1e-4;
// The cosine between surfaces that touch, and the mean gap in widths below which they may.
static const double TANGENT = 0.9999, DIPPING = 0.7;

double fs_pressure_share(const fs_tie_face *face, int place)
{
    if (face->node_count == face->corner_count)
        return 1.0 / face->corner_count;
    return (place < face->corner_count ? 0.25 : 0.75) / face->corner_count;
}

// The centre of a quadrilateral has no node, and takes the mean of those on the edges.
static void find_pressure_functions(const fs_tie_face *face, const double l[], double values[])
{
    const int corners = face->corner_count;
    for (int a = 0; a < corners; a++) {
        const int next = fs_next_corner(corners, a), last = (a + corners - 1) % corners;
        if (face->node_count == corners) {
            values[a] = l[a];
        } else if (corners == 3) {
            values[a] = FS_MAX(2 * l[a] - 1, 0);
            values[3 + a] = FS_MAX(FS_MIN(2 * FS_MIN(l[a], l[next]), 1 - 2 * l[last]), 0);
        } else {
            const double across = 2 * (l[a] + l[next]) - 1, along = 2 * (l[a] + l[last]) - 1;
            values[a] = FS_MAX(across, 0) * FS_MAX(along, 0);
            values[4 + a] = (1 - fabs(along)) * (FS_MAX(across, 0) + (1 - fabs(across)) / 4);
        }
    }
}

// An edge has no normal, so the surface that it presses on gives it. Otherwise a plane does, since
// the mean of two normals would hold a ball on it as if in a dent.
static double share_of_normal(const fs_face_shape shapes[2], const fs_surface_place at[2])
{
    const int flatness = shapes[0].face->normals.is_flat - shapes[1].face->normals.is_flat;
    const double share = 0.5 + 0.75 * flatness + 1.5 * (at[1].sharpness - at[0].sharpness);
    return FS_MIN(FS_MAX(share, 0), 1);
}

typedef struct {
    double gap, own_share;
    fs_vector3 normal;
} meeting;

// The faces were paired along the dependent one's mean normal. The master's place moves to where
// the true normal meets it, so that the pressures on both sides lie on one line.
static meeting meet_master(const fs_face_shape shapes[2], fs_surface_place at[2])
{
    const double share = share_of_normal(shapes, at);
    const fs_vector3 normal =
        fs_unit(fs_add_scaled(fs_scale(share, at[0].normal), share - 1, at[1].normal));
    const fs_vector3 apart = fs_subtract(at[1].meshed, at[0].meshed),
                     shift = fs_subtract(fs_scale(fs_dot(apart, at[1].meshed_normal) /
                                                      fs_dot(normal, at[1].meshed_normal),
                                                  normal),
                                         apart);
    for (int b = 0;
         b < shapes[1].type->node_count && fs_length(shift) < 0.5 * shapes[1].face->width; b++)
        at[1].values[b] += fs_dot(at[1].gradients[b], shift);
    return (meeting){fs_dot(normal, fs_subtract(at[1].position, at[0].position)), share, normal};
}

static fs_curvature curvature_at_rest(const fs_face_shape *shape, const double point[])
{
    fs_curvature mean = {0};
    for (int a = 0; !shape->face->normals.is_flat && a < shape->type->corner_count; a++)
        fs_add_curvature(&mean, point[a], &shape->face->normals.curvatures[a]);
    return mean;
}

static meeting meet_ground(const fs_face_shape *shape, const double point[],
                           const fs_surface_place *at)
{
    fs_curvature curvature = curvature_at_rest(shape, point);
    if (shape->face->shape == FS_ROUND) { // the mean of the corners' is not square to the normal
        const fs_face_normals *normals = &shape->face->normals;
        const double k = fs_greater_curvature(normals->curvatures);
        curvature = normals->curvatures[0];
        fs_add_dyad(curvature.rows, k, normals->at_nodes[0], normals->at_nodes[0]);
        fs_add_dyad(curvature.rows, -k, at->normal_at_rest, at->normal_at_rest);
    }
    const fs_surface_offset offset =
        fs_offset_from_osculating(at->normal_at_rest, &curvature, at->displacement);
    return (meeting){-offset.distance, 0, offset.normal};
}

static void add_point(const fs_overlap *overlap, int side_count, const fs_surface_place at[2],
                      meeting met, double area, fs_gap_integrals *own)
{
    own->area += area;
    own->gap += area * met.gap;
    own->normal = fs_add_scaled(own->normal, area, met.normal);
    for (int side = 0; side < side_count; side++) {
        const double tilting = area * (side ? 1 - met.own_share : met.own_share);
        for (int b = 0; b < (side ? overlap->master : overlap->dependent)->node_count; b++) {
            fs_node_integrals *node = &own->nodes[side][b];
            const double weight = area * at[side].values[b];
            node->weight += weight;
            node->along_normal = fs_add_scaled(node->along_normal, weight, met.normal);
            node->tilt = fs_add_scaled(node->tilt, tilting, at[side].gradients[b]);
        }
    }
}

static double size_of(const fs_curvature *curvature)
{
    const fs_vector3 *h = curvature->rows;
    return sqrt(fs_dot(h[0], h[0]) + fs_dot(h[1], h[1]) + fs_dot(h[2], h[2]));
}

static void compare_curvatures(const fs_overlap *overlap, const fs_face_shape shapes[2],
                               fs_overlap_integrals *integrals)
{
    const fs_curvature own = fs_curvature_of_shape(&shapes[0]),
                       other = fs_curvature_of_shape(&shapes[1]);
    fs_surface_place at[2];
    fs_find_surface_place(&shapes[0], overlap->centre.dependent, &at[0]);
    fs_find_surface_place(&shapes[1], overlap->centre.master, &at[1]);
    const double share = share_of_normal(shapes, at);
    fs_add_curvature(&integrals->curvature, share, &own);
    fs_add_curvature(&integrals->curvature, 1 - share, &other);
    fs_curvature sum = own;
    fs_add_curvature(&sum, 1, &other);
    integrals->conforms = -fs_dot(at[0].normal, at[1].normal) > PARALLEL &&
                          size_of(&sum) <= CURVATURE_SHARE * (size_of(&own) + size_of(&other)) +
                                               NO_CURVATURE / shapes[0].face->width;
}

static double gap_at(const fs_face_shape shapes[2], const fs_segment *segment, fs_plane_point image,
                     double point[FS_MAX_FACE_CORNERS], fs_surface_place at[2])
{
    for (int side = 1; side >= 0; side--) {
        fs_point_in_face(segment->cells[side], image, point);
        fs_find_surface_place(&shapes[side], point, &at[side]);
    }
    return meet_master(shapes, at).gap;
}

// Where a quadratic is least in a triangle, from its values at the vertices and then between them.
static void find_least_of_quadratic(const double g[6], double where[3])
{
    double least = INFINITY;
    for (int a = 0; a < 3; a++) {
        const int b = (a + 1) % 3;
        const double slope = 4 * g[3 + a] - 3 * g[a] - g[b], bend = g[b] - g[a] - slope,
                     s = bend > 0 ? fmin(fmax(-slope / (2 * bend), 0), 1) : g[b] < g[a],
                     value = g[a] + s * (slope + s * bend);
        if (value < least) {
            least = value;
            where[a] = 1 - s;
            where[b] = s;
            where[(a + 2) % 3] = 0;
        }
    }
    const double gs = 4 * g[3] - 3 * g[0] - g[1], gt = 4 * g[5] - 3 * g[0] - g[2],
                 ss = 2 * (g[1] - g[0] - gs), tt = 2 * (g[2] - g[0] - gt),
                 st = 4 * (g[0] + g[4] - g[3] - g[5]), determinant = ss * tt - st * st,
                 s = (st * gt - tt * gs) / determinant, t = (st * gs - ss * gt) / determinant;
    if (ss > 0 && determinant > 0 && s > 0 && t > 0 && s + t < 1)
        memcpy(where, (double[3]){1 - s - t, s, t}, 3 * sizeof *where);
}

static void lower_least_gap(const fs_tie_face *face, const fs_face_shape shapes[2],
                            const fs_segment *segment, int last, fs_overlap_integrals *integrals)
{
    const fs_plane_point v[3] = {segment->vertices[0], segment->vertices[last - 1],
                                 segment->vertices[last]};
    double gaps[6], point[FS_MAX_FACE_CORNERS], l[3] = {1}, pressures[FS_MAX_FACE_NODES];
    fs_surface_place at[2];
    for (int i = 0; i < 6; i++) {
        const fs_plane_point a = v[i % 3], b = v[(i + i / 3) % 3];
        gaps[i] =
            gap_at(shapes, segment, (fs_plane_point){(a.x + b.x) / 2, (a.y + b.y) / 2}, point, at);
    }
    find_least_of_quadratic(gaps, l);
    const fs_plane_point image = {l[0] * v[0].x + l[1] * v[1].x + l[2] * v[2].x,
                                  l[0] * v[0].y + l[1] * v[1].y + l[2] * v[2].y};
    const double gap = gap_at(shapes, segment, image, point, at);
    if (!(gap < integrals->least_gap))
        return;
    integrals->least_gap = gap;
    integrals->is_at_edge = -fs_dot(at[0].normal, at[1].normal) < TANGENT;
    find_pressure_functions(face, point, pressures);
    for (int a = 0; a < face->node_count; a++)
        if (pressures[a] > pressures[integrals->nearest_node])
            integrals->nearest_node = a;
}

void fs_integrate_overlap(const fs_mesh *mesh, const fs_mesh *deformed, const fs_overlap *overlap,
                          const fs_contact_face *dependent, const fs_contact_face *master,
                          fs_overlap_integrals *integrals)
{
    const fs_tie_face *face = overlap->dependent;
    const fs_face_shape shapes[2] = {
        fs_face_shape_of(mesh, deformed, dependent, face->nodes[0]),
        fs_face_shape_of(mesh, deformed, master ? master : dependent, face->nodes[0])};
    if (master) {
        compare_curvatures(overlap, shapes, integrals);
    } else {
        const fs_curvature own = curvature_at_rest(shapes, overlap->centre.dependent);
        fs_add_curvature(&integrals->curvature, -1, &own);
    }
    const bool may_dip =
        master && !integrals->conforms && overlap->mean_gap < DIPPING * dependent->width;
    integrals->least_gap = INFINITY;
    fs_segments segments;
    fs_clip_faces(master ? deformed : mesh, face, overlap->master, &segments);
    for (const fs_segment *segment = segments.items; segment < segments.items + segments.count;
         segment++)
        for (int last = 2; last < segment->count; last++) {
            fs_segment_point points[FS_MAX_SEGMENT_POINTS];
            if (fs_fan_area(segment, last) < 1e-14 * face->area)
                continue;
            if (may_dip)
                lower_least_gap(face, shapes, segment, last, integrals);
            for (int q = 0, count = fs_segment_rule(overlap, segment, last, points); q < count;
                 q++) {
                const double *point = points[q].at.dependent;
                fs_surface_place at[2];
                double pressures[FS_MAX_FACE_NODES];
                fs_find_surface_place(&shapes[0], point, &at[0]);
                if (master)
                    fs_find_surface_place(&shapes[1], points[q].at.master, &at[1]);
                const meeting met =
                    master ? meet_master(shapes, at) : meet_ground(shapes, point, at);
                find_pressure_functions(face, point, pressures);
                for (int a = 0; a < face->node_count; a++)
                    if (pressures[a] > 0)
                        add_point(overlap, master ? 2 : 1, at, met,
                                  pressures[a] * points[q].shares[0] * at[0].area,
                                  &integrals->of_nodes[a]);
            }
        }
}
