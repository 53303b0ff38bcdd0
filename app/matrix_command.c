#include "app/matrix_command.h"

#include "app/display.h"
#include "app/outputs.h"
#include "base/whole_file.h"
#include "io/market/read.h"
#include "io/market/write.h"
#include "solver/fem/memory_need.h"

#include <math.h>
#include <string.h>

// A file of this many bytes for each unknown is about the least that a system takes.
enum { FEWEST_BYTES_PER_ROW = 40 };

typedef struct {
    fs_pool pool;
    const fs_options *options;
    const char *output;
    fs_csr matrix;
    fs_solver_options solving;
    int count;
    double **loads, **solutions;
    fs_linear_solver *solver;
    int iterations;
    double error, seconds[FS_PHASE_COUNT];
    fs_warnings warnings;
} matrix_job;

// An earlier solution goes at once, so that it cannot be taken for this run's.
static fs_status name_output(matrix_job *job, fs_error *error)
{
    const fs_options *options = job->options;
    const char *folder = fs_output_folder(&job->pool, options->inputs[0], options);
    job->output = folder ? fs_format(&job->pool, "%sx.mtx", folder) : NULL;
    FS_CHECK_MEMORY(&job->pool, error);
    if (options->folder)
        FS_TRY(fs_folder_create(options->folder, error));
    const char *inputs[] = {options->inputs[0], options->inputs[options->input_count - 1],
                            options->near_null_space},
               *output = fs_file_identity(&job->pool, job->output);
    for (int i = 0; i < 3 && inputs[i]; i++) {
        const char *input = fs_file_identity(&job->pool, inputs[i]);
        FS_CHECK_MEMORY(&job->pool, error);
        if (strcmp(input, output) == 0)
            return FS_REJECT(error, (fs_location){inputs[i]},
                             "the solution would replace this input\nSend it elsewhere with -o.");
    }
    FS_TRY(fs_check_owner(job->output, (fs_writer){FS_COMMAND_FILE}, error));
    remove(job->output);
    return FS_OK;
}

static fs_status read_matrix(matrix_job *job, fs_error *error)
{
    FS_SCRATCH(scratch);
    fs_market_matrix listed;
    FS_TRY(fs_market_read(&scratch, job->options->inputs[0], &listed, error));
    if (listed.rows != listed.columns)
        return FS_REJECT(error, (fs_location){listed.path},
                         "the matrix has %d rows and %d columns\nGive a square one first, and then "
                         "the right-hand sides.",
                         listed.rows, listed.columns);
    return fs_market_to_csr(&job->pool, &listed, &job->matrix, error);
}

static fs_status read_vectors(matrix_job *job, const char *path, int *count, double **values,
                              fs_error *error)
{
    FS_SCRATCH(scratch);
    fs_market_matrix listed;
    FS_TRY(fs_market_read(&scratch, path, &listed, error));
    const bool is_one_row = listed.rows == 1 && listed.columns == job->matrix.rows;
    if (listed.rows != job->matrix.rows && !is_one_row)
        return FS_REJECT(
            error, (fs_location){path},
            "this has %d rows, and the matrix %d\nGive each vector as a column of that length.",
            listed.rows, job->matrix.rows);
    *count = is_one_row ? 1 : listed.columns;
    return fs_market_to_dense(&job->pool, &listed, values, error);
}

static fs_status read_system(matrix_job *job, fs_error *error)
{
    const fs_options *options = job->options;
    FS_TRY(read_matrix(job, error));
    const size_t rows = (size_t)job->matrix.rows;
    double *values = NULL;
    if (options->near_null_space) {
        FS_TRY(read_vectors(job, options->near_null_space, &job->solving.near_null_count, &values,
                            error));
        job->solving.near_null_space = values;
    }
    if (options->input_count > 1)
        FS_TRY(read_vectors(job, options->inputs[1], &job->count, &values, error));
    else
        values = FS_NEW(&job->pool, double, rows);
    double *solutions = FS_NEW(&job->pool, double, rows * job->count);
    job->loads = FS_NEW(&job->pool, double *, job->count);
    job->solutions = FS_NEW(&job->pool, double *, job->count);
    FS_CHECK_MEMORY(&job->pool, error);
    for (size_t i = 0; i < rows && options->input_count == 1; i++)
        values[i] = 1;
    for (int c = 0; c < job->count; c++) {
        job->loads[c] = values + c * rows;
        job->solutions[c] = solutions + c * rows;
    }
    return FS_OK;
}

