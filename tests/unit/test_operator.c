// A caller's operator, through the public header: a grid of springs under skew supports and links.
// Its vectors come from malloc, so that a sanitizer sees any read past their ends.
#include "sparse/algebra.h"
#include "tests/unit/support/devices.h"
#include "tests/unit/support/matrices.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    SIDE = 17,
    NODES = SIDE * SIDE,
    EDGES = 2 * SIDE * (SIDE - 1),
    BATCHES = (EDGES + FS_BATCH - 1) / FS_BATCH
};
enum {
    MOST = NODES * FS_SLOT,
    FOLLOWER = NODES - 1,
    MASTER = 2 * SIDE + 3,
    SPRUNG = 100,
    LOADS = 11
};
static const double STIFFNESS = 0x1p40, LINK = 0.5, SPRING = 3;

// The first row of nodes is held along a skew direction, but node 0 and the follower altogether.
static struct {
    int width, assemblies, releases;
    bool is_plain; // the whole rim is held, and nothing is linked or added
    int32_t nodes[2 * EDGES], data_start[BATCHES + 1], held[NODES], link_start[NODES + 1],
        added_start[NODES + 1], master, sprung;
    double data[BATCHES * FS_BATCH], projectors[NODES * FS_SLOT * FS_SLOT], link[FS_SLOT * FS_SLOT],
        added[FS_SLOT * FS_SLOT];
    char glsl[256];
    fs_operator matrix;
    fs_linear_solver *solver;
    fs_assembly latest;
} grid;

#define KERNEL(name, real)                                                                         \
    static void name(const real *data, int count, real values[][FS_BATCH][FS_SLOT],                \
                     real results[][FS_BATCH][FS_SLOT])                                            \
    {                                                                                              \
        (void)count;                                                                               \
        for (int lane = 0; lane < FS_BATCH; lane++)                                                \
            for (int c = 0; c < FS_SLOT; c++) {                                                    \
                results[0][lane][c] = data[lane] * (values[0][lane][c] - values[1][lane][c]);      \
                results[1][lane][c] = -results[0][lane][c];                                        \
            }                                                                                      \
    }
KERNEL(in_double, double)
KERNEL(in_float, float)

static void in_lanes(const float *data, int count, float lanes[][FS_SLOT][FS_BATCH])
{
    (void)count;
    for (int c = 0; c < FS_SLOT; c++)
        for (int lane = 0; lane < FS_BATCH; lane++) {
            lanes[0][c][lane] = data[lane] * (lanes[0][c][lane] - lanes[1][c][lane]);
            lanes[1][c][lane] = -lanes[0][c][lane];
        }
}

static const char GLSL[] = "for (int c = 0; c < WIDTH; c++) {\n"
                           "    results[c] = DATA(0) * (values[c] - values[WIDTH + c]);\n"
                           "    results[WIDTH + c] = -results[c];\n"
                           "}\n";

static double *new_numbers(size_t count)
{
    double *numbers = calloc(FS_MAX(count, 1), sizeof *numbers);
    fs_on_release(&test_pool, free, numbers);
    return numbers;
}

static size_t size(void)
{
    return (size_t)NODES * grid.width;
}

// y = A x / STIFFNESS, written apart from the kernels.
static void multiply(const double *x, double *y)
{
    const size_t w = (size_t)grid.width;
    memset(y, 0, size() * sizeof *y);
    for (size_t c = 0; c < w; c++) {
        for (size_t e = 0; e < EDGES; e++) {
            const size_t a = grid.nodes[2 * e] * w + c, b = grid.nodes[2 * e + 1] * w + c;
            y[a] += grid.data[e] * (x[a] - x[b]);
            y[b] += grid.data[e] * (x[b] - x[a]);
        }
        y[SPRUNG * w + c] += grid.is_plain ? 0 : SPRING * x[SPRUNG * w + c];
    }
}

// x = T x, or T' x
static void constrain(double *x, bool transposed)
{
    const size_t w = (size_t)grid.width;
    for (size_t c = 0; c < w && transposed && !grid.is_plain; c++)
        x[MASTER * w + c] += LINK * x[FOLLOWER * w + c];
    for (int h = 0; h < grid.matrix.held_count; h++) {
        double *own = x + grid.held[h] * w, before[FS_SLOT];
        memcpy(before, own, w * sizeof *own);
        for (size_t c = 0; c < w; c++)
            own[c] = plain_dot(w, grid.projectors + (h * w + c) * w, before);
    }
    for (size_t c = 0; c < w && !transposed && !grid.is_plain; c++)
        x[FOLLOWER * w + c] += LINK * x[MASTER * w + c];
}

