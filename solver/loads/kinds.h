// Each kind of entry builds its load: it selects, checks and evaluates, and marks singular nodes.
#pragma once

#include "solver/fem/face_points.h"
#include "solver/model/applied_load.h"
#include "solver/model/description.h"

typedef struct {
    const fs_description *description;
    const fs_load_entry *entry;
    fs_step *step;         // its load case lists the loads before this one
    fs_applied_load *load; // starts with its name, place, amplitude and pool
    fs_warnings *warnings;
} fs_load_job;

fs_status fs_build_force(const fs_load_job *job, fs_error *error);
fs_status fs_build_traction(const fs_load_job *job, fs_error *error);
fs_status fs_build_pressure(const fs_load_job *job, fs_error *error);
fs_status fs_build_bearing(const fs_load_job *job, fs_error *error);
fs_status fs_build_nodal_forces(const fs_load_job *job, fs_error *error);
fs_status fs_build_listed_faces(const fs_load_job *job, fs_error *error);
fs_status fs_build_body_load(const fs_load_job *job, fs_error *error);
fs_status fs_build_nodal_temperatures(const fs_load_job *job, fs_error *error);
fs_status fs_build_pretension(const fs_load_job *job, fs_error *error);

// A temperature or a change. For the former, `setters` notes which load has given each element one.
fs_status fs_build_temperature(const fs_load_job *job, const fs_load_entry *setters[],
                               fs_error *error);

// Selects the entry's region as the load's own, and lists it among the model's selections.
fs_status fs_select_for_load(const fs_load_job *job, fs_selection_kind kind, fs_error *error);

// The same without inner faces, which have no side for a pressure to push on.
fs_status fs_select_outer_faces(const fs_load_job *job, fs_error *error);

// The load's spin, from the entry's angular velocity.
static inline void fs_take_spin(const fs_load_job *job)
{
    const fs_vector3 velocity = job->entry->vector;
    job->load->spin_square = (job->entry->pulls_inwards ? -1 : 1) * fs_dot(velocity, velocity);
    if (job->load->spin_square != 0)
        job->load->spin_axis = fs_unit(velocity);
}

// Sets a value for each of the mesh's nodes.
void fs_spread_temperatures(const fs_mesh *mesh, const fs_temperature_field *field,
                            double values[]);
