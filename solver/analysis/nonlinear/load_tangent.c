#include "solver/analysis/nonlinear/load_tangent.h"

#include "base/blocks.h"
#include "solver/model/references.h"

enum { MOST_LOCAL_NODES = 32 };

static void add_lever(const fs_lever *lever, fs_block_matrix *matrix)
{
    const fs_turning *turning = lever->turning;
    for (int k = 0; k < 3; k++) {
        const fs_vector3 moment =
            fs_scale(1 / (turning->length * turning->length), fs_moment_against(lever, fs_axis(k)));
        for (size_t a = 0; a < (size_t)turning->count; a++)
            for (size_t b = 0; b < (size_t)turning->count; b++)
                fs_block_add_outer(
                    fs_block(matrix, fs_block_position(&matrix->pattern, turning->nodes[a],
                                                       turning->nodes[b])),
                    fs_block_transpose_times(turning->weights + 9 * a, moment),
                    fs_block_transpose_times(turning->weights + 9 * b, fs_axis(k)));
    }
}

// Takes the levers with few nodes off the list.
static fs_status assemble_joints(fs_pool *pool, fs_index node_count, fs_load_stiffness *joints,
                                 fs_block_matrix *matrix, fs_error *error)
{
    FS_SCRATCH(scratch);
    const size_t lever_count = joints->levers.levers.count,
                 count = lever_count + joints->curved_supports.blocks.count;
    fs_lever *levers = joints->levers.levers.items;
    const fs_node_block *blocks = joints->curved_supports.blocks.items;
    fs_lists nodes = {(fs_index)count, FS_NEW(&scratch, fs_index, count + 1)}, at_nodes;
    FS_CHECK_MEMORY(&scratch, error);
    for (size_t i = 0; i < count; i++) {
        const fs_index length = i < lever_count ? levers[i].turning->count : 1;
        nodes.start[i + 1] = length <= MOST_LOCAL_NODES ? length : 0;
    }
    FS_TRY(fs_lists_allocate_items(&scratch, &nodes, error));
    if (nodes.start[count] == 0)
        return FS_OK;
    for (size_t i = 0; i < count; i++)
        for (fs_index k = nodes.start[i]; k < nodes.start[i + 1]; k++)
            nodes.items[k] = i < lever_count ? levers[i].turning->nodes[k - nodes.start[i]]
                                             : blocks[i - lever_count].node;
    *matrix = (fs_block_matrix){.column_count = node_count, .height = 3, .width = 3};
    FS_TRY(fs_lists_transpose(&scratch, &nodes, node_count, &at_nodes, NULL, error));
    FS_TRY(fs_lists_compose(pool, &at_nodes, &nodes, node_count, &matrix->pattern, error));
    FS_TRY(fs_block_matrix_allocate(pool, matrix, error));
    joints->levers.levers.count = 0;
    for (size_t i = 0; i < lever_count; i++)
        if (levers[i].turning->count <= MOST_LOCAL_NODES)
            add_lever(&levers[i], matrix);
        else
            levers[joints->levers.levers.count++] = levers[i];
    fs_assemble_node_stiffness(&joints->curved_supports, 1, matrix);
    return FS_OK;
}

fs_status fs_find_load_tangent(fs_pool *pool, fs_loading_state *loading, const fs_state *state,
                               const fs_load_case *moved, fs_load_tangent *tangent, fs_error *error)
{
    fs_step turned = loading->turned.step;
    turned.load_case.loads = moved->loads;
    turned.load_case.load_count = moved->load_count;
    const fs_element_layout layout = {&turned};
    const fs_loaded_state loaded = {.step = &turned, state};
    fs_load_stiffness joints = {&layout, pool}, loads = joints;
    FS_TRY(fs_add_load_stiffness(&joints, &loaded, FS_BY_JOINTS, 1, error));
    FS_TRY(fs_add_load_stiffness(&loads, &loaded, FS_BY_LEVERS | FS_BY_PRESSURE, 1, error));
    if (loading->deformation.steadies_rims)
        fs_set_rim_form(loads.capped, FS_WITH_SPRINGS, &loads.pressure);
    loads.layout = NULL;
    *tangent = (fs_load_tangent){.loads = loads};
    FS_TRY(
        assemble_joints(pool, fs_model_node_count(turned.model), &joints, &tangent->whole, error));
    tangent->of_joints = joints.levers;
    FS_TRY(fs_add_any_matrix(pool, &tangent->whole, 1, &loads.pressure, error));
    fs_block_matrix of_springs = {0};
    if (turned.springs.values != loading->loaded.springs.values)
        FS_TRY(fs_block_matrix_add(pool, &turned.springs, -1, &loading->loaded.springs, &of_springs,
                                   error));
    FS_TRY(fs_add_any_matrix(pool, &tangent->whole, 1, &of_springs, error));
    loading->deformation.load_stiffness =
        loading->deformation.drops_compression ? of_springs : tangent->whole;
    return FS_OK;
}
