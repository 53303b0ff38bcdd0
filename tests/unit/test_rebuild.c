// Surfaces rebuilt from the corners of a bent box, against the maps that bent it.
#include "mesh/refine/ancestry.h"
#include "mesh/topology.h"
#include "tests/unit/support/meshes.h"
#include "tests/unit/support/testing.h"

// Its sides are two tori, two cones and two planes.
static fs_vector3 onto_ring(fs_vector3 p)
{
    const double tube = 1 + p.x, slope = 0.3 + p.y, radius = 6 + tube * cos(slope);
    return (fs_vector3){radius * cos(p.z), -radius * sin(p.z), tube * sin(slope)};
}

static double distance_from_sides(fs_vector3 p)
{
    const double across = hypot(p.x, p.y) - 6,
                 in_box[3] = {hypot(across, p.z) - 1, atan2(p.z, across) - 0.3, atan2(-p.y, p.x)};
    double least = INFINITY;
    for (int axis = 0; axis < 3; axis++)
        least = fmin(least, fmin(fabs(in_box[axis]), fabs(in_box[axis] - 1)));
    return least;
}

static void check_ring(fs_mesh *mesh)
{
    fs_first_mesh first;
    for (fs_index node = 0; node < mesh->node_count; node++)
        mesh->positions[node] = onto_ring(mesh->positions[node]);
    prepare_mesh(mesh, 2);
    assert_ok(fs_make_first_mesh(&mesh->pool, mesh, &first, &test_error));
    for (fs_index i = 0; i < first.patch_corners.count; i++) {
        const fs_index *corners = first.patch_corners.items + 3 * i;
        fs_face faces[2];
        if (fs_find_faces(mesh, corners, faces, 2) == 2)
            continue;
        assert_false(first.patches[i].is_guessed);
        assert_true(distance_from_sides(
                        fs_patch_position(&first.patches[i], (double[]){0.2, 0.35, 0.45})) < 2e-5);
    }
    fs_pool_release(&mesh->pool);
}

static void tori_and_cones_come_out_exactly(void **state)
{
    (void)state;
    fs_mesh mesh = {0};
    make_raw_box(&mesh, (box_shape){{3, 3, 4}, {1, 1, 1}});
    check_ring(&mesh);
}

static void picked_elements_leave_the_outside_alone(void **state)
{
    (void)state;
    fs_mesh mesh = {0};
    make_raw_box(&mesh, (box_shape){{3, 3, 4}, {1, 1, 1}});
    mesh.material_numbers = FS_NEW(&mesh.pool, int32_t, mesh.element_count);
    for (fs_index element = 0; element < mesh.element_count; element++)
        mesh.material_numbers[element] = element % 7 < 3;
    check_ring(&mesh);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(tori_and_cones_come_out_exactly),
                                       cmocka_unit_test(picked_elements_leave_the_outside_alone)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
