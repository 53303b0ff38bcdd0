// Both faces are projected onto the plane of the dependent one's corners, and there the master is
// clipped by Sutherland and Hodgman's method.
#include "solver/constraints/mortar/segments.h"

#include "mesh/measure.h"
#include "mesh/topology.h"

// Faces look towards each other if their normals are opposite within 37 degrees.
static const double LEAST_OPPOSITION = 0.8;

// A chord over 45 degrees of a circle lies a tenth of its length inside. The limit by depth keeps
// the far side of a thin sheet out of reach.
static const double REACH_PER_EDGE = 0.1, REACH_PER_DEPTH = 0.4;

// Shares of an edge and of a face that only rounding gives.
static const double NO_BULGE = 1e-6, NO_GAP = 1e-10, NO_OVERLAP = 1e-10;

static const double NODE_COORDINATES[6][3] = {{1, 0, 0},     {0, 1, 0},     {0, 0, 1},
                                              {0.5, 0.5, 0}, {0, 0.5, 0.5}, {0.5, 0, 0.5}};

// The whole face, then its four quarters.
static const int FACETS[5][3] = {{0, 1, 2}, {0, 3, 5}, {3, 1, 4}, {5, 4, 2}, {3, 4, 5}};

fs_tie_face fs_tie_face_of(const fs_mesh *mesh, fs_face face, fs_index part, double within)
{
    fs_tie_face made = {.face = face, .part = part};
    made.node_count = fs_face_nodes(mesh, face, made.nodes);
    const fs_index *nodes = made.nodes;
    fs_vector3 edges[3];
    double longest = 0;
    for (int a = 0; a < 3; a++) {
        const fs_index from = nodes[a], to = nodes[(a + 1) % 3];
        edges[a] = fs_subtract(mesh->positions[to], mesh->positions[from]);
        longest = FS_MAX(longest, fs_length(edges[a]));
        made.curved |=
            mesh->curved[face.element] &&
            fs_length(fs_edge_bulge(mesh, from, to, nodes[3 + a])) > NO_BULGE * fs_length(edges[a]);
    }
    const fs_vector3 normal = fs_cross(edges[0], edges[1]);
    made.area = fs_length(normal) / 2;
    made.normal = fs_scale(0.5 / made.area, normal);
    const double depth = 3 * fabs(fs_corner_volume(mesh, face.element)) / made.area;
    made.reach = within > 0 ? within : FS_MIN(REACH_PER_EDGE * longest, REACH_PER_DEPTH * depth);
    return made;
}

static fs_shared_point point_between(const fs_shared_point *from, const fs_shared_point *to,
                                     double fraction)
{
    fs_shared_point point;
    for (int i = 0; i < 3; i++) {
        point.dependent[i] =
            from->dependent[i] + fraction * (to->dependent[i] - from->dependent[i]);
        point.master[i] = from->master[i] + fraction * (to->master[i] - from->master[i]);
    }
    return point;
}

// Keeps the part where one of the dependent coordinates is not negative.
static void clip_side(const fs_segment *whole, int side, fs_segment *kept)
{
    kept->count = 0;
    for (int i = 0; i < whole->count; i++) {
        const fs_shared_point *from = &whole->vertices[i],
                              *to = &whole->vertices[i + 1 < whole->count ? i + 1 : 0];
        const double start = from->dependent[side], end = to->dependent[side];
        if (start >= 0)
            kept->vertices[kept->count++] = *from;
        if ((start < 0 && end > 0) || (start > 0 && end < 0))
            kept->vertices[kept->count++] = point_between(from, to, start / (start - end));
    }
}

// The master's facet in the coordinates of the dependent's. Fails if it lies beyond one side.
static bool project_facet(const fs_mesh *mesh, const fs_tie_face *dependent, const int facet[3],
                          const fs_tie_face *master, const int master_facet[3], fs_segment *image)
{
    fs_vector3 corners[3];
    for (int a = 0; a < 3; a++)
        corners[a] = mesh->positions[dependent->nodes[facet[a]]];
    for (int a = 0; a < 3; a++) {
        const fs_vector3 start = corners[(a + 1) % 3],
                         inward =
                             fs_cross(dependent->normal, fs_subtract(corners[(a + 2) % 3], start));
        const double scale = 1 / fs_dot(inward, fs_subtract(corners[a], start));
        bool reaches = false;
        for (int b = 0; b < 3; b++) {
            const fs_vector3 position = mesh->positions[master->nodes[master_facet[b]]];
            image->vertices[b].dependent[a] = scale * fs_dot(inward, fs_subtract(position, start));
            image->vertices[b].master[a] = NODE_COORDINATES[master_facet[b]][a];
            reaches |= image->vertices[b].dependent[a] > 0;
        }
        if (!reaches || !(scale > 0 && isfinite(scale)))
            return false;
    }
    image->count = 3;
    return true;
}

