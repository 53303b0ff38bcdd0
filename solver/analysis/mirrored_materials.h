// A plane of symmetry that cuts an anisotropic material must be a plane of symmetry of that too.
#pragma once

#include "solver/model/study_description.h"

// Raises "unsymmetric_material" for the results that rest on this load case, if a property that it
// uses differs from its mirror image on such a plane. The step has the case's loads, and the first
// `common_count` of its supports belong to all cases.
fs_status fs_question_mirrored_materials(const fs_study_description *study, int load_case,
                                         int common_count, const fs_step *step,
                                         fs_warnings *warnings, fs_error *error);
