// Neighbours in the mesh's order are neighbours in space, so boxes around runs of 1, 2, 4, ...
// faces form a search tree without any sorting. Box i encloses boxes 2i and 2i + 1.
#include "solver/constraints/mortar/search.h"

#include <float.h>
#include <omp.h>
#include <string.h>

enum { SAMPLES = 256, DEEPEST = 32, MOST_HULL_POINTS = FS_MAX_FACE_NODES + 1 };

typedef struct {
    fs_vector3 lower, upper;
    double reach;
    fs_index last_part; // 0 in an empty box, which is therefore never entered
} box;

typedef struct {
    const fs_mesh *mesh;
    const fs_tie_face *faces;
    double reaches;
    fs_index first_leaf;
    box *boxes;
} face_tree;

static box unite(box a, box b)
{
    return (box){
        {FS_MIN(a.lower.x, b.lower.x), FS_MIN(a.lower.y, b.lower.y), FS_MIN(a.lower.z, b.lower.z)},
        {FS_MAX(a.upper.x, b.upper.x), FS_MAX(a.upper.y, b.upper.y), FS_MAX(a.upper.z, b.upper.z)},
        FS_MAX(a.reach, b.reach),
        FS_MAX(a.last_part, b.last_part)};
}

// A face lies within the hull of its Bezier points: its corners, the points twice the bulge off its
// edges, and on a quadrilateral the centre of the corners moved by all the bulges.
static int hull_of(const fs_mesh *mesh, const fs_tie_face *face, fs_vector3 hull[MOST_HULL_POINTS])
{
    const int count = face->corner_count;
    for (int a = 0; a < count; a++)
        hull[a] = mesh->positions[face->nodes[a]];
    if (!face->curved)
        return count;
    fs_vector3 centre = {0};
    for (int a = 0; a < count; a++) {
        const fs_vector3 bulge = fs_bulge_after(mesh, face, a);
        hull[count + a] = fs_add(mesh->positions[face->nodes[count + a]], bulge);
        centre = fs_add(centre, fs_add_scaled(bulge, 1.0 / count, hull[a]));
    }
    hull[face->node_count] = centre;
    return face->node_count + (count == FS_MAX_FACE_CORNERS);
}

static void fill_tree(const face_tree *tree, fs_index count)
{
    box *boxes = tree->boxes;
    for (fs_index i = 0; i < count; i++) {
        const fs_tie_face *face = &tree->faces[i];
        fs_vector3 hull[MOST_HULL_POINTS];
        const int points = hull_of(tree->mesh, face, hull);
        box *leaf = &boxes[tree->first_leaf + i];
        *leaf = (box){hull[0], hull[0], face->reach, face->part};
        for (int a = 1; a < points; a++)
            *leaf = unite(*leaf, (box){hull[a], hull[a], 0, 0});
    }
    for (size_t i = (size_t)tree->first_leaf - 1; i > 0; i--) {
        const box left = boxes[2 * i], right = boxes[2 * i + 1];
        boxes[i] = left.last_part == 0 ? right : right.last_part == 0 ? left : unite(left, right);
    }
}

enum { PRISM_ENDS = 2 };

// The points x with direction . x >= least, for the sides and then the ends. The ends move out by
// the reach.
typedef struct {
    int side_count;
    fs_vector3 directions[FS_MAX_FACE_CORNERS + PRISM_ENDS];
    double least[FS_MAX_FACE_CORNERS + PRISM_ENDS];
} prism;

static prism prism_over(const fs_mesh *mesh, const fs_tie_face *face)
{
    fs_vector3 hull[MOST_HULL_POINTS];
    const int points = hull_of(mesh, face, hull), count = face->corner_count;
    prism made = {count};
    for (int side = 0; side < count + PRISM_ENDS; side++) {
        made.directions[side] =
            side < count
                ? fs_cross(face->normal, fs_subtract(hull[fs_next_corner(count, side)], hull[side]))
                : fs_scale(side == count ? 1 : -1, face->normal);
        made.least[side] = INFINITY;
        for (int a = 0; a < points; a++)
            made.least[side] = FS_MIN(made.least[side], fs_dot(made.directions[side], hull[a]));
    }
    return made;
}

static bool may_meet(const prism *over, double reach, const box *bounds)
{
    for (int side = 0; side < over->side_count + PRISM_ENDS; side++) {
        const fs_vector3 d = over->directions[side], low = bounds->lower, high = bounds->upper;
        const double farthest = FS_MAX(d.x * low.x, d.x * high.x) +
                                FS_MAX(d.y * low.y, d.y * high.y) +
                                FS_MAX(d.z * low.z, d.z * high.z);
        if (farthest + (side < over->side_count ? 0 : reach) < over->least[side])
            return false;
    }
    return true;
}

