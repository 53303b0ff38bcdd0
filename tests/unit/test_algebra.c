// The library's operands and statements, as a caller sees them, against plain loops in double.
#include "sparse/core/device.h"
#include "sparse/gl/open.h"
#include "tests/unit/support/matrices.h"

#include <threads.h>

typedef struct {
    int rows, columns;
    double *entries; // row by row
    fs_matrix *matrix;
} plain_matrix;

static plain_matrix dense_matrix(fs_device *device, uint64_t *seed, int rows, int columns)
{
    double *entries = random_numbers(seed, (size_t)rows * columns);
    return (plain_matrix){rows, columns, entries, fs_dense_new(device, rows, columns, entries)};
}

// Its rows are unordered, and have repeats; some are empty.
static plain_matrix sparse_matrix(fs_device *device, uint64_t *seed, int rows, int columns)
{
    enum { LONGEST = 9 };
    int32_t *start = FS_NEW(&test_pool, int32_t, rows + 1),
            *indices = FS_NEW(&test_pool, int32_t, rows * LONGEST);
    const double *values = random_numbers(seed, (size_t)rows * LONGEST);
    double *entries = FS_NEW(&test_pool, double, rows *columns);
    for (int row = 0; row < rows; row++) {
        start[row + 1] = start[row] + random_below(seed, LONGEST + 1);
        for (int k = start[row]; k < start[row + 1]; k++) {
            indices[k] = random_below(seed, columns);
            entries[row * columns + indices[k]] += values[k];
        }
    }
    return (plain_matrix){rows, columns, entries,
                          fs_sparse_new(device, &(fs_csr){rows, columns, start, indices, values})};
}

static double *values_of(fs_device *device, fs_vector *vector, int length)
{
    double *values = FS_NEW(&test_pool, double, length);
    assert_ok(fs_vector_read(device, vector, values, &test_error));
    return values;
}

static double value_of(fs_device *device, fs_scalar *scalar)
{
    double value = 0;
    assert_ok(fs_scalar_read(device, scalar, &value, &test_error));
    return value;
}

// y = 2 A x - A z, or the same with the transpose.
static void check_products(fs_device *device, uint64_t *seed, plain_matrix a)
{
    for (int turned = 0; turned < 2; turned++) {
        const int rows = turned ? a.columns : a.rows, columns = turned ? a.rows : a.columns;
        const double *x = random_numbers(seed, columns), *z = random_numbers(seed, columns);
        fs_matrix *matrix = turned ? fs_transposed(device, a.matrix) : a.matrix;
        fs_vector *y = fs_vector_new(device, rows, NULL);
        FS_ASSIGN(device, y, fs_product(2, matrix, fs_vector_new(device, columns, x)),
                  fs_product(-1, matrix, fs_vector_new(device, columns, z)));
        const double *found = values_of(device, y, rows);
        for (int i = 0; i < rows; i++) {
            double sum = 0;
            for (int j = 0; j < columns; j++)
                sum += a.entries[turned ? j * rows + i : i * columns + j] * (2 * x[j] - z[j]);
            assert_near(found[i], sum, 3e-6 * sqrt(columns));
        }
    }
}

static void products_and_transposes_of_any_shape(void **state)
{
    static const int SHAPES[][2] = {{1, 1}, {7, 5}, {130, 257}, {3, 9001}, {5003, 2}, {300, 33}};
    uint64_t seed = 1;
    for (int s = 0; s < 6; s++) {
        check_products(*state, &seed, dense_matrix(*state, &seed, SHAPES[s][0], SHAPES[s][1]));
        check_products(*state, &seed, sparse_matrix(*state, &seed, SHAPES[s][0], SHAPES[s][1]));
    }
    check_products(*state, &seed, dense_matrix(*state, &seed, 0, 4));
    check_products(*state, &seed, dense_matrix(*state, &seed, 4, 0));
    check_products(*state, &seed, sparse_matrix(*state, &seed, 0, 4));
}

static void shared_rows_give_the_same_products(void **state)
{
    static const double SHARES[] = {0.5, 1, 0, 1e-3, FS_MEASURED_SHARE};
    uint64_t seed = 2;
    const plain_matrix matrices[] = {dense_matrix(*state, &seed, 130, 57),
                                     sparse_matrix(*state, &seed, 300, 210)};
    for (int n = 0; n < 10; n++) {
        const double share = fs_share_rows(*state, matrices[n % 2].matrix, SHARES[n / 2]);
        assert_true(share >= 0 && share <= 1);
        check_products(*state, &seed, matrices[n % 2]);
    }
}

