// Blocks and matrices of blocks in double: products, pseudo-inverses and factors.
#include "base/numeric/block.h"
#include "sparse/direct/cholesky.h"
#include "sparse/multigrid/dense_inverse.h"
#include "tests/unit/support/matrices.h"

// The columns of a reflection are orthonormal. The first `rank` get the eigenvalues
// (scale * (1, 2, ...))^power.
static double *spectral_block(int size, const double *normal, int rank, double scale, int power)
{
    double *block = FS_NEW(&test_pool, double, size *size), square = 0;
    for (int i = 0; i < size; i++)
        square += normal[i] * normal[i];
    for (int k = 0; k < rank; k++)
        for (int i = 0; i < size; i++)
            for (int j = 0; j < size; j++)
                block[i * size + j] += pow(scale * (k + 1), power) *
                                       ((i == k) - 2 * normal[i] * normal[k] / square) *
                                       ((j == k) - 2 * normal[j] * normal[k] / square);
    return block;
}

static void pseudo_inverses_and_projectors_of_every_size_and_rank(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (int trial = 0; trial < 60; trial++)
        for (int size = 1; size <= FS_MAX_WIDTH; size++)
            for (int rank = 0; rank <= size; rank++) {
                const double *normal = random_numbers(&seed, size),
                             scale = pow(1e12, trial % 3 - 1);
                const double *block = spectral_block(size, normal, rank, scale, 1);
                double found[FS_MAX_BLOCK];
                fs_block_invert(size, block, found);
                assert_all_near(size * size, found, spectral_block(size, normal, rank, scale, -1),
                                1e-10);
                assert_int_equal(fs_block_range_projector(size, block, found), rank < size);
                if (rank < size)
                    assert_all_near(size * size, found, spectral_block(size, normal, rank, 1, 0),
                                    1e-10);
            }
}

static void a_nearly_singular_block_has_an_inverse_that_is_positive_in_float(void **state)
{
    (void)state;
    double inverse[4];
    fs_block_invert(2, (double[]){1, 1 - 1e-10, 1 - 1e-10, 1}, inverse);
    assert_true((float)inverse[0] > fabsf((float)inverse[1]));
}

static void products_and_transposes_act_as_their_factors_do(void **state)
{
    (void)state;
    static const int SHAPES[][3] = {{1, 1, 1}, {3, 3, 6}, {6, 3, 6}, {6, 6, 6}, {2, 8, 5}};
    uint64_t seed = 2;
    for (size_t n = 0; n < sizeof SHAPES / sizeof SHAPES[0]; n++) {
        const int height = SHAPES[n][0], depth = SHAPES[n][1], width = SHAPES[n][2];
        const fs_block_matrix left = random_blocks(&seed, 40, 30, height, depth, 3),
                              right = random_blocks(&seed, 30, 20, depth, width, 3);
        fs_block_matrix product, transpose;
        assert_ok(fs_block_matrix_multiply(&test_pool, &left, &right, &product, &test_error));
        assert_ok(fs_block_matrix_transpose(&test_pool, &product, &transpose, &test_error));
        const double *x = random_numbers(&seed, 20 * width),
                     *y = random_numbers(&seed, 40 * height);
        const double *forward = multiply_blocks(&product, x),
                     *backward = multiply_blocks(&transpose, y);
        assert_all_near(40 * height, forward, multiply_blocks(&left, multiply_blocks(&right, x)),
                        1e-13);
        assert_near(plain_dot(40 * height, y, forward), plain_dot(20 * width, backward, x), 1e-10);
    }
}

static void the_galerkin_product_is_three_products_in_turn(void **state)
{
    (void)state;
    uint64_t seed = 3;
    for (int size = 1; size <= 6; size++) {
        const int width = size % 3 == 0 ? 6 : size;
        const fs_block_matrix matrix = poisson_matrix(6, size, true),
                              interpolation = random_blocks(&seed, 36, 10, size, width, 2);
        fs_block_matrix restriction, coarse;
        assert_ok(fs_block_matrix_transpose(&test_pool, &interpolation, &restriction, &test_error));
        assert_ok(fs_block_matrix_galerkin(&test_pool, &restriction, &matrix, &interpolation,
                                           &coarse, &test_error));
        const double *x = random_numbers(&seed, 10 * width);
        const double *fine = multiply_blocks(&matrix, multiply_blocks(&interpolation, x));
        assert_all_near(10 * width, multiply_blocks(&coarse, x),
                        multiply_blocks(&restriction, fine), 1e-13);
    }
}

enum { SIDE = 5, ROWS = SIDE * SIDE, ORDER = 3 * ROWS };

