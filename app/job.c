#include "app/job.h"

#include "app/calculix_files.h"
#include "app/case_files.h"
#include "app/cluster_checks.h"
#include "app/piece_files.h"
#include "app/result_files.h"
#include "app/sink.h"
#include "io/case/joints.h"
#include "mesh/measure.h"
#include "solver/constraints/joints/parting.h"
#include "solver/fem/memory_need.h"

#include <string.h>

// A mesh is often missing because it has yet to be made.
static void point_to_geometry(const char *mesh_path, fs_error *error)
{
    const char *extension = strrchr(fs_file_name(mesh_path), '.');
    if (!extension || fs_file_exists(mesh_path))
        return;
    char geometry[FS_MESSAGE_SIZE];
    snprintf(geometry, sizeof geometry, "%.*s.geo", (int)(extension - mesh_path), mesh_path);
    if (fs_file_exists(geometry))
        fs_error_append(error,
                        "\nGmsh makes it from the geometry beside it: gmsh -3 -order 2 \"%s\"",
                        geometry);
}

// The other ranks wait for the leader's mesh, and find it in the cache.
static fs_status mesh_cad_file(fs_job *job, const char *path, fs_location named_at)
{
    const fs_cluster *cluster = job->options->cluster;
    if (!fs_leads(cluster))
        FS_TRY(fs_agree(cluster, FS_OK, &job->error));
    FS_TRY(fs_cad_mesh(path, named_at, &job->input.cad, &job->mesh, &job->warnings, &job->error));
    return fs_leads(cluster) ? fs_agree(cluster, FS_OK, &job->error) : FS_OK;
}

static fs_status read_mesh(fs_job *job, const char *path, fs_location named_at)
{
    if (fs_cad_format_of(path))
        return job->input.mesh_path
                   ? mesh_cad_file(job, path, named_at)
                   : fs_cad_preview(path, &job->input.cad, &job->mesh, &job->warnings, &job->error);
    const fs_status read =
        fs_supply_read(job->meshes, path, named_at, &job->mesh, &job->warnings, &job->error);
    if (read != FS_OK)
        point_to_geometry(path, &job->error);
    return read;
}

static fs_status check_quality(fs_job *job)
{
    return fs_mesh_check_quality(&job->mesh.pool, &job->mesh, &job->quality, &job->warnings,
                                 &job->error);
}

static fs_status prepare_mesh(fs_job *job, int order)
{
    if (job->options->command == FS_COMMAND_SOLVE)
        FS_TRY(fs_check_memory_need(&job->mesh, order, &job->input.study, job->options->cluster,
                                    &job->error));
    fs_progress_begin(&job->progress, FS_PHASE_RENUMBER);
    FS_TRY(fs_mesh_prepare(&job->mesh, order, &job->warnings, &job->error));
    return check_quality(job);
}

static fs_status load_mesh(fs_job *job, const char *path, fs_location named_at, int order)
{
    const int first_warning = job->warnings.count;
    const fs_mesh_form form = {order, job->input.cad};
    if (!fs_supply_lend(job->meshes, path, form, &job->mesh, &job->quality, &job->warnings)) {
        FS_TRY(read_mesh(job, path, named_at));
        FS_TRY(prepare_mesh(job, order));
        fs_supply_keep(job->meshes, &job->mesh, form, &job->quality, &job->warnings, first_warning);
    }
    fs_supply_read_ahead(job->meshes);
    return FS_OK;
}

// The supply keeps the mesh as it was before contacts parted it.
static fs_status take_mesh_of_case(fs_job *job)
{
    fs_case *input = &job->input;
    FS_TRY(load_mesh(job, input->mesh_path, input->mesh_named_at, input->order));
    FS_TRY(fs_bond_loose_solids(input, &job->mesh, &job->error));
    const fs_mesh whole = job->mesh;
    job->mesh = (fs_mesh){0};
    FS_TRY(
        fs_part_at_contacts(&input->description, &whole, &job->mesh, &job->warnings, &job->error));
    if (job->mesh.element_count > 0)
        return check_quality(job);
    job->mesh = whole;
    return FS_OK;
}

static fs_status take_mesh_of_deck(fs_job *job)
{
    job->mesh = job->input.mesh;
    job->input.mesh = (fs_mesh){0};
    FS_TRY(prepare_mesh(job, job->input.order));
    fs_supply_read_ahead(job->meshes);
    return fs_mesh_map_ids(&job->mesh, &job->error);
}

