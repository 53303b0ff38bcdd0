// The faces fall into smooth patches. A plane, a cylinder or a sphere has exact normals. Elsewhere
// they are averaged, which would lock a shaft in its seat by their errors alone; so the rigid
// motion that they nearly allow is found, and they are turned square to it.
#include "mesh/surface/normals.h"

#include "mesh/measure.h"
#include "mesh/round_surface.h"
#include "mesh/select/edge_kind.h"
#include "mesh/topology.h"

#include <lapack.h>

// Shares of a patch's size, and of its distance from the origin, that rounding may move a node.
static const double ROUNDING_BY_SIZE = 1e-5, ROUNDING_BY_DISTANCE = 1e-6, MOST_ROUNDING = 1e-3;

// Angles: the error of exact normals, the least of averaged ones, and the most to turn one by.
static const double EXACT = 1e-5, LEAST_DOUBT = 2e-3, LARGEST_TURN = 0.3;

// A turn or a pitch that is less than this share of the motion is noise.
static const double LEAST_TURN = 0.01;

// Of a face's size. Nearer to the axis of a motion, the normal's error would pass for curvature.
static const double NEAR_AXIS = 0.1;

typedef struct {
    const fs_mesh *mesh;
    fs_index count;
    const fs_face *faces;
    fs_face_normals *normals;
} patch;

static fs_index find_face(const fs_selection *selection, fs_face face)
{
    const fs_face *at = selection->faces;
    for (fs_index count = selection->face_count; count > 1; count -= count / 2) {
        const fs_face middle = at[count / 2];
        if (middle.element < face.element ||
            (middle.element == face.element && middle.side <= face.side))
            at += count / 2;
    }
    return at->element == face.element && at->side == face.side ? (fs_index)(at - selection->faces)
                                                                : -1;
}

// For each edge of a face, the selected face that it runs on into, or one of these.
typedef fs_index edge_neighbours[FS_MAX_FACE_CORNERS];
enum { AT_RIM = -1, NO_EDGE = -2 };

static void find_neighbours(const fs_mesh *mesh, const fs_selection *selection,
                            edge_neighbours neighbours[])
{
#pragma omp parallel for if (selection->face_count > 256)
    for (fs_index i = 0; i < selection->face_count; i++) {
        const fs_face face = selection->faces[i];
        fs_index nodes[FS_MAX_FACE_CORNERS];
        const int corners = fs_face_corners(mesh, face, nodes);
        neighbours[i][FS_MAX_FACE_CORNERS - 1] = NO_EDGE;
        for (int edge = 0; edge < corners; edge++) {
            const fs_index a = nodes[edge], b = nodes[(edge + 1) % corners];
            const fs_face next = fs_outer_face_across(mesh, face, a, b);
            neighbours[i][edge] =
                fs_meet_smoothly(mesh, face, next, a, b) ? find_face(selection, next) : AT_RIM;
        }
    }
}

static fs_vector3 own_normal(const fs_mesh *mesh, fs_face face, int node)
{
    return fs_unit(fs_face_normal_at_node(mesh, face, node));
}

// A node of the patch, and the largest distance of another from it.
static double measure(patch part, fs_vector3 *origin)
{
    double size = 0;
    fs_index nodes[FS_MAX_FACE_NODES];
    fs_face_nodes(part.mesh, part.faces[0], nodes);
    *origin = part.mesh->positions[nodes[0]];
    for (fs_index i = 0; i < part.count; i++)
        for (int a = 0, n = fs_face_nodes(part.mesh, part.faces[i], nodes); a < n; a++)
            size = FS_MAX(size, fs_length(fs_subtract(part.mesh->positions[nodes[a]], *origin)));
    return size;
}

static double rounding_of(double size, fs_vector3 position)
{
    return fmin(ROUNDING_BY_SIZE * size + ROUNDING_BY_DISTANCE * fs_length(position),
                MOST_ROUNDING * size);
}

