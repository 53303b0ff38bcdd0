// Makes the builder's cells and groups of the pieces of a VTK file.
#include "mesh/read/vtk/pieces.h"

#include "mesh/label.h"
#include "mesh/read/vtk/cell_types.h"

enum { FEWEST_THREADED_CELLS = 16384 };

static const char GROUP_PREFIX[] = "group:";
static const char *const ID_NAMES[] = {"element_id", "GlobalElementID", "GlobalElementId",
                                       "GlobalCellIds", NULL};
// What fesolve, MFEM, Gmsh, meshio, OpenGeoSys and SimVascular call a cell's region.
static const char *const TAG_NAMES[] = {
    "material",   "attribute",    "CellEntityIds", "gmsh:physical", "medit:ref",
    "tetgen:ref", "netgen:index", "MaterialIDs",   "ModelRegionID", NULL};

fs_vtk_array *fs_vtk_find_array(const fs_vtk_arrays *arrays, const char *name)
{
    for (size_t i = 0; i < arrays->count; i++)
        if (strcmp(arrays->items[i].name, name) == 0)
            return &arrays->items[i];
    return NULL;
}

fs_status fs_vtk_decode_any(const fs_vtk_grid *grid, const fs_vtk_arrays *arrays,
                            const char *const names[], fs_index count, fs_vtk_array **found)
{
    for (; *names; names++) {
        *found = fs_vtk_find_array(arrays, *names);
        if (*found && (*found)->component_count == 1 && (*found)->type.bytes > 0)
            return fs_vtk_decode(grid->builder, grid->storage, *found, count);
    }
    *found = NULL;
    return FS_OK;
}

static fs_status decode_geometry(const fs_vtk_grid *grid, fs_vtk_piece *piece)
{
    const fs_builder *builder = grid->builder;
    const bool has_cells = piece->connectivity.name && piece->ends.name && piece->types.name;
    if ((piece->point_count > 0 && !piece->points.name) || (piece->cell_count > 0 && !has_cells))
        return FS_REJECT(builder->error, fs_mesh_location(builder->mesh),
                         "the points, or the cells with their offsets and types, are "
                         "missing\n" FS_TRUNCATED);
    FS_TRY(fs_vtk_decode(builder, grid->storage, &piece->points, 3 * (int64_t)piece->point_count));
    FS_TRY(fs_vtk_decode(builder, grid->storage, &piece->types, piece->cell_count));
    FS_TRY(fs_vtk_decode(builder, grid->storage, &piece->ends, piece->cell_count));
    int64_t end = 0;
    for (fs_index cell = 0; cell < piece->cell_count; cell++) {
        const int64_t start = end;
        end = fs_vtk_integer(&piece->ends, cell);
        if (end < start || end > FS_MAX_ID)
            return fs_vtk_reject(builder, &piece->ends, "does not ascend");
    }
    return fs_vtk_decode(builder, grid->storage, &piece->connectivity, end);
}

// Returns whether the cell has the points that its type asks for.
static bool copy_cell(const fs_vtk_piece *piece, fs_index i, const fs_index nodes[],
                      fs_cells *cells)
{
    fs_index own[FS_MAX_NODES_PER_ELEMENT];
    const fs_shape shape = fs_vtk_cell_points(piece, i, own);
    for (int a = 0, count = fs_kept_node_count(shape); a < count; a++)
        own[a] = nodes[piece->first_point + own[a]];
    fs_store_cell(cells, piece->first_cell + i, shape, own, &FS_ABAQUS_ORDER);
    return shape != FS_SHAPE_COUNT;
}

