// Tells from the file's entities which curve or face of the geometry each node lies on.
#include "mesh/read/builder.h"

static int32_t site_of(int dimension, int64_t tag)
{
    if (tag > INT32_MAX)
        return 0;
    return (int32_t)(dimension == 1 ? tag : dimension == 2 ? -tag : 0);
}

static void take_node_blocks(const fs_builder *builder, int32_t sites[])
{
    for (size_t i = 0; i < builder->node_blocks.count; i++) {
        const fs_cell_span block = builder->node_blocks.items[i];
        const int32_t site = site_of(fs_key_dimension(block.key), fs_key_tag(block.key));
        for (fs_index node = block.first; node < block.first + block.count; node++)
            sites[node] = site;
    }
}

// A file with groups may leave out the lines along any edge, which would then seem part of a face.
static bool has_cells_of_all_entities(const fs_builder *builder)
{
    bool has_points = false, has_lines = false;
    for (fs_index cell = 0; cell < builder->cell_rows.count; cell++) {
        if (builder->cells.tags[cell] != 0)
            return false;
        has_points |= builder->cells.shapes[cell] == FS_POINT;
        has_lines |= builder->cells.shapes[cell] == FS_LINE;
    }
    return has_points && has_lines;
}

// A node belongs to the entity of least dimension that has it.
static void take_cells(const fs_builder *builder, int32_t sites[])
{
    const fs_cells *cells = &builder->cells;
    for (int dimension = 2; dimension >= 0; dimension--)
        for (fs_index cell = 0; cell < builder->cell_rows.count; cell++)
            for (int a = 0; fs_shape_dimension(cells->shapes[cell]) == dimension &&
                            a < fs_kept_node_count(cells->shapes[cell]);
                 a++)
                sites[cells->nodes[cell][a]] = site_of(dimension, (uint32_t)cells->entities[cell]);
}

fs_status fs_builder_find_cad_sites(fs_builder *builder)
{
    fs_mesh *mesh = builder->mesh;
    const bool has_blocks =
        builder->node_blocks.count > 0 && mesh->node_count == builder->node_rows.count;
    if (!has_blocks && !(builder->cells_name_entities && has_cells_of_all_entities(builder)))
        return FS_OK;
    mesh->cad_sites = FS_NEW(&mesh->pool, int32_t, mesh->node_count);
    FS_CHECK_MEMORY(&mesh->pool, builder->error);
    (has_blocks ? take_node_blocks : take_cells)(builder, mesh->cad_sites);
    return FS_OK;
}
