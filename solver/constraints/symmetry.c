#include "solver/constraints/symmetry.h"

#include "base/numeric/symmetric.h"
#include "mesh/surface/normals.h"
#include "mesh/topology.h"
#include "solver/constraints/cut_couplings.h"
#include "solver/model/references.h"

#include <stdlib.h>

// What rounded coordinates may do: tilt a plane by this angle, and move a point off it by this
// share of the mesh's diagonal.
static const double TILT = 1e-3, OFFSET = 1e-5;

// In units of what rounding may do, and positive on the side without mesh.
static double height_over(const fs_mesh *mesh, const fs_symmetry_plane *plane, fs_vector3 point)
{
    const fs_vector3 away = fs_subtract(point, plane->point);
    const double diagonal = fs_length(fs_subtract(mesh->upper, mesh->lower));
    const bool is_exact = fs_length(fs_cross(plane->normal, fs_axis(0))) == 0 ||
                          fs_length(fs_cross(plane->normal, fs_axis(1))) == 0 ||
                          fs_length(fs_cross(plane->normal, fs_axis(2))) == 0;
    return fs_dot(away, plane->normal) /
           (OFFSET * diagonal + (is_exact ? 0 : TILT / 10 * fs_length(away)));
}

static bool has_face(const fs_mesh *mesh, const fs_symmetry_plane *plane, fs_vector3 point,
                     fs_vector3 normal)
{
    return fs_length(fs_subtract(normal, plane->normal)) <= TILT &&
           fabs(height_over(mesh, plane, point)) <= 1;
}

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
    for (fs_index i = 0, nodes[6]; i < selection.face_count; i++) {
        fs_face_nodes(mesh, selection.faces[i], nodes);
        const fs_symmetry_plane plane = {entry->name, support, mesh->positions[nodes[0]],
                                         normals[i].at_nodes[0]};
        bool is_new = normals[i].is_flat;
        for (size_t k = planes->count; is_new && k-- > 0;)
            is_new = !has_face(mesh, &planes->items[k], plane.point, plane.normal);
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
        if (other != plane && fabs(fs_dot(other->normal, plane->normal)) > TILT)
            return other;
    return NULL;
}

static bool bounds_mesh(const fs_mesh *mesh, const fs_symmetry_plane *plane)
{
    for (fs_index node = 0; node < mesh->corner_count; node++)
        if (fs_dot(fs_subtract(mesh->positions[node], plane->point), plane->normal) > 0 &&
            height_over(mesh, plane, mesh->positions[node]) > 1)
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
        is_square &= fabs(fs_dot(symmetry->mirrors[i].normal, normal)) <= TILT;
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

fs_status fs_find_symmetry(const fs_description *description, fs_model *model,
                           fs_warnings *warnings, fs_error *error)
{
    int support_count = 0;
    for (int i = 0; i < description->support_count; i++)
        support_count += description->supports[i].kind == FS_SUPPORT_SYMMETRY;
    if (support_count == (model->symmetry ? model->symmetry->support_count : 0))
        return FS_OK;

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
    symmetry->support_count = support_count;
    choose_mirrors(model->mesh, planes, symmetry);
    model->symmetry = symmetry;
    return description->coupling_count > 0 ? fs_renew_couplings(description, model, warnings, error)
                                           : FS_OK;
}

unsigned fs_mirrors_through(const fs_model *model, fs_vector3 point)
{
    unsigned mirrors = 0;
    for (int i = 0; i < fs_mirror_count(model); i++)
        if (fabs(height_over(model->mesh, &model->symmetry->mirrors[i], point)) <= 1)
            mirrors |= 1U << i;
    return mirrors;
}

int fs_guessed_mirror(const fs_model *model, int support, fs_index node, fs_vector3 direction)
{
    for (int i = 0; i < fs_mirror_count(model) && node < model->mesh->node_count; i++) {
        const fs_symmetry_plane *mirror = &model->symmetry->mirrors[i];
        if (mirror->rollers && support >= 0 && mirror->rollers[support] &&
            fs_length(fs_cross(direction, mirror->normal)) <= TILT &&
            fs_mirrors_through(model, model->mesh->positions[node]) >> i & 1)
            return i;
    }
    return -1;
}

int fs_mirror_of_face(const fs_model *model, fs_vector3 point, fs_vector3 normal)
{
    for (int i = 0; i < fs_mirror_count(model); i++)
        if (has_face(model->mesh, &model->symmetry->mirrors[i], point, normal))
            return i;
    return -1;
}

fs_vector3 fs_onto_mirrors(const fs_model *model, unsigned mirrors, fs_vector3 point)
{
    for (int i = 0; i < fs_mirror_count(model); i++) {
        const fs_vector3 normal = model->symmetry->axes[i];
        const double height = fs_dot(fs_subtract(point, model->symmetry->mirrors[i].point), normal);
        if (mirrors >> i & 1)
            point = fs_add_scaled(point, -height, normal);
    }
    return point;
}

// A translation along an axis is antisymmetric about the mirror across that axis alone. A rotation
// about it is antisymmetric about all the others.
static fs_vector3 allowed_part(const fs_model *model, unsigned mirrors, bool is_rotation,
                               fs_vector3 vector)
{
    if (mirrors == 0)
        return vector;
    fs_vector3 allowed = {0};
    for (int k = 0; k < 3; k++) {
        const fs_vector3 axis = model->symmetry->axes[k];
        const unsigned family = is_rotation ? ~(1U << k) : 1U << k;
        if (((family ^ model->family) & mirrors) == 0)
            allowed = fs_add_scaled(allowed, fs_dot(vector, axis), axis);
    }
    return allowed;
}

fs_vector3 fs_allowed_translation(const fs_model *model, unsigned mirrors, fs_vector3 translation)
{
    return allowed_part(model, mirrors, false, translation);
}

fs_vector3 fs_allowed_rotation(const fs_model *model, unsigned mirrors, fs_vector3 rotation)
{
    return allowed_part(model, mirrors, true, rotation);
}

// A mirror with normal n turns the sign of the terms between n and the plane.
void fs_mirror_tensor(const fs_model *model, unsigned mirrors, fs_vector3 rows[3])
{
    for (int i = 0; i < fs_mirror_count(model); i++) {
        if (!(mirrors >> i & 1))
            continue;
        const fs_vector3 n = model->symmetry->axes[i], image = fs_rows_times(rows, n),
                         along = fs_add_scaled(image, -fs_dot(image, n), n);
        fs_add_dyad(rows, -1, n, along);
        fs_add_dyad(rows, -1, along, n);
    }
}

fs_body_motion fs_share_of_motion(const fs_model *model, fs_body_motion motion)
{
    const unsigned all = fs_family_count(model) - 1;
    const fs_vector3 centre = fs_onto_mirrors(model, all, (fs_vector3){0});
    const fs_vector3 rotation = fs_allowed_rotation(model, all, motion.angular),
                     at_centre = fs_allowed_translation(
                         model, all, fs_add(motion.linear, fs_cross(motion.angular, centre)));
    return (fs_body_motion){fs_subtract(at_centre, fs_cross(rotation, centre)), rotation};
}
