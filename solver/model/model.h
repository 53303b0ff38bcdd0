// The finite-element model of a part or an assembly: its mesh, materials and joints. Once built, it
// never changes. Supports and loads belong to a step (step.h), and the solution to a state
// (state.h).
#pragma once

#include "mesh/select.h"
#include "solver/material/material.h"
#include "solver/model/load_types.h"
#include "solver/model/requests.h"
#include "solver/model/resultant.h"

enum { FS_MAX_MATERIALS = 65535 };

// A point outside the mesh that couplings tie to it. Point r has two nodes after the mesh's: number
// 2r holds its displacement, and 2r + 1 its rotation times `length`, so that both are lengths. The
// force on that second node is a moment over `length`.
typedef struct {
    const char *name;
    fs_vector3 position;
    double length; // about the size of what it is coupled to
    int64_t id;    // in a deck: the node that it stands for
} fs_reference_point;

// Why the exact stress at a node may be unbounded, so that refinement will not settle it.
typedef enum {
    FS_SMOOTH,
    FS_AT_TIE_RIM,         // a tied area ends
    FS_AT_CONTACT_RIM,     // a sharp edge presses on a wider surface
    FS_AT_CLAMP,           // a face is fixed in a direction along it
    FS_AT_POINT_SUPPORT,   // a point or a line is fixed
    FS_AT_POINT_LOAD,      // a force acts on a point or a line
    FS_AT_JUMP,            // refinement has shown that the stress is bounded, but has no one value
    FS_AT_SHARP_CORNER,    // the surface has a re-entrant edge
    FS_AT_MATERIAL_CORNER, // an interface between materials meets the surface, or has an edge
    FS_AT_RISING_PEAK,     // none of these, but the stress has grown with every refinement
} fs_singularity;

typedef struct {
    const char *name;
    fs_vector3 position;
    fs_mesh_point found;
} fs_probe;

// What one entry of the input selected, for the user to check.
typedef struct {
    const char *role; // "material", "support" or "load"
    const char *name;
    const char *load_case; // NULL if it belongs to all
    fs_index node_count, edge_count, face_count, element_count;
    double area, volume;
    double gap; // the widest that a tie closes
    fs_vector3 lower, upper;
} fs_selection_summary;

typedef struct {
    fs_pool *pool;
    size_t count;
    fs_selection_summary *items;
} fs_selection_log;

// Labels only: no value is converted.
typedef struct {
    const char *name; // "mm-t-s"
    const char *length, *mass, *force, *stress, *energy, *power, *heat_flux;
} fs_units;

// Starts zeroed; release its pool when done, after a failure too.
typedef struct fs_model {
    fs_pool pool;
    const char *path;      // of the input that describes it
    const fs_mesh *mesh;   // prepared
    const fs_units *units; // or NULL
    double solver_tolerance;
    bool trusts_slivers; // as CalculiX does: they count fully in the mean at a node
    double volume;
    double mass,
        element_mass; // with the point masses and without; 0 unless every material has a density

    int material_count;
    fs_material *materials;
    uint16_t *element_materials;

    // See solver/constraints/symmetry.h. The family is 0 but in a model for antisymmetric modes.
    const struct fs_symmetry *symmetry; // NULL without planes of symmetry
    unsigned family;

    int reference_count;
    fs_reference_point *references;
    struct fs_equations *equations; // the multi-point constraints of ties and couplings

    int point_mass_count, bolt_count;
    fs_point_mass *point_masses;
    fs_bolt *bolts;
    uint16_t *element_cuts; // if there are bolts: 1 + the one that cuts the element, or 0

    struct fs_joints *joints;           // the bodies, and how they are joined
    const struct fs_contacts *contacts; // or NULL
    uint8_t *singularities;             // an fs_singularity for each node, from ties and couplings

    int probe_count;
    fs_probe *probes;
    fs_requests requests;

    fs_selection_log *selections; // a study adds those of its steps
} fs_model;

static inline bool fs_has_yield_strength(const fs_model *model)
{
    for (int i = 0; i < model->material_count; i++)
        if (model->materials[i].yield_strength > 0)
            return true;
    return false;
}

// The mesh's nodes, then those of the reference points.
static inline fs_index fs_model_node_count(const fs_model *model)
{
    return model->mesh->node_count + 2 * model->reference_count;
}
