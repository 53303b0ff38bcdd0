// The logarithmic strain ln(I + 2 E) / 2 as a function of Green's strain E.
#pragma once

#include "solver/material/response.h"

typedef struct {
    fs_vector3 axes[3];
    double green[3], logarithms[3];
} fs_principal_strains;

// False unless all stretches are positive.
bool fs_find_principal_strains(const fs_strain *green, fs_principal_strains *principal);

fs_strain fs_logarithmic_strain(const fs_principal_strains *principal);

// Turns a stress and its moduli, along the principal axes, from those that belong to the
// logarithmic strain into those that belong to Green's.
void fs_apply_chain_rule(const fs_principal_strains *principal, fs_response *response);
