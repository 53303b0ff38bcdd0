// Spread loads near a section. A node gathers them from both sides of the plane, so the nodal
// forces above it are not quite the loads above it. These functions find what they lack, about the
// section's centroid, by handing each nodal force back to the faces or the element that it came
// from.
#pragma once

#include "solver/constraints/springs.h"

// Adds a force at a node, if that lies above the plane.
void fs_add_force_above(const fs_mesh *mesh, const fs_section *section, fs_index node,
                        fs_vector3 force, fs_resultant *sum);

// `forces` are the nodal forces of a load on the volume of one cut element.
void fs_add_lacking_body_force(const fs_mesh *mesh, const fs_section *section, fs_index element,
                               const fs_vector3 forces[], fs_resultant *sum);

// A spring counts if it is spread over a face that the section cuts.
void fs_add_lacking_spring_force(const fs_mesh *mesh, const fs_section *section,
                                 const fs_spring *spring, const fs_vector3 displacements[],
                                 fs_resultant *sum);

// One load or support. `force_at` returns whether it acts on the node, and gives its force there.
// `directions_at` adds the projector onto the directions in which it acts on a face, near one of
// the face's nodes; without it, those are all.
typedef struct {
    bool (*force_at)(const void *context, fs_index node, fs_vector3 *force);
    const void *context;
    void (*directions_at)(const void *context, const fs_mesh *mesh, fs_face face, int place,
                          fs_vector3 projector[3]);
} fs_force_source;

// The nodes that take most of an even load on a face, one for each corner: its mid-edge nodes, if
// it has them.
fs_index fs_bearing_node(const fs_mesh *mesh, fs_face face, int index);

// A face of a cut element counts if it is an outer one and the source acts on its bearing nodes.
void fs_add_lacking_face_force(const fs_mesh *mesh, const fs_section *section, fs_face face,
                               fs_force_source source, fs_resultant *sum);

// The same over all cut elements, for one load on faces that is given by its nodal forces.
void fs_add_lacking_face_load(const fs_mesh *mesh, const fs_section *section,
                              const fs_vector3 forces[], bool is_pressure, fs_resultant *sum);

// Adds that to the load case's `section_loads`.
void fs_count_face_load_in_sections(fs_step *step, const fs_vector3 forces[], bool is_pressure);
