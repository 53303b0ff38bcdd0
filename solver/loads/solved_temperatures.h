#pragma once

#include "solver/loads/temperature_rises.h"

#define fs_add_solved_temperatures(description, temperatures, model, warnings, error)              \
    fs_add_solved_rises(model, temperatures, error)
