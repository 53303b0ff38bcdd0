// What a deck gives node by node and face by face. Everything is named by the deck's own ids.
//
// Nodes of solid elements have no rotations. Any other node that a coupling, an equation, a spring
// or a mass names becomes a reference point with six components, as does the centre of every
// coupling. Components of such a point that nothing acts on are fixed at zero.
#pragma once

#include "solver/model/coupling_entries.h"

typedef struct fs_frame fs_frame;

// A value along a direction at a node, or about it.
typedef struct {
    int64_t node;
    fs_vector3 direction; // of unit length, in global axes
    double value;         // a displacement, a force or a coefficient; or an angle or a moment
    bool is_rotation;
    double kept_share; // in a support: this much of the displacement in its preload is added

    // If the direction is that of a curved coordinate: the curvature of the surface on which that
    // is constant, and the direction in which it is straight. A support keeps its node on it.
    double curvature;
    fs_vector3 straight;

    // If the direction is an axis of a curved system: that, and which. Otherwise NULL.
    const fs_frame *frame;
    int axis;
} fs_nodal_value;

typedef struct {
    size_t count;
    const fs_nodal_value *items;
} fs_nodal_values;

// A pressure, or a traction along a direction. It is linear between the corners.
typedef struct {
    fs_face_id face;
    fs_vector3 direction; // zero for a pressure, of which a positive one pushes on the element
    double values[FS_MAX_FACE_CORNERS]; // at the corners, as `face` lists them
    const fs_frame *frame; // or NULL; with it, `direction` is along its axes at each point
} fs_face_load;

typedef struct {
    int64_t node;
    double value;
} fs_nodal_temperature;

// Of two values for one node the later holds.
typedef struct {
    size_t count;
    const fs_nodal_temperature *items;
    double elsewhere; // at nodes that are not listed; NAN refuses those whose material expands
    size_t linear_count;
    const int64_t *linear; // the elements in which it is linear between the corners
} fs_temperature_field;

// The sum of value * component over the terms is zero. The first term's node follows the others.
typedef struct {
    const fs_entry *entry; // its name and line; equations may share one
    fs_nodal_values terms;
    bool is_rod;  // its two terms keep their nodes' distance, along a line that turns with them
    bool is_flat; // the other terms' nodes span a line or a plane, which turns with them
    bool is_mean; // the other terms weigh their nodes, as in a distributing coupling
} fs_equation_entry;

// Its energy is stiffness / 2 times the square of the difference between its ends' components.
typedef struct {
    const fs_entry *entry;
    double stiffness;
    int end_count;          // 1 for a spring to the ground
    fs_nodal_value ends[2]; // their values are not read
    fs_vector3 arms[2];     // rigid, from each end's node to where a spring between two acts
    bool is_axial;          // its direction is that of the line between its ends, and turns with it
} fs_spring_entry;

typedef struct {
    const fs_entry *entry;
    int64_t node;
    double mass;
    fs_vector3 offset; // from the node, which must then be a reference point
} fs_nodal_mass;

typedef struct {
    int64_t node;
    fs_vector3 position;
} fs_point_entry;

// The parts beside the mesh. They are the same in every load case.
typedef struct {
    size_t equation_count, spring_count, mass_count;
    const fs_equation_entry *equations;
    const fs_spring_entry *springs; // their reactions go by the name "springs"
    const fs_nodal_mass *masses;

    // fs_case_read finds these from the rest.
    int point_count;
    const fs_point_entry *points; // by ascending id
} fs_discrete_parts;