enum { LENGTH = 77, VECTORS = 5, MATRICES = 5, STATEMENTS = 10 };

// The same random program for the same seed. Any operand may be the target.
static double *run_random_program(fs_device *device, uint64_t seed, bool fused, long *passes)
{
    fs_vector *vectors[VECTORS];
    for (int v = 0; v < VECTORS; v++)
        vectors[v] = fs_vector_new(device, LENGTH, random_numbers(&seed, LENGTH));
    fs_matrix *sparse = sparse_matrix(device, &seed, LENGTH, LENGTH).matrix,
              *dense = dense_matrix(device, &seed, LENGTH, LENGTH).matrix;
    fs_matrix *matrices[MATRICES] = {sparse, fs_transposed(device, sparse), dense,
                                     fs_transposed(device, dense),
                                     sparse_matrix(device, &seed, LENGTH, LENGTH).matrix};
    fs_share_rows(device, matrices[MATRICES - 1], 0.5);
    fs_scalar *dot = fs_scalar_new(device, 1), *length = fs_scalar_new(device, 2),
              *bound = fs_scalar_new(device, LENGTH);
    const long before = device->pass_count;
    for (int s = 0; s < STATEMENTS; s++) {
        fs_term terms[FS_MAX_TERMS] = {{0}};
        for (int t = random_below(&seed, FS_MAX_TERMS); t >= 0; t--) {
            const int kind = random_below(&seed, 10);
            terms[t] = fs_times(random_uniform(&seed) - 0.3, vectors[random_below(&seed, VECTORS)]);
            if (kind < 2)
                terms[t] =
                    fs_product(0.2, matrices[random_below(&seed, MATRICES)], terms[t].vector);
            if (kind == 1 || kind == 2)
                terms[t] = fs_weighted(vectors[random_below(&seed, VECTORS)], terms[t]);
            if (kind == 3)
                terms[t] = fs_ratio(t % 2 ? dot : length, bound, terms[t]);
        }
        fs_vector *target = vectors[random_below(&seed, VECTORS)];
        const int kind = random_below(&seed, 8);
        if (kind == 0)
            fs_inner_product(device, dot, target, terms[0].vector);
        else if (kind == 1)
            fs_vector_norm(device, length, target);
        else
            fs_assign(device, target, terms);
        if (!fused)
            fs_flush(device);
    }
    double *results = FS_NEW(&test_pool, double, VECTORS *LENGTH + 2), *next = results + 2;
    results[0] = value_of(device, dot) / LENGTH;
    results[1] = value_of(device, length);
    for (int v = 0; v < VECTORS; v++, next += LENGTH)
        assert_ok(fs_vector_read(device, vectors[v], next, &test_error));
    *passes += device->pass_count - before;
    return results;
}

static void compare_fused_with_unfused(fs_device *fusing, fs_device *other, int programs)
{
    long fused_passes = 0, unfused_passes = 0;
    for (int seed = 1; seed <= programs; seed++) {
        const double *fused = run_random_program(fusing, seed, true, &fused_passes),
                     *unfused = run_random_program(other, seed, false, &unfused_passes);
        for (int i = 0; i < VECTORS * LENGTH + 2; i++)
            assert_near(fused[i], unfused[i], 2e-5 * (1 + fabs(unfused[i])));
    }
    assert_true(fused_passes < unfused_passes);
}

static void fused_programs_equal_unfused_ones(void **state)
{
    compare_fused_with_unfused(*state, *state, 300);
}

// Each new pass is a shader to compile, so there are few programs.
static void fused_shaders_equal_unfused_loops(void **state)
{
    fs_device *cpu = NULL;
    assert_ok(fs_device_open(FS_BACKEND_CPU, &cpu, &test_error));
    compare_fused_with_unfused(*state, cpu, 6);
    fs_device_close(cpu);
}

static void a_target_may_stand_behind_a_matrix(void **state)
{
    fs_device *device = *state;
    fs_vector *x = fs_vector_new(device, 2, (double[]){1, 2});
    fs_matrix *swap = fs_sparse_new(
        device, &(fs_csr){2, 2, (int32_t[]){0, 1, 2}, (int32_t[]){1, 0}, (double[]){1, 1}});
    FS_ASSIGN(device, x, fs_weighted(x, fs_product(10, swap, x)), fs_times(1, x));
    assert_all_near(2, values_of(device, x, 2), ((double[]){21, 22}), 0);
}

