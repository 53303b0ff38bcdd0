#include "mesh/measure.h"
#include "mesh/topology.h"
#include "tests/unit/support/meshes.h"
#include "tests/unit/support/testing.h"

static const box_shape BOX = {{3, 2, 4}, {2, 3, 5}, .distortion = 0.2, .seed = 1};
static const box_shape CUBE = {{2, 2, 2}, {1, 1, 1}, .distortion = 0.2, .seed = 2};

// Ten nodes represent a quadratic map exactly. This one has det J = (1 + x/2)(1 + y/3)(1 + z/4),
// and takes the unit cube to a box of sides 5/4, 7/6 and 9/8.
static fs_vector3 stretch(fs_vector3 p)
{
    return (fs_vector3){p.x + p.x * p.x / 4, p.y + p.y * p.y / 6, p.z + p.z * p.z / 8};
}

// Keeps volumes, and bends the faces z = const into parabolic cylinders.
static fs_vector3 arch(fs_vector3 p)
{
    return (fs_vector3){p.x, p.y, p.z + p.x * p.x / 2};
}

// The length of z = x^2 / 2 from x = 0 to 1.
static double arch_length(void)
{
    return (sqrt(2) + asinh(1)) / 2;
}

// The shares integrate whatever the shape functions interpolate: 1 and the position.
static void check_volume_and_centroid(const fs_mesh *mesh, double volume, fs_vector3 centroid)
{
    double total = 0;
    fs_vector3 moment = {0};
    for (fs_index element = 0; element < mesh->element_count; element++) {
        double shares[10];
        fs_element_node_shares(mesh, element, shares);
        for (int a = 0; a < mesh->nodes_per_element; a++) {
            total += shares[a];
            moment = fs_add_scaled(moment, shares[a],
                                   mesh->positions[fs_element_nodes(mesh, element)[a]]);
        }
    }
    assert_near(fs_mesh_volume(mesh), volume, 1e-14 * volume);
    assert_near(total, volume, 1e-14 * volume);
    assert_near(fs_length(fs_add_scaled(centroid, -1 / volume, moment)), 0, 1e-13);
}

typedef struct {
    double area, enclosed; // enclosed: the flux of x / 3, which is the volume
    fs_vector3 normal;
} surface_integrals;

static surface_integrals integrate_surface(const fs_mesh *mesh)
{
    surface_integrals sums = {0};
    for (fs_index k = 0; k < 4 * mesh->element_count; k++) {
        const fs_face face = {k / 4, k % 4};
        if (mesh->neighbours[face.element][face.side] >= 0)
            continue;
        fs_index nodes[6];
        double areas[6];
        fs_vector3 normals[6];
        const int count = fs_face_node_shares(mesh, face, areas, normals);
        assert_int_equal(count, fs_face_nodes(mesh, face, nodes));
        sums.area += fs_face_area(mesh, face);
        for (int a = 0; a < count; a++) {
            sums.enclosed += fs_dot(normals[a], mesh->positions[nodes[a]]) / 3;
            sums.normal = fs_add(sums.normal, normals[a]);
        }
    }
    return sums;
}

static void straight_box_has_its_volume_and_surface(void **state)
{
    (void)state;
    for (int order = 1; order <= 2; order++) {
        fs_mesh mesh;
        make_box(&mesh, BOX, order);
        check_volume_and_centroid(&mesh, 30, (fs_vector3){1, 1.5, 2.5});
        const surface_integrals surface = integrate_surface(&mesh);
        assert_near(surface.area, 62, 1e-12);
        assert_near(surface.enclosed, 30, 1e-12);
        assert_near(fs_length(surface.normal), 0, 1e-13);
        fs_pool_release(&mesh.pool);
    }
}

static void corners_of_a_flat_quadratic_face_carry_nothing(void **state)
{
    (void)state;
    fs_mesh mesh;
    make_box(&mesh, BOX, 2);
    double areas[6];
    fs_vector3 normals[6];
    const fs_face face = {7, 2};
    assert_int_equal(fs_face_node_shares(&mesh, face, areas, normals), 6);
    for (int a = 0; a < 6; a++)
        assert_near(areas[a], a < 3 ? 0 : fs_face_area(&mesh, face) / 3, 1e-16);
    fs_pool_release(&mesh.pool);
}

static void cubic_jacobian_is_integrated_exactly(void **state)
{
    (void)state;
    fs_mesh mesh;
    make_curved_box(&mesh, CUBE, stretch);
    const double a = 5.0 / 4, b = 7.0 / 6, c = 9.0 / 8;
    check_volume_and_centroid(&mesh, a * b * c, (fs_vector3){a / 2, b / 2, c / 2});
    const surface_integrals surface = integrate_surface(&mesh);
    assert_near(surface.area, 2 * (a * b + b * c + c * a), 1e-13);
    assert_near(surface.enclosed, a * b * c, 1e-13);
    fs_pool_release(&mesh.pool);
}

static void curved_faces_have_their_area_and_normals(void **state)
{
    (void)state;
    fs_mesh mesh;
    make_curved_box(&mesh, CUBE, arch);
    check_volume_and_centroid(&mesh, 1, (fs_vector3){0.5, 0.5, 0.5 + 1.0 / 6});
    const surface_integrals surface = integrate_surface(&mesh);
    assert_near(surface.area, 4 + 2 * arch_length(), 1e-6);
    assert_near(surface.enclosed, 1, 1e-14);
    assert_near(fs_length(surface.normal), 0, 1e-14);
    fs_pool_release(&mesh.pool);
}

static void edges_share_their_length(void **state)
{
    (void)state;
    fs_vector3 positions[] = {{0, 0, 0}, {1, 0, 0.5}, {0.5, 0, 0.125}, {0.5, 0, 0.25}};
    const fs_mesh mesh = {.positions = positions};
    const double chord = sqrt(1.25);
    double lengths[3];
    assert_int_equal(fs_edge_node_shares(&mesh, (fs_edge){{0, 1}, -1}, lengths), 2);
    assert_near(lengths[1], chord / 2, 1e-15);
    assert_int_equal(fs_edge_node_shares(&mesh, (fs_edge){{0, 1}, 3}, lengths), 3);
    assert_near(lengths[0], chord / 6, 1e-15);
    assert_near(lengths[2], chord * 2 / 3, 1e-15);

    // The integral of x along the parabola is (2^1.5 - 1) / 3.
    fs_edge_node_shares(&mesh, (fs_edge){{0, 1}, 2}, lengths);
    assert_near(lengths[0] + lengths[1] + lengths[2], arch_length(), 1e-6);
    assert_near(lengths[1] + lengths[2] / 2, (sqrt(8) - 1) / 3, 1e-5);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(straight_box_has_its_volume_and_surface),
        cmocka_unit_test(corners_of_a_flat_quadratic_face_carry_nothing),
        cmocka_unit_test(cubic_jacobian_is_integrated_exactly),
        cmocka_unit_test(curved_faces_have_their_area_and_normals),
        cmocka_unit_test(edges_share_their_length),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
