#include "tests/unit/support/matrices.h"

#include <omp.h>

// Every item comes back once, under its target, in the order of the positions.
static void check_transpose(const fs_lists *lists, fs_index target_count)
{
    fs_lists transpose;
    fs_index *positions = NULL;
    assert_ok(
        fs_lists_transpose(&test_pool, lists, target_count, &transpose, &positions, &test_error));
    assert_int_equal(transpose.count, target_count);
    assert_int_equal(transpose.start[target_count], fs_list_start(lists, lists->count));
    for (fs_index target = 0; target < target_count; target++)
        for (fs_index k = transpose.start[target]; k < transpose.start[target + 1]; k++) {
            assert_int_equal(lists->items[positions[k]], target);
            assert_in_range(positions[k], fs_list_start(lists, transpose.items[k]),
                            fs_list_start(lists, transpose.items[k] + 1) - 1);
            assert_true(k == transpose.start[target] || positions[k - 1] < positions[k]);
        }
}

static void transposes_are_ascending_for_any_thread_count(void **state)
{
    (void)state;
    uint64_t seed = 1;
    const fs_lists lists = random_lists(&seed, 20000, 700, 5);
    const int usual = omp_get_max_threads();
    for (int threads = 1; threads <= 5; threads += 2) {
        omp_set_num_threads(threads);
        check_transpose(&lists, 703);
        check_transpose(&(fs_lists){15000, .items = lists.items, .length = 4}, 700);
        check_transpose(&(fs_lists){.length = 4}, 3);
        check_transpose(&(fs_lists){.length = 4}, 0);
    }
    omp_set_num_threads(usual);
}

static void a_composition_is_the_ascending_union(void **state)
{
    (void)state;
    enum { TARGETS = 250 };
    uint64_t seed = 2;
    for (int length = 1; length < 100; length *= 4) {
        const fs_lists first = random_lists(&seed, 300, 90, length),
                       second = random_lists(&seed, 90, TARGETS, length);
        fs_lists product;
        assert_ok(fs_lists_compose(&test_pool, &first, &second, TARGETS, &product, &test_error));
        for (fs_index i = 0; i < first.count; i++) {
            bool reached[TARGETS] = {false};
            for (fs_index k = first.start[i]; k < first.start[i + 1]; k++)
                for (fs_index m = second.start[first.items[k]];
                     m < second.start[first.items[k] + 1]; m++)
                    reached[second.items[m]] = true;
            fs_index at = product.start[i];
            for (fs_index target = 0; target < TARGETS; target++)
                if (reached[target])
                    assert_int_equal(product.items[at++], target);
            assert_int_equal(at, product.start[i + 1]);
        }
    }
}

static void sorting_keeps_repeated_indices(void **state)
{
    (void)state;
    uint64_t seed = 3;
    for (fs_index count = 0; count < 200; count++) {
        fs_index indices[200];
        int uses[50] = {0};
        for (fs_index i = 0; i < count; i++) {
            indices[i] = random_below(&seed, 50);
            uses[indices[i]]++;
        }
        fs_indices_sort(indices, count);
        for (fs_index index = 0, at = 0; index < 50; index++)
            for (int use = 0; use < uses[index]; use++)
                assert_int_equal(indices[at++], index);
    }
}

static void too_many_items_are_refused(void **state)
{
    (void)state;
    fs_lists lists = {2, (fs_index[]){0, INT32_MAX, 1}};
    assert_int_equal(fs_lists_allocate_items(&test_pool, &lists, &test_error), FS_MACHINE_FAILED);
    assert_message("2147483648 entries");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_HOST(transposes_are_ascending_for_any_thread_count),
        ON_HOST(a_composition_is_the_ascending_union),
        ON_HOST(sorting_keeps_repeated_indices),
        ON_HOST(too_many_items_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