static bool take_plane(patch part)
{
    fs_vector3 origin, normal = {0};
    const double size = measure(part, &origin), rounding = rounding_of(size, origin);
    for (fs_index i = 0; i < part.count; i++)
        normal = fs_add(normal, fs_face_normal(part.mesh, part.faces[i],
                                               fs_face_centre(part.mesh, part.faces[i])));
    if (fs_length(normal) == 0)
        return false;
    normal = fs_unit(normal);
    for (int axis = 0; axis < 3; axis++)
        if (fs_length(fs_cross(normal, fs_axis(axis))) < ROUNDING_BY_DISTANCE)
            normal = fs_scale(copysign(1, fs_component(normal, axis)), fs_axis(axis));
    for (fs_index i = 0, nodes[FS_MAX_FACE_NODES]; i < part.count; i++)
        for (int a = 0, n = fs_face_nodes(part.mesh, part.faces[i], nodes); a < n; a++)
            if (fabs(fs_dot(fs_subtract(part.mesh->positions[nodes[a]], origin), normal)) >
                rounding)
                return false;
    for (fs_index i = 0; i < part.count; i++) {
        part.normals[i].is_flat = true;
        for (int a = 0; a < FS_MAX_FACE_NODES; a++)
            part.normals[i].at_nodes[a] = normal;
    }
    return true;
}

static bool take_round(patch part, fs_round_surface surface)
{
    fs_vector3 origin;
    const double size = measure(part, &origin);
    if (!(surface.misfit <= rounding_of(fmin(size, surface.radius), origin)))
        return false;
    const double side = copysign(
        1, fs_dot(fs_radius_to(&surface, origin), own_normal(part.mesh, part.faces[0], 0)));
    for (fs_index i = 0, nodes[FS_MAX_FACE_NODES]; i < part.count; i++)
        for (int a = 0, n = fs_face_nodes(part.mesh, part.faces[i], nodes); a < n; a++) {
            const fs_vector3 radius = fs_radius_to(&surface, part.mesh->positions[nodes[a]]);
            part.normals[i].at_nodes[a] = fs_scale(side, fs_unit(radius));
            part.normals[i].curvatures[a] =
                fs_round_curvature(fs_unit(radius), surface.axis, side / fs_length(radius));
        }
    return true;
}

static double angle_at(const fs_mesh *mesh, fs_face face, int node)
{
    fs_index nodes[FS_MAX_FACE_CORNERS];
    const int corners = fs_face_corners(mesh, face, nodes);
    if (node >= corners)
        return M_PI;
    const fs_vector3 *x = mesh->positions,
                     a = fs_subtract(x[nodes[(node + 1) % corners]], x[nodes[node]]),
                     b = fs_subtract(x[nodes[(node + corners - 1) % corners]], x[nodes[node]]);
    return atan2(fs_length(fs_cross(a, b)), fs_dot(a, b));
}

// `sums` has a zero for every node, and is left so. The mean of flat facets is off by less than
// each of them; curved faces err alike, so that their mean is no better.
static void take_averages(patch part, fs_vector3 sums[])
{
    const fs_mesh *mesh = part.mesh;
    fs_index nodes[FS_MAX_FACE_NODES];
    for (fs_index i = 0; i < part.count; i++)
        for (int a = 0, n = fs_face_nodes(mesh, part.faces[i], nodes); a < n; a++)
            sums[nodes[a]] = fs_add_scaled(sums[nodes[a]], angle_at(mesh, part.faces[i], a),
                                           own_normal(mesh, part.faces[i], a));
    double squares = 0;
    for (fs_index i = 0; i < part.count; i++)
        for (int a = 0, n = fs_face_nodes(mesh, part.faces[i], nodes); a < n; a++) {
            const fs_vector3 normal = part.normals[i].at_nodes[a] = fs_unit(sums[nodes[a]]),
                             off = fs_subtract(normal, own_normal(mesh, part.faces[i], a));
            squares += (fs_has_curved_edges(mesh, part.faces[i].element) ? 1 : 0.25) *
                       fs_dot(off, off) / n;
        }
    for (fs_index i = 0; i < part.count; i++) {
        part.normals[i].doubt = fmax(sqrt(squares / part.count), LEAST_DOUBT);
        for (int a = 0, n = fs_face_nodes(mesh, part.faces[i], nodes); a < n; a++)
            sums[nodes[a]] = (fs_vector3){0};
    }
}