static fs_status find_diagonal(void *context, double *blocks, fs_error *error)
{
    (void)context, (void)error;
    for (int k = 0; k < 2 * EDGES; k++)
        for (int c = 0; c < grid.width; c++)
            blocks[(grid.nodes[k] * grid.width + c) * grid.width + c] += grid.data[k / 2];
    return FS_OK;
}

static void count_release(void *memory)
{
    assert_ptr_equal(memory, &grid);
    grid.releases++;
}

// On the coarse level, a node stands for a held one or for two free ones.
enum { COARSE_NODES = (NODES + SIDE) / 2 + 1 };

static size_t coarse_node(size_t node)
{
    return node == FOLLOWER ? COARSE_NODES - 1 : node < SIDE ? node : (node + SIDE) / 2;
}

static fs_blocks pair_nodes(void)
{
    static int32_t start[NODES + 1], columns[NODES];
    static double ones[NODES];
    for (int node = 0; node < NODES; node++)
        start[node + 1] = node + 1, columns[node] = (int32_t)coarse_node(node), ones[node] = 1;
    return (fs_blocks){{NODES, COARSE_NODES, start, columns, ones}, 1};
}

// Column by column, keeping the blocks that are not zero.
static fs_status assemble(void *context, bool may_coarsen, fs_assembly *assembly, fs_error *error)
{
    (void)context, (void)error;
    const bool is_coarse = may_coarsen && grid.matrix.coarse_node_count > 0;
    const size_t w = (size_t)grid.width, rows = is_coarse ? COARSE_NODES : NODES;
    static int32_t start[NODES + 1], columns[16 * NODES];
    static double values[16 * NODES * FS_SLOT * FS_SLOT];
    int32_t count = 0;
    for (size_t row = 0; row < rows; start[++row] = count) {
        double products[FS_SLOT][MOST] = {{0}};
        for (size_t c = 0; c < w; c++) {
            double x[MOST] = {0}, y[MOST];
            for (size_t node = 0; node < NODES; node++)
                x[node * w + c] = (is_coarse ? coarse_node(node) : node) == row;
            constrain(x, false);
            multiply(x, y);
            constrain(y, true);
            for (size_t i = 0; i < size(); i++)
                products[c][is_coarse ? coarse_node(i / w) * w + i % w : i] += y[i];
        }
        for (size_t column = 0; column < rows; column++) {
            double *block = values + count * w * w;
            for (size_t k = 0; k < w * w; k++)
                block[k] = products[k / w][column * w + k % w];
            if (column == row || plain_dot(w * w, block, block) > 1e-20)
                columns[count++] = (int32_t)column;
        }
    }
    *assembly = (fs_assembly){{{(int32_t)rows, (int32_t)rows, start, columns, values}, grid.width},
                              is_coarse ? pair_nodes() : (fs_blocks){.size = 0},
                              .release = count_release,
                              .memory = &grid};
    grid.assemblies++;
    grid.latest = *assembly;
    return FS_OK;
}

static void hold_nodes(void)
{
    const int w = grid.width;
    for (int node = 0; node < NODES; node++) {
        const bool on_rim = node % SIDE % (SIDE - 1) == 0 || node / SIDE % (SIDE - 1) == 0;
        if (grid.is_plain ? !on_rim : node >= SIDE && node != FOLLOWER)
            continue;
        const int h = grid.matrix.held_count++;
        grid.held[h] = node;
        for (int k = 0; k < w * w && !grid.is_plain && node % FOLLOWER != 0; k++)
            grid.projectors[h * w * w + k] = (k % (w + 1) == 0) - 1.0 / w;
    }
}

static int release_grid(void **state)
{
    fs_linear_solver_free(grid.solver);
    fs_piece_layout_free(grid.matrix.pieces.layout);
    memset(&grid, 0, sizeof grid);
    return release_operands(state);
}

