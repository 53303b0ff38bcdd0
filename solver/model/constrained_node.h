// The directions that a node holds, and those that it leaves free.
#pragma once

#include "solver/model/step.h"

// What the constrained directions leave of a vector.
static inline fs_vector3 fs_free_part(const fs_constrained_node *constrained, fs_vector3 vector)
{
    for (int d = 0; d < constrained->count; d++)
        vector = fs_add_scaled(vector, -fs_dot(vector, constrained->directions[d]),
                               constrained->directions[d]);
    return vector;
}

// Appends a unit direction that is square to the constrained ones.
static inline void fs_constrain(fs_constrained_node *constrained, fs_vector3 direction,
                                double value, int support)
{
    constrained->directions[constrained->count] = direction;
    constrained->values[constrained->count] = value;
    constrained->supports[constrained->count++] = support;
}

// Marks every free direction as dependent, along the axes as far as possible.
static inline void fs_make_free_directions_dependent(fs_constrained_node *constrained)
{
    for (int axis = 0; constrained->count < 3; axis++) {
        // The squares of the axes' free parts sum to the number of free directions.
        const fs_vector3 rest = fs_free_part(constrained, fs_axis(axis));
        if (fs_dot(rest, rest) > 0.25)
            fs_constrain(constrained, fs_scale(1 / fs_length(rest), rest), 0, FS_DEPENDENT);
    }
}

// The node without its dependent directions, which come last.
static inline fs_constrained_node fs_without_dependent(fs_constrained_node constrained)
{
    while (constrained.count > 0 && constrained.supports[constrained.count - 1] == FS_DEPENDENT)
        constrained.count--;
    return constrained;
}

// The node's entry in an ascending list, or NULL.
static inline const fs_constrained_node *fs_find_constrained(const fs_constrained_node *list,
                                                             fs_index count, fs_index node)
{
    for (; count > 1; count -= count / 2)
        list += list[count / 2].node <= node ? count / 2 : 0;
    return count > 0 && list->node == node ? list : NULL;
}