static fs_status copy_cells(const fs_vtk_grid *grid, const fs_vtk_piece *piece,
                            const fs_index nodes[])
{
    fs_builder *builder = grid->builder;
    fs_vtk_array *ids, *tags;
    FS_TRY(fs_vtk_decode_any(grid, &piece->cell_data, ID_NAMES, piece->cell_count, &ids));
    FS_TRY(fs_vtk_decode_any(grid, &piece->cell_data, TAG_NAMES, piece->cell_count, &tags));
    bool sound = true, ids_fit = true, tags_fit = true;
#pragma omp parallel for reduction(& : sound, ids_fit, tags_fit) if (piece->cell_count >= FEWEST_THREADED_CELLS)
    for (fs_index i = 0; i < piece->cell_count; i++) {
        const fs_index cell = piece->first_cell + i;
        const int64_t id = ids ? fs_vtk_integer(ids, i) : cell + 1;
        const int64_t tag = tags ? fs_vtk_integer(tags, i) : 0;
        builder->cells.ids[cell] = id;
        builder->cells.tags[cell] = (int32_t)tag;
        sound &= copy_cell(piece, i, nodes, &builder->cells);
        ids_fit &= id >= 0 && id <= FS_MAX_ID;
        tags_fit &= tag == (int32_t)tag;
    }
    if (!sound)
        return fs_vtk_reject(builder, &piece->connectivity,
                             "gives a cell a missing point, or more or fewer than its type has");
    if (!tags_fit)
        return fs_vtk_reject(builder, tags, "holds a value that is no material number");
    return ids_fit ? FS_OK : fs_vtk_reject(builder, ids, "holds a value that is no id");
}

// The members are the cells at which the array is not zero.
static fs_status add_group(const fs_vtk_grid *grid, const fs_vtk_piece *piece, fs_vtk_array *marks)
{
    fs_builder *builder = grid->builder;
    const char *name = marks->name + strlen(GROUP_PREFIX);
    int set;
    FS_TRY(fs_vtk_decode(builder, grid->storage, marks, piece->cell_count));
    FS_TRY(fs_scan_copy_name(&builder->scanner, name, name + strlen(name), &builder->mesh->pool,
                             &name));
    FS_TRY(fs_builder_add_set(builder, name, -1, &set));
    for (fs_index first = 0, end = 0; end < piece->cell_count; first = ++end) {
        while (end < piece->cell_count && fs_vtk_integer(marks, end) != 0)
            end++;
        if (end > first)
            FS_TRY(fs_builder_add_member_cells(builder, set, piece->first_cell + first,
                                               piece->first_cell + end));
    }
    return FS_OK;
}

static fs_status add_groups(const fs_vtk_grid *grid, const fs_vtk_piece *piece)
{
    for (size_t i = 0; i < piece->cell_data.count; i++) {
        fs_vtk_array *array = &piece->cell_data.items[i];
        if (strncmp(array->name, GROUP_PREFIX, strlen(GROUP_PREFIX)) == 0 &&
            array->component_count == 1)
            FS_TRY(add_group(grid, piece, array));
    }
    return FS_OK;
}

static fs_status fill_cells(void *source, fs_builder *builder)
{
    FS_SCRATCH(scratch);
    const fs_vtk_grid *grid = source;
    const fs_index point_count = builder->node_rows.count;
    fs_index *nodes = FS_NEW(&scratch, fs_index, point_count);
    FS_CHECK_MEMORY(&scratch, builder->error);
#pragma omp parallel for if (point_count >= FEWEST_THREADED_CELLS)
    for (fs_index point = 0; point < point_count; point++)
        nodes[point] = fs_id_map_find(&builder->node_map, grid->point_ids[point]);
    for (size_t i = 0; i < grid->pieces.count; i++) {
        FS_TRY(copy_cells(grid, &grid->pieces.items[i], nodes));
        FS_TRY(add_groups(grid, &grid->pieces.items[i]));
    }
    return FS_OK;
}

fs_status fs_vtk_queue(fs_vtk_grid *grid)
{
    fs_builder *builder = grid->builder;
    builder->tags_are_materials = true;
    builder->volume_remedy = "Save the mesh of the volume, not its surface or a slice.";
    fs_index point_count = 0, cell_count = 0;
    for (size_t i = 0; i < grid->pieces.count; i++) {
        fs_vtk_piece *piece = &grid->pieces.items[i];
        piece->first_point = point_count;
        piece->first_cell = cell_count;
        point_count += piece->point_count;
        cell_count += piece->cell_count;
        if (point_count > FS_MAX_NODES || cell_count > FS_MAX_CELLS)
            return FS_REJECT(builder->error, fs_mesh_location(builder->mesh),
                             "there are more than %d points or %d cells\nUse a coarser mesh.",
                             FS_MAX_NODES, FS_MAX_CELLS);
        FS_TRY(decode_geometry(grid, piece));
    }
    builder->node_rows.count = point_count;
    builder->node_rows.own = (fs_own_rows){grid, fs_vtk_fill_nodes};
    builder->cell_rows.count = cell_count;
    builder->cell_rows.own = (fs_own_rows){grid, fill_cells};
    return FS_OK;
}
