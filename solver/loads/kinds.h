// Each kind of load adds itself to model->load_case.
#pragma once

#include "mesh/element/tetrahedron.h"
#include "solver/fem/face_points.h"
#include "solver/model/description.h"

// Adds the points' forces to the load case, through the shape functions.
void fs_apply_face_points(const fs_face_points *points, fs_model *model);

fs_status fs_apply_force(const fs_load_entry *load, fs_model *model, fs_warnings *warnings,
                         fs_error *error);
fs_status fs_apply_traction(const fs_load_entry *load, fs_model *model, fs_warnings *warnings,
                            fs_error *error);
fs_status fs_apply_pressure(const fs_load_entry *load, fs_model *model, fs_warnings *warnings,
                            fs_error *error);
fs_status fs_apply_bearing(const fs_load_entry *load, fs_model *model, fs_warnings *warnings,
                           fs_error *error);

fs_status fs_apply_nodal_forces(const fs_load_entry *load, fs_model *model, fs_warnings *warnings,
                                fs_error *error);
fs_status fs_apply_listed_faces(const fs_load_entry *load, fs_model *model, fs_warnings *warnings,
                                fs_error *error);

// The faces of such a load in its order, and the forces at their points.
fs_status fs_load_listed_faces(fs_pool *pool, const fs_mesh *mesh, const fs_load_entry *load,
                               fs_selection *listed, fs_face_points *points, fs_error *error);

// Gravity, acceleration or spin.
fs_status fs_apply_body_load(const fs_description *description, const fs_load_entry *load,
                             fs_model *model, fs_warnings *warnings, fs_error *error);

// Gives the load case zero rises, unless it has some.
fs_status fs_begin_temperature_rises(fs_model *model, fs_error *error);

// A temperature or a change. For the former, `setters` notes which load has given each element one.
fs_status fs_apply_temperature(const fs_description *description, const fs_load_entry *load,
                               const fs_load_entry *setters[], fs_model *model,
                               fs_warnings *warnings, fs_error *error);

fs_status fs_apply_nodal_temperatures(const fs_description *description, const fs_load_entry *load,
                                      fs_model *model, fs_error *error);

fs_status fs_apply_pretension(const fs_load_entry *load, fs_model *model, fs_error *error);

// The selection without its inner faces, which have no side for a pressure to push on.
fs_status fs_select_outer_faces(fs_pool *pool, fs_model *model, const fs_entry *entry,
                                fs_selection *selection, fs_warnings *warnings, fs_error *error);

// Sets a value for each of the mesh's nodes.
void fs_spread_temperatures(const fs_mesh *mesh, const fs_temperature_field *field,
                            double values[]);

// Adds a temperature for each node to the rises in the selected elements, or in all if the
// selection has only a count. Of the field, only its list of `linear` elements is read.
fs_status fs_add_nodal_rises(const double temperatures[], const fs_temperature_field *field,
                             const fs_selection *selection, fs_model *model, fs_error *error);
