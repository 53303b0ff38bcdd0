#include "mesh/refine/recut.h"

#include "mesh/measure.h"
#include "mesh/refine/bisection.h"
#include "mesh/refine/inheritance.h"
#include "mesh/select/place.h"
#include "mesh/topology.h"

// Of the search for a nearest point, in the coordinates of a patch.
enum { STEPS = 4 };
static const double DIFFERENCE = 1e-4, FARTHEST_OUTSIDE = 0.5;

fs_vector3 fs_position_of_place(const fs_first_mesh *first, const fs_first_place *place)
{
    const fs_mesh *mesh = first->mesh;
    const fs_index *corners = place->corners;
    double weights[3];
    const fs_surface_patch *patch = place->count > 1 ? fs_patch_at(first, place, weights) : NULL;
    if (patch)
        return fs_patch_position(patch, weights);
    fs_vector3 offset = {0};
    for (int a = 1; a < place->count; a++) {
        offset = fs_add_scaled(offset, place->weights[a],
                               fs_subtract(mesh->positions[corners[a]], mesh->positions[*corners]));
        for (int b = 0; b < a; b++)
            offset = fs_add_scaled(offset, 4 * place->weights[a] * place->weights[b],
                                   fs_edge_bulge(mesh, corners[a], corners[b],
                                                 fs_middle_node(mesh, corners[a], corners[b])));
    }
    return fs_add(mesh->positions[*corners], offset);
}

// Gauss-Newton steps to the point of a patch, or of its continuation, that is nearest to a target.
// Returns false if that lies too far outside for the polynomial to be trusted.
static bool approach(const fs_surface_patch *patch, fs_vector3 target, double w[3])
{
    const double h = DIFFERENCE;
    for (int step = 0; step < STEPS; step++) {
        const fs_vector3 here = fs_patch_position(patch, w), miss = fs_subtract(target, here),
                         u = fs_subtract(
                             fs_patch_position(patch, (double[]){w[0] - h, w[1] + h, w[2]}), here),
                         v = fs_subtract(
                             fs_patch_position(patch, (double[]){w[0] - h, w[1], w[2] + h}), here),
                         normal = fs_cross(u, v);
        w[1] += h * fs_dot(fs_cross(miss, v), normal) / fs_dot(normal, normal);
        w[2] += h * fs_dot(fs_cross(u, miss), normal) / fs_dot(normal, normal);
        w[0] = 1 - w[1] - w[2];
        if (!(fmin(w[0], fmin(w[1], w[2])) > -FARTHEST_OUTSIDE))
            return false;
    }
    return true;
}

bool fs_surface_reaches(const fs_first_mesh *first, fs_index corner, fs_vector3 shift)
{
    const fs_mesh *mesh = first->mesh;
    const fs_lists *around = &first->corner_patches;
    for (fs_index k = around->start[corner]; k < around->start[corner + 1]; k++) {
        const fs_index *own = first->patch_corners.items + 3 * (size_t)around->items[k];
        bool is_curved = false;
        for (int a = 0; a < 3; a++) {
            const fs_index from = own[a], to = own[(a + 1) % 3];
            is_curved |= fs_length(fs_edge_bulge(mesh, from, to, fs_middle_node(mesh, from, to))) >
                         fs_default_tolerance(mesh);
        }
        double weights[3] = {own[0] == corner, own[1] == corner, own[2] == corner};
        if (is_curved && !approach(&first->patches[around->items[k]],
                                   fs_add(mesh->positions[corner], shift), weights))
            return false;
    }
    return true;
}

// The nearest point on that edge of a patch which holds `w`, or on its continuation.
static fs_vector3 project_on_edge(const fs_surface_patch *patch, fs_vector3 target, double w[3])
{
    const int opposite = w[0] == 0   ? 0
                         : w[1] == 0 ? 1
                                     : 2,
              from = (opposite + 1) % 3, to = (opposite + 2) % 3;
    fs_vector3 here = target;
    for (int step = 0; step < STEPS; step++) {
        here = fs_patch_position(patch, w);
        w[from] -= DIFFERENCE;
        w[to] += DIFFERENCE;
        const fs_vector3 tangent = fs_subtract(fs_patch_position(patch, w), here);
        w[to] += DIFFERENCE *
                 (fs_dot(fs_subtract(target, here), tangent) / fs_dot(tangent, tangent) - 1);
        w[from] = 1 - w[to];
    }
    return here;
}

