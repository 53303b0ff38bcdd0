// Times the fine-level product and one iteration of a case on one back end, beside a plain copy.
#include "base/numeric/noise.h"
#include "base/platform.h"
#include "io/case/case.h"
#include "solver/analysis/elastic_operator.h"
#include "sparse/cpu/open.h"
#include "sparse/gl/open.h"
#include "sparse/multigrid/multigrid.h"
#include "sparse/multigrid/setup.h"

#include <stdio.h>
#include <string.h>

enum { PRODUCTS = 100, ITERATIONS = 8, COPIES = 10, COPY_LENGTH = 1 << 25 };

// All of it lives until the process ends.
static fs_pool pool;
static fs_case input;
static fs_mesh mesh;
static fs_model model;
static fs_step step;
static fs_progress progress;
static fs_solver solver = {.progress = &progress};
static const fs_forms *equations;
static fs_matrix stiffness;
static fs_multigrid multigrid;
static fs_device *device;
static fs_warnings warnings;

static fs_status set_up(const char *path, fs_error *error)
{
    fs_coarse_level corners;
    FS_TRY(fs_case_read(path, &input, &warnings, error));
    FS_TRY(fs_mesh_read(input.mesh_path, input.mesh_named_at, &mesh, &warnings, error));
    FS_TRY(fs_mesh_prepare(&mesh, 2, &warnings, error));
    FS_TRY(fs_build_model(&input.study.cases[0].description, &mesh, &model, &warnings, error));
    FS_TRY(fs_build_supports(&input.study.cases[0].description, &model, &step, &warnings, error));
    FS_TRY(fs_cpu_open(&solver.device, error));
    FS_TRY(fs_set_up_elasticity(&solver, &step, error));
    equations = solver.linear->matrix;
    FS_TRY(fs_matrix_from_elements(&pool, solver.matrix.set_count, solver.matrix.sets, &stiffness,
                                   error));
    FS_TRY(equations->on_corners(&pool, equations, &corners, error));
    FS_TRY(fs_multigrid_add_level(&pool, &multigrid, &stiffness, equations->diagonal,
                                  &corners.interpolation, error));
    return fs_multigrid_end_by_aggregation(&pool, &multigrid, &corners.matrix,
                                           &corners.near_null_space, error);
}

// The mean time of target = term, after a round to warm up. Reading a scalar that was queued last
// waits for all before it.
static fs_status time_statement(fs_vector *target, fs_term term, int repeats, double *seconds,
                                fs_error *error)
{
    static fs_vector small;
    static fs_scalar done;
    if (!small.rows) {
        small = fs_vector_create(&pool, 1, 1, 1);
        done = fs_scalar_create(&pool, 1);
        FS_CHECK_MEMORY(&pool, error);
    }
    for (int round = 0; round < 2; round++) {
        const double began = fs_seconds();
        for (int i = 0; i < repeats; i++) {
            FS_ASSIGN(device, target, term);
            fs_flush(device); // so that repeats do not fuse
        }
        fs_inner_product(device, &done, &small, &small);
        FS_TRY(fs_read(device, &done.values, error));
        *seconds = (fs_seconds() - began) / repeats;
    }
    return FS_OK;
}

static fs_status time_iteration(fs_cg *cg, double *seconds, fs_error *error)
{
    float *residual = fs_cg_restart(cg, device);
    for (size_t i = 0; i < equations->equations.size; i++)
        residual[i] = (float)fs_noise(i);
    FS_TRY(fs_cg_step(cg, device, error));
    const double began = fs_seconds();
    for (int i = 0; i < ITERATIONS; i++)
        FS_TRY(fs_cg_step(cg, device, error));
    *seconds = (fs_seconds() - began) / ITERATIONS;
    return FS_OK;
}

static fs_status measure(const char *path, bool on_gl, fs_error *error)
{
    FS_TRY(set_up(path, error));
    FS_TRY(on_gl ? fs_gl_open((fs_gl_options){.takes_any_device = true}, &device, error)
                 : fs_cpu_open(&device, error));
    static fs_vector from, to;
    from = fs_vector_create(&pool, COPY_LENGTH, 1, 1);
    to = fs_vector_create(&pool, COPY_LENGTH, 1, 1);
    fs_cg *cg = NULL;
    FS_TRY(fs_cg_create(&pool, &stiffness, fs_multigrid_preconditioner(&multigrid), 1, &cg, error));
    float *values = fs_overwrite(device, &from.values);
    for (size_t i = 0; i < COPY_LENGTH; i++)
        values[i] = (float)i;

    double iteration = 0, product = 0, copy = 0;
    FS_TRY(time_iteration(cg, &iteration, error));
    FS_TRY(time_statement(&cg->product, fs_product(1, &stiffness, &cg->direction), PRODUCTS,
                          &product, error));
    FS_TRY(time_statement(&to, fs_times(1, &from), COPIES, &copy, error));

    // The least that the product can move: x, y, and each element's nodes and data, once.
    const size_t numbers = 2 * equations->equations.size + stiffness.values.count +
                           (size_t)mesh.element_count * mesh.nodes_per_element;
    printf("{\"device\": \"%s\", \"product_seconds\": %g, \"product_bytes\": %zu, "
           "\"iteration_seconds\": %g, \"copy_bytes_per_second\": %g}\n",
           fs_device_name(device), product, numbers * sizeof(float), iteration,
           2.0 * COPY_LENGTH * sizeof(float) / copy);
    return FS_OK;
}

int main(int count, char *arguments[])
{
    fs_error error = {"usage: bench_kernels CASE.cfg gl|cpu"};
    const fs_status status =
        count == 3 ? measure(arguments[1], strcmp(arguments[2], "gl") == 0, &error) : FS_BAD_INPUT;
    if (status != FS_OK)
        fprintf(stderr, "%s\n", error.message);
    fs_device_close(device);
    fs_pool *pools[] = {&pool, &model.pool, &mesh.pool, &input.pool, &warnings.pool, NULL};
    for (fs_pool **each = pools; *each; each++)
        fs_pool_release(*each);
    fs_solver_release(&solver);
    fs_device_close(solver.device);
    return (int)status;
}
