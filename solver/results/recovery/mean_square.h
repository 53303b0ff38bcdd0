// The mean over a reference element of the squared length of a field with six components.
#pragma once

#include "solver/results/recovery/tetrahedron_mean_square.h"

static inline double fs_squared_length(const fs_stress *components)
{
    double sum = 0;
    for (int i = 0; i < FS_STRESS_COMPONENTS; i++)
        sum += components->values[i] * components->values[i];
    return sum;
}

static inline double fs_mean_square(const fs_element_type *type, const fs_stress at_nodes[])
{
    if (fs_is_tetrahedron(type))
        return fs_is_quadratic(type) ? fs_tet10_mean_square(at_nodes)
                                     : fs_tet4_mean_square(at_nodes);
    const fs_quadrature rule = type->gauss.count >= type->node_count ? type->gauss : type->precise;
    double mean = 0;
    for (const fs_quadrature_point *at = rule.points; at < rule.points + rule.count; at++) {
        fs_stress value = {0};
        for (int a = 0; a < type->node_count; a++)
            fs_stress_accumulate(&value, at->basis.values[a], &at_nodes[a]);
        mean += at->weight * fs_squared_length(&value);
    }
    return mean;
}