// A point moves with its corners, and then back onto its curve or surface.
static fs_vector3 shifted_position(const fs_first_mesh *first, const fs_recut_plan *plan,
                                   const fs_first_place *place)
{
    fs_vector3 shift = {0};
    for (int a = 0; a < place->count; a++)
        shift = fs_add_scaled(shift, place->weights[a], plan->shifts[place->corners[a]]);
    const fs_vector3 moved = fs_add(fs_position_of_place(first, place), shift);
    double w[3];
    const fs_surface_patch *patch =
        place->count > 1 && fs_dot(shift, shift) > 0 ? fs_patch_at(first, place, w) : NULL;
    if (patch && place->count == 2 && !fs_edge_is_inside_face(first, place, patch->cad_face))
        return project_on_edge(patch, moved, w);
    if (!patch || !approach(patch, moved, w))
        return moved;
    const fs_vector3 normal = fs_patch_normal(patch, w);
    return fs_add_scaled(moved, fs_dot(fs_subtract(fs_patch_position(patch, w), moved), normal),
                         normal);
}

static fs_status bisect(const fs_mesh *mesh, const fs_recut_plan *plan, fs_mesh *cut,
                        fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_index edge_count = mesh->node_count - mesh->corner_count;
    bool *must_part = FS_NEW(&scratch, bool, edge_count);
    FS_CHECK_MEMORY(&scratch, error);
    for (fs_index edge = 0; edge < edge_count; edge++)
        must_part[edge] = plan->cuts[edge] > 0;
    return fs_bisect(&(fs_bisection){mesh, .must_part = must_part}, cut, NULL, error);
}

// Bisection gives the right topology wherever on its edge a new corner lies.
static void slide_to_cuts(const fs_mesh *mesh, const fs_recut_plan *plan, fs_mesh *cut)
{
    for (fs_first_place *place = cut->first_places; place < cut->first_places + cut->corner_count;
         place++) {
        if (place->count != 2)
            continue;
        const double share = plan->cuts[fs_middle_node(mesh, place->corners[0], place->corners[1]) -
                                        mesh->corner_count];
        if (share > 0) {
            place->weights[0] = 1 - share;
            place->weights[1] = share;
        }
    }
}

static fs_first_place place_in_face(const fs_mesh *mesh, const fs_index corners[3], double u,
                                    double v)
{
    const double weights[3] = {1 - u - v, u, v};
    fs_first_place place = {0};
    for (int a = 0; a < 3; a++)
        fs_add_place(&place, weights[a], &mesh->first_places[corners[a]]);
    return place;
}

// The old patch under a face, or NULL. An inner face counts from one side.
static const fs_surface_patch *patch_under(const fs_mesh *cut, fs_face face, fs_index corners[])
{
    if (cut->neighbours[face.element][face.side] > face.element)
        return NULL;
    fs_face_corners(cut, face, corners);
    const fs_first_place middle = place_in_face(cut, corners, 0.25, 0.25);
    double weights[3];
    return fs_patch_at(cut->first, &middle, weights);
}

// `part` is a triangle of the face, as in FS_QUARTER_CORNERS.
static void sample_patch(const fs_mesh *cut, const fs_recut_plan *plan, const fs_index corners[3],
                         const int part[3][2], fs_surface_patch *patch)
{
    enum { N = FS_PATCH_DEGREE };
    for (int k = 0; k <= N; k++)
        for (int j = 0; j + k <= N; j++) {
            double at[2];
            for (int i = 0; i < 2; i++)
                at[i] = ((N - j - k) * part[0][i] + j * part[1][i] + k * part[2][i]) / (4.0 * N);
            const fs_first_place place = place_in_face(cut, corners, at[0], at[1]);
            patch->points[fs_patch_point(j, k)] = shifted_position(cut->first, plan, &place);
        }
}

