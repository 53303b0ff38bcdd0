// Meshes that fs_mesh_prepare or the quality check must refuse, and awkward ones that they must
// not.
#include "mesh/measure.h"
#include "mesh/quality.h"
#include "tests/unit/support/meshes.h"
#include "tests/unit/support/testing.h"

static fs_mesh mesh;
static fs_warnings warnings;
static fs_quality quality;

static int release(void **state)
{
    (void)state;
    fs_pool_release(&mesh.pool);
    fs_pool_release(&warnings.pool);
    warnings.count = 0;
    return 0;
}

// Node ids count from 1, element ids from 101. Nodes 0 to 3 are the reference tetrahedron; 4 and 5
// lie below its base, 6 above it, and 7 in its plane.
static void make_elements(fs_index count, const fs_index corners[])
{
    static const fs_vector3 POSITIONS[8] = {{0, 0, 0},  {1, 0, 0},  {0, 1, 0}, {0, 0, 1},
                                            {0, 0, -1}, {0, 0, -2}, {0, 0, 2}, {1, 1, 0}};
    release(NULL);
    make_raw_box(&mesh, (box_shape){{1, 1, 1}, .size = {1, 1, 1}});
    mesh.group_count = 0;
    mesh.element_count = count;
    memcpy(mesh.positions, POSITIONS, sizeof POSITIONS);
    memcpy(mesh.element_nodes, corners, count * sizeof(fs_index[4]));
    for (fs_index element = 0; element < count; element++)
        mesh.element_ids[element] = 101 + element;
}

static fs_status examine(void)
{
    FS_TRY(fs_mesh_prepare(&mesh, FS_ORDER_AS_READ, &warnings, &test_error));
    return fs_mesh_check_quality(&mesh.pool, &mesh, &quality, &warnings, &test_error);
}

static void assert_refused(const char *words)
{
    assert_int_equal(examine(), FS_BAD_INPUT);
    assert_message("box.msh: ");
    assert_message(words);
}

// The reference tetrahedron with the node between (0, 0, 0) and (1, 0, 0) moved along its edge.
// Then det J = 1 + 4 shift (L0 - L1).
static void make_shifted_middle(double shift)
{
    make_elements(1, (fs_index[]){0, 1, 2, 3});
    prepare_mesh(&mesh, 2);
    mesh.positions[mesh.element_nodes[4]].x += shift;
}

static void faulty_connections_are_refused(void **state)
{
    (void)state;
    make_elements(0, (fs_index[]){0});
    assert_refused("no solid elements");
    make_elements(2, (fs_index[]){0, 1, 2, 3, 0, 1, 4, 1});
    assert_refused("element 102 near (0.5, 0, -0.25) is flat: it names node 2 twice");
    make_elements(3, (fs_index[]){0, 1, 2, 3, 0, 1, 2, 4, 3, 1, 2, 0});
    assert_refused("element 103 near (0.25, 0.25, 0.25) is a duplicate of element 101");
    make_elements(3, (fs_index[]){0, 1, 2, 3, 0, 1, 2, 4, 0, 1, 2, 5});
    assert_refused("shares one face with both");
    make_elements(2, (fs_index[]){0, 1, 2, 3, 0, 2, 1, 6});
    assert_refused("same side");
    assert_message("element 101");
    assert_message("element 102");
}

static void shells_are_refused_with_their_count(void **state)
{
    (void)state;
    fs_index triangles[] = {2, 1, 0, 0, 3, 4, 1, 2, 7};
    for (int named = 0; named < 2; named++) {
        make_elements(2, (fs_index[]){0, 1, 2, 3, 0, 1, 2, 4});
        mesh.groups[mesh.group_count++] = (fs_group){named ? "fin" : NULL, 2, 3, triangles};
        assert_refused(named ? "2 triangles of group \"fin\" are no face"
                             : "2 triangles are no face");
        assert_message("shell");
    }
}

static void mid_edge_nodes_must_belong_to_one_edge(void **state)
{
    (void)state;
    make_shifted_middle(0);
    mesh.element_nodes[4] = mesh.element_nodes[3];
    assert_refused("node 4 at (0, 0, 1) is both a corner and a mid-edge node, in elements 101");
    make_shifted_middle(0);
    mesh.element_nodes[9] = mesh.element_nodes[4];
    assert_refused("at (0.5, 0, 0) lies on two different edges");

    make_elements(2, (fs_index[]){0, 1, 2, 3, 0, 1, 2, 4});
    prepare_mesh(&mesh, 2);
    fs_vector3 positions[15];
    int64_t ids[15] = {[14] = 77};
    memcpy(positions, mesh.positions, 14 * sizeof *positions);
    memcpy(ids, mesh.node_ids, 14 * sizeof *ids);
    positions[14] = positions[mesh.element_nodes[5]];
    mesh.element_nodes[5] = mesh.node_count++;
    mesh.positions = positions;
    mesh.node_ids = ids;
    assert_refused("share an edge but not the node on it");
    assert_message("node 77");
}

