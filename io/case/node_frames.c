#include "io/case/node_frames.h"

#include "mesh/surface/curvature.h"

// A constant radius keeps a node on a cylinder or a sphere, and a constant polar angle on a cone.
fs_nodal_value fs_value_moved_to(fs_nodal_value value, fs_vector3 position)
{
    const fs_frame *frame = value.frame;
    if (!frame)
        return value;
    fs_vector3 axes[3];
    fs_frame_axes_at(frame, position, axes);
    const fs_vector3 z = frame->axes[2];
    value.direction = axes[value.axis];
    if (value.is_rotation)
        return value;
    if (frame->kind != FS_RECTANGULAR && value.axis == 0) {
        value.straight = frame->kind == FS_CYLINDRICAL ? z : (fs_vector3){0};
        value.curvature = fs_curvature_about(frame->origin, value.straight, position);
    } else if (frame->kind == FS_SPHERICAL && value.axis == 1) {
        value.straight = axes[0];
        value.curvature = fs_dot(axes[0], z) * fs_curvature_about(frame->origin, z, position);
    }
    return value;
}
