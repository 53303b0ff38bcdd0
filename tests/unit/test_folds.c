#include "mesh/cad/folds.h"
#include "mesh/measure.h"
#include "mesh/quality.h"
#include "mesh/untangle.h"
#include "tests/unit/support/meshes.h"
#include "tests/unit/support/testing.h"

// The middle of each edge along x on the top sinks through the box, which is 0.1 thick.
static void dent(fs_mesh *mesh)
{
    for (fs_index node = 0; node < mesh->node_count; node++)
        if (mesh->positions[node].x == 0.5 && mesh->positions[node].z > 0.1)
            mesh->positions[node].z = -0.1;
}

static fs_vector3 bend(fs_vector3 x)
{
    return (fs_vector3){x.x, x.y, x.z + 0.01 * x.x * x.x};
}

static fs_index count_invalid(const fs_mesh *mesh)
{
    fs_index count = 0;
    for (fs_index element = 0; element < mesh->element_count; element++)
        count += !fs_element_is_valid(mesh, element);
    return count;
}

static const box_shape PLATE = {{1, 1, 1}, {1, 1, 0.1}};

static void folded_elements_become_valid_and_stay_curved(void **state)
{
    (void)state;
    fs_mesh mesh = {0};
    make_curved_box(&mesh, PLATE, bend);
    bool *is_on_surface = FS_NEW(&mesh.pool, bool, mesh.node_count);
    fs_vector3 *sound = FS_NEW(&mesh.pool, fs_vector3, mesh.node_count);
    for (fs_index node = 0; node < mesh.node_count; node++) {
        is_on_surface[node] = true;
        sound[node] = mesh.positions[node];
    }
    dent(&mesh);
    assert_true(count_invalid(&mesh) > 0);
    assert_ok(fs_untangle(&mesh, is_on_surface, sound, &test_error));
    assert_int_equal(count_invalid(&mesh), 0);
    // A dent of a quarter of the thickness would just fold, and take a sixth of the volume.
    assert_true(fs_mesh_volume(&mesh) > 0.1 * 5 / 6 && fs_mesh_volume(&mesh) < 0.1 * 11 / 12);
    fs_pool_release(&mesh.pool);
}

static void valid_elements_are_left_alone(void **state)
{
    (void)state;
    fs_mesh mesh = {0};
    make_curved_box(&mesh, PLATE, bend);
    assert_ok(fs_unfold_elements(&mesh, &test_error));
    for (fs_index node = 0; node < mesh.node_count; node++) {
        const fs_vector3 x = mesh.positions[node];
        assert_near(remainder(x.z - 0.01 * x.x * x.x, 0.05), 0, 1e-15);
    }
    fs_pool_release(&mesh.pool);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(folded_elements_become_valid_and_stay_curved),
        cmocka_unit_test(valid_elements_are_left_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