static fs_index search(const face_tree *tree, const fs_tie_face *face, fs_overlap found[])
{
    const prism over = prism_over(tree->mesh, face);
    fs_index waiting[DEEPEST] = {1}, count = 0;
    for (int depth = 1; depth > 0;) {
        const fs_index at = waiting[--depth];
        const box *bounds = &tree->boxes[at];
        const double reach = tree->reaches * FS_MAX(face->reach, bounds->reach);
        if (bounds->last_part <= face->part || !may_meet(&over, reach, bounds))
            continue;
        if (at < tree->first_leaf) {
            waiting[depth++] = 2 * at + 1;
            waiting[depth++] = 2 * at;
            continue;
        }
        const fs_overlap overlap =
            fs_overlap_of(tree->mesh, face, &tree->faces[at - tree->first_leaf]);
        if (overlap.area > 0 && overlap.gap <= reach)
            found[count++] = overlap;
    }
    return count;
}

static fs_status concatenate(fs_pool *pool, const fs_overlaps lists[], fs_index count,
                             fs_overlaps *all, fs_error *error)
{
    int64_t total = 0;
    for (fs_index i = 0; i < count; i++)
        total += lists[i].count;
    if (total > INT32_MAX)
        return FS_OUT_OF_MEMORY(error);
    *all = (fs_overlaps){.items = FS_NEW(pool, fs_overlap, total)};
    FS_CHECK_MEMORY(pool, error);
    for (fs_index i = 0; i < count; i++)
        for (fs_index k = 0; k < lists[i].count; k++)
            all->items[all->count++] = lists[i].items[k];
    return FS_OK;
}

fs_status fs_find_overlaps(fs_pool *pool, const fs_mesh *mesh, const fs_tie_face faces[],
                           fs_index count, double reaches, fs_overlaps *overlaps, fs_error *error)
{
    FS_SCRATCH(scratch);
    face_tree tree = {mesh, faces, reaches, .first_leaf = 1};
    while (tree.first_leaf < count)
        tree.first_leaf *= 2;
    tree.boxes = FS_NEW(&scratch, box, 2 * tree.first_leaf);
    fs_overlaps *lists = FS_NEW(&scratch, fs_overlaps, count);
    fs_overlap *buffers = FS_NEW(&scratch, fs_overlap, (size_t)omp_get_max_threads() * count);
    FS_CHECK_MEMORY(&scratch, error);
    fill_tree(&tree, count);

#pragma omp parallel for schedule(dynamic, 64)
    for (fs_index i = 0; i < count; i++) {
        fs_overlap *found = buffers + (size_t)omp_get_thread_num() * count;
        lists[i].count = search(&tree, &faces[i], found);
        lists[i].items = lists[i].count ? FS_NEW(&scratch, fs_overlap, lists[i].count) : NULL;
        if (lists[i].items)
            memcpy(lists[i].items, found, (size_t)lists[i].count * sizeof *found);
    }
    FS_CHECK_MEMORY(&scratch, error);
    return concatenate(pool, lists, count, overlaps, error);
}

fs_separation fs_estimate_separation(const fs_mesh *mesh, const fs_tie_face faces[], fs_index count)
{
    double gap = INFINITY, penetration = INFINITY, distance = INFINITY;
#pragma omp parallel for reduction(min : gap, penetration, distance)
    for (fs_index i = 0; i < count; i += count / SAMPLES + 1)
        for (fs_index k = 0; k < count; k++) {
            if (faces[k].part == faces[i].part)
                continue;
            const fs_overlap overlap = fs_overlap_of(mesh, &faces[i], &faces[k]);
            if (overlap.area > 0)
                gap = FS_MIN(gap, overlap.gap);
            if (overlap.area > 0 && overlap.mean_gap < 0)
                penetration = FS_MIN(penetration, overlap.gap);
            for (int a = 0; a < faces[i].corner_count; a++)
                for (int b = 0; b < faces[k].corner_count; b++) {
                    const fs_vector3 apart = fs_subtract(mesh->positions[faces[i].nodes[a]],
                                                         mesh->positions[faces[k].nodes[b]]);
                    distance = FS_MIN(distance, fs_length(apart));
                }
        }
    // Clang starts each thread's minimum at the largest finite number.
    return (fs_separation){gap < DBL_MAX ? gap : INFINITY, distance, penetration == gap};
}
