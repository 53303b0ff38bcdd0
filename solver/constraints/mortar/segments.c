// Both faces are projected onto the mean plane of the dependent one's corners, and there the master
// is clipped by Sutherland and Hodgman's method.
#include "solver/constraints/mortar/segments.h"

#include "mesh/measure.h"

#include <string.h>

// Faces look towards each other if their normals are opposite within 37 degrees, or 70.
static const double LEAST_OPPOSITION = 0.8, OBLIQUE_OPPOSITION = 0.35;

// Shares of a face's width and of its area that only rounding gives.
static const double NO_GAP = 1e-10, NO_OVERLAP = 1e-10;

// How a curved triangle and a curved quadrilateral fall into cells. Their vertices are the face's
// nodes, and then a quadrilateral's centre.
// clang-format off
static const struct {
    int cells[FS_MAX_CELLS][FS_MAX_FACE_CORNERS];
    double points[FS_MAX_FACE_NODES + 1][FS_MAX_FACE_CORNERS];
} DIVISIONS[2] = {
    {{{0, 3, 5}, {3, 1, 4}, {5, 4, 2}, {3, 4, 5}},
     {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {.5, .5, 0}, {0, .5, .5}, {.5, 0, .5}}},
    {{{0, 4, 8, 7}, {1, 5, 8, 4}, {2, 6, 8, 5}, {3, 7, 8, 6}},
     {{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}, {0, 0, 0, 1},
      {.5, .5, 0, 0}, {0, .5, .5, 0}, {0, 0, .5, .5}, {.5, 0, 0, .5}, {.25, .25, .25, .25}}}};
// clang-format on

typedef struct {
    fs_vector3 origin, x, y;
} plane;

static plane plane_of(const fs_mesh *mesh, const fs_tie_face *face)
{
    const fs_vector3 origin = mesh->positions[face->nodes[0]],
                     x = fs_unit(fs_subtract(mesh->positions[face->nodes[2]], origin));
    return (plane){origin, x, fs_cross(face->normal, x)};
}

// Returns the number of cells.
static int project_cells(const fs_mesh *mesh, const plane *onto, const fs_tie_face *face,
                         fs_cell_image cells[FS_MAX_CELLS])
{
    const int count = face->is_divided ? FS_MAX_CELLS : 1, last = face->corner_count - 1;
    const bool is_triangle = face->corner_count == 3;
    fs_plane_point images[FS_MAX_FACE_NODES + 1] = {{0}}, *centre = &images[FS_MAX_FACE_NODES];
    for (int a = 0; a < (face->is_divided ? face->node_count : face->corner_count); a++) {
        const fs_vector3 offset = fs_subtract(mesh->positions[face->nodes[a]], onto->origin);
        const double at_centre = a <= last ? -0.25 : 0.5;
        images[a] = (fs_plane_point){fs_dot(offset, onto->x), fs_dot(offset, onto->y)};
        centre->x += at_centre * images[a].x;
        centre->y += at_centre * images[a].y;
    }
    for (int k = 0; k < count; k++) {
        fs_cell_image *cell = &cells[k];
        fs_plane_point *corners = cell->corners;
        cell->corner_count = face->corner_count;
        cell->vertices = face->is_divided ? DIVISIONS[!is_triangle].cells[k] : NULL;
        for (int a = 0; a < FS_MAX_FACE_CORNERS; a++)
            corners[a] = images[face->is_divided ? cell->vertices[a] : a];
        cell->along_u = fs_plane_difference(corners[1], corners[0]);
        cell->along_v = fs_plane_difference(corners[last], corners[0]);
        cell->twist = is_triangle ? (fs_plane_point){0}
                                  : fs_plane_difference(fs_plane_difference(corners[2], corners[3]),
                                                        cell->along_u);
        cell->area = fs_plane_cross(fs_plane_difference(corners[2], corners[0]),
                                    fs_plane_difference(corners[last], corners[1])) /
                     2;
    }
    return count;
}

// Keeps the part of a polygon to the left of a line, and returns its number of vertices.
static int clip_side(const fs_plane_point whole[], int count, fs_plane_point start,
                     fs_plane_point end, fs_plane_point kept[])
{
    const fs_plane_point along = fs_plane_difference(end, start);
    fs_plane_point from = whole[count - 1];
    double before = fs_plane_cross(along, fs_plane_difference(from, start));
    int kept_count = 0;
    bool reaches = false;
    for (int i = 0; i < count; i++) {
        const fs_plane_point to = whole[i];
        const double after = fs_plane_cross(along, fs_plane_difference(to, start));
        if (before >= 0)
            kept[kept_count++] = from;
        if ((before < 0 && after > 0) || (before > 0 && after < 0)) {
            const double fraction = before / (before - after);
            kept[kept_count++] = (fs_plane_point){from.x + fraction * (to.x - from.x),
                                                  from.y + fraction * (to.y - from.y)};
        }
        reaches |= after > 0;
        from = to;
        before = after;
    }
    return reaches ? kept_count : 0;
}