static void keep_text(void *context, const char *text)
{
    *(const char **)context = fs_format(&test_pool, "%s", text);
}

static int occurrences(const char *text, const char *word)
{
    int count = 0;
    for (text = strstr(text, word); text; text = strstr(text + 1, word))
        count++;
    return count;
}

static void an_expression_is_one_shader_that_fetches_each_operand_once(void **state)
{
    fs_device *device = *state;
    uint64_t seed = 3;
    const char *text = "";
    fs_vector *x = fs_vector_new(device, 50, NULL), *y = fs_vector_new(device, 50, NULL),
              *z = fs_vector_new(device, 50, NULL), *r = fs_vector_new(device, 50, NULL);
    fs_matrix *a = sparse_matrix(device, &seed, 50, 50).matrix,
              *b = sparse_matrix(device, &seed, 50, 50).matrix;
    fs_device_show_shaders(device, keep_text, (void *)&text);
    FS_ASSIGN(device, r, fs_product(2, a, x), fs_times(3, y), fs_product(1, b, z));
    FS_ASSIGN(device, y, fs_times(1, r), fs_weighted(y, fs_times(1, y)));
    assert_ok(fs_device_finish(device, &test_error));
    assert_int_equal(device->pass_count, 1);
    assert_int_equal(occurrences(strstr(text, "exists) {\n    Row p0"), "FETCH("), 1);
}

static void norms_hold_over_the_range_of_float(void **state)
{
    fs_device *device = *state;
    enum { COUNT = 1001 };
    double values[COUNT];
    fs_scalar *norm = fs_scalar_new(device, 0);
    for (int power = -35; power <= 35; power++) {
        for (int i = 0; i < COUNT; i++)
            values[i] = (i % 2 ? -1 : 1) * pow(10, power);
        fs_vector_norm(device, norm, fs_vector_new(device, COUNT, values));
        assert_near(value_of(device, norm) / pow(10, power), sqrt(COUNT), 1e-4);
    }
}

// Float cannot count so far, and a sum that adds one by one stops there.
static void entries_past_two_to_the_24_are_right(void **state)
{
    fs_device *device = *state;
    enum { COUNT = (1 << 24) + 1027, PERIOD = 7 };
    double *values = FS_NEW(&test_pool, double, COUNT), sum = 0;
    for (int i = 0; i < COUNT; i++) {
        values[i] = 1 + i % PERIOD;
        sum += 2 * values[i] * values[i];
    }
    fs_vector *x = fs_vector_new(device, COUNT, values), *y = fs_vector_new(device, COUNT, NULL);
    fs_scalar *dot = fs_scalar_new(device, 0);
    FS_ASSIGN(device, y, fs_times(2, x));
    fs_inner_product(device, dot, x, y);
    assert_near(value_of(device, dot), sum, 1e-6 * sum);
    assert_ok(fs_vector_read(device, y, values, &test_error));
    int wrong = 0;
    for (int i = 0; i < COUNT; i++)
        wrong += values[i] != 2 * (1 + i % PERIOD);
    assert_int_equal(wrong, 0);
}

static void freed_memory_is_used_again(void **state)
{
    fs_device *device = *state;
    fs_vector *kept = fs_vector_new(device, 3, (double[]){1, 2, 3});
    FS_ASSIGN(device, kept, fs_times(2, kept));
    const size_t before = fs_device_bytes(device);
    for (int n = 0; n < 12; n++) {
        fs_vector *x = fs_vector_new(device, 3000000, NULL);
        FS_ASSIGN(device, x, fs_times(2, x));
        fs_free(device, x);
    }
    assert_int_equal(fs_device_bytes(device), before);
    assert_all_near(3, values_of(device, kept, 3), ((double[]){2, 4, 6}), 0);
}

static void assert_refused(fs_device *device, const void *made, const char *message)
{
    assert_null(made);
    assert_null(fs_vector_new(device, 1, NULL));
    FS_ASSIGN(device, NULL, fs_times(1, NULL));
    assert_int_equal(fs_device_finish(device, &test_error), FS_BAD_INPUT);
    assert_message(message);
    assert_ok(fs_device_finish(device, &test_error));
}