static fs_status count_material_numbers(fs_job *job)
{
    FS_SCRATCH(scratch);
    const fs_index count = job->mesh.material_numbers ? job->mesh.element_count : 0;
    int32_t *numbers = FS_NEW(&scratch, int32_t, count);
    job->material_numbers = FS_NEW(&job->pool, fs_material_count, count);
    FS_CHECK_MEMORY(&scratch, &job->error);
    FS_CHECK_MEMORY(&job->pool, &job->error);
    for (fs_index i = 0; i < count; i++)
        numbers[i] = job->mesh.material_numbers[i];
    fs_indices_sort(numbers, count);
    for (fs_index i = 0; i < count; i++) {
        if (i == 0 || numbers[i] != numbers[i - 1])
            job->material_numbers[job->material_number_count++].number = numbers[i];
        job->material_numbers[job->material_number_count - 1].element_count++;
    }
    return FS_OK;
}

static bool has_invalid_elements(const fs_job *job, fs_status status)
{
    return status == FS_BAD_INPUT && job->quality.invalid_count > 0;
}

fs_status fs_job_inspect_mesh(fs_job *job)
{
    fs_progress_begin(&job->progress, FS_PHASE_READ);
    job->input.cad.is_first = true; // which a solve then finds in the cache
    const fs_status status = load_mesh(job, job->task->path, (fs_location){0}, FS_ORDER_AS_READ);
    if (status == FS_OK || has_invalid_elements(job, status)) {
        FS_TRY(count_material_numbers(job));
        job->volume = fs_mesh_volume(&job->mesh);
        job->stage = FS_JOB_HAS_MESH;
    }
    const fs_command command = job->options->command;
    if (status == FS_OK && (command == FS_COMMAND_INFO || command == FS_COMMAND_INIT))
        return fs_find_features(&job->pool, &job->mesh, &job->features, &job->error);
    return status;
}

static bool only_checks(const fs_job *job)
{
    return job->options->as_calculix && job->input.deck_requests.only_checks;
}

// Once the job's mesh is that of a new pass.
static fs_status prepare_pass(fs_job *job)
{
    FS_TRY(prepare_mesh(job, 2));
    if (job->input.is_deck)
        FS_TRY(fs_transfer_deck(&job->deck_transfer, &job->input, &job->mesh, &job->error));
    return fs_begin_pass(&job->passes, &job->mesh, &job->error);
}

static fs_status begin_passes(fs_job *job)
{
    fs_progress_begin(&job->progress, FS_PHASE_REFINE);
    job->first_mesh = job->mesh;
    job->mesh = (fs_mesh){0};
    job->before_passes = fs_mark_warnings(&job->warnings);
    FS_TRY(fs_begin_passes(&job->passes, &job->input.study, &job->first_mesh, &job->mesh,
                           &job->error));
    return prepare_pass(job);
}

static fs_status build_study(fs_job *job)
{
    const fs_case *input = &job->input;
    const fs_cluster *cluster = job->options->cluster;
    if (cluster)
        FS_TRY(fs_check_mesh_for_cluster(cluster, &job->mesh, &job->error));
    job->run =
        (fs_study_run){&input->description,
                       &input->study,
                       &job->mesh,
                       job->device,
                       &job->progress,
                       &job->warnings,
                       &job->error,
                       job->options->solver,
                       cluster,
                       .anchors_unloaded_motions = input->is_deck,
                       .demands = input->study.refinement.is_on ? &job->passes.demands : NULL};
    FS_TRY(fs_prepare_study(&job->run));
    job->volume = job->run.model.volume;
    job->stage = FS_JOB_HAS_MODEL;
    if (only_checks(job)) // as a mesh without supports may be
        return FS_OK;
    const fs_status status = fs_check_study(&job->run);
    if (status == FS_NO_ANSWER && input->study.case_count > 1)
        fs_error_append(&job->error, "\nTo solve only another load case, name it with --case.");
    return status;
}

fs_status fs_job_check_case(fs_job *job)
{
    fs_case *input = &job->input;
    fs_progress_begin(&job->progress, FS_PHASE_READ);
    FS_TRY(fs_supply_case(job->meshes, job->task->path, input,
                          &job->progress.seconds[FS_PHASE_READ], &job->warnings, &job->error));
    FS_TRY(fs_keep_chosen_cases(&job->options->cases, input->path, &input->study, &job->error));
    if (job->options->cluster)
        FS_TRY(fs_check_case_for_cluster(job->options->cluster, input, &job->error));
    FS_TRY(input->is_deck ? take_mesh_of_deck(job) : take_mesh_of_case(job));
    if (input->study.refinement.is_on)
        FS_TRY(begin_passes(job));
    return build_study(job);
}

