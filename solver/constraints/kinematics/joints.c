#include "solver/constraints/kinematics/joints.h"

#include "solver/constraints/equations.h"
#include "solver/model/constrained_node.h"

static fs_index relation_count(const fs_model *model)
{
    return model->equations ? (fs_index)model->equations->relations.count : 0;
}

enum { BOND = -1, NO_JOINT = -2 };

// The one part that the relation's node follows in all directions, or else BOND or NO_JOINT.
static fs_index leading_part(const fs_step *step, const fs_index homes[],
                             const fs_relation *relation)
{
    if (relation->is_general)
        return BOND;
    const fs_index part = homes[relation->masters[0]];
    for (fs_index j = 1; j < relation->master_count; j++)
        if (homes[relation->masters[j]] != part)
            return BOND;
    if (homes[relation->node] == part)
        return NO_JOINT;
    fs_vector3 directions[3];
    return fs_relation_directions(step, relation, directions) == 3 ? part : BOND;
}

// Counts the pins at each node, or lists them once there is room. The mean of nodes that move
// rigidly moves with them, so a distributing point is pinned to its masters.
static void list_pins(const fs_model *model, const fs_index homes[], const fs_index leaders[],
                      fs_index counts[], fs_lists *pins)
{
    for (fs_index i = 0; i < relation_count(model); i++) {
        const fs_relation *relation = &model->equations->relations.items[i];
        const bool is_mean = relation->node >= model->mesh->node_count;
        for (fs_index j = 0; leaders[i] >= 0 && j < (is_mean ? relation->master_count : 1); j++) {
            const fs_index node = is_mean ? relation->masters[j] : relation->node;
            if (pins->items)
                pins->items[pins->start[node] + counts[node]] =
                    is_mean ? homes[relation->node] : leaders[i];
            counts[node]++;
        }
    }
}

static fs_status pin_nodes(fs_pool *pool, const fs_model *model, const fs_index leaders[],
                           fs_rigid_parts *parts, fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_index node_count = fs_model_node_count(model), mesh_count = model->mesh->node_count;
    const fs_lists around = parts->at_nodes;
    fs_lists pins = {node_count, FS_NEW(&scratch, fs_index, node_count + 1)};
    const fs_lists same = {parts->count, NULL, FS_NEW(&scratch, fs_index, parts->count), 1};
    fs_index *counts = FS_NEW(&scratch, fs_index, node_count);
    FS_CHECK_MEMORY(&scratch, error);
#pragma omp parallel for
    for (fs_index node = 0; node < node_count; node++)
        pins.start[node + 1] = counts[node] =
            node < mesh_count ? around.start[node + 1] - around.start[node] : 1;
    list_pins(model, parts->homes, leaders, pins.start + 1, &pins);
    FS_TRY(fs_lists_allocate_items(&scratch, &pins, error));
#pragma omp parallel for
    for (fs_index node = 0; node < node_count; node++)
        for (fs_index k = 0; k < counts[node]; k++)
            pins.items[pins.start[node] + k] =
                k == 0 ? parts->homes[node] : around.items[around.start[node] + k];
    list_pins(model, parts->homes, leaders, counts, &pins);
    // Composing with the identity sorts each list and drops its repeats.
    for (fs_index part = 0; part < parts->count; part++)
        same.items[part] = part;
    return fs_lists_compose(pool, &pins, &same, parts->count, &parts->at_nodes, error);
}

static fs_status list_bonds(fs_pool *pool, const fs_model *model, const fs_index leaders[],
                            fs_rigid_parts *parts, fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_index count = relation_count(model);
    const fs_relation *relations = model->equations->relations.items;
    fs_lists nodes = {count, FS_NEW(&scratch, fs_index, count + 1)};
    FS_CHECK_MEMORY(&scratch, error);
    for (fs_index i = 0; i < count; i++)
        nodes.start[i + 1] = leaders[i] == BOND ? 1 + relations[i].master_count : 0;
    FS_TRY(fs_lists_allocate_items(&scratch, &nodes, error));
    for (fs_index i = 0; i < count; i++)
        if (leaders[i] == BOND) {
            nodes.items[nodes.start[i]] = relations[i].node;
            memcpy(nodes.items + nodes.start[i] + 1, relations[i].masters,
                   (size_t)relations[i].master_count * sizeof(fs_index));
        }
    const fs_lists homes = {fs_model_node_count(model), NULL, parts->homes, 1};
    FS_TRY(fs_lists_compose(pool, &nodes, &homes, parts->count, &parts->in_bonds, error));
    return fs_lists_transpose(pool, &parts->in_bonds, parts->count, &parts->bonds, NULL, error);
}

fs_status fs_join_parts(fs_pool *pool, const fs_step *step, fs_rigid_parts *parts, fs_error *error)
{
    const fs_model *model = step->model;
    const fs_index count = relation_count(model), mesh_count = model->mesh->node_count;
    if (count == 0)
        return FS_OK;
    fs_index *homes = parts->homes = FS_NEW(pool, fs_index, fs_model_node_count(model));
    fs_index *leaders = FS_NEW(pool, fs_index, count);
    FS_CHECK_MEMORY(pool, error);
#pragma omp parallel for
    for (fs_index node = 0; node < fs_model_node_count(model); node++)
        homes[node] = node < mesh_count ? parts->at_nodes.items[parts->at_nodes.start[node]]
                                        : parts->of_references[(node - mesh_count) / 2];
#pragma omp parallel for
    for (fs_index i = 0; i < count; i++)
        leaders[i] = leading_part(step, homes, &model->equations->relations.items[i]);
    FS_TRY(pin_nodes(pool, model, leaders, parts, error));
    return list_bonds(pool, model, leaders, parts, error);
}