typedef struct {
    fs_block_matrix matrix;
    double *load, solution[ORDER];
} held_system;

// T A T, where T keeps none to all of each row's three directions. The load pushes along the
// inactive ones too.
static held_system make_held_system(void)
{
    uint64_t seed = 4;
    held_system system = {poisson_matrix(SIDE, 3, true)};
    const double *projectors[ROWS];
    double ignored[ORDER];
    for (int row = 0; row < ROWS; row++) {
        projectors[row] = spectral_block(3, random_numbers(&seed, 3), row % 4, 1, 0);
        const double *any = random_numbers(&seed, 3);
        fs_block_multiply(3, 3, 1, projectors[row], any, system.solution + 3 * row);
        for (int i = 0; i < 3; i++)
            ignored[3 * row + i] = any[i] - system.solution[3 * row + i];
    }
    const fs_lists *pattern = &system.matrix.pattern;
    for (int row = 0; row < ROWS; row++)
        for (fs_index k = pattern->start[row]; k < pattern->start[row + 1]; k++) {
            double *block = fs_block(&system.matrix, k);
            fs_block_multiply(3, 3, 3, projectors[row], block, block);
            fs_block_multiply(3, 3, 3, block, projectors[pattern->items[k]], block);
        }
    system.load = multiply_blocks(&system.matrix, system.solution);
    for (int i = 0; i < ORDER; i++)
        system.load[i] += ignored[i];
    return system;
}

static fs_block_matrix indefinite_matrix(void)
{
    const fs_block_matrix matrix = poisson_matrix(SIDE, 1, true);
    matrix.values[0] = 0.1;
    return matrix;
}

static void the_dense_inverse_ignores_inactive_directions(void **state)
{
    held_system system = make_held_system();
    fs_dense_inverse *inverse = FS_NEW(&test_pool, fs_dense_inverse, 1);
    assert_ok(fs_dense_inverse_create(&test_pool, &system.matrix, inverse, &test_error));
    fs_vector *b = new_vector(ROWS, 3, 1), *x = new_vector(ROWS, 3, 1);
    write_values(*state, &b->values, system.load);
    fs_dense_inverse_apply(inverse, *state, b, x);
    const float *found = read_values(*state, &x->values);
    for (int i = 0; i < ORDER; i++)
        assert_near(found[i], system.solution[i], 1e-5);
}

static void an_indefinite_matrix_has_no_dense_inverse(void **state)
{
    (void)state;
    fs_block_matrix matrix = indefinite_matrix();
    fs_dense_inverse inverse;
    assert_int_equal(fs_dense_inverse_create(&test_pool, &matrix, &inverse, &test_error),
                     FS_NO_ANSWER);
}

#if FESOLVE_DIRECT
static void cholesky_ignores_inactive_directions(void **state)
{
    (void)state;
    held_system system = make_held_system();
    fs_cholesky *cholesky = NULL;
    fs_factor_cost cost;
    assert_ok(fs_cholesky_analyse(&system.matrix, &cholesky, &cost, &test_error));
    assert_ok(fs_cholesky_factor(cholesky, true, &test_error));
    assert_ok(fs_cholesky_solve(cholesky, system.load, &test_error));
    fs_cholesky_release(cholesky);
    assert_all_near(ORDER, system.load, system.solution, 1e-13);
}

static void an_indefinite_matrix_has_no_cholesky_factor(void **state)
{
    (void)state;
    fs_block_matrix matrix = indefinite_matrix();
    fs_cholesky *cholesky = NULL;
    fs_factor_cost cost;
    assert_ok(fs_cholesky_analyse(&matrix, &cholesky, &cost, &test_error));
    assert_int_equal(fs_cholesky_factor(cholesky, true, &test_error), FS_NO_ANSWER);
    fs_cholesky_release(cholesky);
}
#endif

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_HOST(pseudo_inverses_and_projectors_of_every_size_and_rank),
        ON_HOST(a_nearly_singular_block_has_an_inverse_that_is_positive_in_float),
        ON_HOST(products_and_transposes_act_as_their_factors_do),
        ON_HOST(the_galerkin_product_is_three_products_in_turn),
        ON_BOTH_DEVICES(the_dense_inverse_ignores_inactive_directions),
        ON_HOST(an_indefinite_matrix_has_no_dense_inverse),
#if FESOLVE_DIRECT
        ON_HOST(cholesky_ignores_inactive_directions),
        ON_HOST(an_indefinite_matrix_has_no_cholesky_factor),
#endif
    };
    return cmocka_run_group_tests(tests, NULL, close_devices);
}
