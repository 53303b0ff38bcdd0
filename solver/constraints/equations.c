#include "solver/constraints/equations.h"

#include "solver/model/constrained_node.h"

static fs_constrained_node supports_at(const fs_step *step, fs_index node)
{
    const fs_constrained_node *constrained =
        fs_find_constrained(step->constrained, step->constrained_count, node);
    return fs_without_dependent(constrained ? *constrained : (fs_constrained_node){0});
}

// Within 30 degrees, since the directions of a support on a curved face vary from node to node.
static bool constrains_a_master(const fs_step *step, const fs_relation *relation,
                                fs_vector3 direction)
{
    for (fs_index j = 0; j < relation->master_count; j++) {
        const fs_constrained_node master = supports_at(step, relation->masters[j]);
        if (fs_length(fs_free_part(&master, direction)) < 0.5)
            return true;
    }
    return false;
}

bool fs_relation_yields(const fs_step *step, const fs_relation *relation)
{
    const fs_constrained_node own = supports_at(step, relation->node);
    bool yields = relation->yields;
    for (int d = 0; yields && d < own.count; d++)
        yields = constrains_a_master(step, relation, own.directions[d]);
    return yields;
}

int fs_relation_directions(const fs_step *step, const fs_relation *relation,
                           fs_vector3 directions[3])
{
    fs_constrained_node basis = supports_at(step, relation->node);
    const int supported = basis.count;
    const bool yields = fs_relation_yields(step, relation);
    if (fs_length(relation->direction) > 0) {
        directions[0] = relation->direction;
        return !yields || fs_length(fs_free_part(&basis, relation->direction)) > 1e-6;
    }
    fs_make_free_directions_dependent(&basis);
    const int count = yields ? 3 - supported : 3;
    for (int d = 0; d < count; d++)
        directions[d] = basis.directions[(supported + d) % 3];
    return count;
}
