// Solves -u'' = 1 with u(0) = u(1) = 0, so u(1/2) = 1/8. Run as: poisson [cpu|gl]. It is C++ too.
#include <fesolve/algebra.h>
#include <stdio.h>

int main(int count, char *arguments[])
{
    enum { N = 999 };
    static int32_t start[N + 1], columns[3 * N];
    static double values[3 * N], u[N];
    for (int i = 0, k = 0; i < N; start[++i] = k) {
        for (int j = i > 0 ? i - 1 : 0; j <= i + 1 && j < N; j++)
            columns[k] = j, values[k++] = i == j ? 2 : -1;
        u[i] = 1.0 / (N + 1) / (N + 1); // the right-hand side, which the solution replaces
    }
    const fs_csr matrix = {N, N, start, columns, values};
    const int on_gl = count > 1 && arguments[1][0] == 'g';
    fs_device *device = NULL;
    fs_linear_solver *solver = NULL;
    fs_error error;
    const int failed = fs_device_open(on_gl ? FS_BACKEND_GL : FS_BACKEND_CPU, &device, &error) ||
                       fs_linear_solver_new(device, &matrix, NULL, &solver, &error) ||
                       fs_linear_solve(solver, u, u, &error);
    if (failed)
        fprintf(stderr, "%s\n", error.message);
    else
        printf("u(1/2) = %.6f on %s\n", u[N / 2], fs_linear_solver_report(solver).backend);
    fs_linear_solver_free(solver);
    fs_device_close(device);
    return failed;
}
