// What modal and buckling analyses need of their input.
#pragma once

#include "solver/analysis/study.h"

fs_status fs_check_mode_requirements(const fs_study *study, fs_error *error);
