#include "mesh/element/tetrahedron.h"
#include "mesh/measure.h"
#include "mesh/topology.h"
#include "tests/unit/support/meshes.h"
#include "tests/unit/support/testing.h"

#include <omp.h>

static const box_shape SMALL = {{3, 2, 2}, {3, 2, 1}, .distortion = 0.15, .seed = 3};
static const box_shape PARTITIONED = {{20, 12, 10}, .size = {20, 12, 10}};

static void check_nodes(const fs_mesh *mesh, fs_index element)
{
    const fs_index *nodes = fs_element_nodes(mesh, element);
    assert_true(fs_corner_volume(mesh, element) > 0);
    for (int edge = 0; edge < mesh->nodes_per_element - 4; edge++) {
        const fs_index a = nodes[FS_EDGE_CORNERS[edge][0]], b = nodes[FS_EDGE_CORNERS[edge][1]];
        const fs_index *ends = mesh->edge_ends[nodes[4 + edge] - mesh->corner_count];
        assert_true(ends[0] == FS_MIN(a, b) && ends[1] == FS_MAX(a, b));
        assert_near(fs_length(fs_edge_bulge(mesh, a, b, nodes[4 + edge])), 0, 1e-14);
    }
}

static void check_box(const fs_mesh *mesh, box_shape shape)
{
    const int x = shape.cells[0], y = shape.cells[1], z = shape.cells[2];
    const int steps = mesh->nodes_per_element == 10 ? 2 : 1;
    assert_int_equal(mesh->corner_count, (x + 1) * (y + 1) * (z + 1));
    assert_int_equal(mesh->node_count, (steps * x + 1) * (steps * y + 1) * (steps * z + 1));
    assert_near(fs_length(mesh->lower) + fs_length(fs_subtract(mesh->upper, shape.size)), 0, 0);
    fs_index outer_count = 0;
    for (fs_index element = 0; element < mesh->element_count; element++) {
        check_nodes(mesh, element);
        assert_false(mesh->curved[element]);
        for (int side = 0; side < 4; side++) {
            fs_index nodes[6];
            fs_face found[2];
            fs_face_nodes(mesh, (fs_face){element, side}, nodes);
            const int count = fs_find_faces(mesh, nodes, found, 2);
            assert_int_equal(mesh->neighbours[element][side],
                             count == 1 ? -1 : found[0].element + found[1].element - element);
            outer_count += count == 1;
        }
    }
    assert_int_equal(outer_count, 4 * (x * y + y * z + z * x));
}

static void box_gets_its_topology_in_either_order(void **state)
{
    (void)state;
    fs_mesh mesh;
    make_box(&mesh, PARTITIONED, FS_ORDER_AS_READ);
    assert_int_equal(mesh.nodes_per_element, 4);
    check_box(&mesh, PARTITIONED);
    for (int order = 2; order >= 1; order--) {
        prepare_mesh(&mesh, order);
        assert_int_equal(mesh.nodes_per_element, order == 2 ? 10 : 4);
        check_box(&mesh, PARTITIONED);
    }
    fs_pool_release(&mesh.pool);
}

static void mirrored_quadratic_elements_become_right_handed(void **state)
{
    (void)state;
    fs_mesh mesh;
    make_box(&mesh, SMALL, 2);
    for (fs_index node = 0; node < mesh.node_count; node++)
        mesh.positions[node].x = SMALL.size.x - mesh.positions[node].x;
    prepare_mesh(&mesh, FS_ORDER_AS_READ);
    check_box(&mesh, SMALL);
    fs_pool_release(&mesh.pool);
}