static fs_status divide_patches(const fs_recut_plan *plan, fs_mesh *cut, fs_error *error)
{
    static const int WHOLE[3][2] = {{0, 0}, {4, 0}, {0, 4}};
    fs_index corners[FS_MAX_FACE_CORNERS], count = 0;
    for (fs_index k = 0; k < 4 * cut->element_count; k++)
        count += patch_under(cut, (fs_face){k / 4, k % 4}, corners) != NULL;
    cut->patches = FS_NEW(&cut->pool, fs_surface_patch, count);
    FS_CHECK_MEMORY(&cut->pool, error);
    for (fs_index k = 0; k < 4 * cut->element_count; k++) {
        const fs_surface_patch *old = patch_under(cut, (fs_face){k / 4, k % 4}, corners);
        if (!old)
            continue;
        fs_surface_patch *patch = &cut->patches[cut->patch_count++],
                         *quarters = old->quarters ? FS_NEW(&cut->pool, fs_surface_patch, 4) : NULL;
        FS_CHECK_MEMORY(&cut->pool, error);
        *patch = *old;
        patch->quarters = quarters;
        for (int a = 0; a < 3; a++)
            patch->corner_ids[a] = cut->node_ids[corners[a]];
        sample_patch(cut, plan, corners, WHOLE, patch);
        for (int q = 0; quarters && q < 4; q++)
            sample_patch(cut, plan, corners, FS_QUARTER_CORNERS[q], &quarters[q]);
    }
    return FS_OK;
}

static fs_status make_parts(const fs_first_mesh *first, const fs_recut_plan *plan, fs_mesh *cut,
                            fs_error *error)
{
    FS_TRY(bisect(first->mesh, plan, cut, error));
    cut->first = first;
    FS_TRY(fs_inherit(cut, error));
    slide_to_cuts(first->mesh, plan, cut);
#pragma omp parallel for
    for (fs_index node = 0; node < cut->node_count; node++) {
        const fs_first_place place = fs_first_place_of(cut, node);
        cut->positions[node] = shifted_position(first, plan, &place);
    }
    return FS_OK;
}

// Against the volume that the part would have if its parent were straight.
static bool is_flattened(const fs_recut_plan *plan, const fs_mesh *cut, fs_index part)
{
    static const double LEAST_VOLUME = 0.3;
    fs_vector3 x[4] = {{0}};
    for (int a = 0; a < 4; a++) {
        const fs_first_place *place = &cut->first_places[fs_element_nodes(cut, part)[a]];
        for (int k = 0; k < place->count; k++)
            x[a] = fs_add_scaled(x[a], place->weights[k],
                                 fs_add(cut->first->mesh->positions[place->corners[k]],
                                        plan->shifts[place->corners[k]]));
    }
    return fs_corner_volume(cut, part) < LEAST_VOLUME * fs_tetrahedron_volume(x);
}

fs_status fs_find_flattened(const fs_first_mesh *first, const fs_recut_plan *plan, bool is_parent[],
                            fs_error *error)
{
    fs_mesh trial = {0};
    const fs_status status = make_parts(first, plan, &trial, error);
    for (fs_index part = 0; status == FS_OK && part < trial.element_count; part++)
        is_parent[trial.first_elements[part]] |= is_flattened(plan, &trial, part);
    fs_pool_release(&trial.pool);
    return status;
}

fs_status fs_recut(const fs_first_mesh *first, const fs_recut_plan *plan, fs_mesh *cut,
                   fs_error *error)
{
    FS_TRY(make_parts(first, plan, cut, error));
    fs_warnings repeated = {0}; // the old mesh has given them
    const fs_status prepared = fs_mesh_prepare(cut, 2, &repeated, error);
    fs_pool_release(&repeated.pool);
    FS_TRY(prepared);
    FS_TRY(divide_patches(plan, cut, error));
    cut->first = NULL;
    cut->first_places = NULL;
    cut->first_elements = NULL;
    return FS_OK;
}
