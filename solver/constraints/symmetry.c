#include "solver/constraints/symmetry.h"

#include "mesh/surface/normals.h"
#include "mesh/topology.h"
#include "solver/constraints/cut_couplings.h"
#include "solver/model/references.h"

#include <stdlib.h>

// Faces that are curved or inside the part are left for fs_apply_supports to refuse.
static fs_status add_planes(fs_model *model, const fs_entry *entry, int support,
                            fs_plane_list *planes, fs_warnings *warnings, fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_mesh *mesh = model->mesh;
    fs_selection selection;
    fs_face_normals *normals;
    FS_TRY(fs_select(&scratch, mesh, &entry->region, FS_SELECT_NODES_EDGES_FACES, &selection,
                     warnings, error));
    fs_keep_outer_faces(mesh, &selection);
    if (selection.face_count == 0)
        return FS_OK;
    FS_TRY(fs_find_normals(&scratch, mesh, &selection, &normals, error));
    for (fs_index i = 0, nodes[FS_MAX_FACE_NODES]; i < selection.face_count; i++) {
        fs_face_nodes(mesh, selection.faces[i], nodes);
        const fs_symmetry_plane plane = {entry->name, support, mesh->positions[nodes[0]],
                                         normals[i].at_nodes[0]};
        bool is_new = normals[i].is_flat;
        for (size_t k = planes->count; is_new && k-- > 0;)
            is_new = !fs_plane_has_face(mesh, &planes->items[k], plane.point, plane.normal);
        if (is_new)
            FS_APPEND(&model->pool, error, *planes, plane);
    }
    return FS_OK;
}

// By support, then from x to z, so that the order does not depend on the mesh's numbering.
static int compare_planes(const void *left, const void *right)
{
    const fs_symmetry_plane *a = left, *b = right;
    if (a->support != b->support)
        return a->support - b->support;
    const fs_vector3 weights = {4, 2, 1};
    double difference = 0;
    for (int axis = 0; axis < 3; axis++)
        difference += fs_component(weights, axis) *
                      (fabs(fs_component(b->normal, axis)) - fabs(fs_component(a->normal, axis)));
    return (difference > 0) - (difference < 0);
}

static void number_planes(fs_pool *pool, fs_plane_list planes)
{
    for (size_t first = 0, end = 0; first < planes.count; first = end) {
        while (end < planes.count && planes.items[end].support == planes.items[first].support)
            end++;
        for (size_t i = first; end - first > 1 && i < end; i++)
            planes.items[i].name =
                fs_format(pool, "%s, plane %zu", planes.items[i].name, i - first + 1);
    }
}

static const fs_symmetry_plane *find_skew(fs_plane_list planes, const fs_symmetry_plane *plane)
{
    for (const fs_symmetry_plane *other = planes.items; other < planes.items + planes.count;
         other++)
        if (other != plane && fabs(fs_dot(other->normal, plane->normal)) > FS_MIRROR_TILT)
            return other;
    return NULL;
}

static bool bounds_mesh(const fs_mesh *mesh, const fs_symmetry_plane *plane)
{
    for (fs_index node = 0; node < mesh->corner_count; node++)
        if (fs_dot(fs_subtract(mesh->positions[node], plane->point), plane->normal) > 0 &&
            fs_height_over_plane(mesh, plane, mesh->positions[node]) > 1)
            return false;
    return true;
}

// Gram-Schmidt on the mirrors' normals, then on the axes of coordinates.
static void find_axes(fs_symmetry *symmetry)
{
    for (int count = 0, next = 0; count < 3; next++) {
        fs_vector3 rest = next < symmetry->mirror_count ? symmetry->mirrors[next].normal
                                                        : fs_axis(next - symmetry->mirror_count);
        for (int k = 0; k < count; k++)
            rest = fs_add_scaled(rest, -fs_dot(rest, symmetry->axes[k]), symmetry->axes[k]);
        if (fs_length(rest) > 0.5)
            symmetry->axes[count++] = fs_unit(rest);
    }
}

bool fs_is_square_to_mirrors(const fs_symmetry *symmetry, fs_vector3 normal)
{
    bool is_square = true;
    for (int i = 0; i < symmetry->mirror_count; i++)
        is_square &= fabs(fs_dot(symmetry->mirrors[i].normal, normal)) <= FS_MIRROR_TILT;
    return is_square;
}

void fs_add_mirror(fs_symmetry *symmetry, fs_symmetry_plane plane)
{
    symmetry->mirrors[symmetry->mirror_count++] = plane;
    find_axes(symmetry);
}

static void choose_mirrors(const fs_mesh *mesh, fs_plane_list planes, fs_symmetry *symmetry)
{
    for (const fs_symmetry_plane *plane = planes.items; plane < planes.items + planes.count;
         plane++) {
        const fs_symmetry_plane *skew = find_skew(planes, plane);
        if (!skew && bounds_mesh(mesh, plane)) {
            symmetry->mirrors[symmetry->mirror_count++] = *plane;
        } else if (!symmetry->stray) {
            symmetry->stray = plane;
            symmetry->skew = skew;
        }
    }
    find_axes(symmetry);
}

static int count_symmetry_supports(const fs_description *description)
{
    int count = 0;
    for (int i = 0; i < description->support_count; i++)
        count += description->supports[i].kind == FS_SUPPORT_SYMMETRY;
    return count;
}

bool fs_has_new_mirrors(const fs_description *description, const fs_model *model)
{
    return count_symmetry_supports(description) !=
           (model->symmetry ? model->symmetry->support_count : 0);
}

fs_status fs_find_symmetry(const fs_description *description, fs_model *model,
                           fs_warnings *warnings, fs_error *error)
{
    fs_plane_list planes = {0};
    for (int i = 0; i < description->support_count; i++) {
        const fs_support_entry *support = &description->supports[i];
        if (support->kind == FS_SUPPORT_SYMMETRY && fs_named_reference(model, &support->entry) < 0)
            FS_TRY(add_planes(model, &support->entry, i, &planes, warnings, error));
    }
    if (planes.count == 0)
        return FS_OK;
    qsort(planes.items, planes.count, sizeof *planes.items, compare_planes);
    number_planes(&model->pool, planes);
    fs_symmetry *symmetry = FS_NEW(&model->pool, fs_symmetry, 1);
    FS_CHECK_MEMORY(&model->pool, error);
    symmetry->support_count = count_symmetry_supports(description);
    choose_mirrors(model->mesh, planes, symmetry);
    model->symmetry = symmetry;
    return description->coupling_count > 0 ? fs_renew_couplings(description, model, warnings, error)
                                           : FS_OK;
}
