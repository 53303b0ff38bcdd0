#include "sparse/direct/lu.h"

#if FESOLVE_DIRECT

#include <string.h>
#include <umfpack.h>

static fs_status status_of(SuiteSparse_long code, fs_error *error)
{
    if (code == UMFPACK_WARNING_singular_matrix)
        return FS_FAIL(error, FS_NO_ANSWER, "the matrix is singular");
    return code < UMFPACK_OK ? FS_OUT_OF_MEMORY(error) : FS_OK;
}

// UMFPACK takes our rows for columns, and so factors the transpose.
fs_status fs_lu_factor(const fs_block_matrix *matrix, void **factor, fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_index rows = matrix->pattern.count, count = matrix->pattern.start[rows];
    SuiteSparse_long *start = FS_NEW(&scratch, SuiteSparse_long, rows + 1),
                     *columns = FS_NEW(&scratch, SuiteSparse_long, count);
    FS_CHECK_MEMORY(&scratch, error);
    for (fs_index row = 0; row <= rows; row++)
        start[row] = matrix->pattern.start[row];
    for (fs_index k = 0; k < count; k++)
        columns[k] = matrix->pattern.items[k];

    double control[UMFPACK_CONTROL];
    umfpack_dl_defaults(control);
    control[UMFPACK_ORDERING] = UMFPACK_ORDERING_CHOLMOD;
    void *symbolic = NULL;
    SuiteSparse_long code =
        umfpack_dl_symbolic(rows, rows, start, columns, matrix->values, &symbolic, control, NULL);
    if (code == UMFPACK_OK)
        code = umfpack_dl_numeric(start, columns, matrix->values, symbolic, factor, control, NULL);
    umfpack_dl_free_symbolic(&symbolic);
    return status_of(code, error);
}

fs_status fs_lu_solve(void *factor, size_t size, double *vector, fs_error *error)
{
    FS_SCRATCH(scratch);
    double *right = FS_NEW(&scratch, double, size), control[UMFPACK_CONTROL];
    FS_CHECK_MEMORY(&scratch, error);
    memcpy(right, vector, size * sizeof *right);
    umfpack_dl_defaults(control);
    control[UMFPACK_IRSTEP] = 0;
    return status_of(
        umfpack_dl_solve(UMFPACK_At, NULL, NULL, NULL, vector, right, factor, control, NULL),
        error);
}

void fs_lu_release(void *factor)
{
    umfpack_dl_free_numeric(&factor);
}

#else

#include "sparse/direct/cholesky.h"

fs_status fs_lu_factor(const fs_block_matrix *matrix, void **factor, fs_error *error)
{
    (void)matrix, (void)factor;
    return fs_refuse_factoring(error);
}

fs_status fs_lu_solve(void *factor, size_t size, double *vector, fs_error *error)
{
    (void)factor, (void)size, (void)vector;
    return fs_refuse_factoring(error);
}

void fs_lu_release(void *factor)
{
    (void)factor;
}

#endif
