#include "app/matrix_files.h"

#include "base/numeric/host_vector.h"
#include "io/market/write.h"
#include "solver/fem/constrained_system.h"

static fs_status draft_array(fs_job *job, fs_output_kind kind, const char *comment, fs_index rows,
                             int count, double *const columns[])
{
    fs_output draft = fs_outputs_begin_draft(&job->outputs, kind);
    const fs_status written =
        fs_market_write_array(&draft, comment, rows, count, columns, &job->error);
    FS_TRY(fs_outputs_end_draft(&job->outputs, kind, &draft, &job->error));
    return written;
}

static fs_status draft_matrix(fs_job *job, const fs_elastic_operator *a,
                              double *constraint_stiffness)
{
    FS_SCRATCH(scratch);
    fs_block_matrix matrix;
    FS_TRY(fs_constrained_matrix(&scratch, &a->field.terms, &matrix, constraint_stiffness,
                                 &job->error));
    fs_output draft = fs_outputs_begin_draft(&job->outputs, FS_OUTPUT_MATRIX);
    const fs_status written = fs_market_write_symmetric(
        &draft, "% The constrained stiffness, with rows x, y and z for each node.\n", &matrix,
        1 / a->field.terms.scale, &job->error);
    FS_TRY(fs_outputs_end_draft(&job->outputs, FS_OUTPUT_MATRIX, &draft, &job->error));
    return written;
}

// The nodes behind the mesh's, which belong to reference points, only translate here.
static fs_status draft_nodes_and_motions(fs_job *job, const fs_model *model)
{
    enum { NODE_COLUMNS = 4, MOTIONS = 6 };
    FS_SCRATCH(scratch);
    const fs_mesh *mesh = model->mesh;
    const fs_index count = fs_model_node_count(model);
    double *nodes[NODE_COLUMNS], *motions[MOTIONS];
    for (int c = 0; c < NODE_COLUMNS; c++)
        nodes[c] = FS_NEW(&scratch, double, mesh->node_count);
    for (int m = 0; m < MOTIONS; m++)
        motions[m] = FS_NEW(&scratch, double, 3 * (size_t)count);
    FS_CHECK_MEMORY(&scratch, &job->error);
#pragma omp parallel for
    for (fs_index node = 0; node < count; node++) {
        const size_t row = 3 * (size_t)node;
        for (int axis = 0; axis < 3; axis++)
            motions[axis][row + axis] = 1;
        if (node >= mesh->node_count)
            continue;
        const fs_vector3 at = mesh->positions[node], arm = fs_subtract(at, mesh->positions[0]);
        const double position[] = {at.x, at.y, at.z}, lever[] = {arm.x, arm.y, arm.z};
        nodes[0][node] = (double)mesh->node_ids[node];
        for (int axis = 0; axis < 3; axis++) {
            const int next = (axis + 1) % 3, last = (axis + 2) % 3;
            nodes[1 + axis][node] = position[axis];
            motions[3 + axis][row + next] = -lever[last];
            motions[3 + axis][row + last] = lever[next];
        }
    }
    FS_TRY(draft_array(job, FS_OUTPUT_NODES, "% Each node's id, x, y and z.\n", mesh->node_count,
                       NODE_COLUMNS, nodes));
    return draft_array(job, FS_OUTPUT_RIGID_MOTIONS, "% The six rigid motions.\n", 3 * count,
                       MOTIONS, motions);
}

fs_status fs_draft_matrix_case(fs_matrix_files *files, const fs_elastic_operator *a, int index)
{
    fs_job *job = files->job;
    if (!job->options->mtx)
        return FS_OK;
    const fs_step *step = &job->run.study.steps[index];
    const char *name = job->input.study.cases[index].name;
    fs_progress_begin(&job->progress, FS_PHASE_WRITE);
    if (files->count == 0) {
        files->first = a->step;
        files->first.constrained =
            FS_NEW(&files->pool, fs_constrained_node, step->constrained_count);
        files->loads = FS_NEW(&files->pool, double *, job->input.study.case_count);
        files->names = "";
        FS_CHECK_MEMORY(&files->pool, &job->error);
        for (fs_index h = 0; h < step->constrained_count; h++)
            files->first.constrained[h] = a->step.constrained[h];
        FS_TRY(draft_matrix(job, a, &files->constraint_stiffness));
        FS_TRY(draft_nodes_and_motions(job, step->model));
    } else if (!fs_share_operator(&files->first, step)) {
        fs_warn(
            &job->warnings, (fs_location){0},
            "the .mtx files leave out case \"%s\", which has other supports; export it with --case",
            name);
        return FS_OK;
    }
    const size_t size = 3 * (size_t)fs_model_node_count(step->model);
    double *load = files->loads[files->count++] = FS_NEW(&files->pool, double, size);
    files->names = fs_format(&files->pool, "%s%% Column %d: %s\n", files->names, files->count,
                             fs_printable(name).text);
    FS_CHECK_MEMORY(&files->pool, &job->error);
    FS_TRY(fs_constrained_load(&a->field, step, files->constraint_stiffness, load, &job->error));
    fs_combine(size, load, 1 / a->field.terms.scale, load, 0, load);
    return FS_OK;
}

fs_status fs_end_matrix_files(fs_matrix_files *files, fs_status status)
{
    fs_job *job = files->job;
    if (status == FS_OK && files->count > 0)
        status =
            draft_array(job, FS_OUTPUT_LOADS, files->names,
                        3 * fs_model_node_count(files->first.model), files->count, files->loads);
    else if (status == FS_OK && job->options->mtx)
        fs_warn(&job->warnings, (fs_location){0},
                "no .mtx files are written, since the job has no static case");
    fs_pool_release(&files->pool);
    return status;
}
