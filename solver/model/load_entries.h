// Loads, point masses and bolts as the input describes them.
#pragma once

#include "solver/model/formula.h"
#include "solver/model/listed_entries.h"

enum { FS_MAX_BOLTS = 1000 };

typedef enum {
    FS_LOAD_FORCE, // with a moment, or a moment alone
    FS_LOAD_PRESSURE,
    FS_LOAD_TRACTION,
    FS_LOAD_BEARING,
    FS_LOAD_GRAVITY,
    FS_LOAD_ACCELERATION,
    FS_LOAD_SPIN,
    FS_LOAD_TEMPERATURE,
    FS_LOAD_TEMPERATURE_CHANGE,
    FS_LOAD_PRETENSION,
    // These have lists in place of a region.
    FS_LOAD_NODAL_FORCES,
    FS_LOAD_LISTED_FACES,
    FS_LOAD_NODAL_TEMPERATURES,
} fs_load_kind;

typedef struct {
    fs_entry entry;
    fs_load_kind kind;
    fs_vector3 vector; // the total force, the acceleration, or the angular velocity

    // A pressure, of which a positive one pushes on the solid; a temperature or its change; or the
    // components of a traction.
    fs_formula values[3];
    double reference_temperature;
    // The load's own temperature is 0 everywhere, and the solution of `thermal` is added to it.
    bool takes_solved_field;

    fs_vector3 moment;
    bool has_point;
    fs_vector3 point; // where a force acts, or on the axis of a spin

    fs_vector3 angular_acceleration; // of a spin
    bool pulls_inwards;              // a spin's centrifugal force has a negative factor

    const char *bolt;
    double pretension;

    bool is_per_volume; // gravity or a spin acts as if the density were 1
    bool spares_masses; // a body load leaves out the point masses, even if it takes every element
    const fs_vector3 *listed_vectors; // or NULL; gravity for each id of the region's only place

    fs_nodal_values forces; // those on one node add up
    const double
        *spinning_masses; // or NULL; the mass under each force, if the spin `vector` causes them
    size_t face_count;
    const fs_face_load *faces;
    fs_temperature_field temperatures;
    const fs_temperature_field *stress_free; // NULL: each material's reference_temperature
} fs_load_entry;

typedef struct {
    fs_entry entry;
    double mass;
    bool has_point; // if not, it lies at the centre of what carries it
    fs_vector3 point;
} fs_mass_entry;

typedef struct {
    fs_entry entry;
    fs_vector3 point, axis; // the plane of the cut; the axis has unit length
} fs_bolt_entry;