typedef struct {
    fs_curvature curvature;
    double area;
} curvature_sum;

// The mean over the triangles that fan out from corner 0.
static fs_curvature face_curvature(const fs_mesh *mesh, fs_face face, const fs_vector3 normals[])
{
    fs_index corners[FS_MAX_FACE_CORNERS];
    const int count = fs_face_corners(mesh, face, corners);
    const fs_vector3 *x = mesh->positions;
    fs_curvature mean = {0};
    for (int a = 2; a < count; a++) {
        const fs_curvature own =
            fs_triangle_curvature((fs_vector3[]){x[corners[0]], x[corners[a - 1]], x[corners[a]]},
                                  (fs_vector3[]){normals[0], normals[a - 1], normals[a]});
        fs_add_curvature(&mean, 1.0 / (count - 2), &own);
    }
    return mean;
}

// At each node, the mean by area of how the faces around it turn the averaged normals. `sums` has
// a zero for every node, and is left so.
static void average_curvatures(patch part, curvature_sum sums[])
{
    fs_index nodes[FS_MAX_FACE_NODES];
    for (fs_index i = 0; i < part.count; i++) {
        const int count = fs_face_nodes(part.mesh, part.faces[i], nodes);
        const double area = fs_face_area(part.mesh, part.faces[i]);
        const fs_curvature own = face_curvature(part.mesh, part.faces[i], part.normals[i].at_nodes);
        for (int a = 0; a < count; a++) {
            fs_add_curvature(&sums[nodes[a]].curvature, area, &own);
            sums[nodes[a]].area += area;
        }
    }
    for (fs_index i = 0; i < part.count; i++)
        for (int a = 0, n = fs_face_nodes(part.mesh, part.faces[i], nodes); a < n; a++)
            fs_add_curvature(&part.normals[i].curvatures[a], 1 / sums[nodes[a]].area,
                             &sums[nodes[a]].curvature);
    for (fs_index i = 0; i < part.count; i++)
        for (int a = 0, n = fs_face_nodes(part.mesh, part.faces[i], nodes); a < n; a++)
            sums[nodes[a]] = (curvature_sum){0};
}

// Moves x by slide + turn x (x - origin) / size.
typedef struct {
    fs_vector3 origin, turn, slide;
    double size;
} sliding;

static fs_vector3 velocity_at(const sliding *motion, fs_vector3 position)
{
    return fs_add_scaled(motion->slide, 1 / motion->size,
                         fs_cross(motion->turn, fs_subtract(position, motion->origin)));
}

