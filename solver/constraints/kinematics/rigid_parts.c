#include "solver/constraints/kinematics/rigid_parts.h"

#include "solver/constraints/kinematics/joints.h"
#include "solver/model/springs.h"

// A round of merging can let the next one merge more. What the last leaves is judged as linkages.
enum { MERGING_ROUNDS = 8 };

// Neighbouring constrained nodes mostly lie in one part, so their conditions go to it in batches.
typedef struct {
    fs_restraint *receiver;
    int count;
    fs_condition conditions[FS_MAX_NEW_CONDITIONS];
} batch;

static void restrain_node(const fs_model *model, fs_rigid_parts *parts, fs_index node,
                          fs_vector3 direction, batch *pending)
{
    for (fs_index k = parts->at_nodes.start[node]; k < parts->at_nodes.start[node + 1]; k++) {
        fs_restraint *restraint = &parts->restraints[parts->at_nodes.items[k]];
        if (fs_restraint_fixes(restraint))
            continue;
        if (restraint != pending->receiver || pending->count == FS_MAX_NEW_CONDITIONS) {
            fs_restraint_add(model->mesh, pending->receiver, pending->conditions, pending->count);
            pending->receiver = restraint;
            pending->count = 0;
        }
        pending->conditions[pending->count++] = fs_node_condition(model, node, direction);
    }
}

// However soft, a spring restrains as a support does. One between nodes is a relation.
static void apply_spring(const fs_model *model, const fs_spring *spring, fs_rigid_parts *parts,
                         batch *pending)
{
    for (int a = 0; a < spring->node_count && !spring->joins_nodes; a++) {
        const fs_index node = spring->nodes[a];
        if (spring->normal > 0)
            restrain_node(model, parts, node, fs_unit(spring->normals[a]), pending);
        for (int axis = 0; axis < 3; axis++)
            if (fs_component(spring->along_axes, axis) > 0)
                restrain_node(model, parts, node, fs_axis(axis), pending);
            else if (spring->tangential > 0)
                restrain_node(model, parts, node, fs_cross(spring->normals[a], fs_axis(axis)),
                              pending);
    }
}

static void apply_supports(const fs_step *step, fs_rigid_parts *parts)
{
    const fs_model *model = step->model;
    batch pending = {parts->restraints};
    for (const fs_constrained_node *constrained = step->constrained;
         constrained < step->constrained + step->constrained_count; constrained++)
        for (int d = 0; d < constrained->count && constrained->supports[d] != FS_DEPENDENT; d++)
            restrain_node(model, parts, constrained->node, constrained->directions[d], &pending);
    for (fs_index i = 0; i < step->spring_count; i++)
        apply_spring(model, &step->spring_elements[i], parts, &pending);
    fs_restraint_add(model->mesh, pending.receiver, pending.conditions, pending.count);
}

// A cluster grows by each part that its pins fix. Clusters are numbered from 1.
typedef struct {
    fs_index cluster_count;
    fs_index *clusters;     // of each part, or 0
    fs_index *members;      // of the growing cluster
    fs_index *node_reached; // the last cluster to reach each node, and each part
    fs_index *part_reached;
} clustering;

enum { GROUND = 1 };

// Returns the new number of members. `restraints` are relative to the cluster.
static fs_index pin_neighbours(const fs_mesh *mesh, const fs_rigid_parts *parts, fs_index node,
                               fs_restraint restraints[], clustering *state, fs_index member_count)
{
    const fs_index cluster = state->cluster_count;
    for (fs_index k = parts->at_nodes.start[node]; k < parts->at_nodes.start[node + 1]; k++) {
        const fs_index part = parts->at_nodes.items[k];
        if (state->clusters[part])
            continue;
        if (cluster != GROUND && state->part_reached[part] != cluster)
            restraints[part].count = 0;
        state->part_reached[part] = cluster;
        fs_restraint_pin(mesh, &restraints[part], node);
        if (fs_restraint_fixes(&restraints[part])) {
            state->clusters[part] = cluster;
            state->members[member_count++] = part;
        }
    }
    return member_count;
}