static void make_grid(void **state, int width, bool is_plain)
{
    release_grid(state);
    uint64_t seed = 1;
    grid.width = width, grid.is_plain = is_plain, grid.master = MASTER, grid.sprung = SPRUNG;
    for (int node = 0, k = 0; node < NODES; node++) {
        if (node % SIDE < SIDE - 1)
            grid.nodes[k++] = node, grid.nodes[k++] = node + 1;
        if (node + SIDE < NODES)
            grid.nodes[k++] = node, grid.nodes[k++] = node + SIDE;
        grid.link_start[node + 1] = node >= FOLLOWER;
        grid.added_start[node + 1] = node >= SPRUNG;
    }
    for (int e = 0; e < EDGES; e++) {
        grid.data[e] = is_plain ? 1 : 1 + random_below(&seed, 8);
        grid.data_start[e / FS_BATCH + 1] = e / FS_BATCH + 1;
    }
    for (int k = 0; k < width * width; k += width + 1)
        grid.link[k] = LINK, grid.added[k] = SPRING * STIFFNESS;
    snprintf(grid.glsl, sizeof grid.glsl, "%s", GLSL);
    grid.matrix = (fs_operator){{NULL, grid.data_start, grid.data, in_double, in_float, grid.glsl},
                                1 / STIFFNESS,
                                .held_nodes = grid.held,
                                .find_diagonal = find_diagonal,
                                .assemble = assemble};
    if (!is_plain) {
        grid.matrix.added =
            (fs_blocks){{NODES, NODES, grid.added_start, &grid.sprung, grid.added}, width};
        grid.matrix.links =
            (fs_blocks){{NODES, NODES, grid.link_start, &grid.master, grid.link}, width};
        grid.matrix.projectors = grid.projectors;
    }
    hold_nodes();
    assert_ok(fs_piece_layout_new(EDGES, 2, grid.nodes, NODES, width, &grid.matrix.pieces.layout,
                                  &test_error));
}

static fs_status make_solver(fs_device *device, fs_solver_choice choice)
{
    fs_linear_solver_free(grid.solver);
    return fs_operator_solver_new(device, &grid.matrix, choice, &grid.solver, &test_error);
}

// Any u is the answer to its own forces, whatever reactions are added, from a guess that differs
// by T v.
static fs_load pose(uint64_t *seed, double unit, const double **exact)
{
    double *u = random_numbers(seed, size()), *guess = new_numbers(size()),
           *load = new_numbers(size()), *v = random_numbers(seed, size());
    multiply(u, load);
    constrain(v, false);
    for (size_t i = 0; i < size(); i++) {
        load[i] = (load[i] + (i < (size_t)grid.width)) * STIFFNESS * unit;
        guess[i] = (u[i] + v[i]) * unit;
    }
    *exact = u;
    return (fs_load){load, guess, new_numbers(size())};
}

static void assert_solves(int count)
{
    uint64_t seed = 2;
    fs_load loads[LOADS];
    const double *exact[LOADS];
    for (int c = 0; c < count; c++)
        loads[c] = pose(&seed, pow(1e40, c - 5), &exact[c]);
    assert_ok(fs_solve_loads(grid.solver, 1e-9, count, loads, &test_error));
    for (int c = 0; c < count; c++) {
        const double unit = pow(1e40, c - 5);
        assert_true(loads[c].error <= 1e-9);
        for (size_t i = 0; i < size(); i++)
            assert_near(loads[c].solution[i] / unit, exact[c][i], 3e-9);
        assert_near((loads[c].product[0] - loads[c].load[0]) / unit / STIFFNESS, -1, 1e-7);
    }
    assert_int_equal(grid.releases, grid.assemblies);
}

static void loads_of_any_size_give_their_solutions(void **state)
{
    for (int width = 1; width <= FS_SLOT; width++) {
        make_grid(state, width, false);
        grid.matrix.pieces.in_lanes = width % 2 == 0 ? in_lanes : NULL;
        grid.matrix.coarse_node_count = width > 2 ? COARSE_NODES : 0;
        assert_ok(make_solver(*state, FS_SOLVER_ITERATIVE));
        assert_solves(width % 2 == 0 ? LOADS : 2);
        assert_solves(1);
        assert_int_equal(grid.assemblies, 1); // so no other method had to step in
        assert_string_equal(fs_linear_solver_report(grid.solver).device, fs_device_name(*state));
    }
}

