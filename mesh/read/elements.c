// Makes the mesh's elements of the file's solids, and refuses cells that cannot be solved.
#include "mesh/read/builder.h"

#include <inttypes.h>

enum { FEWEST_THREADED_CELLS = 16384 };

// For one and for several.
static const char *const REFUSED_NAMES[FS_SHAPE_COUNT][2] = {
    [FS_HIGHER_SOLID] = {"solid element of order 3 or more", "solid elements of order 3 or more"},
    [FS_PARTICLE] = {"sphere or circle", "spheres or circles"},
    [FS_POLYGON] = {"polygon", "polygons"},
    [FS_POLYHEDRON] = {"polyhedron", "polyhedra"},
    [FS_OTHER_SHAPE] = {"element of another type", "elements of other types"},
};

static fs_location locate_cell(const fs_builder *builder, fs_index cell)
{
    return fs_table_locate(&builder->cell_rows, &builder->scanner, cell);
}

static fs_location locate_first(const fs_builder *builder, fs_shape shape)
{
    fs_index cell = 0;
    while (builder->cells.shapes[cell] != shape)
        cell++;
    return locate_cell(builder, cell);
}

static fs_status refuse_other_shapes(const fs_builder *builder, const fs_index counts[])
{
    fs_status status = FS_OK;
    for (fs_shape shape = FS_FIRST_REFUSED_SHAPE; shape < FS_SHAPE_COUNT; shape++) {
        if (counts[shape] == 0)
            continue;
        if (status == FS_OK)
            status = FS_REJECT(builder->error, locate_first(builder, shape), "the mesh has ");
        else
            fs_error_append(builder->error, " and ");
        fs_error_append(builder->error, "%d %s", counts[shape],
                        REFUSED_NAMES[shape][counts[shape] > 1]);
    }
    if (status != FS_OK)
        fs_error_append(builder->error,
                        ", which cannot be solved\nMesh the volume with tetrahedra, hexahedra, "
                        "wedges or pyramids, of order 1 or 2.");
    return status;
}

static fs_status check_shapes(const fs_builder *builder, const fs_index counts[])
{
    FS_TRY(refuse_other_shapes(builder, counts));
    const fs_location file = {builder->mesh->path, 0};
    if (builder->mesh->element_count > FS_MAX_ELEMENTS)
        return FS_REJECT(builder->error, file,
                         "there are more than %d solid elements\nUse a coarser mesh.",
                         FS_MAX_ELEMENTS);
    if (builder->mesh->element_count > 0)
        return FS_OK;
    const fs_index triangles = counts[FS_TRIANGLE], quadrangles = counts[FS_QUADRANGLE];
    if (triangles + quadrangles > 0)
        return FS_REJECT(builder->error, file,
                         "the mesh is only a surface: %s (%d), but no solid elements\n%s",
                         !quadrangles ? "triangles"
                         : !triangles ? "quadrilaterals"
                                      : "triangles and quadrilaterals",
                         triangles + quadrangles, builder->volume_remedy);
    return FS_REJECT(builder->error, file, "the mesh has no solid elements\n%s",
                     builder->volume_remedy);
}

// Counts the distinct cells of each shape, and numbers the solids. Returns their count.
static fs_index number_cells(const fs_cells *cells, fs_index counts[])
{
    fs_index solid_count = 0;
    for (fs_index cell = 0; cell < cells->count;) {
        const fs_shape shape = cells->shapes[cell];
        fs_index next = solid_count;
        for (; cell < cells->count && cells->shapes[cell] == shape; cell++) {
            const fs_index original = cells->originals[cell];
            cells->elements[cell] = original == cell ? next++ : cells->elements[original];
        }
        counts[shape] += next - solid_count;
        if (fs_is_solid(shape))
            solid_count = next;
    }
    return solid_count;
}