static void shape_is_three_inradii_over_the_circumradius(void **state)
{
    (void)state;
    make_elements(1, (fs_index[]){0, 1, 2, 3});
    assert_ok(examine());
    assert_near(quality.worst_shape, sqrt(3) - 1, 1e-15);
    assert_near(quality.shortest_edge, 1, 1e-15);
    assert_near(quality.longest_edge, sqrt(2), 1e-15);

    make_elements(2, (fs_index[]){0, 1, 2, 3, 7, 1, 2, 3});
    mesh.positions[7] = (fs_vector3){1, 1, 1}; // a regular one
    assert_ok(examine());
    assert_near(quality.mean_shape, sqrt(3) / 2, 1e-15);
    assert_int_equal(mesh.element_ids[quality.worst_element], 101);
    assert_int_equal(quality.poor_count + quality.curved_count + quality.invalid_count, 0);
}

// A square whose corner is lifted by `height`, on a sound element, turned about a skew axis.
static void make_sliver(double height, double scale, double offset)
{
    make_elements(2, (fs_index[]){0, 1, 2, 4, 0, 1, 2, 7});
    mesh.positions[7].z = height;
    for (fs_index node = 0; node < mesh.node_count; node++) {
        const fs_vector3 p = mesh.positions[node];
        const fs_vector3 turned = {2 * p.x + 3 * p.y + 6 * p.z, 3 * p.x - 6 * p.y + 2 * p.z,
                                   6 * p.x + 2 * p.y - 3 * p.z};
        mesh.positions[node] =
            fs_scale(scale, fs_add_scaled((fs_vector3){offset, offset, offset}, 1.0 / 7, turned));
    }
}

static void flat_elements_are_refused_and_slivers_are_not(void **state)
{
    (void)state;
    for (int k = 0; k < 6; k++) {
        const double scale = pow(1e3, k % 3 - 1), offset = k < 3 ? 0 : 1e6;
        make_sliver(0, scale, offset);
        assert_refused("element 102 near");
        assert_message("is flat");
        assert_int_equal(quality.invalid_count, 1);
        assert_int_equal(mesh.element_ids[quality.invalid_elements[0]], 102);
        make_sliver(k < 3 ? 1e-12 : 1e-7, scale, offset);
        assert_ok(examine());
        assert_int_equal(quality.poor_count, 1);
    }
}

// L0 - L1 reaches -1 at a corner and -1 / sqrt(5) at a Gauss point.
static void curved_elements_are_judged_at_their_gauss_points(void **state)
{
    (void)state;
    make_shifted_middle(0.25); // the quarter-point element of fracture mechanics
    assert_ok(examine());
    assert_int_equal(warnings.count, 0);
    assert_int_equal(quality.curved_count, 1);

    make_shifted_middle(sqrt(5) / 4 - 0.01);
    assert_ok(examine());
    assert_int_equal(warnings.count, 1);
    assert_non_null(strstr(warnings.messages[0], "element 101"));
    assert_non_null(strstr(warnings.messages[0], "node 2 at (1, 0, 0)"));

    make_shifted_middle(sqrt(5) / 4 + 0.01);
    assert_refused("element 101 near (0.25, 0.25, 0.25) is folded");
    assert_int_equal(quality.invalid_count, 1);
}

// The shear z += x y keeps volumes, yet turns the corners of this thin element inside out.
static void thin_curved_element_is_sound_though_its_corners_are_not(void **state)
{
    (void)state;
    make_elements(1, (fs_index[]){0, 1, 2, 7});
    mesh.positions[7].z = -0.1;
    prepare_mesh(&mesh, 2);
    for (fs_index node = 0; node < mesh.node_count; node++)
        mesh.positions[node].z += mesh.positions[node].x * mesh.positions[node].y;
    assert_ok(examine());
    assert_true(fs_corner_volume(&mesh, 0) < 0);
    assert_near(fs_mesh_volume(&mesh), 0.1 / 6, 1e-15);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(faulty_connections_are_refused, release),
        cmocka_unit_test_teardown(shells_are_refused_with_their_count, release),
        cmocka_unit_test_teardown(mid_edge_nodes_must_belong_to_one_edge, release),
        cmocka_unit_test_teardown(shape_is_three_inradii_over_the_circumradius, release),
        cmocka_unit_test_teardown(flat_elements_are_refused_and_slivers_are_not, release),
        cmocka_unit_test_teardown(curved_elements_are_judged_at_their_gauss_points, release),
        cmocka_unit_test_teardown(thin_curved_element_is_sound_though_its_corners_are_not, release),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
