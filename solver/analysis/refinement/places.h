// The places of a study that the first mesh must follow.
#pragma once

#include "mesh/refine/imprint.h"
#include "solver/model/study_description.h"

fs_status fs_imprint_places(fs_imprints *imprints, const fs_study_description *study,
                            fs_error *error);