static void bad_arrays_are_refused_with_the_cause(void **state)
{
    fs_device *device = *state;
    const int32_t start[] = {0, 1, 2}, from_one[] = {1, 2, 3}, falling[] = {0, 2, 1};
    const double ones[] = {1, 1};
    assert_refused(device, fs_sparse_new(device, &(fs_csr){2, 2, from_one, start, ones}), "from 0");
    assert_refused(device, fs_sparse_new(device, &(fs_csr){2, 2, falling, start, ones}), "falls");
    assert_refused(device, fs_sparse_new(device, &(fs_csr){2, 2, start, from_one, ones}),
                   "column_indices[1] is 2");
    assert_refused(device, fs_vector_new(device, 2, (double[]){1, NAN}), "not finite");
    assert_refused(device, fs_dense_new(device, 1, 2, (double[]){1, 1e39}), "range of float");
    assert_refused(device, fs_scalar_new(device, 1e-60), "range of float");
    assert_refused(device, fs_vector_new(device, -1, NULL), "negative");
    fs_share_rows(device, fs_dense_new(device, 1, 2, ones), 50);
    assert_refused(device, NULL, "from 0 to 1");
}

static void statements_before_a_failure_take_effect(void **state)
{
    fs_device *device = *state;
    fs_vector *x = fs_vector_new(device, 1, (double[]){1});
    FS_ASSIGN(device, x, fs_times(2, x));
    assert_refused(device, fs_vector_new(device, -1, NULL), "negative");
    FS_ASSIGN(device, x, fs_times(3, x));
    FS_ASSIGN(device, x, fs_times(1, fs_vector_new(device, 2, NULL)));
    FS_ASSIGN(device, x, fs_times(5, x));
    fs_linear_solver *solver = NULL; // it tells of the failure, and leaves it
    const fs_csr one = {1, 1, (int32_t[]){0, 1}, (int32_t[]){0}, (double[]){1}};
    assert_int_equal(fs_linear_solver_new(device, &one, NULL, &solver, &test_error), FS_BAD_INPUT);
    assert_refused(device, NULL, "sizes");
    assert_near(*values_of(device, x, 1), 6, 0);
}

static void operands_of_another_device_are_refused(void **state)
{
    fs_device *device = NULL, *other = *state;
    assert_ok(fs_device_open(FS_BACKEND_CPU, &device, &test_error));
    double one = 1;
    fs_vector *own = fs_vector_new(device, 1, &one), *x = fs_vector_new(other, 1, &one);
    fs_scalar *s = fs_scalar_new(other, 1);
    fs_matrix *a = fs_dense_new(other, 1, 1, &one);
    fs_share_rows(other, a, 0.5);
    const fs_term plain = fs_times(1, own),
                  terms[] = {fs_times(1, x),           fs_weighted(x, plain),
                             fs_ratio(s, NULL, plain), fs_ratio(NULL, s, plain),
                             fs_product(1, a, own),    fs_product(1, fs_transposed(other, a), own)};
    for (int use = 0; use < 10; use++) {
        if (use < 6)
            FS_ASSIGN(device, own, plain, terms[use]);
        else if (use == 6)
            FS_ASSIGN(device, x, plain);
        else if (use == 7)
            fs_vector_norm(device, s, own);
        else if (use == 8)
            fs_vector_write(device, x, &one);
        else
            fs_scalar_read(device, s, &one, &test_error);
        assert_refused(device, NULL, "another device");
    }
    fs_device_close(device);
}

typedef struct {
    fs_device *device;
    fs_vector *x;
    double value;
} handed_over;

static int double_and_read(void *context)
{
    handed_over *work = context;
    FS_ASSIGN(work->device, work->x, fs_times(2, work->x));
    const fs_status status = fs_vector_read(work->device, work->x, &work->value, &test_error);
    fs_device_leave_thread(work->device);
    return (int)status;
}

static void a_thread_takes_over_only_a_device_that_was_left(void **state)
{
    handed_over work = {*state, fs_vector_new(*state, 1, (double[]){1})};
    for (int left = 1; left >= 0; left--) {
        FS_ASSIGN(work.device, work.x, fs_times(3, work.x));
        assert_ok(fs_device_finish(work.device, &test_error));
        if (left)
            fs_device_leave_thread(work.device);
        thrd_t thread;
        int status = -1;
        assert_int_equal(thrd_create(&thread, double_and_read, &work), thrd_success);
        thrd_join(thread, &status);
        assert_int_equal(status, left ? FS_OK : FS_MACHINE_FAILED);
        assert_near(work.value, 6, 0);
    }
    assert_message("another thread");
}

