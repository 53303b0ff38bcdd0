// A material's tables: constants against temperature, and plastic curves.
#pragma once

#include "io/case/settings.h"
#include "solver/material/nonlinear_law.h"

// Whether the setting is a list of lists.
bool fs_is_table(fs_setting *setting);

// Pairs of a value and its temperature.
fs_status fs_read_temperature_table(const fs_settings *from, fs_setting *setting,
                                    fs_polyline *table);

// Pairs of a stress and its plastic strain, or triples with their temperature. Young's modulus
// tells whether the stresses are in its unit.
fs_status fs_read_plastic_curves(const fs_settings *from, fs_setting *setting, double young,
                                 fs_hardening_curves *curves);
