// Von Mises plasticity, by the radial return, and Ramberg and Osgood's curve without unloading.
#pragma once

#include "solver/material/response.h"

// Both turn the response to a mechanical strain, as Hooke's law gives it, into their own.
void fs_yield(const fs_material *material, const fs_strained_point *point, const fs_strain *strain,
              fs_response *response);
void fs_soften(const fs_material *material, const fs_law_constants *constants,
               const fs_strain *strain, fs_response *response);
