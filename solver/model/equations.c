#include "solver/model/equations.h"

#include "solver/model/held.h"

int fs_relation_directions(const fs_relation *relation, const fs_held_node *held,
                           fs_vector3 directions[3])
{
    fs_held_node basis = fs_without_links(held ? *held : (fs_held_node){0});
    const int supported = basis.count;
    if (fs_length(relation->direction) > 0) {
        directions[0] = relation->direction;
        return !relation->yields || fs_length(fs_free_part(&basis, relation->direction)) > 1e-6;
    }
    fs_link_free_directions(&basis);
    const int count = relation->yields ? 3 - supported : 3;
    for (int d = 0; d < count; d++)
        directions[d] = basis.directions[(supported + d) % 3];
    return count;
}
