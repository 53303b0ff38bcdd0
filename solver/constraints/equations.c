#include "solver/constraints/equations.h"

#include "solver/model/held.h"

static fs_held_node supports_at(const fs_model *model, fs_index node)
{
    const fs_held_node *held = fs_find_held(model->held, model->held_count, node);
    return fs_without_links(held ? *held : (fs_held_node){0});
}

// Within 30 degrees, since the directions of a support on a curved face vary from node to node.
static bool constrains_a_master(const fs_model *model, const fs_relation *relation,
                                fs_vector3 direction)
{
    for (fs_index j = 0; j < relation->master_count; j++) {
        const fs_held_node master = supports_at(model, relation->masters[j]);
        if (fs_length(fs_free_part(&master, direction)) < 0.5)
            return true;
    }
    return false;
}

bool fs_relation_yields(const fs_model *model, const fs_relation *relation)
{
    const fs_held_node own = supports_at(model, relation->node);
    bool yields = relation->yields;
    for (int d = 0; yields && d < own.count; d++)
        yields = constrains_a_master(model, relation, own.directions[d]);
    return yields;
}

int fs_relation_directions(const fs_model *model, const fs_relation *relation,
                           fs_vector3 directions[3])
{
    fs_held_node basis = supports_at(model, relation->node);
    const int supported = basis.count;
    const bool yields = fs_relation_yields(model, relation);
    if (fs_length(relation->direction) > 0) {
        directions[0] = relation->direction;
        return !yields || fs_length(fs_free_part(&basis, relation->direction)) > 1e-6;
    }
    fs_link_free_directions(&basis);
    const int count = yields ? 3 - supported : 3;
    for (int d = 0; d < count; d++)
        directions[d] = basis.directions[(supported + d) % 3];
    return count;
}
