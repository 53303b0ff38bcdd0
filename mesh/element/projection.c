#include "mesh/element/projection.h"

// With the Gram matrix G = sum of w N N' over the rule, the fit at a point is N' G^-1 moments.
// Gauss-Jordan elimination turns the rows [G | N at each point] into [I | G^-1 N].
void fs_make_projection(const fs_element_type *type, fs_quadrature rule, fs_projection *projection)
{
    const int count = type->node_count, width = count + rule.count;
    double rows[FS_MAX_NODES_PER_ELEMENT][FS_MAX_NODES_PER_ELEMENT + FS_MAX_RULE_POINTS] = {{0}};
    for (int q = 0; q < rule.count; q++) {
        fs_basis basis;
        type->evaluate(type, rule.points[q].coordinates, &basis);
        for (int a = 0; a < count; a++) {
            rows[a][count + q] = basis.values[a];
            for (int b = 0; b < count; b++)
                rows[a][b] += rule.points[q].weight * basis.values[a] * basis.values[b];
        }
    }
    for (int pivot = 0; pivot < count; pivot++)
        for (int a = 0; a < count; a++) {
            const double share = (rows[a][pivot] - (a == pivot)) / rows[pivot][pivot];
            for (int k = 0; k < width; k++)
                rows[a][k] -= share * rows[pivot][k];
        }
    projection->type = type;
    projection->point_count = rule.count;
    for (int q = 0; q < rule.count; q++)
        for (int a = 0; a < count; a++)
            projection->weights[q][a] = rows[a][count + q];
}

void fs_project(const fs_projection *projection, const double moments[], double values[])
{
    for (int q = 0; q < projection->point_count; q++) {
        values[q] = 0;
        for (int a = 0; a < projection->type->node_count; a++)
            values[q] += projection->weights[q][a] * moments[a];
    }
}