static fs_status collect_materials(const fs_builder *builder)
{
    fs_mesh *mesh = builder->mesh;
    const fs_cells *cells = &builder->cells;
    for (fs_index cell = 0; cell < builder->cell_rows.count; cell++) {
        if (cells->tags[cell] == 0 || !fs_is_solid(cells->shapes[cell]))
            continue;
        if (!mesh->material_numbers) {
            mesh->material_numbers = FS_NEW(&mesh->pool, int32_t, mesh->element_count);
            FS_CHECK_MEMORY(&mesh->pool, builder->error);
        }
        int32_t *material = &mesh->material_numbers[cells->elements[cell]];
        if (*material != 0 && *material != cells->tags[cell])
            return FS_REJECT(builder->error, locate_cell(builder, cell),
                             "element %" PRId64
                             " has material %d, but an earlier one with the same "
                             "nodes has material %d\nRemove one of the two.",
                             cells->ids[cell], cells->tags[cell], *material);
        *material = cells->tags[cell];
    }
    return FS_OK;
}

// Results and messages name an element by its id, so no two may share one.
static fs_status make_ids_distinct(const fs_builder *builder)
{
    fs_mesh *mesh = builder->mesh;
    fs_index ascending = 1;
    while (ascending < mesh->element_count &&
           mesh->element_ids[ascending - 1] < mesh->element_ids[ascending])
        ascending++;
    if (ascending == mesh->element_count)
        return FS_OK;
    fs_id_map map;
    FS_TRY(fs_id_map_build(builder->scratch, mesh->element_ids, mesh->element_count, &map,
                           builder->error));
    if (!map.has_repeats)
        return FS_OK;
    fs_warn(builder->warnings, (fs_location){mesh->path, 0},
            "different solid elements share an id, so all are numbered from 1 in the file's order");
    for (fs_index element = 0; element < mesh->element_count; element++)
        mesh->element_ids[element] = element + 1;
    return FS_OK;
}

static fs_status make_room_for_elements(fs_mesh *mesh, const fs_index counts[], fs_error *error)
{
    int type_count = 0;
    for (fs_type_id type = 0; type < FS_SOLID_TYPE_COUNT; type++) {
        if (counts[FS_SOLID_SHAPE(type)] == 0)
            continue;
        type_count++;
        mesh->element_type = type;
        mesh->nodes_per_element = FS_MAX(mesh->nodes_per_element, fs_type(type)->node_count);
    }
    const size_t count = (size_t)mesh->element_count;
    mesh->element_types = type_count > 1 ? FS_NEW(&mesh->pool, uint8_t, count) : NULL;
    mesh->element_ids = FS_NEW(&mesh->pool, int64_t, count);
    mesh->element_nodes = FS_NEW(&mesh->pool, fs_index, count * mesh->nodes_per_element);
    FS_CHECK_MEMORY(&mesh->pool, error);
    return FS_OK;
}

static void copy_element(const fs_cells *cells, fs_index cell, fs_mesh *mesh)
{
    const fs_element_type *type = fs_solid_type(cells->shapes[cell]);
    const fs_index element = cells->elements[cell];
    const int width = mesh->nodes_per_element, node_count = type->node_count;
    fs_index *nodes = mesh->element_nodes + (size_t)element * (size_t)width;
    mesh->element_ids[element] = cells->ids[cell];
    if (mesh->element_types)
        mesh->element_types[element] = (uint8_t)type->id;
    const fs_index *first = cells->nodes[cell];
    int a = 0;
    for (; a < 4; a++) // as many as every solid has
        nodes[a] = first[a];
    for (; a < FS_MIN(node_count, FS_FIRST_CELL_NODES); a++)
        nodes[a] = first[a];
    for (; a < width; a++)
        nodes[a] = a < node_count ? fs_cell_node(cells, cell, a) : -1;
}

fs_status fs_builder_collect_elements(fs_builder *builder)
{
    fs_mesh *mesh = builder->mesh;
    const fs_cells *cells = &builder->cells;
    fs_index counts[FS_SHAPE_COUNT] = {0};
    mesh->element_count = number_cells(cells, counts);
    FS_TRY(check_shapes(builder, counts));
    FS_TRY(make_room_for_elements(mesh, counts, builder->error));
#pragma omp parallel for if (cells->count >= FEWEST_THREADED_CELLS)
    for (fs_index cell = 0; cell < cells->count; cell++)
        if (cells->originals[cell] == cell && fs_is_solid(cells->shapes[cell]))
            copy_element(cells, cell, mesh);
    if (builder->tags_are_materials)
        FS_TRY(collect_materials(builder));
    return make_ids_distinct(builder);
}
