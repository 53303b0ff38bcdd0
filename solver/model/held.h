// The directions that a node holds, and those that it leaves free.
#pragma once

#include "solver/model/model.h"

// What the constrained directions leave of a vector.
static inline fs_vector3 fs_free_part(const fs_held_node *held, fs_vector3 vector)
{
    for (int d = 0; d < held->count; d++)
        vector = fs_add_scaled(vector, -fs_dot(vector, held->directions[d]), held->directions[d]);
    return vector;
}

// Appends a unit direction that is square to the constrained ones.
static inline void fs_hold(fs_held_node *held, fs_vector3 direction, double value, int support)
{
    held->directions[held->count] = direction;
    held->values[held->count] = value;
    held->supports[held->count++] = support;
}

// Marks every free direction as dependent, along the axes as far as possible.
static inline void fs_link_free_directions(fs_held_node *held)
{
    for (int axis = 0; held->count < 3; axis++) {
        // The squares of the axes' free parts sum to the number of free directions.
        const fs_vector3 rest = fs_free_part(held, fs_axis(axis));
        if (fs_dot(rest, rest) > 0.25)
            fs_hold(held, fs_scale(1 / fs_length(rest), rest), 0, FS_LINKED);
    }
}

// The node without its dependent directions, which come last.
static inline fs_held_node fs_without_links(fs_held_node held)
{
    while (held.count > 0 && held.supports[held.count - 1] == FS_LINKED)
        held.count--;
    return held;
}

// The node's entry in an ascending list, or NULL.
static inline const fs_held_node *fs_find_held(const fs_held_node *list, fs_index count,
                                               fs_index node)
{
    for (; count > 1; count -= count / 2)
        list += list[count / 2].node <= node ? count / 2 : 0;
    return count > 0 && list->node == node ? list : NULL;
}