static bool clip_cells(const fs_cell_image *dependent, const fs_cell_image *master,
                       fs_segment *segment)
{
    fs_segment spare;
    const fs_plane_point *polygon = master->corners;
    const int sides = dependent->corner_count;
    int count = dependent->area > 0 && master->area != 0 ? master->corner_count : 0;
    for (int a = 0; a < sides && count >= 3; a++) {
        fs_plane_point *kept = (sides - a) % 2 ? segment->vertices : spare.vertices;
        count = clip_side(polygon, count, dependent->corners[a],
                          dependent->corners[fs_next_corner(sides, a)], kept);
        polygon = kept;
    }
    segment->cells[0] = dependent;
    segment->cells[1] = master;
    segment->count = count;
    return count >= 3;
}

void fs_clip_faces(const fs_mesh *mesh, const fs_tie_face *dependent, const fs_tie_face *master,
                   fs_segments *segments)
{
    segments->count = 0;
    if (fs_dot(dependent->normal, master->normal) >
        -(dependent->meets_obliquely ? OBLIQUE_OPPOSITION : LEAST_OPPOSITION))
        return;
    const plane onto = plane_of(mesh, dependent);
    const int own_count = project_cells(mesh, &onto, dependent, segments->cells[0]),
              master_count = project_cells(mesh, &onto, master, segments->cells[1]);
    for (int i = 0; i < own_count; i++)
        for (int k = 0; k < master_count; k++)
            segments->count += clip_cells(&segments->cells[0][i], &segments->cells[1][k],
                                          &segments->items[segments->count]);
}

// The mean of what fs_point_in_face returns.
static double mean_density(const fs_cell_image *cell)
{
    return (cell->vertices ? 1.0 / FS_MAX_CELLS : 1) / fabs(cell->area);
}

// With p = u a + v b + u v t, the cross product with b + u t leaves A u^2 + B u = C. At the root
// that lies in the cell, 2 A u + B is the Jacobian, which this returns.
static double invert_bilinear(const fs_cell_image *cell, fs_plane_point p, double weights[])
{
    const fs_plane_point a = cell->along_u, b = cell->along_v, t = cell->twist;
    const double quadratic = fs_plane_cross(a, t),
                 linear = fs_plane_cross(a, b) - fs_plane_cross(p, t),
                 constant = fs_plane_cross(p, b);
    const double least = NO_OVERLAP * cell->area * cell->area, // at a corner of 180 degrees
        jacobian = sqrt(FS_MAX(linear * linear + 4 * quadratic * constant, least)),
                 u = 2 * constant / (linear + copysign(jacobian, cell->area));
    const fs_plane_point across = {b.x + u * t.x, b.y + u * t.y};
    const double v = ((p.x - u * a.x) * across.x + (p.y - u * a.y) * across.y) /
                     (across.x * across.x + across.y * across.y);
    weights[0] = (1 - u) * (1 - v);
    weights[1] = u * (1 - v);
    weights[2] = u * v;
    weights[3] = (1 - u) * v;
    return jacobian;
}

double fs_point_in_face(const fs_cell_image *cell, fs_plane_point image,
                        double point[FS_MAX_FACE_CORNERS])
{
    const fs_plane_point p = fs_plane_difference(image, cell->corners[0]);
    double in_cell[FS_MAX_FACE_CORNERS], *weights = cell->vertices ? in_cell : point, density;
    if (cell->corner_count == 3) {
        const double inverse = 1 / cell->area;
        weights[1] = fs_plane_cross(p, cell->along_v) * inverse / 2;
        weights[2] = fs_plane_cross(cell->along_u, p) * inverse / 2;
        weights[0] = 1 - weights[1] - weights[2];
        weights[3] = 0;
        density = fabs(inverse);
    } else {
        density = 1 / invert_bilinear(cell, p, weights);
    }
    if (!cell->vertices)
        return density;
    double sums[FS_MAX_FACE_CORNERS] = {0};
    for (int b = 0; b < FS_MAX_FACE_CORNERS; b++)
        for (int a = 0; a < FS_MAX_FACE_CORNERS; a++)
            sums[a] += weights[b] * DIVISIONS[cell->corner_count - 3].points[cell->vertices[b]][a];
    memcpy(point, sums, sizeof sums);
    return density / FS_MAX_CELLS;
}

