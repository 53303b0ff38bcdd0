// A taut string as an operator of its own elements: its sag under a uniform load, and its lowest
// frequencies. Tension, mass, length and load are 1. Run as: string [cpu|gl]. It is C++ too.
#include <fesolve/algebra.h>
#include <math.h>
#include <stdio.h>

enum { ELEMENTS = 1024, NODES = ELEMENTS + 1, BATCHES = ELEMENTS / FS_BATCH, MODES = 3 };

// An element has one number: its stiffness times the operator's scale, which is 1 here.
#define KERNEL(name, real)                                                                         \
    static void name(const real *data, int count, real values[][FS_BATCH][FS_SLOT],                \
                     real results[][FS_BATCH][FS_SLOT])                                            \
    {                                                                                              \
        (void)count;                                                                               \
        for (int lane = 0; lane < FS_BATCH; lane++) {                                              \
            results[0][lane][0] = data[lane] * (values[0][lane][0] - values[1][lane][0]);          \
            results[1][lane][0] = -results[0][lane][0];                                            \
        }                                                                                          \
    }
KERNEL(in_double, double)
KERNEL(in_float, float)
static const char GLSL[] = "results[0] = DATA(0) * (values[0] - values[1]);\n"
                           "results[1] = -results[0];\n";

static fs_status find_diagonal(void *context, double *diagonal, fs_error *error)
{
    (void)context, (void)error;
    for (int node = 0; node < NODES; node++)
        diagonal[node] = node % ELEMENTS == 0 ? 1 : 2;
    return FS_OK;
}

// The rows and columns of the held ends are zero.
static fs_status assemble(void *context, bool may_coarsen, fs_assembly *assembly, fs_error *error)
{
    (void)context, (void)may_coarsen, (void)error;
    static int32_t start[NODES + 1], columns[3 * NODES];
    static double values[3 * NODES];
    for (int i = 0, k = 0; i < NODES; start[++i] = k)
        for (int j = i > 0 ? i - 1 : 0; j <= i + 1 && j < NODES; j++)
            columns[k] = j, values[k++] = i % ELEMENTS == 0 || j % ELEMENTS == 0 ? 0
                                          : i == j                               ? 2
                                                                                 : -1;
    const fs_blocks matrix = {{NODES, NODES, start, columns, values}, 1};
    assembly->matrix = matrix;
    return FS_OK;
}

// NOLINTNEXTLINE(readability-non-const-parameter): this problem has no correction
static void apply_mass(void *context, const double *x, double *mx, double *cx)
{
    (void)context, (void)cx;
    for (int node = 0; node < NODES; node++)
        mx[node] = x[node] / ELEMENTS;
}

int main(int count, char *arguments[])
{
    static int32_t nodes[2 * ELEMENTS], data_start[BATCHES + 1], ends[] = {0, ELEMENTS};
    static double data[ELEMENTS], forces[NODES], sag[NODES], shapes[MODES][NODES], mu[MODES];
    for (int k = 0; k < 2 * ELEMENTS; k++)
        nodes[k] = (k + 1) / 2, data[k / 2] = 1, forces[k / 2] = 1.0 / ELEMENTS;
    for (int batch = 0; batch <= BATCHES; batch++)
        data_start[batch] = batch;
    static fs_operator string;
    const fs_elements elements = {NULL, data_start, data, in_double, in_float, GLSL, NULL};
    string.pieces = elements;
    string.scale = 1.0 / ELEMENTS;
    string.held_count = 2;
    string.held_nodes = ends;
    string.find_diagonal = find_diagonal;
    string.assemble = assemble;

    fs_load load = {forces, sag, NULL, 0, 0};
    const fs_eigenproblem vibration = {apply_mass, NULL, false, 0, MODES, 0, NULL};
    double *const vectors[] = {shapes[0], shapes[1], shapes[2]};
    const int on_gl = count > 1 && arguments[1][0] == 'g';
    fs_device *device = NULL;
    fs_linear_solver *solver = NULL;
    fs_error error;
    int found = 0;
    const int failed = fs_device_open(on_gl ? FS_BACKEND_GL : FS_BACKEND_CPU, &device, &error) ||
                       fs_layout_new(ELEMENTS, 2, nodes, NODES, 1, &string.pieces.layout, &error) ||
                       fs_operator_solver_new(device, &string, FS_SOLVER_AUTO, &solver, &error) ||
                       fs_solve_loads(solver, 1e-8, 1, &load, &error) ||
                       fs_find_eigenpairs(solver, &vibration, 1e-6, mu, vectors, &found, &error);
    if (failed) {
        fprintf(stderr, "%s\n", error.message);
    } else {
        printf("sag %.6f, frequencies", sag[NODES / 2]);
        for (int j = 0; j < found; j++) // mu = 1 / omega^2
            printf(" %.4f", 1 / sqrt(mu[j]) / (2 * acos(-1.0)));
        printf(" on %s\n", fs_linear_solver_report(solver).backend);
    }
    fs_linear_solver_free(solver);
    fs_layout_free(string.pieces.layout);
    fs_device_close(device);
    return failed;
}
