// The steps of fs_build_thermal_model, in their order.
#pragma once

#include "solver/model/thermal_model.h"

// Adds the crossings of closed contact, and covers its faces.
fs_status fs_close_contacts(fs_thermal_model *model, const fs_model *part, fs_heat_contact given,
                            fs_error *error);

// Lists the part's fixed nodes, with their actual temperatures.
fs_status fs_fix_temperatures(fs_thermal_model *model, fs_warnings *warnings, fs_error *error);

// Integrates fluxes and sources into the inflows, and lists the films.
fs_status fs_apply_heat_inputs(fs_thermal_model *model, fs_warnings *warnings, fs_error *error);

// Gives bodies that exchange heat one datum.
fs_status fs_choose_datums(fs_thermal_model *model, fs_error *error);

// Sets the film matrix, and adds what the ambients give to the inflows.
fs_status fs_assemble_films(fs_thermal_model *model, fs_error *error);

// Adds their penalties to the film matrix.
fs_status fs_assemble_crossings(fs_thermal_model *model, fs_error *error);

// Takes the datums off the fixed temperatures, and resolves the ties.
fs_status fs_tie_temperatures(fs_thermal_model *model, fs_error *error);
