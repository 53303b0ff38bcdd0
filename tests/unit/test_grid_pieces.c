#include "mesh/write/piece.h"
#include "tests/unit/support/testing.h"

static void a_piece_of_a_mixed_grid_keeps_its_padding(void **state)
{
    (void)state;
    static const fs_index POINTS[4][6] = {
        {0, 1, 2, 3, 4, 5}, {0, 1, 2, 6, -1, -1}, {3, 4, 5, 7, -1, -1}, {0, 1, 4, 3, 8, -1}};
    static const fs_vector3 POSITIONS[9];
    static const int64_t IDS[9] = {10, 11, 12, 13, 14, 15, 16, 17, 18};
    fs_index materials[4] = {1, 1, 1, 1};
    const fs_grid whole = {.node_count = 9,
                           .point_count = 9,
                           .positions = POSITIONS,
                           .node_ids = IDS,
                           .cell_count = 4,
                           .points_per_cell = 6,
                           .cell_points = *POINTS,
                           .cell_ids = IDS,
                           .cell_materials = materials};
    FS_SCRATCH(pool);
    fs_grid piece;
    fs_error error;
    assert_int_equal(fs_cut_piece(&pool, &whole, (fs_rank){1, 2}, &piece, &error), FS_OK);
    assert_int_equal(piece.point_count, 7);
    for (fs_index cell = 0; cell < 2; cell++) {
        const int count = fs_count_cell_nodes(fs_grid_cells(&piece), cell);
        assert_int_equal(count, 4 + cell);
        for (int a = 0; a < count; a++)
            assert_int_equal(piece.node_ids[fs_cell_row(fs_grid_cells(&piece), cell)[a]],
                             IDS[POINTS[2 + cell][a]]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_piece_of_a_mixed_grid_keeps_its_padding)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
