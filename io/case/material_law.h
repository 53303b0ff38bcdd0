// A material's moduli or nonlinear law, its expansion, conductivity and orientation.
#pragma once

#include "io/case/entries.h"

// If the case `only_conducts`, the elastic constants are optional. The material must have its
// reference temperature.
fs_status fs_read_material_law(const fs_settings *from, fs_setting *group, bool only_conducts,
                               fs_material_entry *material);