static void ids_materials_and_groups_follow_the_renumbering(void **state)
{
    (void)state;
    const int64_t offset = 5000000000;
    fs_mesh raw, mesh;
    make_raw_box(&raw, PARTITIONED);
    make_raw_box(&mesh, PARTITIONED);
    for (fs_index node = 0; node < mesh.node_count; node++)
        mesh.node_ids[node] = offset - 3 * node;
    mesh.largest_node_id = offset;
    mesh.material_numbers = FS_NEW(&mesh.pool, int32_t, mesh.element_count);
    for (fs_index element = 0; element < mesh.element_count; element++)
        mesh.material_numbers[element] = element % 7;
    prepare_mesh(&mesh, 2);

    for (fs_index node = 0; node < mesh.corner_count; node++)
        assert_memory_equal(&mesh.positions[node],
                            &raw.positions[(offset - mesh.node_ids[node]) / 3], sizeof(fs_vector3));
    for (fs_index node = mesh.corner_count; node < mesh.node_count; node++)
        assert_int_equal(mesh.node_ids[node], offset + 1 + node - mesh.corner_count);
    assert_int_equal(mesh.largest_node_id, mesh.node_ids[mesh.node_count - 1]);
    for (fs_index origin = 0; origin < mesh.element_count; origin++) {
        const fs_index element = mesh.groups[0].members[origin];
        assert_int_equal(mesh.element_ids[element], origin + 1);
        assert_int_equal(mesh.material_numbers[element], origin % 7);
        assert_near(fs_length(fs_subtract(fs_element_centre(&mesh, element),
                                          fs_element_centre(&raw, origin))),
                    0, 1e-14);
    }
    for (fs_index k = 0; k < 3 * mesh.groups[2].count; k++)
        assert_near(mesh.positions[mesh.groups[2].members[k]].x, PARTITIONED.size.x, 0);
    fs_pool_release(&raw.pool);
    fs_pool_release(&mesh.pool);
}

static void unused_nodes_go_with_the_members_on_them(void **state)
{
    (void)state;
    fs_mesh mesh;
    make_raw_box(&mesh, (box_shape){{1, 1, 2}, .size = {1, 1, 2}});
    mesh.element_count = 6; // the lower cell: nodes 0 to 7
    fs_index points[] = {11, 7}, lines[] = {7, 11, 1, 2, 0, 1}, triangle[] = {0, 1, 3};
    mesh.group_count = 3;
    mesh.groups =
        (fs_group[]){{NULL, 2, 1, triangle}, {"points", 0, 2, points}, {"lines", 1, 3, lines}};
    fs_warnings warnings = {0};
    assert_ok(fs_mesh_prepare(&mesh, 2, &warnings, &test_error));

    assert_int_equal(mesh.node_count, 27);
    assert_near(mesh.upper.z, 1, 0);
    assert_int_equal(mesh.node_ids[mesh.corner_count], 13);
    assert_int_equal(mesh.group_count, 2);
    assert_true(mesh.groups[0].count == 1 && mesh.node_ids[points[0]] == 8);
    assert_true(mesh.groups[1].count == 1 && mesh.node_ids[lines[0]] == 1 &&
                mesh.node_ids[lines[1]] == 2);
    assert_int_equal(warnings.count, 2);
    assert_non_null(strstr(warnings.messages[1], "\"lines\" loses 2 of its 3"));
    fs_pool_release(&warnings.pool);
    fs_pool_release(&mesh.pool);
}

static void order_ignores_units_origin_and_thread_count(void **state)
{
    (void)state;
    const struct {
        double scale, shift;
        int threads;
    } variants[] = {{1e-3, 0, 1}, {1e3, 0, 3}, {0.7, 1.4e7 + 0.1, 2}, {1, -9.3, 7}};
    const int threads = omp_get_max_threads();
    fs_mesh reference, mesh;
    make_box(&reference, PARTITIONED, 2);
    for (int k = 0; k < 4; k++) {
        omp_set_num_threads(variants[k].threads);
        make_raw_box(&mesh, PARTITIONED);
        for (fs_index node = 0; node < mesh.node_count; node++)
            mesh.positions[node] =
                fs_add_scaled(fs_scale(variants[k].shift, (fs_vector3){1, -1, 1}),
                              variants[k].scale, mesh.positions[node]);
        prepare_mesh(&mesh, 2);
        assert_memory_equal(mesh.element_ids, reference.element_ids,
                            mesh.element_count * sizeof(int64_t));
        assert_memory_equal(mesh.element_nodes, reference.element_nodes,
                            mesh.element_count * sizeof(fs_index[10]));
        prepare_mesh(&mesh, 2); // rounding of the middles is not curvature
        assert_null(memchr(mesh.curved, true, mesh.element_count));
        fs_pool_release(&mesh.pool);
    }
    omp_set_num_threads(threads);
    fs_pool_release(&reference.pool);
}