static fs_index grow_cluster(const fs_mesh *mesh, const fs_rigid_parts *parts,
                             fs_restraint restraints[], clustering *state, fs_index member_count)
{
    const fs_index cluster = ++state->cluster_count;
    for (fs_index i = 0; i < member_count; i++)
        state->clusters[state->members[i]] = cluster;
    for (fs_index i = 0; i < member_count; i++) {
        const fs_index part = state->members[i];
        for (fs_index k = parts->nodes.start[part]; k < parts->nodes.start[part + 1]; k++) {
            const fs_index node = parts->nodes.items[k];
            if (state->node_reached[node] != cluster)
                member_count = pin_neighbours(mesh, parts, node, restraints, state, member_count);
            state->node_reached[node] = cluster;
        }
    }
    return member_count;
}

// Grows the ground from the parts that their supports fix, then a cluster from each part left.
static fs_status cluster_parts(fs_pool *pool, const fs_mesh *mesh, fs_rigid_parts *parts,
                               clustering *state, fs_error *error)
{
    FS_TRY(fs_lists_transpose(pool, &parts->at_nodes, parts->count, &parts->nodes, NULL, error));
    *state = (clustering){.clusters = FS_NEW(pool, fs_index, parts->count),
                          .members = FS_NEW(pool, fs_index, parts->count),
                          .node_reached = FS_NEW(pool, fs_index, parts->at_nodes.count),
                          .part_reached = FS_NEW(pool, fs_index, parts->count)};
    fs_restraint *relative = FS_NEW(pool, fs_restraint, parts->count);
    FS_CHECK_MEMORY(pool, error);

    fs_index fixed_count = 0;
    for (fs_index part = 0; part < parts->count; part++)
        if (fs_restraint_fixes(&parts->restraints[part]))
            state->members[fixed_count++] = part;
    fixed_count = grow_cluster(mesh, parts, parts->restraints, state, fixed_count);
    parts->loose_count = parts->count - fixed_count;
    for (fs_index part = 0; part < parts->count; part++)
        if (!state->clusters[part]) {
            state->members[0] = part;
            grow_cluster(mesh, parts, relative, state, 1);
        }
    return FS_OK;
}

static fs_status support_parts(fs_pool *pool, const fs_step *step, fs_rigid_parts *parts,
                               fs_error *error)
{
    parts->restraints = FS_NEW(pool, fs_restraint, parts->count);
    FS_CHECK_MEMORY(pool, error);
    FS_TRY(fs_mesh_labels_at_nodes(pool, step->model->mesh, parts->of_elements, &parts->at_nodes,
                                   error));
    FS_TRY(fs_join_parts(pool, step, parts, error));
    apply_supports(step, parts);
    parts->loose_count = 0;
    for (fs_index part = 0; part < parts->count; part++)
        parts->loose_count += !fs_restraint_fixes(&parts->restraints[part]);
    return FS_OK;
}

fs_status fs_find_parts(fs_pool *pool, const fs_step *step, const fs_bodies *bodies,
                        fs_rigid_parts *parts, fs_error *error)
{
    const fs_model *model = step->model;
    const fs_mesh *mesh = model->mesh;
    fs_index *of_references = FS_NEW(pool, fs_index, model->reference_count);
    FS_CHECK_MEMORY(pool, error);
    for (int r = 0; r < model->reference_count; r++)
        of_references[r] = bodies->count + r;
    *parts = (fs_rigid_parts){bodies->count + model->reference_count, bodies->count,
                              bodies->of_elements, of_references};
    for (int round = 1;; round++) {
        FS_TRY(support_parts(pool, step, parts, error));
        if (parts->loose_count == 0)
            return FS_OK;
        clustering state;
        FS_TRY(cluster_parts(pool, mesh, parts, &state, error));
        if (state.cluster_count - GROUND == parts->loose_count || round == MERGING_ROUNDS)
            return FS_OK;

        // The clusters are the next round's parts; the ground is one of them unless it is empty.
        const fs_index first = parts->loose_count < parts->count ? GROUND : GROUND + 1;
        fs_index *merged = FS_NEW(pool, fs_index, mesh->element_count);
        FS_CHECK_MEMORY(pool, error);
#pragma omp parallel for
        for (fs_index element = 0; element < mesh->element_count; element++)
            merged[element] = state.clusters[parts->of_elements[element]] - first;
        for (int r = 0; r < model->reference_count; r++)
            of_references[r] = state.clusters[of_references[r]] - first;
        fs_index last_solid = first;
        for (fs_index part = 0; part < parts->solid_count; part++)
            last_solid = FS_MAX(last_solid, state.clusters[part]);
        *parts = (fs_rigid_parts){state.cluster_count + 1 - first, last_solid + 1 - first, merged,
                                  of_references};
    }
}
