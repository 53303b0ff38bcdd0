// Nodes that a support or a foundation keeps on a curved surface. Their reactions turn as they
// slide.
#pragma once

#include "base/lists.h"
#include "mesh/read/growing.h"
#include "mesh/surface/curvature.h"

enum { FS_RIGID_SUPPORT = -1 };

typedef struct fs_curved_support {
    fs_index node;
    fs_curvature curvature;

    // Of a rigid support. The reaction at the node is a sum over its prescribed directions, which
    // need not be square to each other; the product with this vector gives the part along the
    // normal.
    fs_vector3 dual_normal;

    fs_index spring; // among the model's spring elements, or FS_RIGID_SUPPORT
    int place;       // of the node in that

    // Of a rigid support: its direction, and if that is around an axis, the node's radius.
    fs_vector3 normal, radius;
} fs_curved_support;

typedef FS_GROWING(fs_curved_support) fs_curved_support_list;
