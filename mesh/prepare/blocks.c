// Gives each element its type, and gathers those of one type into a block.
#include "mesh/prepare/steps.h"

#include <string.h>

static fs_type_id type_in_order(const fs_element_type *given, int order)
{
    return order == FS_ORDER_AS_READ ? given->id : order == 1 ? given->linear : given->quadratic;
}

static void add_block(fs_mesh *mesh, fs_type_id id, fs_index first, fs_index count)
{
    if (count == 0)
        return;
    mesh->blocks[mesh->block_count++] = (fs_element_block){fs_type(id), first, count};
    mesh->element_type = id;
    mesh->nodes_per_element = FS_MAX(mesh->nodes_per_element, fs_type(id)->node_count);
}

fs_status fs_form_blocks(fs_mesh *mesh, int order, fs_renumbering *renumbering, fs_error *error)
{
    const fs_mesh *input = renumbering->input;
    const fs_index count = mesh->element_count, *unsorted = renumbering->element_order;
    mesh->block_count = mesh->nodes_per_element = 0;
    mesh->element_types = NULL;
    if (!input->element_types) {
        add_block(mesh, type_in_order(fs_type(input->element_type), order), 0, count);
        return FS_OK;
    }

    fs_index *ids = FS_NEW(renumbering->scratch, fs_index, count);
    FS_CHECK_MEMORY(renumbering->scratch, error);
#pragma omp parallel for
    for (fs_index i = 0; i < count; i++)
        ids[i] = (fs_index)type_in_order(fs_element_type_of(input, unsorted[i]), order);
    fs_lists by_type;
    FS_TRY(fs_lists_transpose(renumbering->scratch, &(fs_lists){count, .items = ids, .length = 1},
                              FS_SOLID_TYPE_COUNT, &by_type, NULL, error));
#pragma omp parallel for
    for (fs_index i = 0; i < count; i++)
        by_type.items[i] = unsorted[by_type.items[i]];
    renumbering->element_order = by_type.items;
    for (int id = 0; id < FS_SOLID_TYPE_COUNT; id++)
        add_block(mesh, (fs_type_id)id, by_type.start[id],
                  by_type.start[id + 1] - by_type.start[id]);
    if (mesh->block_count == 1)
        return FS_OK;

    mesh->element_types = FS_NEW(&mesh->pool, uint8_t, count);
    FS_CHECK_MEMORY(&mesh->pool, error);
    for (const fs_element_block *block = mesh->blocks; block < mesh->blocks + mesh->block_count;
         block++)
        memset(mesh->element_types + block->first, (int)block->type->id, (size_t)block->count);
    return FS_OK;
}