static void running_out_of_memory_is_reported(void **state)
{
    for (long count = 0;; count++) {
        fs_device *device = NULL;
        assert_ok(fs_device_open(FS_BACKEND_CPU, &device, &test_error));
        fs_fail_allocation_after(count);
        fs_vector *x = fs_vector_new(device, 2, (double[]){1, 2});
        fs_matrix *a = fs_dense_new(device, 2, 2, (double[]){1, 2, 3, 4});
        FS_ASSIGN(device, x, fs_product(1, fs_transposed(device, a), x));
        double values[2];
        const fs_status status = fs_vector_read(device, x, values, &test_error);
        const bool all_succeeded = fs_fail_allocation_after(-1);
        fs_device_close(device);
        assert_int_equal(status, all_succeeded ? FS_OK : FS_MACHINE_FAILED);
        if (all_succeeded) {
            assert_all_near(2, values, ((double[]){7, 10}), 0);
            break;
        }
    }
    (void)state;
}

static void a_matrix_that_is_too_large_for_the_gpu_is_shared(void **state)
{
    uint64_t seed = 4;
    const plain_matrix a = dense_matrix(*state, &seed, 200, 200); // 160 kB
    assert_true(fs_share_rows(*state, a.matrix, FS_MEASURED_SHARE) >= 0.5);
    check_products(*state, &seed, a);
}

static int open_cpu(void **state)
{
    return (int)fs_device_open(FS_BACKEND_CPU, (fs_device **)state, &test_error);
}

static int open_gl(void **state)
{
    return (int)fs_device_open(FS_BACKEND_GL, (fs_device **)state, &test_error);
}

static int open_small_gl(void **state)
{
    return (int)fs_gl_open((fs_gl_options){true, 16384, .groups_per_axis = 7, .memory = 80000},
                           (fs_device **)state, &test_error);
}

static int close_device(void **state)
{
    fs_device_close(*state);
    fs_pool_release(&test_pool);
    return 0;
}

static void vectors_split_over_textures(void **state)
{
    fs_device *device = *state;
    enum { COUNT = 40001 };
    uint64_t seed = 5;
    const double *x = random_numbers(&seed, COUNT), *y = random_numbers(&seed, COUNT);
    fs_vector *first = fs_vector_new(device, COUNT, x), *second = fs_vector_new(device, COUNT, y);
    fs_scalar *dot = fs_scalar_new(device, 0);
    fs_inner_product(device, dot, first, second);
    FS_ASSIGN(device, second, fs_weighted(first, fs_times(3, second)));
    assert_near(value_of(device, dot), plain_dot(COUNT, x, y), 1e-3);
    const double *found = values_of(device, second, COUNT);
    for (int i = 0; i < COUNT; i++)
        assert_near(found[i], 3 * x[i] * y[i], 1e-6);
}

#define ON(test, set_up) DEVICE_TEST(test, set_up, close_device)
#define ON_BOTH(test) ON(test, open_cpu), ON(test, open_gl)

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_BOTH(products_and_transposes_of_any_shape),
        ON(products_and_transposes_of_any_shape, open_small_gl),
        ON(vectors_split_over_textures, open_small_gl),
        ON_BOTH(shared_rows_give_the_same_products),
        ON(a_matrix_that_is_too_large_for_the_gpu_is_shared, open_small_gl),
        ON(fused_programs_equal_unfused_ones, open_cpu),
        ON(fused_shaders_equal_unfused_loops, open_gl),
        ON_BOTH(a_target_may_stand_behind_a_matrix),
        ON(an_expression_is_one_shader_that_fetches_each_operand_once, open_gl),
        ON_BOTH(norms_hold_over_the_range_of_float),
        ON_BOTH(entries_past_two_to_the_24_are_right),
        ON(freed_memory_is_used_again, open_gl),
        ON(bad_arrays_are_refused_with_the_cause, open_cpu),
        ON_BOTH(statements_before_a_failure_take_effect),
        ON(operands_of_another_device_are_refused, open_gl),
        ON(a_thread_takes_over_only_a_device_that_was_left, open_gl),
        ON_HOST(running_out_of_memory_is_reported),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
