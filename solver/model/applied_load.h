// A load as it is built on a model: what it acts on, and its values there. A load case keeps a list
// of these. Its nodal forces are their sum, and the load stiffness is found from them.
#pragma once

#include "mesh/round_surface.h"
#include "solver/model/formula.h"
#include "solver/model/listed_entries.h"

typedef enum {
    FS_SURFACE_LOAD,
    FS_REMOTE_LOAD,
    FS_NODAL_LOAD,
    FS_BODY_LOAD,
    FS_THERMAL_LOAD,
    FS_BOLT_LOAD,
} fs_applied_kind;

// The sum of its members acts on the selected faces. A pressure stays normal to its face as that
// moves, and a positive one pushes on the solid. The rest keeps its direction.
typedef struct {
    fs_vector3 traction;
    double pressure;
    // Each is NULL, or has a value for each point of solver/fem/face_points.h.
    const double *pressures;
    const fs_vector3 *point_forces;
    const fs_round_surface *bore; // or NULL; a pin in it exerts the point forces
} fs_surface_load;

// A force at a point and a moment, which the selection or a reference point takes.
typedef struct {
    fs_vector3 force, moment;
    bool has_point; // if not, the force acts at the centre of what takes it
    fs_vector3 point;
    int reference; // or -1
} fs_remote_load;

typedef struct {
    fs_index node;
    fs_vector3 force; // a moment, on the node of a reference point's rotation
    double mass;      // on which the load's spin exerts the force, or 0
} fs_nodal_force;

typedef struct {
    size_t count;
    const fs_nodal_force *items;
} fs_nodal_load;

// The force on a unit mass at x is uniform + gradient (x - origin).
typedef struct {
    fs_vector3 uniform, origin;
    fs_vector3 gradient[3];        // its rows
    bool is_per_volume;            // it acts on a unit volume instead
    const fs_vector3 *in_elements; // or NULL; a uniform force for each, in place of the rest
} fs_force_field;

static inline bool fs_field_varies(const fs_force_field *field)
{
    return fs_length(field->gradient[0]) + fs_length(field->gradient[1]) +
               fs_length(field->gradient[2]) >
           0;
}

typedef struct {
    fs_force_field field;
    const bool *loaded_masses; // for each point mass
} fs_body_load;

// The rise in temperature is the formula less the reference, plus any field at the nodes.
typedef struct {
    fs_formula formula;
    double reference;
    bool is_absolute; // the reference is the temperature without stress; if not, the material's is
    bool takes_solved_field;
    const fs_temperature_field *listed; // a deck's temperatures
    const double *nodal_rises;          // or NULL; with them, there is no formula
    const double *references;       // with those, for each material; NAN if it ignores temperature
    const double *nodal_references; // or NULL. They have been taken from the nodal rises already.
} fs_thermal_load;

typedef struct {
    int bolt;
    double force;
} fs_bolt_load;

typedef struct fs_applied_load {
    fs_applied_kind kind;
    const char *name;
    fs_location where;
    double amplitude; // multiplies its values; in a combination, the factor of its load case
    fs_pool *pool;    // owns its arrays; NULL in a combination, which borrows them

    fs_selection selection; // `elements` is NULL if it has all of them

    // A spin pulls a unit mass by spin_square times its distance from the axis.
    fs_vector3 spin_axis;
    double spin_square;

    union {
        fs_surface_load surface;
        fs_remote_load remote;
        fs_nodal_load nodal;
        fs_body_load body;
        fs_thermal_load thermal;
        fs_bolt_load pretension;
    };

    const struct fs_model *shape; // or NULL; the deformed model, if that is what it acts on
} fs_applied_load;

static inline fs_index fs_loaded_element(const fs_applied_load *load, fs_index i)
{
    return load->selection.elements ? load->selection.elements[i] : i;
}