static fs_status solve(matrix_job *job, fs_device *device, fs_error *error)
{
    const double began = fs_seconds();
    FS_TRY(fs_linear_solver_new(device, &job->matrix, &job->solving, &job->solver, error));
    const double ready = fs_seconds();
    for (int c = 0; c < job->count; c++) {
        FS_TRY(fs_linear_solve(job->solver, job->loads[c], job->solutions[c], error));
        const fs_solve_report report = fs_linear_solver_report(job->solver);
        job->iterations += report.iterations;
        job->error = fmax(job->error, report.error);
    }
    job->seconds[FS_PHASE_SETUP] = ready - began;
    job->seconds[FS_PHASE_SOLVE] = fs_seconds() - ready;
    return FS_OK;
}

static void hear_warning(void *warnings, const char *text)
{
    fs_warn(warnings, (fs_location){0}, "%s", text);
}

static fs_status write_solutions(const void *context, fs_output *output, fs_error *error)
{
    const matrix_job *job = context;
    return fs_market_write_array(output, "", job->matrix.rows, job->count, job->solutions, error);
}

static fs_status run(matrix_job *job, fs_device *device, fs_error *error)
{
    const char *path = job->options->inputs[0];
    const double began = fs_seconds();
    FS_TRY(name_output(job, error));
    FS_TRY(fs_reserve_library_memory(error));
    // The GPU starts while the files are read. Three rows are as much work as a node of elasticity.
    const size_t nodes = fs_file_size(path) / FEWEST_BYTES_PER_ROW / 3;
    fs_device_expect(device, job->solving.solver, (fs_index)FS_MIN(nodes, INT32_MAX), 3);
    FS_TRY(read_system(job, error));
    job->seconds[FS_PHASE_READ] = fs_seconds() - began;
    fs_error cause;
    const fs_status status = solve(job, device, &cause);
    if (status != FS_OK) {
        fs_error_set(error, (fs_location){path}, "%s", cause.message);
        return status;
    }
    const double solved = fs_seconds();
    FS_TRY(fs_check_owner(job->output, (fs_writer){FS_COMMAND_FILE}, error));
    FS_TRY(fs_write_whole_file(job->output, write_solutions, job, error));
    job->seconds[FS_PHASE_WRITE] = fs_seconds() - solved;
    return FS_OK;
}

static void print_summary(FILE *out, const matrix_job *job)
{
    const fs_solve_report report = fs_linear_solver_report(job->solver);
    const double *seconds = job->seconds;
    fprintf(out, "%s\n  Rows              %d, in blocks of %d\n",
            fs_printable(job->options->inputs[0]).text, job->matrix.rows, report.block_size);
    if (job->options->input_count > 1)
        fprintf(out, "  Right-hand sides  %d, from %s\n", job->count,
                fs_printable(job->options->inputs[1]).text);
    else
        fputs("  Right-hand side   all ones, since none was given\n", out);
    fprintf(out, "  Method            %s", report.method);
    if (strcmp(report.preconditioner, "none") != 0)
        fprintf(out, " with %s, %d iterations", report.preconditioner, job->iterations);
    fprintf(out, "\n  Device            %s: %s\n", report.backend,
            fs_printable(report.device).text);
    if (job->solving.cpu_share != 0)
        fprintf(out, "  CPU's share       %.2g%s\n", report.cpu_share,
                strcmp(report.backend, "gl") == 0 ? "" : ", as no GPU took part");
    fprintf(out,
            "  Estimated error   %.1e\n"
            "  Seconds           read %.3f, set-up %.3f, solve %.3f, write %.3f\n"
            "  Wrote             %s\n",
            job->error, seconds[FS_PHASE_READ], seconds[FS_PHASE_SETUP], seconds[FS_PHASE_SOLVE],
            seconds[FS_PHASE_WRITE], fs_printable(job->output).text);
}

fs_status fs_solve_matrix(const fs_options *options, fs_device *device, FILE *out, FILE *err,
                          fs_error *error)
{
    matrix_job job = {.options = options, .solving = options->matrix, .count = 1};
    job.solving.solver = options->solver;
    fs_device_listen(device, (fs_listener){.warning = hear_warning, .context = &job.warnings});
    const fs_status status = run(&job, device, error);
    fs_display_warnings(&(fs_display){out, err}, &job.warnings);
    if (status == FS_OK && !options->quiet)
        print_summary(out, &job);
    fs_linear_solver_free(job.solver);
    fs_device_listen(device, (fs_listener){0});
    fs_pool_release(&job.warnings.pool);
    fs_pool_release(&job.pool);
    return status;
}
