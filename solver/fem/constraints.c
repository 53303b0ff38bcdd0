#include "solver/fem/constraints.h"

// Projects the three numbers x[0], x[step], x[2 * step].
static void project(const fs_held_node *held, double *x, size_t step)
{
    fs_vector3 free = {x[0], x[step], x[2 * step]};
    for (int d = 0; d < held->count; d++)
        free = fs_add_scaled(free, -fs_dot(free, held->directions[d]), held->directions[d]);
    for (int axis = 0; axis < 3; axis++)
        x[axis * step] = held->count == 3 ? 0 : fs_component(free, axis);
}

static void project_columns(const fs_held_node *held, double *block)
{
    for (int j = 0; j < 3; j++)
        project(held, block + j, 3);
}

// Elimination may leave two held directions not quite square, so the free one is formed anew.
void fs_free_projector(const fs_held_node *held, double block[9])
{
    if (held->count == 2) {
        const fs_vector3 free = fs_unit(fs_cross(held->directions[0], held->directions[1]));
        for (int k = 0; k < 9; k++)
            block[k] = fs_component(free, k / 3) * fs_component(free, k % 3);
        return;
    }
    for (int k = 0; k < 9; k++)
        block[k] = k % 4 == 0;
    project_columns(held, block);
}

void fs_constrain_vector(fs_constraints constraints, double *x)
{
    for (const fs_held_node *held = constraints.nodes; held < constraints.nodes + constraints.count;
         held++)
        project(held, x + 3 * (size_t)held->node, 1);
}

void fs_prescribe(fs_constraints constraints, double *x)
{
    fs_constrain_vector(constraints, x);
    for (const fs_held_node *held = constraints.nodes; held < constraints.nodes + constraints.count;
         held++)
        for (int d = 0; d < held->count; d++)
            for (int axis = 0; axis < 3; axis++)
                x[(size_t)held->node * 3 + axis] +=
                    held->values[d] * fs_component(held->directions[d], axis);
}