// The ranks of a cluster might not all find the same in their caches.
static fs_status make_next_mesh(fs_job *job, fs_mesh *next)
{
    if (job->passes.demands.pass_number == 0 && !job->options->cluster &&
        fs_recall_passes(&job->kept_passes, &job->passes, next))
        return FS_OK;
    FS_TRY(fs_make_next_mesh(&job->passes, next, &job->error));
    fs_note_passes(&job->kept_passes, &job->passes, next);
    return FS_OK;
}

// Leaves nothing of a pass that is superseded but its values.
static fs_status begin_next_pass(fs_job *job)
{
    fs_progress_begin(&job->progress, FS_PHASE_REFINE);
    FS_TRY(fs_agree(job->options->cluster, FS_OK, &job->error)); // a rank may still be writing
    fs_outputs_discard_drafts(&job->outputs);
    fs_gallery_discard(&job->gallery, &job->progress);
    fs_forget_warnings_since(&job->warnings, job->before_passes);
    job->stage = FS_JOB_BEGUN;
    fs_release_study_run(&job->run);
    job->run = (fs_study_run){0};

    fs_mesh next = {0};
    const fs_status status = make_next_mesh(job, &next);
    fs_pool_release(&job->mesh.pool);
    job->mesh = next;
    FS_TRY(status);
    FS_TRY(prepare_pass(job));
    return build_study(job);
}

static fs_status solve_once(fs_job *job)
{
    fs_gallery_open(&job->gallery, &job->mesh, job->input.study.lists_cases, &job->progress);
    const fs_status solved = fs_solve_into_files(job);
    fs_studio_await(job->gallery.studio); // METIS must not meet a driver that starts
    return solved;
}

static fs_status solve_in_passes(fs_job *job)
{
    for (;;) {
        FS_TRY(solve_once(job));
        fs_end_pass(&job->passes);
        fs_display_pass(&job->display, &job->passes, job->run.model.units);
        if (!fs_pass_is_superseded(&job->passes.demands))
            break;
        FS_TRY(begin_next_pass(job));
    }
    fs_keep_passes(&job->kept_passes);
    return fs_question_passes(&job->passes, &job->warnings, &job->error);
}

// The mesh stays the fault to report, whether or not the file can be written.
static void show_invalid_elements(fs_job *job)
{
    fs_error error;
    if (fs_draft_bad_elements(&job->mesh, &job->quality, &job->outputs, &error) == FS_OK)
        fs_error_append(&job->error, "\nOpen %s in ParaView to see the invalid elements.",
                        job->outputs.paths[FS_OUTPUT_BAD_ELEMENTS]);
    else
        fs_warn(&job->warnings, (fs_location){0}, "%s", error.message);
}

fs_status fs_job_solve(fs_job *job, fs_status checked)
{
    if (has_invalid_elements(job, checked))
        show_invalid_elements(job);
    FS_TRY(checked);
    FS_TRY(fs_name_case_files(&job->pool, &job->input.study, &job->outputs, &job->error));
    if (job->options->cluster && fs_leads(job->options->cluster))
        FS_TRY(fs_check_piece_names(&job->outputs, job->mesh.path, &job->error));
    if (fs_leads(job->options->cluster)) // it shows a fault that has been mended
        remove(job->outputs.paths[FS_OUTPUT_BAD_ELEMENTS]);
    if (!job->run.demands) // which of them hold is known only after the last pass
        fs_display_warnings(&job->display, &job->warnings);
    if (only_checks(job)) {
        fs_calculix_files files = {job};
        return fs_end_calculix_files(&files, fs_begin_calculix_files(&files));
    }
    FS_TRY(job->run.demands ? solve_in_passes(job) : solve_once(job));
    job->stage = FS_JOB_HAS_RESULTS;
    return fs_judge_study(&job->run);
}

void fs_job_release(fs_job *job)
{
    fs_release_study_run(&job->run);
    fs_pool_release(&job->gallery.pool);
    fs_pool_release(&job->pool);
    fs_pool_release(&job->mesh.pool);
    fs_pool_release(&job->passes.pool);
    fs_release_imprints(&job->passes.imprints);
    fs_pool_release(&job->kept_passes.pool);
    fs_pool_release(&job->first_mesh.pool);
    fs_pool_release(&job->deck_transfer.pool);
    fs_case_release(&job->input);
    fs_pool_release(&job->warnings.pool);
}
