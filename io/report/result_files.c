#include "io/report/result_files.h"

#include "app/case_files.h"
#include "app/piece_files.h"
#include "io/report/heat_report.h"
#include "io/report/requested_fields.h"

#include <omp.h>
#include <string.h>

enum { MODES_AT_ONCE = 16 };

static fs_status draft(const fs_grid *grid, fs_grid_writer *write, fs_output_kind kind,
                       fs_outputs *outputs, fs_error *error)
{
    if (!outputs->wanted[kind])
        return FS_OK;
    fs_output file = fs_outputs_begin_draft(outputs, kind);
    const fs_status written = write(grid, &file, error);
    FS_TRY(fs_outputs_end_draft(outputs, kind, &file, error));
    outputs->drafted[kind] &= written == FS_OK;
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

static fs_status describe_grid(fs_result_files *files, const fs_model *model,
                               const fs_stress_points *points, const fs_field fields[], int count,
                               fs_error *error)
{
    const fs_mesh *mesh = model->mesh;
    fs_field *kept = FS_NEW(&files->pool, fs_field, count);
    FS_CHECK_MEMORY(&files->pool, error);
    memcpy(kept, fields, (size_t)count * sizeof *fields);
    files->grid = (fs_grid){.node_count = mesh->node_count,
                            .point_count = points->count,
                            .repeated_nodes = points->extra_nodes,
                            .positions = mesh->positions,
                            .node_ids = mesh->node_ids,
                            .largest_node_id = mesh->largest_node_id,
                            .length_unit = model->units ? model->units->length : NULL,
                            .cell_count = mesh->element_count,
                            .points_per_cell = mesh->nodes_per_element,
                            .cell_points = points->element_points,
                            .cell_ids = mesh->element_ids,
                            .field_count = count,
                            .fields = kept};
    return describe_materials(&files->pool, model, &files->grid, error);
}

static fs_status draft_gid_step(fs_result_files *files, fs_grid grid, fs_error *error)
{
    if (!files->outputs->wanted[FS_OUTPUT_GID_RESULTS])
        return FS_OK;
    if (files->gid_step_count == 0) {
        FS_TRY(draft(&grid, fs_write_gid_mesh, FS_OUTPUT_GID_MESH, files->outputs, error));
        files->gid_results = fs_outputs_begin_draft(files->outputs, FS_OUTPUT_GID_RESULTS);
    }
    grid.continues_file = files->gid_step_count++ > 0;
    return fs_write_gid_results(&grid, &files->gid_results, error);
}

static fs_status write_and_close(const fs_grid *grid, fs_output *vtu, const char *path,
                                 fs_error *error)
{
    const fs_status written = fs_write_vtu(grid, vtu, error);
    FS_TRY(fs_output_close(vtu, path, error));
    return written;
}

static void write_case_file(void *context)
{
    fs_result_files *files = context;
    files->status = write_and_close(&files->grid, &files->vtu, files->vtu_path, &files->error);
}

// `index` counts through the results, then the envelopes.
static fs_status draft_step(fs_result_files *files, int index, const char *name, fs_error *error)
{
    fs_outputs *outputs = files->outputs;
    files->grid.step_name = files->study->lists_cases ? name : NULL;
    files->grid.step = index + 1;
    if (!outputs->cluster && fs_has_case_file(&outputs->cases, index)) {
        files->vtu = fs_outputs_begin_case_draft(outputs, index);
        files->vtu_path = outputs->cases.paths[index];
        files->background = (fs_background){write_case_file, files};
        if (omp_get_max_threads() > 1)
            fs_background_start(&files->background);
        else
            write_case_file(files);
    }
    fs_gallery_add_result(files->gallery, name, &files->grid);
    fs_grid own = files->grid;
    if (outputs->cluster && fs_wants_fields(outputs))
        FS_TRY(fs_draft_piece(&files->pool, outputs, index, &files->grid, &own, error));
    FS_TRY(draft(&own, fs_write_vtu, FS_OUTPUT_VTU, outputs, error));
    return draft_gid_step(files, own, error);
}

fs_status fs_draft_results(fs_result_files *files, int result, const fs_model *model,
                           const fs_results *results, fs_error *error)
{
    const char *length = model->units ? model->units->length : NULL;
    const char *stress = model->units ? model->units->stress : NULL;
    enum { USUAL_FIELDS = 5 };
    fs_field fields[USUAL_FIELDS + FS_MOST_REQUESTED_FIELDS + FS_HEAT_FIELDS] = {
        {"displacement", FS_ON_NODES, 3, (const double *)results->equilibrium->displacements,
         FS_AXES, length},
        {"stress", FS_ON_POINTS, 6, (const double *)results->stresses, FS_TENSOR_COMPONENTS,
         stress},
        {"von_mises", FS_ON_POINTS, 1, results->von_mises, NULL, stress},
        {"principal_stress", FS_ON_POINTS, 3, (const double *)results->principal_stresses,
         FS_PRINCIPAL_RANKS, stress},
        {"mesh_error", FS_ON_CELLS, 1, results->element_errors},
    };
    int count = results->has_only_heat ? 0 : USUAL_FIELDS;
    if (fs_wants_fields(files->outputs))
        FS_TRY(fs_add_requested_fields(&files->pool, model, results, fields, &count, error));
    fs_add_heat_fields(model, results, fields, &count);
    FS_TRY(describe_grid(files, model, &results->points, fields, count, error));
    return draft_step(files, result, results->name, error);
}

fs_status fs_draft_envelope(fs_result_files *files, int index, const fs_model *model,
                            const fs_stress_points *points, const fs_envelope *envelope,
                            fs_error *error)
{
    const char *length = model->units ? model->units->length : NULL;
    const char *stress = model->units ? model->units->stress : NULL;
    const fs_field fields[] = {
        {"displacement", FS_ON_NODES, 3, (const double *)envelope->displacements, FS_AXES, length},
        {"stress", FS_ON_POINTS, 6, (const double *)envelope->stresses, FS_TENSOR_COMPONENTS,
         stress},
        {"von_mises", FS_ON_POINTS, 1, envelope->von_mises, NULL, stress},
        {"displacement_case", FS_ON_NODES, 1, envelope->displacement_cases},
        {"von_mises_case", FS_ON_POINTS, 1, envelope->von_mises_cases},
        {"safety_factor", FS_ON_POINTS, 1, envelope->safety_factors},
    };
    const int count = (int)(sizeof fields / sizeof *fields) - !envelope->safety_factors;
    FS_TRY(describe_grid(files, model, points, fields, count, error));
    return draft_step(files, fs_result_count(files->study) + index,
                      files->study->envelopes[index].name, error);
}

// Viewers merge steps with one time, so a repeated value gives way by a millionth.
static double distinct_time(const fs_modes *modes, int mode, double time_before)
{
    const double value = modes->items[mode].value, lowest = fs_lowest_mode_value(modes);
    const double gap = 1e-6 * (value > 0 ? value : isinf(lowest) ? 1 : lowest);
    return mode == 0 ? value : FS_MAX(value, time_before + gap);
}

typedef struct {
    fs_field shape;
    fs_grid grid;
    int file;
} mode_step;

// Several at once, since one thread cannot fill the disk.
static fs_status draft_mode_files(fs_outputs *outputs, const mode_step steps[], int count,
                                  fs_error *error)
{
    fs_output drafts[MODES_AT_ONCE];
    fs_status status = FS_OK;
    for (int i = 0; i < count; i++) {
        drafts[i] = fs_outputs_begin_case_draft(outputs, steps[i].file);
        outputs->cases.times[steps[i].file] = steps[i].grid.step;
    }
#pragma omp parallel for ordered schedule(static, 1)
    for (int i = 0; i < count; i++) {
        fs_error own;
        const fs_status written =
            write_and_close(&steps[i].grid, &drafts[i], outputs->cases.paths[steps[i].file], &own);
#pragma omp ordered
        if (written != FS_OK && status == FS_OK) {
            status = written;
            *error = own;
        }
    }
    return status;
}

fs_status fs_draft_modes(fs_result_files *files, int result, const fs_model *model,
                         const fs_stress_points *points, const fs_modes *modes, fs_error *error)
{
    const fs_study_description *study = files->study;
    const char *key = fs_mode_value_key(fs_result_analysis(study, result)->kind);
    const char *name = study->lists_cases
                           ? fs_format(&files->pool, "%s: %s", fs_result_name(study, result), key)
                           : key;
    const fs_field shape = {"displacement", FS_ON_NODES, 3, .component_names = FS_AXES};
    mode_step *steps = FS_NEW(&files->pool, mode_step, modes->count);
    FS_TRY(describe_grid(files, model, points, &shape, 1, error));
    for (int i = 0; i < modes->count; i++) {
        mode_step *step = &steps[i];
        *step =
            (mode_step){shape, files->grid, fs_mode_file(study, result, modes->items[i].number)};
        step->shape.values = &modes->items[i].shape->x;
        step->grid.fields = &step->shape;
        step->grid.label_name = key;
        step->grid.label = modes->items[i].value;
        step->grid.step_name = name;
        step->grid.step = distinct_time(modes, i, i > 0 ? steps[i - 1].grid.step : 0);
        fs_gallery_add_mode(files->gallery, fs_result_name(study, result), modes->items[i].number,
                            model->units, &step->grid);
        FS_TRY(draft_gid_step(files, step->grid, error));
    }
    for (int i = 0; files->outputs->cases.count > 0 && i < modes->count; i += MODES_AT_ONCE)
        FS_TRY(draft_mode_files(files->outputs, steps + i, FS_MIN(MODES_AT_ONCE, modes->count - i),
                                error));
    return FS_OK;
}

fs_status fs_await_result_files(fs_result_files *files, fs_error *error)
{
    fs_background_wait(&files->background);
    fs_pool_release(&files->pool);
    if (files->status != FS_OK)
        *error = files->error;
    return files->status;
}

static fs_status draft_collection(const fs_result_files *files, fs_error *error)
{
    fs_output file = fs_outputs_begin_draft(files->outputs, FS_OUTPUT_COLLECTION);
    const fs_status written =
        fs_write_collection(files->study, &files->outputs->cases, &file, error);
    FS_TRY(fs_outputs_end_draft(files->outputs, FS_OUTPUT_COLLECTION, &file, error));
    return written;
}

fs_status fs_end_result_files(fs_result_files *files, fs_status status, fs_error *error)
{
    fs_error later;
    const fs_status awaited = fs_await_result_files(files, status == FS_OK ? error : &later);
    status = status == FS_OK ? awaited : status;
    if (files->gid_step_count > 0) {
        const fs_status closed =
            fs_outputs_end_draft(files->outputs, FS_OUTPUT_GID_RESULTS, &files->gid_results,
                                 status == FS_OK ? error : &later);
        status = status == FS_OK ? closed : status;
    }
    FS_TRY(status);
    if (files->outputs->wanted[FS_OUTPUT_GID_LIST])
        FS_TRY(fs_draft_gid_list(files->outputs, error));
    return files->outputs->wanted[FS_OUTPUT_COLLECTION] ? draft_collection(files, error) : FS_OK;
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