static void from_facet_to_face(const int facet[3], fs_segment *segment)
{
    for (int i = 0; i < segment->count; i++) {
        double *point = segment->vertices[i].dependent;
        const double in_facet[3] = {point[0], point[1], point[2]};
        for (int a = 0; a < 3; a++)
            point[a] = in_facet[0] * NODE_COORDINATES[facet[0]][a] +
                       in_facet[1] * NODE_COORDINATES[facet[1]][a] +
                       in_facet[2] * NODE_COORDINATES[facet[2]][a];
    }
}

int fs_clip_faces(const fs_mesh *mesh, const fs_tie_face *dependent, const fs_tie_face *master,
                  fs_segment segments[FS_MAX_SEGMENTS])
{
    if (fs_dot(dependent->normal, master->normal) > -LEAST_OPPOSITION)
        return 0;
    int count = 0;
    for (int i = dependent->curved; i < (dependent->curved ? 5 : 1); i++)
        for (int k = master->curved; k < (master->curved ? 5 : 1); k++) {
            fs_segment between, *segment = &segments[count];
            if (!project_facet(mesh, dependent, FACETS[i], master, FACETS[k], &between))
                continue;
            clip_side(&between, 0, segment);
            clip_side(segment, 1, &between);
            clip_side(&between, 2, segment);
            if (dependent->curved)
                from_facet_to_face(FACETS[i], segment);
            count += segment->count >= 3;
        }
    return count;
}

// How far a point of a face lies above the dependent face's corners.
static double height_at(const fs_mesh *mesh, const fs_tie_face *dependent, const fs_tie_face *face,
                        const double point[3])
{
    const fs_vector3 *x = mesh->positions, origin = x[dependent->nodes[0]];
    fs_vector3 offset = {0};
    for (int a = 0; a < 3; a++) {
        const int b = (a + 1) % 3;
        offset = fs_add_scaled(offset, point[a], fs_subtract(x[face->nodes[a]], origin));
        if (face->curved)
            offset = fs_add_scaled(
                offset, 4 * point[a] * point[b],
                fs_edge_bulge(mesh, face->nodes[a], face->nodes[b], face->nodes[3 + a]));
    }
    return fs_dot(offset, dependent->normal);
}

// Adds the triangle of vertices 0, `last` - 1 and `last` to the sums for the means.
static void add_triangle(const fs_segment *segment, const double gaps[], int last,
                         fs_overlap *overlap)
{
    const fs_shared_point *a = &segment->vertices[0], *b = &segment->vertices[last - 1],
                          *c = &segment->vertices[last];
    const double share = fs_segment_share(segment, last);
    overlap->shares[0] += share;
    overlap->shares[1] += fs_triangle_share(a->master, b->master, c->master);
    overlap->mean_gap += share / 3 * (gaps[0] + gaps[last - 1] + gaps[last]);
    for (int i = 0; i < 3; i++) {
        overlap->centre.dependent[i] +=
            share / 3 * (a->dependent[i] + b->dependent[i] + c->dependent[i]);
        overlap->centre.master[i] += share / 3 * (a->master[i] + b->master[i] + c->master[i]);
    }
}

fs_overlap fs_overlap_of(const fs_mesh *mesh, const fs_tie_face *dependent,
                         const fs_tie_face *master)
{
    fs_segment segments[FS_MAX_SEGMENTS];
    fs_overlap overlap = {dependent, master};
    const int count = fs_clip_faces(mesh, dependent, master, segments);
    for (int s = 0; s < count; s++) {
        double gaps[9];
        for (int i = 0; i < segments[s].count; i++) {
            const fs_shared_point *vertex = &segments[s].vertices[i];
            gaps[i] =
                height_at(mesh, dependent, master, vertex->master) -
                (dependent->curved ? height_at(mesh, dependent, dependent, vertex->dependent) : 0);
            overlap.gap = FS_MAX(overlap.gap, fabs(gaps[i]));
            if (i >= 2)
                add_triangle(&segments[s], gaps, i, &overlap);
        }
    }
    if (dependent->area * overlap.shares[0] <= NO_OVERLAP * FS_MIN(dependent->area, master->area))
        return overlap;
    overlap.area = dependent->area * overlap.shares[0];
    overlap.mean_gap /= overlap.shares[0];
    for (int i = 0; i < 3; i++) {
        overlap.centre.dependent[i] /= overlap.shares[0];
        overlap.centre.master[i] /= overlap.shares[0];
    }
    if (overlap.gap <=
        NO_GAP * sqrt(dependent->area) + fs_position_rounding(mesh->positions[dependent->nodes[0]]))
        overlap.gap = overlap.mean_gap = 0;
    return overlap;
}

fs_overlap fs_reversed_overlap(fs_overlap overlap)
{
    fs_overlap reversed = {overlap.master,   overlap.dependent,
                           overlap.area,     overlap.gap,
                           overlap.mean_gap, {overlap.shares[1], overlap.shares[0]}};
    for (int i = 0; i < 3; i++) {
        reversed.centre.dependent[i] = overlap.centre.master[i];
        reversed.centre.master[i] = overlap.centre.dependent[i];
    }
    return reversed;
}
