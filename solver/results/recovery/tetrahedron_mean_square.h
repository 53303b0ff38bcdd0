// The fast path of fs_mean_square, in closed form.
#pragma once

#include "mesh/element/tetrahedron.h"
#include "solver/material/stress.h"

// The mean square of a linear field over an element, whose mass matrix has 2/20 on the diagonal and
// 1/20 off it.
static inline double fs_tet4_mean_square(const fs_stress values[4])
{
    double total = 0;
    for (int i = 0; i < FS_STRESS_COMPONENTS; i++) {
        const double a = values[0].values[i], b = values[1].values[i], c = values[2].values[i],
                     d = values[3].values[i];
        total += a * a + b * b + c * c + d * d + (a + b + c + d) * (a + b + c + d);
    }
    return total / 20;
}

// The mean square of a quadratic field, exactly: v' M v, with the 10-node element's mass matrix. In
// units of 1/420 its entries are 6 and 1 among corners; 32, 16 and 8 for the same, adjacent and
// opposite edges; -4 and -6 for a corner with an adjacent and a distant edge.
static inline double fs_tet10_mean_square(const fs_stress values[10])
{
    static const int OPPOSITE_EDGE[6] = {5, 3, 4, 1, 2, 0};
    double total = 0;
    for (int i = 0; i < FS_STRESS_COMPONENTS; i++) {
        double corners = 0, edges = 0, sum = 0;
#pragma GCC unroll 4
        for (int a = 0; a < 4; a++) {
            corners += values[a].values[i];
            sum += 5 * values[a].values[i] * values[a].values[i];
        }
#pragma GCC unroll 6
        for (int edge = 0; edge < 6; edge++) {
            const double middle = values[4 + edge].values[i];
            edges += middle;
            sum += 4 * middle *
                   (4 * middle - 2 * values[4 + OPPOSITE_EDGE[edge]].values[i] +
                    values[FS_EDGE_CORNERS[edge][0]].values[i] +
                    values[FS_EDGE_CORNERS[edge][1]].values[i]);
        }
        total += sum + corners * corners - 12 * corners * edges + 16 * edges * edges;
    }
    return total / 420;
}