// The stiffness falls a thousandfold, and unevenly: the old eigenvalue bounds and levels would
// stall, and the old data would give other answers.
static void a_refreshed_solver_keeps_its_memory_and_serves_new_values(void **state)
{
    for (int run = 0; run < 2 + FESOLVE_DIRECT; run++) {
        make_grid(state, 4, false);
        grid.matrix.coarse_node_count = run == 0 ? COARSE_NODES : 0;
        assert_ok(make_solver(*state, run == 2 ? FS_SOLVER_DIRECT : FS_SOLVER_ITERATIVE));
        assert_solves(1);
        const size_t bytes = fs_linear_solver_report(grid.solver).gpu_bytes;

        grid.data[7] = NAN;
        assert_int_equal(fs_operator_solver_refresh(grid.solver, NULL, &test_error), FS_BAD_INPUT);
        assert_int_equal(fs_solve_loads(grid.solver, 1e-6, 0, NULL, &test_error), FS_BAD_INPUT);
        assert_message("refresh failed");

        double *data = new_numbers(sizeof grid.data / sizeof *data);
        for (int e = 0; e < EDGES; e++)
            data[e] = grid.data[e] = 0.001 * (1 + e % 3) * (e < EDGES / 2 ? 4 : 1);
        assert_ok(fs_operator_solver_refresh(grid.solver, &(const double *){data}, &test_error));
        assert_solves(1);
        const fs_solve_report refreshed = fs_linear_solver_report(grid.solver);
        assert_int_equal(grid.assemblies, 2);
        assert_int_equal(refreshed.gpu_bytes, bytes);

        assert_ok(make_solver(*state, run == 2 ? FS_SOLVER_DIRECT : FS_SOLVER_ITERATIVE));
        assert_solves(1);
        assert_true(refreshed.iterations <= 1.3 * fs_linear_solver_report(grid.solver).iterations);
    }
}

// The same spring between the first and the last of the most nodes that an element can have.
enum { LAST = FS_MAX_NODES_IN_ELEMENT - 1 };
#define LONG_KERNEL(name, real, kernel)                                                            \
    static void name(const real *data, int count, real values[][FS_BATCH][FS_SLOT],                \
                     real results[][FS_BATCH][FS_SLOT])                                            \
    {                                                                                              \
        memcpy(values[1], values[LAST], sizeof *values);                                           \
        kernel(data, count, values, results);                                                      \
        memcpy(results[LAST], results[1], sizeof *results);                                        \
        memset(results[1], 0, (LAST - 1) * sizeof *results);                                       \
    }
LONG_KERNEL(long_in_double, double, in_double)
LONG_KERNEL(long_in_float, float, in_float)

static void long_in_lanes(const float *data, int count, float lanes[][FS_SLOT][FS_BATCH])
{
    memcpy(lanes[1], lanes[LAST], sizeof *lanes);
    in_lanes(data, count, lanes);
    memcpy(lanes[LAST], lanes[1], sizeof *lanes);
    memset(lanes[1], 0, (LAST - 1) * sizeof *lanes);
}

static const char LONG_GLSL[] =
    "const int last = (ELEMENT_NODES - 1) * WIDTH;\n"
    "for (int k = 0; k < PIECE_ROWS * WIDTH; k++)\n"
    "    results[k] = k < WIDTH   ? DATA(0) * (values[k] - values[last + k % WIDTH])\n"
    "                 : k >= last ? DATA(0) * (values[k] - values[k % WIDTH]) : 0.0;\n";

static void sets_of_different_elements_add_up(void **state)
{
    enum { SHORT = 20 * FS_BATCH, LONG = EDGES - SHORT };
    static int32_t nodes[LONG][LAST + 1];
    static fs_elements sets[2];
    make_grid(state, 2, false);
    for (int e = 0; e < LONG; e++)
        for (int a = 0; a <= LAST; a++)
            nodes[e][a] = a % LAST == 0 ? grid.nodes[2 * (SHORT + e) + a / LAST] : (e + a) % NODES;
    sets[0] = (fs_elements){NULL, grid.data_start, grid.data, in_double, in_float, GLSL, in_lanes};
    sets[1] = (fs_elements){NULL,          grid.data_start, grid.data + SHORT, long_in_double,
                            long_in_float, LONG_GLSL,       long_in_lanes};
    assert_ok(fs_layout_new(SHORT, 2, grid.nodes, NODES, 2, &sets[0].layout, &test_error));
    grid.matrix.set_count = 2;
    grid.matrix.sets = sets;
    assert_int_equal(make_solver(*state, FS_SOLVER_ITERATIVE), FS_BAD_INPUT);
    assert_message("pieces is given beside them");
    fs_layout_free(grid.matrix.pieces.layout);
    grid.matrix.pieces = (fs_elements){0};
    sets[1].layout = sets[0].layout;
    assert_int_equal(make_solver(*state, FS_SOLVER_ITERATIVE), FS_BAD_INPUT);
    assert_message("set 1 does not fit");

    assert_ok(fs_layout_new(LONG, LAST + 1, nodes[0], NODES, 2, &sets[1].layout, &test_error));
    assert_ok(make_solver(*state, FS_SOLVER_ITERATIVE));
    assert_solves(FS_COLUMNS);
    assert_solves(1);
    assert_int_equal(grid.assemblies, 1);
    release_grid(state);
    fs_layout_free(sets[0].layout);
    fs_layout_free(sets[1].layout);
}

