#include "tests/unit/support/models.h"

#include "mesh/measure.h"
#include "tests/unit/support/testing.h"

fs_model *make_model(fs_step *step, const fs_mesh *mesh, fs_material material)
{
    static const char *support_names[] = {"support"};
    *step = (fs_step){.solver_tolerance = 1e-6, .support_count = 1, .support_names = support_names};
    fs_pool *pool = &step->pool;
    fs_model *model = FS_NEW(pool, fs_model, 1);
    assert_non_null(model);
    *model = (fs_model){.path = "model.cfg",
                        .mesh = mesh,
                        .volume = fs_mesh_volume(mesh),
                        .material_count = 1,
                        .materials = FS_NEW(pool, fs_material, 1),
                        .element_materials = FS_NEW(pool, uint16_t, mesh->element_count)};
    step->model = model;
    step->constrained = FS_NEW(pool, fs_constrained_node, mesh->node_count);
    step->load_case =
        (fs_load_case){"default", .forces = FS_NEW(pool, fs_vector3, mesh->node_count)};
    step->singularities = FS_NEW(pool, uint8_t, mesh->node_count);
    assert_false(fs_pool_failed(pool));
    model->materials[0] = material;
    return model;
}

void fix_node(fs_step *step, fs_index node, fs_vector3 displacement)
{
    step->constrained[step->constrained_count++] =
        (fs_constrained_node){.node = node,
                              .count = 3,
                              .directions = {fs_axis(0), fs_axis(1), fs_axis(2)},
                              .values = {displacement.x, displacement.y, displacement.z}};
}

fs_status solve_once(fs_solver solver, fs_pool *pool, const fs_step *step, fs_state *equilibrium)
{
    const fs_status status = fs_solver_solve(&solver, pool, step, equilibrium, &test_error);
    fs_solver_release(&solver);
    return status;
}
