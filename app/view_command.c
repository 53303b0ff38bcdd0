#include "app/view_command.h"

#include "base/suggest.h"
#include "io/case/deck.h"
#include "view/conditions.h"
#include "view/keys.h"
#include "view/png_file.h"
#include "view/result_steps.h"
#include "view/window.h"

#include <stdlib.h>
#include <string.h>

// The steps of a case are its load cases, and then its mesh's groups.
typedef struct {
    fs_job *job;
    fs_skin skin;
    int case_count;
    bool *has_loads;
    fs_scene scenes[2]; // the one that is shown stays until the next is ready
    int shown;
} model_steps;

static fs_status show_load_case(model_steps *source, int index, fs_scene *scene, fs_error *error)
{
    fs_job *job = source->job;
    const fs_study_description *study = &job->input.study;
    if (!source->has_loads[index])
        FS_TRY(fs_study_restore_loads(&job->run.study, index, &job->warnings, error));
    source->has_loads[index] = true;
    scene->step = study->lists_cases ? study->cases[index].name : NULL;
    return fs_show_conditions(scene, &study->cases[index].description, &job->run.study.steps[index],
                              error);
}

static fs_status load_model_step(void *context, int step, const fs_scene **scene, fs_error *error)
{
    model_steps *source = context;
    fs_scene *next = &source->scenes[!source->shown];
    fs_pool_release(&next->pool);
    *next = (fs_scene){&source->skin, fs_task_name(source->job->task)};
    FS_TRY(step < source->case_count ? show_load_case(source, step, next, error)
                                     : fs_show_groups(next, error));
    source->shown = !source->shown;
    *scene = next;
    return FS_OK;
}

// A model that can move freely, and a mesh with invalid elements, are what one most wants to see.
static fs_status read_model(fs_job *job)
{
    const char *path = job->task->path, *extension = strrchr(path, '.');
    const bool is_case =
        fs_find_deck_reader(path) || (extension && strcasecmp(extension, ".cfg") == 0);
    const fs_status status = is_case ? fs_job_check_case(job) : fs_job_inspect_mesh(job);
    if (status == FS_BAD_INPUT && fs_find_deck_reader(path) && job->mesh.node_count == 0) {
        const fs_error refusal = job->error; // what is no deck may still be a mesh
        job->input.study = (fs_study_description){0};
        fs_job_inspect_mesh(job);
        job->error = refusal;
    }
    if (status == FS_OK || job->stage == FS_JOB_BEGUN)
        return status;
    fs_warn(&job->warnings, (fs_location){0}, "%s", job->error.message);
    return FS_OK;
}

static fs_status list_model_steps(fs_job *job, model_steps *source, fs_steps *steps)
{
    FS_TRY(read_model(job));
    FS_TRY(fs_find_skin(&job->pool, &job->mesh, &source->skin, &job->error));
    const int count = source->case_count = job->input.study.case_count;
    source->has_loads = FS_NEW(&job->pool, bool, count);
    *steps =
        (fs_steps){count + 1, FS_NEW(&job->pool, const char *, count + 1), load_model_step, source};
    FS_CHECK_MEMORY(&job->pool, &job->error);
    for (int i = 0; i <= count; i++)
        steps->names[i] = i < count ? job->input.study.cases[i].name : "groups";
    return FS_OK;
}

// By its name, or else by its number from 1.
static fs_status find_step(const fs_job *job, const fs_steps *steps, int *step, fs_error *error)
{
    const char *wanted = job->options->view.step;
    for (*step = 0; *step < steps->count; ++*step)
        if (!wanted || strcmp(wanted, steps->names[*step]) == 0)
            return FS_OK;
    char *end;
    const long number = strtol(wanted, &end, 10);
    *step = (int)(number - 1);
    if (!*end && number >= 1 && number <= steps->count)
        return FS_OK;
    fs_error_set(error, (fs_location){job->task->path},
                 "there is no step \"%s\"\nGive a name, or a number from 1 to %d.", wanted,
                 steps->count);
    if (*steps->names[0])
        fs_error_suggest(error, wanted, "Steps", steps->names, steps->count);
    return FS_BAD_INPUT;
}

static void print_notice(void *context, const char *notice)
{
    FILE *out = context;
    fprintf(out, "%s\n", fs_printable_lines(notice).text);
    fflush(out);
}

static fs_status show(fs_job *job, fs_viewer *viewer)
{
    const fs_view_request *request = &job->options->view;
    fs_error *error = &job->error;
    const fs_scene *scene;
    FS_TRY(find_step(job, viewer->steps, &viewer->step, error));
    FS_TRY(viewer->steps->load(viewer->steps->context, viewer->step, &scene, error));
    fs_display_warnings(&job->display, &job->warnings);
    FS_TRY(fs_compose_figure(request, scene, &viewer->figure, error));
    FS_TRY(fs_create_requested_canvas(&job->pool, request, &viewer->canvas, error));
    if (!request->png) {
        viewer->is_animated = scene->is_mode;
        return fs_run_window(viewer, (fs_window_listener){print_notice, job->display.out}, error);
    }
    FS_TRY(fs_studio_draw(job->gallery.studio, &viewer->figure, &viewer->canvas, error));
    return fs_save_png(&viewer->canvas, request->png, error);
}

fs_status fs_job_view(fs_job *job)
{
    if (!job->options->view.png)
        FS_TRY(fs_connect_to_display(&job->error));
    fs_result_steps results = {&job->warnings};
    model_steps model = {job};
    fs_steps steps;
    const bool is_result = fs_is_result_file(job->task->path);
    fs_viewer viewer = {is_result ? &results.steps : &steps};
    fs_status status = is_result ? fs_list_result_steps(job->task->path, &results, &job->error)
                                 : list_model_steps(job, &model, &steps);
    if (status == FS_OK)
        status = show(job, &viewer);
    fs_pool_release(&viewer.figure.pool);
    fs_pool_release(&model.scenes[0].pool);
    fs_pool_release(&model.scenes[1].pool);
    fs_result_steps_release(&results);
    return status;
}

fs_status fs_job_draw_sparsity(fs_job *job)
{
    FS_SCRATCH(scratch);
    fs_canvas canvas;
    FS_TRY(fs_draw_sparsity(&scratch, &job->mesh, fs_file_name(job->task->path), &canvas,
                            job->numberings, &job->error));
    return fs_save_png(&canvas, job->options->sparsity, &job->error);
}