#if FESOLVE_DIRECT
static void a_factor_leaves_the_callers_matrix_alone(void **state)
{
    make_grid(state, 3, false);
    assert_ok(make_solver(*state, FS_SOLVER_DIRECT));
    assert_solves(LOADS);
    assert_string_equal(fs_linear_solver_report(grid.solver).method, "cholesky");
    const double *held_block = grid.latest.matrix.csr.values;
    assert_true(plain_dot(9, held_block, held_block) == 0);
}

static void a_failure_names_its_cause_and_its_load(void **state)
{
    make_grid(state, 1, true);
    uint64_t seed = 3;
    const double *exact = NULL;
    fs_load loads[] = {pose(&seed, 1, &exact), pose(&seed, 1, &exact), pose(&seed, NAN, &exact)};
    assert_ok(make_solver(*state, FS_SOLVER_DIRECT));
    assert_int_equal(fs_solve_loads(grid.solver, 1e-6, 3, loads, &test_error), FS_BAD_INPUT);
    assert_int_equal(fs_linear_solver_failure(grid.solver).cause, FS_OUT_OF_RANGE);
    assert_int_equal(fs_linear_solver_failure(grid.solver).load, 2);
    assert_solves(1);

    grid.matrix.held_count = 0;
    assert_ok(make_solver(*state, FS_SOLVER_DIRECT));
    assert_int_equal(fs_solve_loads(grid.solver, 1e-6, 1, loads, &test_error), FS_NO_ANSWER);
    assert_int_equal(fs_linear_solver_failure(grid.solver).cause, FS_LOOSE_UNKNOWN);
}
#endif

// M = 5 I, and C = *context I
static void apply_mass(void *context, const double *x, double *mx, double *cx)
{
    for (size_t i = 0; i < size(); i++)
        mx[i] = 5 * x[i], cx[i] = *(const double *)context * x[i];
}

static void a_membrane_has_the_modes_of_theory(void **state)
{
    static const int WAVES[4][2] = {{1, 1}, {1, 2}, {2, 1}, {2, 2}};
    make_grid(state, 1, true);
    assert_ok(make_solver(*state, FS_SOLVER_ITERATIVE));
    double shift = 0.01 * STIFFNESS, values[4],
           *const vectors[] = {new_numbers(NODES), new_numbers(NODES), new_numbers(NODES),
                               new_numbers(NODES)};
    const fs_eigenproblem problem = {apply_mass, &shift, .has_correction = true, .count = 4};
    int found = 0;
    assert_ok(
        fs_find_eigenpairs(grid.solver, &problem, 1e-8, values, vectors, &found, &test_error));
    assert_int_equal(found, 4);
    for (int j = 0; j < found; j++) {
        const double stiffness = STIFFNESS * (4 - 2 * cos(M_PI * WAVES[j][0] / (SIDE - 1)) -
                                              2 * cos(M_PI * WAVES[j][1] / (SIDE - 1))) +
                                 shift;
        assert_near(values[j] * stiffness, 5, 5e-8);
        assert_near(plain_dot(NODES, vectors[j], vectors[j]) * stiffness, 1, 1e-7);
    }
    shift = -0.1 * STIFFNESS;
    assert_int_equal(
        fs_find_eigenpairs(grid.solver, &problem, 1e-8, values, vectors, &found, &test_error),
        FS_NO_ANSWER);
    assert_int_equal(fs_linear_solver_failure(grid.solver).cause, FS_UNSTABLE);
    assert_int_equal(found, 0);
}

static void another_kernel_at_the_same_address_is_compiled_anew(void **state)
{
    make_grid(state, 1, true);
    assert_ok(make_solver(*state, FS_SOLVER_ITERATIVE));
    assert_solves(1);
    snprintf(grid.glsl, sizeof grid.glsl, "results = misspelt;");
    assert_ok(make_solver(*state, FS_SOLVER_ITERATIVE));
    uint64_t seed = 4;
    const double *exact = NULL;
    fs_load load = pose(&seed, 1, &exact);
    assert_int_equal(fs_solve_loads(grid.solver, 1e-6, 1, &load, &test_error), FS_MACHINE_FAILED);
    assert_message("misspelt");
}