// How far a face's corners lie above the dependent face's mean plane, and how far its edges bulge.
typedef struct {
    bool is_flush;
    double corners[FS_MAX_FACE_CORNERS], bulges[FS_MAX_FACE_CORNERS];
} relief;

static relief relief_of(const fs_mesh *mesh, const fs_tie_face *dependent, const fs_tie_face *face)
{
    const fs_vector3 *x = mesh->positions, origin = x[dependent->nodes[0]];
    relief found = {face == dependent && !face->curved && face->corner_count == 3};
    for (int a = 0; a < face->corner_count && !found.is_flush; a++) {
        found.corners[a] = fs_dot(fs_subtract(x[face->nodes[a]], origin), dependent->normal);
        if (face->curved)
            found.bulges[a] = fs_dot(fs_bulge_after(mesh, face, a), dependent->normal);
    }
    return found;
}

static double height_at(const relief *of_face, const fs_cell_image *cell, fs_plane_point image)
{
    if (of_face->is_flush)
        return 0;
    double point[FS_MAX_FACE_CORNERS], height = 0;
    fs_point_in_face(cell, image, point);
    for (int a = 0; a < cell->corner_count; a++)
        height += point[a] * of_face->corners[a] +
                  fs_edge_function(cell->corner_count, a, point) * of_face->bulges[a];
    return height;
}

// Adds to the sums for the means, which are weighted by the share of the dependent face.
static void add_segment(const relief reliefs[2], const fs_segment *segment, fs_overlap *overlap)
{
    const fs_plane_point *vertices = segment->vertices;
    double gaps[sizeof segment->vertices / sizeof *vertices], area = 0, gap = 0;
    fs_plane_point moment = {0};
    for (int i = 0; i < segment->count; i++) {
        gaps[i] = height_at(&reliefs[1], segment->cells[1], vertices[i]) -
                  height_at(&reliefs[0], segment->cells[0], vertices[i]);
        overlap->gap = FS_MAX(overlap->gap, fabs(gaps[i]));
        if (i < 2)
            continue;
        const double third = fs_fan_area(segment, i) / 3;
        area += 3 * third;
        gap += third * (gaps[0] + gaps[i - 1] + gaps[i]);
        moment.x += third * (vertices[0].x + vertices[i - 1].x + vertices[i].x);
        moment.y += third * (vertices[0].y + vertices[i - 1].y + vertices[i].y);
    }
    if (area == 0)
        return;
    const double density = mean_density(segment->cells[0]);
    overlap->shares[0] += area * density;
    overlap->shares[1] += area * mean_density(segment->cells[1]);
    overlap->mean_gap += gap * density;
    for (int side = 0; side < 2; side++) {
        double centre[FS_MAX_FACE_CORNERS],
            *sum = side ? overlap->centre.master : overlap->centre.dependent;
        fs_point_in_face(segment->cells[side], (fs_plane_point){moment.x / area, moment.y / area},
                         centre);
        for (int a = 0; a < FS_MAX_FACE_CORNERS; a++)
            sum[a] += area * density * centre[a];
    }
}

fs_overlap fs_overlap_of(const fs_mesh *mesh, const fs_tie_face *dependent,
                         const fs_tie_face *master)
{
    fs_segments segments;
    fs_overlap overlap = {dependent, master};
    fs_clip_faces(mesh, dependent, master, &segments);
    if (segments.count == 0)
        return overlap;
    const relief reliefs[2] = {relief_of(mesh, dependent, dependent),
                               relief_of(mesh, dependent, master)};
    for (int s = 0; s < segments.count; s++)
        add_segment(reliefs, &segments.items[s], &overlap);
    if (dependent->area * overlap.shares[0] <= NO_OVERLAP * FS_MIN(dependent->area, master->area))
        return overlap;
    overlap.area = dependent->area * overlap.shares[0];
    overlap.mean_gap /= overlap.shares[0];
    for (int a = 0; a < FS_MAX_FACE_CORNERS; a++) {
        overlap.centre.dependent[a] /= overlap.shares[0];
        overlap.centre.master[a] /= overlap.shares[0];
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
    memcpy(reversed.centre.dependent, overlap.centre.master, sizeof overlap.centre.master);
    memcpy(reversed.centre.master, overlap.centre.dependent, sizeof overlap.centre.master);
    return reversed;
}
