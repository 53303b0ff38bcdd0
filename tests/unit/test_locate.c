#include "mesh/element/tetrahedron.h"
#include "mesh/select.h"
#include "tests/unit/support/meshes.h"
#include "tests/unit/support/testing.h"

static const box_shape CUBE = {{2, 2, 2}, {1, 1, 1}, .distortion = 0.15, .seed = 4};

// Quadratic, so that the elements follow it exactly. The top becomes a dome that rises above its
// nodes, the bottom a vault.
static fs_vector3 dome(fs_vector3 p)
{
    return (fs_vector3){p.x, p.y, p.z - (p.x - 0.4) * (p.x - 0.4) - (p.y - 0.6) * (p.y - 0.6) / 2};
}

static void check_located(const fs_mesh *mesh, fs_vector3 position, fs_vector3 expected,
                          double tolerance)
{
    const fs_mesh_point found = fs_mesh_locate(mesh, position);
    double values[10];
    fs_shape_values(mesh->nodes_per_element, found.point, values);
    fs_vector3 miss = {0};
    for (int a = 0; a < mesh->nodes_per_element; a++)
        miss = fs_add_scaled(
            miss, values[a],
            fs_subtract(mesh->positions[fs_element_nodes(mesh, found.element)[a]], expected));
    for (int a = 0; a < 4; a++)
        assert_true(found.point[a] > -1e-7);
    assert_near(fs_length(miss), 0, tolerance);
    const double distance = fs_length(fs_subtract(position, expected));
    assert_near(found.distance, distance, 1e-9 * distance);
}

static fs_vector3 random_point(uint64_t *seed)
{
    const double x = random_uniform(seed), y = random_uniform(seed);
    return (fs_vector3){x, y, random_uniform(seed)};
}

static void nearest_point_of_a_box_is_the_clamped_one(void **state)
{
    (void)state;
    uint64_t seed = 5;
    for (int order = 1; order <= 2; order++) {
        fs_mesh mesh;
        make_box(&mesh, CUBE, order);
        for (int k = 0; k < 200; k++) {
            const fs_vector3 p =
                fs_add_scaled((fs_vector3){-0.4, -0.4, -0.4}, 1.8, random_point(&seed));
            check_located(
                &mesh, p,
                (fs_vector3){fmin(1, fmax(0, p.x)), fmin(1, fmax(0, p.y)), fmin(1, fmax(0, p.z))},
                1e-14);
        }
        fs_pool_release(&mesh.pool);
    }
}

static fs_vector3 far_dome(fs_vector3 p)
{
    return fs_add(dome(p), (fs_vector3){1e6, -1e6, 1e6});
}

static void curved_map_is_inverted_far_from_the_origin_too(void **state)
{
    (void)state;
    uint64_t seed = 6;
    for (int far = 0; far < 2; far++) {
        fs_vector3 (*map)(fs_vector3) = far ? far_dome : dome;
        fs_mesh mesh;
        make_curved_box(&mesh, CUBE, map);
        for (int k = 0; k < 200; k++) {
            fs_vector3 p = random_point(&seed);
            p.z = k % 4 == 0 ? 1 : p.z;
            check_located(&mesh, map(p), map(p), 1e-13);
        }
        for (fs_index node = 0; node < mesh.node_count; node++)
            check_located(&mesh, mesh.positions[node], mesh.positions[node], 1e-13);
        fs_pool_release(&mesh.pool);
    }
}

static void point_off_a_curved_face_goes_back_along_the_normal(void **state)
{
    (void)state;
    uint64_t seed = 7;
    fs_mesh mesh;
    make_curved_box(&mesh, CUBE, dome);
    for (int k = 0; k < 200; k++) {
        fs_vector3 p = random_point(&seed);
        const double distance = 0.2 * p.z + 1e-3, side = k % 2 ? 1 : -1;
        p.z = k % 2;
        const fs_vector3 normal = {2 * (p.x - 0.4), p.y - 0.6, 1};
        check_located(&mesh, fs_add_scaled(dome(p), side * distance / fs_length(normal), normal),
                      dome(p), 1e-6);
    }
    fs_pool_release(&mesh.pool);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nearest_point_of_a_box_is_the_clamped_one),
        cmocka_unit_test(curved_map_is_inverted_far_from_the_origin_too),
        cmocka_unit_test(point_off_a_curved_face_goes_back_along_the_normal),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
