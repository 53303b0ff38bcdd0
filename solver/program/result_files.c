#include "solver/program/result_files.h"

#include "mesh/write/grid.h"
#include "solver/program/requested_fields.h"

static fs_status draft(const fs_grid *grid, fs_grid_writer *write, fs_output_kind kind,
                       fs_outputs *outputs, fs_error *error)
{
    if (!outputs->wanted[kind])
        return FS_OK;
    fs_output file = fs_outputs_begin_draft(outputs, kind);
    const fs_status written = write(grid, &file, error);
    FS_TRY(fs_outputs_end_draft(outputs, kind, &file, error));
    outputs->drafted[kind] = written == FS_OK;
    return written;
}

static fs_status describe_materials(fs_pool *pool, const fs_model *model, fs_grid *grid,
                                    fs_error *error)
{
    const char **names = FS_NEW(pool, const char *, model->material_count);
    grid->cell_materials = FS_NEW(pool, fs_index, grid->cell_count);
    FS_CHECK_MEMORY(pool, error);
    for (int material = 0; material < model->material_count; material++)
        names[material] = model->materials[material].name;
    for (fs_index cell = 0, count = grid->cell_count; cell < count; cell++)
        grid->cell_materials[cell] = model->element_materials[cell] + 1;
    grid->material_count = model->material_count;
    grid->material_names = names;
    return FS_OK;
}

fs_status fs_draft_results(fs_result_files *files, int result, const fs_model *model,
                           const fs_results *results, fs_error *error)
{
    (void)result;
    fs_outputs *outputs = files->outputs;
    static const char *const axes[] = {"X", "Y", "Z"};
    static const char *const ranks[] = {"largest", "middle", "smallest"};
    const char *length = model->units ? model->units->length : NULL;
    const char *stress = model->units ? model->units->stress : NULL;
    enum { USUAL_FIELDS = 5 };
    fs_field fields[USUAL_FIELDS + FS_MOST_REQUESTED_FIELDS] = {
        {"displacement", FS_ON_NODES, 3, (const double *)results->equilibrium->displacements, axes,
         length},
        {"stress", FS_ON_POINTS, 6, (const double *)results->stresses, FS_TENSOR_COMPONENTS,
         stress},
        {"von_mises", FS_ON_POINTS, 1, results->von_mises, NULL, stress},
        {"principal_stress", FS_ON_POINTS, 3, (const double *)results->principal_stresses, ranks,
         stress},
        {"mesh_error", FS_ON_CELLS, 1, results->element_errors},
    };
    const fs_mesh *mesh = model->mesh;
    fs_grid grid = {.node_count = mesh->node_count,
                    .point_count = results->points.count,
                    .repeated_nodes = results->points.extra_nodes,
                    .positions = mesh->positions,
                    .node_ids = mesh->node_ids,
                    .largest_node_id = mesh->largest_node_id,
                    .length_unit = length,
                    .cell_count = mesh->element_count,
                    .points_per_cell = mesh->nodes_per_element,
                    .cell_points = results->points.element_points,
                    .cell_ids = mesh->element_ids,
                    .field_count = USUAL_FIELDS,
                    .fields = fields};
    FS_SCRATCH(scratch);
    if (outputs->wanted[FS_OUTPUT_VTU] || outputs->wanted[FS_OUTPUT_GID_RESULTS])
        FS_TRY(fs_add_requested_fields(&scratch, model, results, fields, &grid.field_count, error));
    FS_TRY(describe_materials(&scratch, model, &grid, error));
    FS_TRY(draft(&grid, fs_write_vtu, FS_OUTPUT_VTU, outputs, error));
    FS_TRY(draft(&grid, fs_write_gid_mesh, FS_OUTPUT_GID_MESH, outputs, error));
    return draft(&grid, fs_write_gid_results, FS_OUTPUT_GID_RESULTS, outputs, error);
}

fs_status fs_end_result_files(fs_result_files *files, fs_status status, fs_error *error)
{
    (void)files, (void)error;
    return status;
}

// Each element gets points of its own, so that the file holds no others and a viewer zooms to them.
fs_status fs_draft_bad_elements(const fs_mesh *mesh, const fs_quality *quality, fs_outputs *outputs,
                                fs_error *error)
{
    FS_SCRATCH(scratch);
    const int size = mesh->nodes_per_element;
    const fs_index point_count = quality->invalid_count * size;
    fs_vector3 *positions = FS_NEW(&scratch, fs_vector3, point_count);
    int64_t *node_ids = FS_NEW(&scratch, int64_t, point_count);
    fs_index *points = FS_NEW(&scratch, fs_index, point_count);
    int64_t *element_ids = FS_NEW(&scratch, int64_t, quality->invalid_count);
    FS_CHECK_MEMORY(&scratch, error);
    for (fs_index point = 0; point < point_count; point++) {
        const fs_index element = quality->invalid_elements[point / size];
        const fs_index node = fs_element_nodes(mesh, element)[point % size];
        positions[point] = mesh->positions[node];
        node_ids[point] = mesh->node_ids[node];
        points[point] = point;
        element_ids[point / size] = mesh->element_ids[element];
    }
    const fs_grid grid = {.node_count = point_count,
                          .point_count = point_count,
                          .positions = positions,
                          .node_ids = node_ids,
                          .cell_count = quality->invalid_count,
                          .points_per_cell = size,
                          .cell_points = points,
                          .cell_ids = element_ids};
    return draft(&grid, fs_write_vtu, FS_OUTPUT_BAD_ELEMENTS, outputs, error);
}
