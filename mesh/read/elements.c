// Makes the mesh's elements of the file's tetrahedra, and refuses cells that cannot be solved.
#include "mesh/read/builder.h"

#include <inttypes.h>

enum { FEWEST_THREADED_CELLS = 16384 };

// For one and for several.
static const char *const REFUSED_NAMES[FS_SHAPE_COUNT][2] = {
    [FS_HIGHER_TETRAHEDRON] = {"tetrahedron of order 3 or more", "tetrahedra of order 3 or more"},
    [FS_HEXAHEDRON] = {"hexahedron", "hexahedra"},
    [FS_PRISM] = {"prism", "prisms"},
    [FS_PYRAMID] = {"pyramid", "pyramids"},
    [FS_QUADRANGLE] = {"quadrangle", "quadrangles"},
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
                        ", but only tetrahedra with 4 or 10 nodes can be solved\nMesh the whole "
                        "volume with tetrahedra of order 1 or 2 (in Gmsh: without Recombine).");
    return status;
}

static fs_status check_shapes(const fs_builder *builder, const fs_index counts[])
{
    FS_TRY(refuse_other_shapes(builder, counts));
    const fs_location file = {builder->mesh->path, 0};
    const fs_index linear = counts[FS_TETRAHEDRON_4], quadratic = counts[FS_TETRAHEDRON_10];
    if (linear > 0 && quadratic > 0)
        return FS_REJECT(
            builder->error,
            locate_first(builder, linear < quadratic ? FS_TETRAHEDRON_4 : FS_TETRAHEDRON_10),
            "the mesh mixes tetrahedra: %d with 4 nodes and %d with 10\n"
            "Mesh every volume with the same order.",
            linear, quadratic);
    if (linear + quadratic > FS_MAX_ELEMENTS)
        return FS_REJECT(builder->error, file,
                         "there are more than %d tetrahedra\nUse a coarser mesh.", FS_MAX_ELEMENTS);
    if (linear + quadratic > 0)
        return FS_OK;
    if (counts[FS_TRIANGLE] > 0)
        return FS_REJECT(builder->error, file,
                         "the mesh is only a surface: triangles (%d), but no tetrahedra\n%s",
                         counts[FS_TRIANGLE], builder->volume_remedy);
    return FS_REJECT(builder->error, file, "the mesh has no tetrahedra\n%s",
                     builder->volume_remedy);
}

static bool is_tetrahedron(fs_shape shape)
{
    return shape == FS_TETRAHEDRON_4 || shape == FS_TETRAHEDRON_10;
}

// Counts the distinct cells of each shape. A tetrahedron's place in that count is its element.
static void number_cells(const fs_cells *cells, fs_index cell_count, fs_index counts[])
{
    for (fs_index cell = 0; cell < cell_count;) {
        const fs_shape shape = cells->shapes[cell];
        fs_index count = counts[shape];
        for (; cell < cell_count && cells->shapes[cell] == shape; cell++) {
            const fs_index original = cells->originals[cell];
            cells->elements[cell] = original == cell ? count++ : cells->elements[original];
        }
        counts[shape] = count;
    }
}

static fs_status collect_materials(const fs_builder *builder)
{
    fs_mesh *mesh = builder->mesh;
    const fs_cells *cells = &builder->cells;
    for (fs_index cell = 0; cell < builder->cell_rows.count; cell++) {
        if (cells->tags[cell] == 0 || !is_tetrahedron(cells->shapes[cell]))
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
            "different tetrahedra share an id, so all are numbered from 1 in the file's order");
    for (fs_index element = 0; element < mesh->element_count; element++)
        mesh->element_ids[element] = element + 1;
    return FS_OK;
}

fs_status fs_builder_collect_elements(fs_builder *builder)
{
    fs_mesh *mesh = builder->mesh;
    const fs_cells *cells = &builder->cells;
    const fs_index cell_count = builder->cell_rows.count;
    fs_index counts[FS_SHAPE_COUNT] = {0};
    number_cells(cells, cell_count, counts);
    FS_TRY(check_shapes(builder, counts));

    const int node_count = counts[FS_TETRAHEDRON_4] > 0 ? 4 : 10;
    mesh->nodes_per_element = node_count;
    mesh->element_type = node_count == 4 ? FS_TET4 : FS_TET10;
    mesh->element_count = counts[FS_TETRAHEDRON_4] + counts[FS_TETRAHEDRON_10];
    mesh->element_ids = FS_NEW(&mesh->pool, int64_t, mesh->element_count);
    mesh->element_nodes = FS_NEW(&mesh->pool, fs_index, mesh->element_count * node_count);
    FS_CHECK_MEMORY(&mesh->pool, builder->error);
#pragma omp parallel for if (cell_count >= FEWEST_THREADED_CELLS)
    for (fs_index cell = 0; cell < cell_count; cell++) {
        if (cells->originals[cell] != cell || !is_tetrahedron(cells->shapes[cell]))
            continue;
        const fs_index element = cells->elements[cell];
        mesh->element_ids[element] = cells->ids[cell];
        for (int i = 0; i < node_count; i++)
            mesh->element_nodes[element * node_count + i] = cells->nodes[cell][i];
    }
    if (builder->tags_are_materials)
        FS_TRY(collect_materials(builder));
    return make_ids_distinct(builder);
}