static void a_guess_serves_a_load_of_zero(void **state)
{
    make_grid(state, 2, false);
    assert_ok(make_solver(*state, FS_SOLVER_ITERATIVE));
    uint64_t seed = 6;
    fs_load load = {new_numbers(size()), random_numbers(&seed, size())};
    constrain(load.solution, false);
    assert_ok(fs_solve_loads(grid.solver, 1e-6, 1, &load, &test_error));
    assert_near(plain_dot(size(), load.solution, load.solution), 0, 1e-26);
}

static void assert_no_answer(fs_status status, fs_cause cause)
{
    assert_int_equal(status, FS_NO_ANSWER);
    assert_int_equal(fs_linear_solver_failure(grid.solver).cause, cause);
}

static void a_free_unknown_without_stiffness_is_not_taken_for_held(void **state)
{
    make_grid(state, 2, false);
    grid.added[0] *= 1e15;
    assert_no_answer(make_solver(*state, FS_SOLVER_ITERATIVE), FS_LOOSE_UNKNOWN);
    assert_int_equal(fs_linear_solver_failure(grid.solver).unknown, 2 * SPRUNG + 1);
    grid.added[0] = -100 * STIFFNESS;
    assert_no_answer(make_solver(*state, FS_SOLVER_ITERATIVE), FS_NOT_DEFINITE);

    make_grid(state, 1, true);
    for (int k = 0; k < 2 * EDGES; k++)
        grid.data[k / 2] *= grid.nodes[k] != SPRUNG;
    assert_ok(make_solver(*state, FS_SOLVER_ITERATIVE));
    double *forces = new_numbers(NODES);
    fs_load load = {forces, new_numbers(NODES)};
    forces[MASTER] = 1;
    assert_ok(fs_solve_loads(grid.solver, 1e-6, 1, &load, &test_error));
    forces[SPRUNG] = 1e-9;
    assert_no_answer(fs_solve_loads(grid.solver, 1e-6, 1, &load, &test_error), FS_LOOSE_UNKNOWN);
    assert_int_equal(fs_linear_solver_failure(grid.solver).unknown, SPRUNG);
}

static fs_status fail_once(void *context, bool may_coarsen, fs_assembly *assembly, fs_error *error)
{
    assemble(context, may_coarsen, assembly, error);
    return grid.assemblies == 1 ? FS_NO_ANSWER : FS_OK;
}

static void a_callback_or_a_shared_array_fails_only_its_call(void **state)
{
    make_grid(state, 1, true);
    grid.matrix.assemble = fail_once;
    assert_ok(make_solver(*state, FS_SOLVER_ITERATIVE));
    uint64_t seed = 7;
    const double *exact = NULL;
    fs_load load = pose(&seed, 1, &exact);
    assert_no_answer(fs_solve_loads(grid.solver, 1e-6, 1, &load, &test_error), FS_OTHER_CAUSE);
    assert_message("assemble failed");
    double *other = new_numbers(NODES);
    const fs_load clashes[] = {{other, other},
                               {load.load, other, other},
                               {load.load, load.solution},
                               {load.load, other, load.product},
                               {load.solution, other}};
    for (size_t k = 0; k < sizeof clashes / sizeof *clashes; k++) {
        assert_int_equal(
            fs_solve_loads(grid.solver, 1e-6, 2, (fs_load[]){load, clashes[k]}, &test_error),
            FS_BAD_INPUT);
        assert_message("load 1 shares");
    }
    assert_solves(1);
}

// In place of the first column in a row, and of the last in the next.
static int32_t spoilt_values[2];

static fs_status assemble_wrongly(void *context, bool may_coarsen, fs_assembly *assembly,
                                  fs_error *error)
{
    assemble(context, may_coarsen, assembly, error);
    int32_t *columns = (int32_t *)assembly->matrix.csr.column_indices;
    columns[assembly->matrix.csr.row_start[SPRUNG]] = spoilt_values[0];
    columns[assembly->matrix.csr.row_start[SPRUNG + 2] - 1] = spoilt_values[1];
    return FS_OK;
}

static void assert_refused(void **state, const char *message)
{
    uint64_t seed = 5;
    const double *exact = NULL;
    fs_load load = pose(&seed, 1, &exact);
    fs_status status = make_solver(*state, FS_SOLVER_ITERATIVE);
    if (status == FS_OK)
        status = fs_solve_loads(grid.solver, 1e-6, 1, &load, &test_error);
    assert_int_equal(status, FS_BAD_INPUT);
    assert_message(message);
    assert_int_equal(grid.releases, grid.assemblies);
    make_grid(state, 2, false);
}

