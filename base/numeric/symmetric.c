#include "base/numeric/symmetric.h"

#include <lapack.h>
#include <string.h>

// By ascending eigenvalue.
static void decompose(const fs_vector3 rows[3], double vectors[3][3], double values[3])
{
    enum { WORK_SIZE = 16 };
    const lapack_int order = 3, work_size = WORK_SIZE;
    lapack_int failure = 0;
    double work[WORK_SIZE];
    memcpy(vectors, rows, 3 * sizeof *rows);
    LAPACK_dsyev("V", "U", &order, vectors[0], &order, values, work, &work_size, &failure);
}

void fs_pseudo_inverse(const fs_vector3 rows[3], double negligible, fs_vector3 inverse[3],
                       fs_vector3 null_space[3])
{
    double vectors[3][3], values[3];
    decompose(rows, vectors, values);
    for (int i = 0; i < 3; i++)
        inverse[i] = null_space[i] = (fs_vector3){0};
    for (int i = 0; i < 3; i++) {
        const fs_vector3 vector = {vectors[i][0], vectors[i][1], vectors[i][2]};
        if (values[i] > negligible)
            fs_add_dyad(inverse, 1 / values[i], vector, vector);
        else
            fs_add_dyad(null_space, 1, vector, vector);
    }
}

fs_vector3 fs_least_eigenvector(const fs_vector3 rows[3])
{
    double vectors[3][3], values[3];
    decompose(rows, vectors, values);
    return (fs_vector3){vectors[0][0], vectors[0][1], vectors[0][2]};
}
