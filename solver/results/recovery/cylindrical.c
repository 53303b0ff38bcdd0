#include "solver/results/recovery/cylindrical.h"

// As a share of the part's diagonal. Nearer than this, rounding would choose the direction.
static const double ON_AXIS = 1e-9;

static fs_vector3 part_across(fs_vector3 vector, fs_vector3 direction)
{
    return fs_add_scaled(vector, -fs_dot(vector, direction), direction);
}

fs_cylindrical_frame fs_cylindrical_frame_at(const fs_mesh *mesh, const fs_cylinder_axis *axis,
                                             fs_vector3 position)
{
    const fs_vector3 axial = axis->direction;
    fs_vector3 outward = part_across(fs_subtract(position, axis->point), axial);
    if (fs_length(outward) <= ON_AXIS * fs_length(fs_subtract(mesh->upper, mesh->lower)))
        outward = fs_axis(fabs(axial.x) < 0.9 ? 0 : 1);
    const fs_vector3 around = fs_cross(axial, outward),
                     tangential = fs_scale(1 / fs_length(around), around);
    return (fs_cylindrical_frame){fs_cross(tangential, axial), tangential, axial};
}

fs_vector3 fs_cylindrical_vector(const fs_cylindrical_frame *frame, fs_vector3 vector)
{
    return (fs_vector3){fs_dot(frame->radial, vector), fs_dot(frame->tangential, vector),
                        fs_dot(frame->axial, vector)};
}

fs_stress fs_cylindrical_stress(const fs_cylindrical_frame *frame, const fs_stress *stress)
{
    const fs_vector3 r = fs_cylindrical_vector(frame, fs_traction(stress, frame->radial)),
                     t = fs_cylindrical_vector(frame, fs_traction(stress, frame->tangential)),
                     z = fs_cylindrical_vector(frame, fs_traction(stress, frame->axial));
    return (fs_stress){{r.x, t.y, z.z, r.y, t.z, r.z}};
}
