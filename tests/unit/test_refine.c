#include "mesh/measure.h"
#include "mesh/quality.h"
#include "mesh/refine/inheritance.h"
#include "mesh/refine/refine.h"
#include "mesh/refine/sizes.h"
#include "mesh/topology.h"
#include "tests/unit/support/meshes.h"
#include "tests/unit/support/testing.h"

#include <omp.h>

static const box_shape BOX = {{3, 2, 2}, {3, 2, 1}, 0.2, 5};

typedef struct {
    fs_pool pool;
    fs_mesh coarse, meshes[3];
    fs_first_mesh first;
} hierarchy;

static double size_at(fs_vector3 x)
{
    return 0.1 + fs_length(fs_subtract(x, (fs_vector3){0, 0.7, 1}));
}

// Twice towards a point on an edge of the box, with stretches that vary from corner to corner.
static const fs_mesh *refine(hierarchy *h, double stretch)
{
    make_box(&h->coarse, BOX, 2);
    assert_ok(fs_make_first_mesh(&h->pool, &h->coarse, &h->first, &test_error));
    assert_ok(fs_begin_refinement(&h->first, h->meshes, &test_error));
    for (fs_mesh *mesh = h->meshes;; mesh++) {
        assert_ok(fs_inherit(mesh, &test_error));
        prepare_mesh(mesh, 2);
        if (mesh == &h->meshes[2])
            return mesh;
        double *sizes = FS_NEW(&h->pool, double, mesh->corner_count);
        fs_vector3 *stretches = FS_NEW(&h->pool, fs_vector3, mesh->corner_count);
        for (fs_index corner = 0; corner < mesh->corner_count; corner++) {
            const fs_vector3 x = mesh->positions[corner];
            sizes[corner] = size_at(x) * (mesh == h->meshes ? 1 : 0.5);
            stretches[corner] = fs_scale(corner % 2 ? stretch : -stretch,
                                         fs_unit((fs_vector3){sin(5 * x.y), 3, x.z}));
        }
        assert_ok(fs_refine_mesh(&(fs_bisection){mesh, sizes, .stretches = stretches}, mesh + 1,
                                 &test_error));
    }
}

static void release(hierarchy *h)
{
    for (int i = 0; i < 3; i++)
        fs_pool_release(&h->meshes[i].pool);
    fs_pool_release(&h->coarse.pool);
    fs_pool_release(&h->pool);
}

// A face that its two elements had cut differently would count as outer.
static void the_parts_fill_the_box_and_fit_each_other(void **state)
{
    (void)state;
    for (int stretched = 0; stretched < 2; stretched++) {
        hierarchy h = {0};
        const fs_mesh *mesh = refine(&h, 0.97 * stretched);
        double area = 0;
        for (fs_index element = 0; element < mesh->element_count; element++) {
            assert_true(fs_element_is_valid(mesh, element));
            for (int side = 0; side < 4; side++)
                if (mesh->neighbours[element][side] < 0)
                    area += fs_face_area(mesh, (fs_face){element, side});
        }
        assert_true(mesh->element_count > 4 * h.coarse.element_count);
        assert_near(fs_mesh_volume(mesh), 6, 1e-12);
        assert_near(area, 22, 1e-12);
        release(&h);
    }
}

static void groups_and_ids_survive(void **state)
{
    (void)state;
    hierarchy h = {0};
    refine(&h, 0);
    fs_mesh *mesh = &h.meshes[2];
    static const double AREAS[] = {0, 2, 2, 3, 3, 6, 6};
    assert_int_equal(mesh->groups->count, mesh->element_count);
    for (int g = 1; g < 7; g++) {
        double area = 0;
        for (size_t k = 0; k < (size_t)mesh->groups[g].count; k++) {
            fs_face face;
            assert_int_equal(fs_find_faces(mesh, mesh->groups[g].members + 3 * k, &face, 1), 1);
            area += fs_face_area(mesh, face);
        }
        assert_near(area, AREAS[g], 1e-12);
    }
    assert_ok(fs_mesh_map_ids(mesh, &test_error));
    assert_false(mesh->node_map.has_repeats || mesh->element_map.has_repeats);
    for (fs_index node = 0; node < h.coarse.node_count; node++)
        assert_true(fs_id_map_find(&mesh->node_map, h.coarse.node_ids[node]) >= 0);
    release(&h);
}

static void the_mesh_does_not_depend_on_the_threads(void **state)
{
    (void)state;
    hierarchy h[2] = {0};
    for (int i = 0; i < 2; i++) {
        omp_set_num_threads(1 + 4 * i);
        refine(&h[i], 0.9);
    }
    const fs_mesh *a = &h[0].meshes[2], *b = &h[1].meshes[2];
    assert_int_equal(a->node_count, b->node_count);
    assert_memory_equal(a->positions, b->positions, a->node_count * sizeof *a->positions);
    assert_memory_equal(a->node_ids, b->node_ids, a->node_count * sizeof *a->node_ids);
    release(&h[0]);
    release(&h[1]);
}

static void sizes_grow_with_distance_along_the_edges(void **state)
{
    (void)state;
    fs_mesh mesh = {0};
    make_box(&mesh, BOX, 2);
    double *sizes = FS_NEW(&mesh.pool, double, mesh.corner_count);
    for (fs_index corner = 0; corner < mesh.corner_count; corner++)
        sizes[corner] = corner == 0 ? 0.01 : INFINITY;
    assert_ok(fs_grade_sizes(&mesh, NULL, 1, sizes, &test_error));
    for (fs_index corner = 0; corner < mesh.corner_count; corner++) {
        const double distance = fs_length(fs_subtract(mesh.positions[corner], *mesh.positions));
        assert_true(sizes[corner] >= distance && sizes[corner] <= 0.01 + 2 * distance);
    }
    fs_pool_release(&mesh.pool);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_parts_fill_the_box_and_fit_each_other),
        cmocka_unit_test(groups_and_ids_survive),
        cmocka_unit_test(the_mesh_does_not_depend_on_the_threads),
        cmocka_unit_test(sizes_grow_with_distance_along_the_edges),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
