#include "solver/model/mirrors.h"

#include "base/numeric/symmetric.h"

// Rounded coordinates may move a point off a plane by this share of the mesh's diagonal.
static const double OFFSET = 1e-5;

double fs_height_over_plane(const fs_mesh *mesh, const fs_symmetry_plane *plane, fs_vector3 point)
{
    const fs_vector3 away = fs_subtract(point, plane->point);
    const double diagonal = fs_length(fs_subtract(mesh->upper, mesh->lower));
    const bool is_exact = fs_length(fs_cross(plane->normal, fs_axis(0))) == 0 ||
                          fs_length(fs_cross(plane->normal, fs_axis(1))) == 0 ||
                          fs_length(fs_cross(plane->normal, fs_axis(2))) == 0;
    return fs_dot(away, plane->normal) /
           (OFFSET * diagonal + (is_exact ? 0 : FS_MIRROR_TILT / 10 * fs_length(away)));
}

bool fs_plane_has_face(const fs_mesh *mesh, const fs_symmetry_plane *plane, fs_vector3 point,
                       fs_vector3 normal)
{
    return fs_length(fs_subtract(normal, plane->normal)) <= FS_MIRROR_TILT &&
           fabs(fs_height_over_plane(mesh, plane, point)) <= 1;
}

unsigned fs_mirrors_through(const fs_model *model, fs_vector3 point)
{
    unsigned mirrors = 0;
    for (int i = 0; i < fs_mirror_count(model); i++)
        if (fabs(fs_height_over_plane(model->mesh, &model->symmetry->mirrors[i], point)) <= 1)
            mirrors |= 1U << i;
    return mirrors;
}

int fs_guessed_mirror(const fs_model *model, int support, fs_index node, fs_vector3 direction)
{
    for (int i = 0; i < fs_mirror_count(model) && node < model->mesh->node_count; i++) {
        const fs_symmetry_plane *mirror = &model->symmetry->mirrors[i];
        if (mirror->rollers && support >= 0 && mirror->rollers[support] &&
            fs_length(fs_cross(direction, mirror->normal)) <= FS_MIRROR_TILT &&
            fs_mirrors_through(model, model->mesh->positions[node]) >> i & 1)
            return i;
    }
    return -1;
}

int fs_mirror_of_face(const fs_model *model, fs_vector3 point, fs_vector3 normal)
{
    for (int i = 0; i < fs_mirror_count(model); i++)
        if (fs_plane_has_face(model->mesh, &model->symmetry->mirrors[i], point, normal))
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