static void mistakes_are_refused_by_name(void **state)
{
    make_grid(state, 2, false);
    grid.matrix.pieces.glsl = NULL;
    assert_refused(state, "no GLSL");
    grid.held[1] = 0;
    assert_refused(state, "held_nodes[1] is 0");
    grid.projectors[4] = 0.6;
    assert_refused(state, "node 1 is no orthogonal projector");
    grid.matrix.held_count--;
    assert_refused(state, "sets a free direction");
    grid.master = 1;
    assert_refused(state, "follows a held one");
    grid.sprung = SPRUNG + 1;
    assert_refused(state, "Give both triangles");
    grid.matrix.added.size = 1;
    assert_refused(state, "blocks of size 1");
    grid.link[0] = NAN;
    assert_refused(state, "links are not finite");
    grid.matrix.scale = -1;
    assert_refused(state, "scale is negative");
    grid.data_start[3] = 0;
    assert_refused(state, "at batch 2");
    grid.data[7] = INFINITY;
    assert_refused(state, "not finite");
    grid.matrix.assemble = assemble_wrongly, spoilt_values[0] = SPRUNG;
    assert_refused(state, "do not ascend");
    grid.matrix.assemble = assemble_wrongly, spoilt_values[0] = 0, spoilt_values[1] = NODES - 1;
    assert_refused(state, "is not symmetric");
    grid.matrix.assemble = assemble_wrongly, spoilt_values[0] = NODES;
    assert_refused(state, "in the assembled matrix, column_indices");

    fs_piece_layout *layout = NULL;
    assert_int_equal(fs_piece_layout_new(EDGES, 2, grid.nodes, NODES - 1, 1, &layout, &test_error),
                     FS_BAD_INPUT);
    assert_message("Count from 0");
    assert_int_equal(fs_piece_layout_new(1, 28, grid.nodes, NODES, 1, &layout, &test_error),
                     FS_BAD_INPUT);
    assert_message("1 to 27 nodes");
}

// Stands for a second process with the same pieces as ours, each half as stiff as the whole.
static void add_twin(void *context, double *values, size_t count)
{
    (void)context;
    for (size_t i = 0; i < count; i++)
        values[i] *= 2;
}

// Jacobi's iteration, which converges on the plain grid; *context limits its steps.
static fs_status relax(void *context, const fs_rough_solve *task, fs_error *error)
{
    (void)error;
    const int steps = *(const int *)context;
    double x[NODES] = {0}, forces[NODES];
    for (int step = 0; step < steps; step++) {
        multiply(x, forces);
        for (size_t i = 0; i < NODES; i++)
            x[i] += (task->vector[i] - forces[i]) / 4;
        constrain(x, false);
    }
    task->report(task->listener, pow(cos(M_PI / (SIDE - 1)), steps));
    memcpy(task->vector, x, sizeof x);
    return FS_OK;
}

static fs_status relax_to_the_end(void *context, fs_error *error)
{
    (void)error;
    *(int *)context = 1500;
    return FS_OK;
}

static double half_data[BATCHES * FS_BATCH];

static fs_status find_half_diagonal(void *context, double *blocks, fs_error *error)
{
    const fs_status status = find_diagonal(context, blocks, error);
    for (size_t i = 0; i < NODES; i++)
        blocks[i] /= 2;
    return status;
}

static void a_distributed_solver_is_refined_and_asked_for_its_factor(void **state)
{
    make_grid(state, 1, true);
    fs_operator own = grid.matrix;
    for (int e = 0; e < EDGES; e++)
        half_data[e] = grid.data[e] / 2;
    own.pieces.data = half_data;
    own.find_diagonal = find_half_diagonal;
    for (int first_steps = 500; first_steps > 0; first_steps -= 499) {
        int steps = first_steps;
        const fs_distribution two = {add_twin, relax, relax_to_the_end, &steps};
        fs_linear_solver_free(grid.solver);
        assert_ok(fs_distributed_solver_new(*state, &own, FS_SOLVER_AUTO, &two, &grid.solver,
                                            &test_error));
        assert_solves(2);
        assert_string_equal(fs_linear_solver_report(grid.solver).method,
                            first_steps > 1 ? "cg" : "cholesky");
    }
}

