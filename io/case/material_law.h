// A material's moduli, expansion, conductivity and orientation.
#pragma once

#include "io/case/entries.h"

// If the case `only_conducts`, the elastic constants are optional.
fs_status fs_read_material_law(const fs_settings *from, fs_setting *group, bool only_conducts,
                               fs_material_entry *material);
