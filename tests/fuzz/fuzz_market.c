// Reads the input as a Matrix Market file and, if that gives a small square matrix, solves with it.
#include "io/market/read.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

enum { MOST_ROWS = 50 };

static void solve(const fs_csr *matrix, fs_solver_choice choice)
{
    fs_error error;
    fs_device *device = NULL;
    fs_linear_solver *solver = NULL;
    double x[MOST_ROWS] = {1};
    if (fs_device_open(FS_BACKEND_CPU, &device, &error) != FS_OK)
        abort();
    fs_status status = fs_linear_solver_new(device, matrix, &(fs_solver_options){.solver = choice},
                                            &solver, &error);
    if (status == FS_OK)
        status = fs_linear_solve(solver, x, x, &error);
    if (status == FS_MACHINE_FAILED || !isfinite(x[0]))
        abort();
    fs_linear_solver_free(solver);
    fs_device_close(device);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    FS_SCRATCH(scratch);
    char *bytes = FS_NEW(&scratch, char, size + sizeof(uint64_t));
    memcpy(bytes, data, size);
    fs_market_matrix listed;
    fs_csr matrix;
    fs_error error;
    fs_status status = fs_market_parse(&scratch, &(fs_file){"a.mtx", bytes, size}, &listed, &error);
    if (status == FS_OK)
        status = fs_market_to_csr(&scratch, &listed, &matrix, &error);
    // Every refusal names its file, and has a remedy.
    if (status != FS_OK && (!strstr(error.message, "a.mtx") || !strchr(error.message, '\n')))
        abort();
    if (status == FS_OK && matrix.rows <= MOST_ROWS)
        solve(&matrix, size % 2 ? FS_SOLVER_AUTO : FS_SOLVER_ITERATIVE);
    return 0;
}