// Two sums over many nodes vanish. Any u that meets them is the answer to its own forces, whatever
// multiples of the rows are added.
static void assert_solves_under(const fs_csr *conditions)
{
    uint64_t seed = 4;
    double *exact = random_numbers(&seed, NODES), *load = new_numbers(NODES);
    constrain(exact, false);
    const int32_t *start = conditions->row_start, *columns = conditions->column_indices;
    for (int row = 0; row < conditions->rows; row++) {
        exact[columns[start[row]]] = 0;
        for (int k = start[row] + 1; k < start[row + 1]; k++)
            exact[columns[start[row]]] -= exact[columns[k]];
    }
    multiply(exact, load);
    for (int k = 0; k < start[conditions->rows]; k++)
        load[columns[k]] += k < start[1] ? 3 : -2;
    for (size_t i = 0; i < NODES; i++)
        load[i] *= STIFFNESS;
    fs_load posed = {load, new_numbers(NODES)};
    assert_ok(fs_solve_loads(grid.solver, 1e-9, 1, &posed, &test_error));
    for (size_t i = 0; i < NODES; i++)
        assert_near(posed.solution[i], exact[i], 1e-7);
}

static void conditions_hold_under_every_solver(void **state)
{
    enum { TERMS = SIDE - 2 };
    make_grid(state, 1, true);
    int32_t start[] = {0, TERMS, 2 * TERMS}, columns[2 * TERMS];
    double ones[2 * TERMS];
    for (int k = 0; k < 2 * TERMS; k++)
        columns[k] = (3 + k / TERMS) * SIDE + 1 + k % TERMS, ones[k] = 1;
    grid.matrix.conditions = (fs_csr){2, NODES, start, columns, ones};
    assert_ok(make_solver(*state, FS_SOLVER_ITERATIVE));
    assert_solves_under(&grid.matrix.conditions);

    fs_operator own = grid.matrix;
    for (int e = 0; e < EDGES; e++)
        half_data[e] = grid.data[e] / 2;
    own.pieces.data = half_data;
    own.find_diagonal = find_half_diagonal;
    for (fs_solver_choice choice = FS_SOLVER_ITERATIVE; choice <= FS_SOLVER_DIRECT; choice++) {
        int steps = 500;
        const fs_distribution two = {add_twin, relax, relax_to_the_end, &steps};
        fs_linear_solver_free(grid.solver);
        assert_ok(fs_distributed_solver_new(*state, &own, choice, &two, &grid.solver, &test_error));
        assert_solves_under(&own.conditions);
    }

    for (int k = 0; k < TERMS; k++)
        columns[TERMS + k] = columns[k];
    assert_int_equal(make_solver(*state, FS_SOLVER_ITERATIVE), FS_BAD_INPUT);
    assert_message("not independent");
}

#define GRID_TEST(test, set_up) DEVICE_TEST(test, set_up, release_grid)

int main(void)
{
    const struct CMUnitTest tests[] = {
        GRID_TEST(loads_of_any_size_give_their_solutions, use_cpu),
        GRID_TEST(loads_of_any_size_give_their_solutions, use_gl),
        GRID_TEST(a_membrane_has_the_modes_of_theory, use_cpu),
        GRID_TEST(a_membrane_has_the_modes_of_theory, use_gl),
        GRID_TEST(another_kernel_at_the_same_address_is_compiled_anew, use_gl),
        GRID_TEST(a_guess_serves_a_load_of_zero, use_cpu),
        GRID_TEST(a_free_unknown_without_stiffness_is_not_taken_for_held, use_cpu),
        GRID_TEST(a_callback_or_a_shared_array_fails_only_its_call, use_cpu),
        GRID_TEST(mistakes_are_refused_by_name, use_gl),
        GRID_TEST(a_distributed_solver_is_refined_and_asked_for_its_factor, use_cpu),
        GRID_TEST(a_refreshed_solver_keeps_its_memory_and_serves_new_values, use_cpu),
        GRID_TEST(a_refreshed_solver_keeps_its_memory_and_serves_new_values, use_gl),
        GRID_TEST(sets_of_different_elements_add_up, use_cpu),
        GRID_TEST(sets_of_different_elements_add_up, use_gl),
        GRID_TEST(conditions_hold_under_every_solver, use_cpu),
        GRID_TEST(conditions_hold_under_every_solver, use_gl),
#if FESOLVE_DIRECT
        GRID_TEST(a_factor_leaves_the_callers_matrix_alone, use_cpu),
        GRID_TEST(a_failure_names_its_cause_and_its_load, use_cpu),
#endif
    };
    return cmocka_run_group_tests(tests, NULL, close_devices);
}
