// The finite-element model of one load case: what every input builds and every analysis reads.
#pragma once

#include "base/numeric/block_matrix.h"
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

// Held directions without a reaction: one that only anchors a free body, and one that follows other
// nodes. Those come last at their node.
enum { FS_NO_SUPPORT = -1, FS_LINKED = -2 };

// Along each of its orthonormal held directions, a node's displacement is a value plus what the
// model's links add. This is the constraint map u = T v + g, with T = (I + links) F,
// F = I - sum of d d' and g = sum of value * d.
typedef struct {
    fs_index node;
    int count;
    fs_vector3 directions[3];
    double values[3];
    int supports[3]; // the support that each direction's reaction counts for, or one of the above
} fs_held_node;

// Why the exact stress at a node may be unbounded, so that refinement will not settle it.
typedef enum {
    FS_SMOOTH,
    FS_AT_TIE_RIM,         // a tied area ends
    FS_AT_CLAMP,           // a face is held in a direction along it
    FS_AT_POINT_SUPPORT,   // a point or a line is held
    FS_AT_POINT_LOAD,      // a force acts on a point or a line
    FS_AT_SHARP_CORNER,    // the surface has a re-entrant edge
    FS_AT_MATERIAL_CORNER, // an interface between materials meets the surface, or has an edge
} fs_singularity;

typedef struct {
    double displacement, energy;
} fs_solution_norms;

typedef struct {
    const char *name;
    fs_vector3 *forces; // consistent, for all nodes: held ones and those of reference points too
    double *temperature_rises;   // at each element's Gauss points, or NULL
    fs_bolt_state *bolts;        // NULL if there are none
    fs_vector3 *initial_forces;  // of the initial strain, or NULL; solving finds them
    double initial_force_size;   // the sum of their magnitudes: reactions are accurate beside this
    fs_body_motion acceleration; // under inertia relief; `forces` include the inertia
    fs_solution_norms error_bound; // of a combination: the sum of its terms' absolute errors
    fs_resultant *section_loads;   // for each section, as in solver/loads/section_loads.h; or NULL
    fs_vector3 *joint_loads;       // as in solver/constraints/joints/shared_nodes.h; or NULL
    int load_count;
    struct fs_applied_load *loads; // as in solver/model/applied_load.h; the rest is their sum
} fs_load_case;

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
    double mass; // 0 unless every material has a density

    int material_count;
    fs_material *materials;
    uint16_t *element_materials;

    int support_count;
    const char **support_names; // distinct: the keys of the reactions
    fs_index held_count;
    fs_held_node *held; // by ascending node
    fs_index seat_count;
    const struct fs_seat *seats; // where supports and foundations are curved

    // See solver/constraints/symmetry.h. The family is 0 but in a model for antisymmetric modes.
    const struct fs_symmetry *symmetry; // NULL without planes of symmetry
    unsigned family;

    int reference_count;
    fs_reference_point *references;

    // Both are square over all nodes, with 3 x 3 blocks; `values` is NULL if there are none. Load
    // cases that point to the same values and hold the same directions share the solver's set-up.
    //
    // Row i of `links` makes node i follow others: it gives only directions that node i holds, and
    // takes only directions that are free. `springs` is a symmetric stiffness beside the elements'.
    fs_block_matrix links, springs;

    // What those are made of. `carried` is like `links`, but takes the supported directions: the
    // held values include what it gives, and its transpose passes forces on to the supports.
    struct fs_equations *equations;
    fs_block_matrix carried;
    fs_index spring_count;
    const struct fs_spring *spring_elements;

    int point_mass_count, bolt_count;
    fs_point_mass *point_masses;
    fs_bolt *bolts;
    uint16_t *element_cuts;        // if there are bolts: 1 + the one that cuts the element, or 0
    const fs_free_body *free_body; // NULL without inertia relief
    const struct fs_free_motions *free_motions; // that anchors hold and no load drives; or NULL

    struct fs_joints *joints; // the bodies, and how they are joined

    fs_load_case load_case;
    uint8_t *singularities; // an fs_singularity for each node

    int probe_count;
    fs_probe *probes;
    fs_requests requests;

    int selection_count;
    fs_selection_summary *selections;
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
