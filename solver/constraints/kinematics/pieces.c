#include "solver/constraints/kinematics/pieces.h"

#include "solver/constraints/kinematics/joints.h"
#include "solver/model/springs.h"

// A round of merging can let the next one merge more. What the last leaves is judged as linkages.
enum { MERGING_ROUNDS = 8 };

// Neighbouring held nodes mostly lie in one piece, so their conditions go to it in batches.
typedef struct {
    fs_restraint *receiver;
    int count;
    fs_condition conditions[FS_MAX_NEW_CONDITIONS];
} batch;

static void restrain_node(const fs_model *model, fs_rigid_pieces *pieces, fs_index node,
                          fs_vector3 direction, batch *pending)
{
    for (fs_index k = pieces->at_nodes.start[node]; k < pieces->at_nodes.start[node + 1]; k++) {
        fs_restraint *restraint = &pieces->restraints[pieces->at_nodes.items[k]];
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
static void apply_spring(const fs_model *model, const fs_spring *spring, fs_rigid_pieces *pieces,
                         batch *pending)
{
    for (int a = 0; a < spring->node_count && !spring->joins_nodes; a++) {
        const fs_index node = spring->nodes[a];
        if (spring->normal > 0)
            restrain_node(model, pieces, node, fs_unit(spring->normals[a]), pending);
        for (int axis = 0; axis < 3; axis++)
            if (fs_component(spring->along_axes, axis) > 0)
                restrain_node(model, pieces, node, fs_axis(axis), pending);
            else if (spring->tangential > 0)
                restrain_node(model, pieces, node, fs_cross(spring->normals[a], fs_axis(axis)),
                              pending);
    }
}

static void apply_supports(const fs_model *model, fs_rigid_pieces *pieces)
{
    batch pending = {pieces->restraints};
    for (const fs_held_node *held = model->held; held < model->held + model->held_count; held++)
        for (int d = 0; d < held->count && held->supports[d] != FS_LINKED; d++)
            restrain_node(model, pieces, held->node, held->directions[d], &pending);
    for (fs_index i = 0; i < model->spring_count; i++)
        apply_spring(model, &model->spring_elements[i], pieces, &pending);
    fs_restraint_add(model->mesh, pending.receiver, pending.conditions, pending.count);
}

// A cluster grows by each piece that its pins fix. Clusters are numbered from 1.
typedef struct {
    fs_index cluster_count;
    fs_index *clusters;     // of each piece, or 0
    fs_index *members;      // of the growing cluster
    fs_index *node_reached; // the last cluster to reach each node, and each piece
    fs_index *piece_reached;
} clustering;

enum { GROUND = 1 };

// Returns the new number of members. `restraints` are relative to the cluster.
static fs_index pin_neighbours(const fs_mesh *mesh, const fs_rigid_pieces *pieces, fs_index node,
                               fs_restraint restraints[], clustering *state, fs_index member_count)
{
    const fs_index cluster = state->cluster_count;
    for (fs_index k = pieces->at_nodes.start[node]; k < pieces->at_nodes.start[node + 1]; k++) {
        const fs_index piece = pieces->at_nodes.items[k];
        if (state->clusters[piece])
            continue;
        if (cluster != GROUND && state->piece_reached[piece] != cluster)
            restraints[piece].count = 0;
        state->piece_reached[piece] = cluster;
        fs_restraint_pin(mesh, &restraints[piece], node);
        if (fs_restraint_fixes(&restraints[piece])) {
            state->clusters[piece] = cluster;
            state->members[member_count++] = piece;
        }
    }
    return member_count;
}

static fs_index grow_cluster(const fs_mesh *mesh, const fs_rigid_pieces *pieces,
                             fs_restraint restraints[], clustering *state, fs_index member_count)
{
    const fs_index cluster = ++state->cluster_count;
    for (fs_index i = 0; i < member_count; i++)
        state->clusters[state->members[i]] = cluster;
    for (fs_index i = 0; i < member_count; i++) {
        const fs_index piece = state->members[i];
        for (fs_index k = pieces->nodes.start[piece]; k < pieces->nodes.start[piece + 1]; k++) {
            const fs_index node = pieces->nodes.items[k];
            if (state->node_reached[node] != cluster)
                member_count = pin_neighbours(mesh, pieces, node, restraints, state, member_count);
            state->node_reached[node] = cluster;
        }
    }
    return member_count;
}

// Grows the ground from the pieces that their supports fix, then a cluster from each piece left.
static fs_status cluster_pieces(fs_pool *pool, const fs_mesh *mesh, fs_rigid_pieces *pieces,
                                clustering *state, fs_error *error)
{
    FS_TRY(fs_lists_transpose(pool, &pieces->at_nodes, pieces->count, &pieces->nodes, NULL, error));
    *state = (clustering){.clusters = FS_NEW(pool, fs_index, pieces->count),
                          .members = FS_NEW(pool, fs_index, pieces->count),
                          .node_reached = FS_NEW(pool, fs_index, pieces->at_nodes.count),
                          .piece_reached = FS_NEW(pool, fs_index, pieces->count)};
    fs_restraint *relative = FS_NEW(pool, fs_restraint, pieces->count);
    FS_CHECK_MEMORY(pool, error);

    fs_index fixed_count = 0;
    for (fs_index piece = 0; piece < pieces->count; piece++)
        if (fs_restraint_fixes(&pieces->restraints[piece]))
            state->members[fixed_count++] = piece;
    fixed_count = grow_cluster(mesh, pieces, pieces->restraints, state, fixed_count);
    pieces->loose_count = pieces->count - fixed_count;
    for (fs_index piece = 0; piece < pieces->count; piece++)
        if (!state->clusters[piece]) {
            state->members[0] = piece;
            grow_cluster(mesh, pieces, relative, state, 1);
        }
    return FS_OK;
}

static fs_status support_pieces(fs_pool *pool, const fs_model *model, fs_rigid_pieces *pieces,
                                fs_error *error)
{
    pieces->restraints = FS_NEW(pool, fs_restraint, pieces->count);
    FS_CHECK_MEMORY(pool, error);
    FS_TRY(
        fs_mesh_labels_at_nodes(pool, model->mesh, pieces->of_elements, &pieces->at_nodes, error));
    FS_TRY(fs_join_pieces(pool, model, pieces, error));
    apply_supports(model, pieces);
    pieces->loose_count = 0;
    for (fs_index piece = 0; piece < pieces->count; piece++)
        pieces->loose_count += !fs_restraint_fixes(&pieces->restraints[piece]);
    return FS_OK;
}

fs_status fs_find_pieces(fs_pool *pool, const fs_model *model, const fs_bodies *bodies,
                         fs_rigid_pieces *pieces, fs_error *error)
{
    const fs_mesh *mesh = model->mesh;
    fs_index *of_references = FS_NEW(pool, fs_index, model->reference_count);
    FS_CHECK_MEMORY(pool, error);
    for (int r = 0; r < model->reference_count; r++)
        of_references[r] = bodies->count + r;
    *pieces = (fs_rigid_pieces){bodies->count + model->reference_count, bodies->count,
                                bodies->of_elements, of_references};
    for (int round = 1;; round++) {
        FS_TRY(support_pieces(pool, model, pieces, error));
        if (pieces->loose_count == 0)
            return FS_OK;
        clustering state;
        FS_TRY(cluster_pieces(pool, mesh, pieces, &state, error));
        if (state.cluster_count - GROUND == pieces->loose_count || round == MERGING_ROUNDS)
            return FS_OK;

        // The clusters are the next round's pieces; the ground is one of them unless it is empty.
        const fs_index first = pieces->loose_count < pieces->count ? GROUND : GROUND + 1;
        fs_index *merged = FS_NEW(pool, fs_index, mesh->element_count);
        FS_CHECK_MEMORY(pool, error);
#pragma omp parallel for
        for (fs_index element = 0; element < mesh->element_count; element++)
            merged[element] = state.clusters[pieces->of_elements[element]] - first;
        for (int r = 0; r < model->reference_count; r++)
            of_references[r] = state.clusters[of_references[r]] - first;
        fs_index last_solid = first;
        for (fs_index piece = 0; piece < pieces->solid_count; piece++)
            last_solid = FS_MAX(last_solid, state.clusters[piece]);
        *pieces = (fs_rigid_pieces){state.cluster_count + 1 - first, last_solid + 1 - first, merged,
                                    of_references};
    }
}
