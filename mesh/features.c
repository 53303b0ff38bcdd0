#include "mesh/features.h"

#include "mesh/locate.h"
#include "mesh/measure.h"
#include "mesh/select/edge_side.h"
#include "mesh/select/place.h"
#include "mesh/select/smooth_face.h"
#include "mesh/topology.h"

#include <stdlib.h>

enum { MOST_TRIALS = 16 };

static const fs_extent NOWHERE = {
    0, {INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};

static void enclose(const fs_mesh *mesh, const fs_index nodes[], int count, fs_extent *extent)
{
    for (int a = 0; a < count; a++) {
        const fs_vector3 x = mesh->positions[nodes[a]], low = extent->lower, high = extent->upper;
        extent->lower = (fs_vector3){FS_MIN(low.x, x.x), FS_MIN(low.y, x.y), FS_MIN(low.z, x.z)};
        extent->upper = (fs_vector3){FS_MAX(high.x, x.x), FS_MAX(high.y, x.y), FS_MAX(high.z, x.z)};
    }
}

static void add_face(const fs_mesh *mesh, fs_face face, fs_extent *extent)
{
    fs_index nodes[FS_MAX_FACE_NODES];
    enclose(mesh, nodes, fs_face_nodes(mesh, face, nodes), extent);
    extent->size += fs_face_area(mesh, face);
}

static fs_extent measure_group(const fs_mesh *mesh, const fs_group *group)
{
    fs_extent extent = NOWHERE;
    for (fs_index k = 0; k < group->count; k++) {
        fs_face face;
        if (group->dimension == 3) {
            enclose(mesh, fs_element_nodes(mesh, group->members[k]),
                    fs_element_type_of(mesh, group->members[k])->node_count, &extent);
            extent.size += fs_element_volume(mesh, group->members[k]);
        } else if (group->dimension == 2 &&
                   fs_find_faces(mesh, group->members + fs_group_width(group) * (size_t)k, &face,
                                 1) > 0) {
            add_face(mesh, face, &extent);
        }
    }
    return extent;
}

// The outer faces of the mesh on one face of the geometry.
typedef struct {
    const fs_face *faces;
    fs_index count;
    fs_extent extent;
} patch;

static int by_falling_area(const void *first, const void *second)
{
    const patch *a = first, *b = second;
    if (a->extent.size != b->extent.size)
        return a->extent.size < b->extent.size ? 1 : -1;
    return (a->faces > b->faces) - (a->faces < b->faces);
}

static fs_status find_patches(fs_pool *pool, const fs_mesh *mesh, patch **patches, fs_index *count,
                              fs_error *error)
{
    const fs_index outer_count = fs_outer_face_count(mesh);
    fs_face *faces = FS_NEW(pool, fs_face, outer_count);
    bool *is_last = FS_NEW(pool, bool, outer_count);
    uint8_t *reached = FS_NEW(pool, uint8_t, mesh->element_count);
    *patches = FS_NEW(pool, patch, outer_count);
    FS_CHECK_MEMORY(pool, error);
    fs_index end = 0;
    for (fs_index element = 0; element < mesh->element_count; element++)
        for (int side = 0; side < FS_MAX_SIDES; side++) {
            if (mesh->neighbours[element][side] >= 0 || reached[element] >> side & 1)
                continue;
            faces[end] = (fs_face){element, side};
            const fs_index smooth_count = fs_spread_over_smooth_face(mesh, faces + end, reached);
            FS_TRY(fs_divide_smooth_face(mesh, faces + end, smooth_count, is_last + end, error));
            end += smooth_count;
        }
    *count = 0;
    for (fs_index k = 0; k < end; k++) {
        if (k == 0 || is_last[k - 1])
            (*patches)[(*count)++] = (patch){faces + k, 0, NOWHERE};
        patch *found = &(*patches)[*count - 1];
        found->count++;
        add_face(mesh, faces[k], &found->extent);
    }
    qsort(*patches, (size_t)*count, sizeof **patches, by_falling_area);
    return FS_OK;
}

// Its centre is well away from the patch's border.
static fs_face largest_face(const fs_mesh *mesh, const patch *whole)
{
    fs_face largest = whole->faces[0];
    double largest_area = 0;
    for (fs_index k = 0; k < whole->count; k++) {
        const double area =
            fs_length(fs_face_normal(mesh, whole->faces[k], fs_face_centre(mesh, whole->faces[k])));
        if (area > largest_area) {
            largest = whole->faces[k];
            largest_area = area;
        }
    }
    return largest;
}

// To the power of ten at or below `step`.
static double round_to(double value, double step)
{
    const double exponent = floor(log10(step)), scale = pow(10, fabs(exponent));
    return (exponent < 0 ? round(value * scale) / scale : round(value / scale) * scale) + 0.0;
}

// Takes the face's centre, with each coordinate rounded to a share of the face's span along its
// axis, if the other faces are clearly farther from it.
static void try_point(const fs_mesh *mesh, const uint8_t *own_sides, fs_face face, double share,
                      fs_smooth_face *listed)
{
    fs_index nodes[FS_MAX_FACE_NODES];
    fs_vector3 tangents[2];
    fs_extent box = NOWHERE;
    enclose(mesh, nodes, fs_face_nodes(mesh, face, nodes), &box);
    const fs_vector3 span = fs_scale(share, fs_subtract(box.upper, box.lower));
    const fs_vector3 centre =
        fs_add(mesh->positions[nodes[0]],
               fs_face_map_at(mesh, face, fs_face_centre(mesh, face), tangents));
    const double least = 1e-3 * fs_length(span);
    listed->point = (fs_vector3){round_to(centre.x, fmax(span.x, least)),
                                 round_to(centre.y, fmax(span.y, least)),
                                 round_to(centre.z, fmax(span.z, least))};
    listed->normal = fs_middle_normal(mesh, face);
    listed->has_point =
        fs_locate_on_surface(mesh, listed->point, own_sides).distance >
        2 * (fs_length(fs_subtract(listed->point, centre)) + fs_default_tolerance(mesh));
}

// `own_sides` is all zero before and after.
static fs_smooth_face describe_patch(const fs_mesh *mesh, const patch *whole, uint8_t *own_sides)
{
    fs_smooth_face listed = {whole->extent, .is_flat = true};
    for (fs_index k = 0; k < whole->count; k++)
        own_sides[whole->faces[k].element] |= (uint8_t)(1 << whole->faces[k].side);
    try_point(mesh, own_sides, largest_face(mesh, whole), 1e-2, &listed);
    // Failing that, the wall is thin or another body lies against it.
    const fs_index trials = FS_MIN(whole->count, MOST_TRIALS);
    for (fs_index k = 0; k < trials && !listed.has_point; k++) {
        const fs_face face = whole->faces[(int64_t)k * (whole->count - 1) / FS_MAX(trials - 1, 1)];
        try_point(mesh, own_sides, face, 1e-5, &listed);
    }
    for (fs_index k = 0; k < whole->count; k++) {
        const fs_vector3 normal = fs_middle_normal(mesh, whole->faces[k]);
        listed.is_flat &= fs_length(fs_subtract(normal, listed.normal)) < 1e-4;
        own_sides[whole->faces[k].element] = 0;
    }
    return listed;
}

fs_status fs_find_features(fs_pool *pool, const fs_mesh *mesh, fs_features *features,
                           fs_error *error)
{
    FS_SCRATCH(scratch);
    uint8_t *own_sides = FS_NEW(&scratch, uint8_t, mesh->element_count);
    FS_CHECK_MEMORY(&scratch, error);
    features->faces = FS_NEW(pool, fs_smooth_face, FS_MOST_LISTED_FACES);
    features->groups = FS_NEW(pool, fs_extent, mesh->group_count);
    FS_CHECK_MEMORY(pool, error);

    patch *patches;
    FS_TRY(find_patches(&scratch, mesh, &patches, &features->face_count, error));
    features->listed_count = FS_MIN(features->face_count, FS_MOST_LISTED_FACES);
    for (int i = 0; i < features->listed_count; i++)
        features->faces[i] = describe_patch(mesh, &patches[i], own_sides);
#pragma omp parallel for schedule(dynamic)
    for (int i = 0; i < mesh->group_count; i++)
        features->groups[i] = measure_group(mesh, &mesh->groups[i]);
    return FS_OK;
}