// The least ratio of the sum of (normal . velocity / doubt)^2 to that of velocity^2 over the
// averaged normals is a generalised eigenvalue. Returns whether it is below 1.
static bool find_sliding(patch part, sliding *motion)
{
    enum { MOTIONS = 6, WORK_SIZE = 64 };
    double crossing[MOTIONS][MOTIONS] = {{0}}, moving[MOTIONS][MOTIONS] = {{0}};
    motion->size = measure(part, &motion->origin);
    for (fs_index i = 0, nodes[FS_MAX_FACE_NODES]; i < part.count; i++) {
        const fs_face_normals *normals = &part.normals[i];
        for (int a = 0, n = fs_face_corners(part.mesh, part.faces[i], nodes); a < n; a++) {
            const fs_vector3 lever = fs_scale(
                1 / motion->size, fs_subtract(part.mesh->positions[nodes[a]], motion->origin));
            fs_vector3 velocities[MOTIONS];
            double across[MOTIONS];
            for (int k = 0; k < MOTIONS; k++) {
                velocities[k] = k < 3 ? fs_cross(fs_axis(k), lever) : fs_axis(k - 3);
                across[k] =
                    fs_dot(velocities[k], normals->at_nodes[a]) / fmax(normals->doubt, EXACT);
                for (int m = 0; m <= k; m++) {
                    crossing[k][m] += across[k] * across[m];
                    moving[k][m] += normals->doubt > 0 ? fs_dot(velocities[k], velocities[m]) : 0;
                }
            }
        }
    }
    const int order = MOTIONS;
    int failure;
    double ratios[MOTIONS], work[WORK_SIZE];
    LAPACK_dsygv(&(int){1}, "V", "U", &order, crossing[0], &order, moving[0], &order, ratios, work,
                 &(int){WORK_SIZE}, &failure);
    motion->turn = (fs_vector3){crossing[0][0], crossing[0][1], crossing[0][2]};
    motion->slide = (fs_vector3){crossing[0][3], crossing[0][4], crossing[0][5]};
    return !failure && ratios[0] < 1;
}

// A turn beside a slide, or a pitch beside a turn, that is within the doubt comes from it.
static void simplify(sliding *motion, double doubt)
{
    const double turn = fs_length(motion->turn);
    if (turn < doubt * fs_length(motion->slide)) {
        motion->turn = (fs_vector3){0};
        return;
    }
    const double pitch = fs_dot(motion->slide, motion->turn) / (turn * turn);
    if (fabs(pitch) < doubt)
        motion->slide = fs_add_scaled(motion->slide, -pitch, motion->turn);
}

// Makes the averaged normals of a face square to the motion, and lets them turn with it.
static void free_face(const fs_mesh *mesh, fs_face face, const sliding *motion,
                      fs_face_normals *normals)
{
    const fs_vector3 turn = fs_scale(1 / motion->size, motion->turn);
    const double speed_near_axis = NEAR_AXIS * sqrt(fs_face_area(mesh, face)) * fs_length(turn);
    fs_index nodes[FS_MAX_FACE_NODES];
    for (int a = 0, n = fs_face_nodes(mesh, face, nodes); a < n; a++) {
        fs_vector3 *normal = &normals->at_nodes[a];
        const fs_vector3 velocity = velocity_at(motion, mesh->positions[nodes[a]]);
        const double across = fs_dot(*normal, velocity), speed = fs_length(velocity);
        if (!(fabs(across) < LARGEST_TURN * speed))
            continue;
        *normal = fs_unit(fs_add_scaled(*normal, -across / (speed * speed), velocity));
        if (speed > speed_near_axis)
            fs_match_curvature(&normals->curvatures[a], velocity, fs_cross(turn, *normal));
    }
}

// Returns false if there are averaged normals, and no motion to free.
static bool free_sliding(patch part)
{
    double doubt = 0;
    for (fs_index i = 0; i < part.count; i++)
        doubt = FS_MAX(doubt, part.normals[i].doubt);
    sliding motion;
    if (doubt == 0 || !find_sliding(part, &motion))
        return doubt == 0;
    simplify(&motion, fmax(doubt, LEAST_TURN));
    for (fs_index i = 0; i < part.count; i++)
        if (part.normals[i].doubt > 0)
            free_face(part.mesh, part.faces[i], &motion, &part.normals[i]);
    return true;
}

