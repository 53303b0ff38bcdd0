// What a case asks to read from its solutions, beyond the usual fields and its probes.
#pragma once

#include "mesh/cut.h"
#include "mesh/select.h"

// The axis of cylindrical components.
typedef struct {
    bool is_given;
    fs_vector3 point, direction; // the direction has length 1
} fs_cylinder_axis;

// Under large displacement a section still divides the undeformed mesh, but levers have moved.
typedef struct {
    const fs_vector3 *positions; // of the nodes; NULL if nothing has moved
    fs_vector3 first_centroid;
    fs_vector3 gradient[3]; // the rows of the mean deformation gradient
} fs_section_motion;

typedef struct {
    const char *name;
    fs_vector3 normal, centroid;
    double area;
    // The cut is made just above this plane, whose normal is the section's or, where the solid ends
    // at the plane, its opposite.
    fs_plane plane;
    const fs_mesh *mesh; // that the plane divides: without any imperfection
    fs_index element_count;
    fs_index *elements; // those that are cut
    uint8_t *node_bits; // set for the nodes of the elements that it may cut; NULL for all
    fs_section_motion motion;
} fs_section;

static inline bool fs_section_takes_node(const fs_section *section, fs_index node)
{
    return !section->node_bits || (section->node_bits[node / 8] >> node % 8 & 1);
}

typedef struct {
    double share; // of the way along its path
    fs_mesh_point found;
} fs_station;

typedef struct {
    const char *name;
    fs_vector3 from, to; // on the mesh
    bool bends_in_wall_only;
    int point_count;
    fs_station *points; // evenly spaced
    int station_count;
    fs_station *stations; // for integrals: many more, and crowded where the stress may jump
} fs_path;

typedef struct {
    unsigned optional_fields; // a bit for each that `fields` names
    fs_cylinder_axis cylinder;
    int section_count, path_count;
    fs_section *sections;
    fs_path *paths;
} fs_requests;

static inline fs_vector3 fs_path_position(const fs_path *path, double share)
{
    return fs_add_scaled(fs_scale(1 - share, path->from), share, path->to);
}

static inline double fs_path_length(const fs_path *path)
{
    return fs_length(fs_subtract(path->to, path->from));
}
