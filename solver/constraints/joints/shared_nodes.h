// Bodies that are bonded by the nodes that they share.
//
// A load case's `joint_loads` hold each body's own part of the load on such a node, in the order of
// the items of `bodies_at_shared`. A load that nobody counts there is divided by the stresses.
#pragma once

#include "solver/constraints/joints/joints.h"
#include "solver/fem/gather.h"
#include "solver/model/step.h"

// Lists the shared nodes, and adds the bonded joints.
fs_status fs_find_shared_nodes(fs_model *model, fs_error *error);

static inline fs_index fs_joint_load_count(const fs_model *model)
{
    const fs_lists *bodies = model->joints ? &model->joints->bodies_at_shared : NULL;
    return bodies && bodies->start ? bodies->start[bodies->count] : 0;
}

// The place of a body at a node in `joint_loads`; -1 unless it shares that node.
fs_index fs_find_load_of_body(const fs_joints *joints, fs_index body, fs_index node);

static inline fs_index fs_find_joint_load(const fs_joints *joints, fs_index element, fs_index node)
{
    return fs_find_load_of_body(joints, joints->bodies.of_elements[element], node);
}

// A force that a load puts on a node of this element.
void fs_count_load_in_joints(fs_step *step, fs_index element, fs_index node, fs_vector3 force);

// Adds the elements' forces on shared nodes to an array like `joint_loads`, which may be NULL.
void fs_sum_on_shared_nodes(const fs_model *model, fs_element_forces *forces_of,
                            const void *context, fs_vector3 sums[]);

// The bodies at one shared node, and the faces of their elements that meet there.
typedef struct {
    fs_index node;
    int body_count;
    const fs_index *bodies;
    int face_count;
    struct fs_junction_face {
        fs_face face;
        int place;      // of the node in the face
        int own, other; // among the bodies; the other is -1 at the outside
    } * faces;
    // For each two bodies, the area of the faces between them. Those that only hinge on the rest
    // have 1 with the first body, so that all are connected.
    double *weights;
    int *roots; // work space
} fs_junction;

// With room for any of the model's.
fs_status fs_junction_create(fs_pool *pool, const fs_model *model, fs_junction *junction,
                             fs_error *error);

// `shared` counts among the shared nodes.
void fs_examine_junction(const fs_model *model, fs_index shared, fs_junction *junction);