// Lists the faces patch by patch.
static void gather_patches(edge_neighbours neighbours[], fs_index face_count, bool reached[],
                           fs_lists *patches)
{
    for (fs_index seed = 0, listed = 0; seed < face_count; seed++) {
        if (reached[seed])
            continue;
        reached[seed] = true;
        patches->items[listed++] = seed;
        for (fs_index k = listed - 1; k < listed; k++)
            for (int edge = 0; edge < FS_MAX_FACE_CORNERS; edge++) {
                const fs_index next = neighbours[patches->items[k]][edge];
                if (next >= 0 && !reached[next]) {
                    reached[next] = true;
                    patches->items[listed++] = next;
                }
            }
        patches->start[++patches->count] = listed;
    }
}

static patch patch_at(patch whole, const fs_lists *patches, fs_index index)
{
    const fs_index first = patches->start[index];
    return (patch){whole.mesh, patches->start[index + 1] - first, whole.faces + first,
                   whole.normals + first};
}

// A strip without inner corners, such as a chamfer, lies on a sphere without being one. It has as
// many edges on its rim as it has triangles, or more; a quadrilateral counts as two.
static bool is_strip(edge_neighbours neighbours[], const fs_lists *patches, fs_index index)
{
    fs_index rim = 0, triangles = 0;
    for (fs_index k = patches->start[index]; k < patches->start[index + 1]; k++)
        for (int edge = 0; edge < FS_MAX_FACE_CORNERS; edge++) {
            rim += neighbours[patches->items[k]][edge] == AT_RIM;
            triangles += edge >= 2 && neighbours[patches->items[k]][edge] != NO_EDGE;
        }
    return rim >= triangles;
}

fs_status fs_find_normals(fs_pool *pool, const fs_mesh *mesh, const fs_selection *selection,
                          fs_face_normals **normals, fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_index count = selection->face_count;
    edge_neighbours *neighbours = FS_NEW(&scratch, edge_neighbours, count);
    fs_lists patches = {0, FS_NEW(&scratch, fs_index, count + 1),
                        FS_NEW(&scratch, fs_index, count)};
    bool *reached = FS_NEW(&scratch, bool, count);
    fs_face *faces = FS_NEW(&scratch, fs_face, count);
    fs_vector3 *sums = NULL;
    curvature_sum *curvature_sums = NULL;
    const patch whole = {mesh, count, faces, FS_NEW(&scratch, fs_face_normals, count)};
    *normals = FS_NEW(pool, fs_face_normals, count);
    FS_CHECK_MEMORY(&scratch, error);
    FS_CHECK_MEMORY(pool, error);

    find_neighbours(mesh, selection, neighbours);
    gather_patches(neighbours, count, reached, &patches);
    for (fs_index k = 0; k < count; k++)
        faces[k] = selection->faces[patches.items[k]];
    for (fs_index p = 0; p < patches.count; p++) {
        const patch part = patch_at(whole, &patches, p);
        if (take_plane(part))
            continue;
        fs_curvature(*curvatures)[FS_MAX_FACE_NODES] =
            FS_NEW(pool, fs_curvature[FS_MAX_FACE_NODES], part.count);
        FS_CHECK_MEMORY(pool, error);
        for (fs_index i = 0; i < part.count; i++)
            part.normals[i].curvatures = curvatures[i];
        if (take_round(part, fs_fit_cylinder(mesh, part.faces, part.count)) ||
            (!is_strip(neighbours, &patches, p) &&
             take_round(part, fs_fit_sphere(mesh, part.faces, part.count))))
            continue;
        if (!sums) {
            sums = FS_NEW(&scratch, fs_vector3, mesh->node_count);
            curvature_sums = FS_NEW(&scratch, curvature_sum, mesh->node_count);
        }
        FS_CHECK_MEMORY(&scratch, error);
        take_averages(part, sums);
        average_curvatures(part, curvature_sums);
    }
    // A motion of all patches together takes its axis from the exact ones.
    if (!free_sliding(whole))
        for (fs_index p = 0; p < patches.count; p++)
            free_sliding(patch_at(whole, &patches, p));
    for (fs_index k = 0; k < count; k++)
        (*normals)[patches.items[k]] = whole.normals[k];
    return FS_OK;
}