// The share of inner faces that lie between different runs of 1024 elements.
static double share_of_cut_faces(box_shape shape)
{
    fs_mesh mesh;
    make_box(&mesh, shape, 1);
    double cut = 0, inner = 0;
    for (fs_index element = 0; element < mesh.element_count; element++)
        for (int side = 0; side < 4; side++) {
            const fs_index neighbour = mesh.neighbours[element][side];
            inner += neighbour >= 0;
            cut += neighbour >= 0 && neighbour / 1024 != element / 1024;
        }
    fs_pool_release(&mesh.pool);
    return cut / inner;
}

// A cube of 1024 elements has 5.5 cells a side, and 12 * 5.5^2 of its 4096 faces outside: 9%. Each
// end of a run in a bar of 3 x 3 cells cuts at least 18 faces, 1%, and more where it is ragged.
static void runs_of_elements_are_compact(void **state)
{
    (void)state;
    assert_true(share_of_cut_faces((box_shape){{24, 24, 24}, .size = {1, 1, 1}}) < 0.12);
    assert_true(share_of_cut_faces((box_shape){{1800, 3, 3}, .size = {3000, 5, 5}}) < 0.05);
}

static void only_elements_at_a_moved_middle_are_curved(void **state)
{
    (void)state;
    fs_mesh mesh;
    make_box(&mesh, SMALL, 2);
    const int64_t moved = mesh.node_ids[mesh.node_count - 1];
    mesh.positions[mesh.node_count - 1].y += 1e-7;
    mesh.positions[mesh.corner_count].y += 1e-12;
    prepare_mesh(&mesh, 2);
    for (fs_index element = 0; element < mesh.element_count; element++) {
        bool has_moved = false;
        for (int a = 4; a < 10; a++)
            has_moved |= mesh.node_ids[fs_element_nodes(&mesh, element)[a]] == moved;
        assert_int_equal(mesh.curved[element], has_moved);
    }
    fs_pool_release(&mesh.pool);
}

static void every_failed_allocation_is_reported(void **state)
{
    (void)state;
    fs_status status = FS_MACHINE_FAILED;
    for (long count = 0; status != FS_OK; count++) {
        fs_mesh mesh;
        fs_warnings warnings = {0};
        make_raw_box(&mesh, (box_shape){{9, 9, 9}, .size = {1, 1, 1}});
        fs_fail_allocation_after(count);
        status = fs_mesh_prepare(&mesh, 2, &warnings, &test_error);
        fs_fail_allocation_after(-1);
        assert_true(status == FS_MACHINE_FAILED || (status == FS_OK && count > 0));
        fs_pool_release(&mesh.pool);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(box_gets_its_topology_in_either_order),
        cmocka_unit_test(mirrored_quadratic_elements_become_right_handed),
        cmocka_unit_test(ids_materials_and_groups_follow_the_renumbering),
        cmocka_unit_test(unused_nodes_go_with_the_members_on_them),
        cmocka_unit_test(order_ignores_units_origin_and_thread_count),
        cmocka_unit_test(runs_of_elements_are_compact),
        cmocka_unit_test(only_elements_at_a_moved_middle_are_curved),
        cmocka_unit_test(every_failed_allocation_is_reported),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
