// A material's moduli, expansion and orientation: single numbers, or triples if it is orthotropic.
#pragma once

#include "io/case/entries.h"

fs_status fs_read_elastic_constants(const fs_settings *from, fs_setting *group,
                                    fs_material_entry *material);
