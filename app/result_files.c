#include "app/result_files.h"

#include "app/case_files.h"
#include "app/piece_files.h"

#include <omp.h>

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

static fs_status describe_grid(fs_result_files *files, const fs_result_frame *frame,
                               fs_error *error)
{
    const fs_model *model = frame->model;
    const fs_mesh *mesh = model->mesh;
    const fs_stress_points *points = frame->points;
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
                            .field_count = frame->field_count,
                            .fields = frame->fields};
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

static fs_status draft_step(fs_result_files *files, const fs_result_frame *frame, fs_error *error)
{
    fs_outputs *outputs = files->outputs;
    const char *name = frame->name;
    // The files count through the results, then the envelopes.
    const int index =
        frame->index + (frame->kind == FS_FRAME_OF_ENVELOPE ? fs_result_count(files->study) : 0);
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
    fs_gallery_add_result(files->gallery, name, frame->values, &files->grid);
    if (frame->kind == FS_FRAME_OF_RESULT && fs_find_cell(frame->values, "hot_spots"))
        fs_gallery_add_hot_spots(files->gallery, name, &files->grid, frame->results,
                                 fs_result_count(files->study));
    fs_grid own = files->grid;
    if (outputs->cluster && fs_wants_fields(outputs))
        FS_TRY(fs_draft_piece(&files->pool, outputs, index, &files->grid, &own, error));
    fs_put_case_file(frame->values, &outputs->cases, index);
    FS_TRY(draft(&own, fs_write_vtu, FS_OUTPUT_VTU, outputs, error));
    return draft_gid_step(files, own, error);
}

// Viewers merge steps with one time, so a repeated value gives way by a millionth.
static double distinct_time(double value, double lowest, double time_before)
{
    return FS_MAX(value, time_before + 1e-6 * (value > 0 ? value : lowest));
}

typedef struct {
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

static fs_status draft_modes(fs_result_files *files, int count, const fs_result_frame frames[],
                             fs_error *error)
{
    const fs_study_description *study = files->study;
    const char *key = fs_mode_value_key(fs_result_analysis(study, frames->index)->kind);
    const char *name =
        study->lists_cases ? fs_format(&files->pool, "%s: %s", frames->name, key) : key;
    mode_step *steps = FS_NEW(&files->pool, mode_step, count);
    FS_CHECK_MEMORY(&files->pool, error);
    double lowest = 1; // of the values above 0
    for (int i = count - 1; i >= 0 && frames[i].mode->value > 0; i--)
        lowest = frames[i].mode->value;
    for (int i = 0; i < count; i++) {
        const fs_mode *mode = frames[i].mode;
        steps[i] = (mode_step){files->grid, fs_mode_file(study, frames->index, mode->number)};
        fs_grid *grid = &steps[i].grid;
        grid->fields = frames[i].fields;
        grid->label_name = key;
        grid->label = mode->value;
        grid->step_name = name;
        grid->step =
            i == 0 ? mode->value : distinct_time(mode->value, lowest, steps[i - 1].grid.step);
        fs_gallery_add_mode(files->gallery, frames->name, mode->number, frames->model->units, grid);
        FS_TRY(draft_gid_step(files, *grid, error));
    }
    for (int i = 0; files->outputs->cases.count > 0 && i < count; i += MODES_AT_ONCE)
        FS_TRY(
            draft_mode_files(files->outputs, steps + i, FS_MIN(MODES_AT_ONCE, count - i), error));
    for (int i = 0; i < count; i++)
        fs_put_case_file(frames[i].values, &files->outputs->cases, steps[i].file);
    return FS_OK;
}

fs_status fs_draft_frames(fs_result_files *files, int count, const fs_result_frame frames[],
                          fs_error *error)
{
    FS_TRY(describe_grid(files, frames, error));
    return frames->kind == FS_FRAME_OF_MODE ? draft_modes(files, count, frames, error)
                                            : draft_step(files, frames, error);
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
    const fs_index room = quality->invalid_count * size;
    fs_vector3 *positions = FS_NEW(&scratch, fs_vector3, room);
    int64_t *node_ids = FS_NEW(&scratch, int64_t, room);
    fs_index *points = FS_NEW(&scratch, fs_index, room);
    int64_t *element_ids = FS_NEW(&scratch, int64_t, quality->invalid_count);
    FS_CHECK_MEMORY(&scratch, error);
    fs_index point_count = 0;
    for (fs_index place = 0; place < room; place++) {
        const fs_index element = quality->invalid_elements[place / size];
        const fs_index node = fs_element_nodes(mesh, element)[place % size];
        element_ids[place / size] = mesh->element_ids[element];
        points[place] = node < 0 ? -1 : point_count;
        if (node >= 0) {
            positions[point_count] = mesh->positions[node];
            node_ids[point_count++] = mesh->node_ids[node];
        }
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
