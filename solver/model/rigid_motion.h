// Small rigid motions of a model's nodes.
#pragma once

#include "solver/model/references.h"

// What a rigid motion about the centre gives any of the model's nodes.
static inline fs_vector3 fs_motion_of_node(const fs_model *model, fs_body_motion motion,
                                           fs_vector3 centre, fs_index node)
{
    if (fs_is_rotation_node(model, node))
        return fs_scale(fs_node_unit(model, node), motion.angular);
    return fs_add(motion.linear,
                  fs_cross(motion.angular, fs_subtract(fs_model_position(model, node), centre)));
}
