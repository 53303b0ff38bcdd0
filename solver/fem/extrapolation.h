// From an element's Gauss points to its nodes, for stress, strain and heat flux alike.
#pragma once

#include "solver/fem/gauss_gradients.h"
#include "solver/model/model.h"

// Each value has 3 or 6 components; those at the points may be changed. Returns how far the result
// can be trusted: 1 if the element is well shaped, towards 0 for a sliver or a folded one.
double fs_extrapolate(const fs_model *model, fs_index element, const fs_gauss_gradients *at,
                      int components, double at_points[], double at_nodes[]);
