// Makes the builder's cells and groups of the pieces of a VTK file.
#include "mesh/read/vtk/pieces.h"

#include "mesh/label.h"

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

// FS_SHAPE_COUNT if a cell of that type cannot have so many points.
static fs_shape shape_of(int64_t type, int64_t points)
{
    enum { LAGRANGE_TETRAHEDRON = 71 };
    // clang-format off
    static const struct { fs_shape shape; int least, most; } TYPES[] = {
        [1] = {FS_POINT, 1, 1}, [2] = {FS_POINT, 1, 1},
        [3] = {FS_LINE, 2, 2}, [4] = {FS_LINE, 2, 2}, [21] = {FS_LINE, 3, 3},
        [35] = {FS_LINE, 4, 4}, [68] = {FS_LINE, 2},
        [5] = {FS_TRIANGLE, 3, 3}, [22] = {FS_TRIANGLE, 6, 6}, [34] = {FS_TRIANGLE, 7, 7},
        [69] = {FS_TRIANGLE, 3},
        [10] = {FS_TETRAHEDRON_4, 4, 4}, [24] = {FS_TETRAHEDRON_10, 10, 10},
        [71] = {FS_HIGHER_SOLID, 4},
        [6] = {FS_POLYGON, 1}, [7] = {FS_POLYGON, 1}, [41] = {FS_POLYHEDRON, 1},
        [42] = {FS_POLYHEDRON, 1},
        [8] = {FS_QUADRANGLE, 4}, [9] = {FS_QUADRANGLE, 4}, [23] = {FS_QUADRANGLE, 4},
        [28] = {FS_QUADRANGLE, 4}, [30] = {FS_QUADRANGLE, 4}, [70] = {FS_QUADRANGLE, 4},
        [11] = {FS_HEXAHEDRON, 8}, [12] = {FS_HEXAHEDRON, 8}, [25] = {FS_HEXAHEDRON, 8},
        [29] = {FS_HEXAHEDRON, 8}, [33] = {FS_HEXAHEDRON, 8}, [72] = {FS_HEXAHEDRON, 8},
        [13] = {FS_PRISM, 6}, [15] = {FS_PRISM, 6}, [16] = {FS_PRISM, 6}, [26] = {FS_PRISM, 6},
        [31] = {FS_PRISM, 6}, [32] = {FS_PRISM, 6}, [73] = {FS_PRISM, 6},
        [14] = {FS_PYRAMID, 5}, [27] = {FS_PYRAMID, 5}, [37] = {FS_PYRAMID, 5},
        [74] = {FS_PYRAMID, 5},
    };
    // clang-format on
    if ((uint64_t)type >= sizeof TYPES / sizeof *TYPES || TYPES[type].least == 0)
        return FS_OTHER_SHAPE;
    if (type == LAGRANGE_TETRAHEDRON && (points == 4 || points == 10))
        return points == 4 ? FS_TETRAHEDRON_4 : FS_TETRAHEDRON_10;
    if (points >= TYPES[type].least && (points <= TYPES[type].most || TYPES[type].most == 0))
        return TYPES[type].shape;
    return type == 2 || type == 4 ? FS_OTHER_SHAPE : FS_SHAPE_COUNT; // chains of points and lines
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
                      const fs_cells *cells)
{
    const fs_index cell = piece->first_cell + i;
    const int64_t start = fs_vtk_cell_start(piece, i);
    const int64_t count = fs_vtk_integer(&piece->ends, i) - start;
    const fs_shape shape = shape_of(fs_vtk_integer(&piece->types, i), count);
    cells->shapes[cell] = (uint8_t)shape;
    for (int k = 0; k < FS_MIN(count, FS_MAX_ELEMENT_NODES); k++) {
        const int64_t point = fs_vtk_integer(&piece->connectivity, start + k);
        if (point >= 0 && point < piece->point_count)
            cells->nodes[cell][k] = nodes[piece->first_point + point];
        else if (shape != FS_POLYHEDRON) // whose list holds counts too
            return false;
    }
    return shape != FS_SHAPE_COUNT;
}

static fs_status copy_cells(const fs_vtk_grid *grid, const fs_vtk_piece *piece,
                            const fs_index nodes[])
{
    const fs_builder *builder = grid->builder;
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
