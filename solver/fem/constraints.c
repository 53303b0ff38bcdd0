#include "solver/fem/constraints.h"

// Projects the three numbers x[0], x[step], x[2 * step].
static void project(const fs_constrained_node *constrained, double *x, size_t step)
{
    fs_vector3 free = {x[0], x[step], x[2 * step]};
    for (int d = 0; d < constrained->count; d++)
        free = fs_add_scaled(free, -fs_dot(free, constrained->directions[d]),
                             constrained->directions[d]);
    for (int axis = 0; axis < 3; axis++)
        x[axis * step] = constrained->count == 3 ? 0 : fs_component(free, axis);
}

static void project_columns(const fs_constrained_node *constrained, double *block)
{
    for (int j = 0; j < 3; j++)
        project(constrained, block + j, 3);
}

// Elimination may leave two constrained directions not quite square, so the free one is formed
// anew.
void fs_free_projector(const fs_constrained_node *constrained, double block[9])
{
    if (constrained->count == 2) {
        const fs_vector3 free =
            fs_unit(fs_cross(constrained->directions[0], constrained->directions[1]));
        for (int k = 0; k < 9; k++)
            block[k] = fs_component(free, k / 3) * fs_component(free, k % 3);
        return;
    }
    for (int k = 0; k < 9; k++)
        block[k] = k % 4 == 0;
    project_columns(constrained, block);
}

void fs_constrain_vector(fs_constraints constraints, double *x)
{
    for (const fs_constrained_node *constrained = constraints.nodes;
         constrained < constraints.nodes + constraints.count; constrained++)
        project(constrained, x + 3 * (size_t)constrained->node, 1);
}

void fs_prescribe(fs_constraints constraints, double *x)
{
    fs_constrain_vector(constraints, x);
    for (const fs_constrained_node *constrained = constraints.nodes;
         constrained < constraints.nodes + constraints.count; constrained++)
        for (int d = 0; d < constrained->count; d++)
            for (int axis = 0; axis < 3; axis++)
                x[(size_t)constrained->node * 3 + axis] +=
                    constrained->values[d] * fs_component(constrained->directions[d], axis);
}
