// Models and steps that borrow from others. Each has its own pool, singularities and selections.
#include "solver/model/building.h"

#include <string.h>

static fs_status copy_singularities(fs_pool *pool, const fs_mesh *mesh, uint8_t **singularities,
                                    fs_error *error)
{
    uint8_t *copy = FS_NEW(pool, uint8_t, mesh->node_count);
    FS_CHECK_MEMORY(pool, error);
    *singularities = memcpy(copy, *singularities, (size_t)mesh->node_count);
    return FS_OK;
}

fs_status fs_derive_model(const fs_model *origin, fs_model *derived, fs_error *error)
{
    *derived = *origin;
    derived->pool = (fs_pool){0};
    FS_TRY(copy_singularities(&derived->pool, origin->mesh, &derived->singularities, error));
    return fs_new_selection_log(&derived->pool, &derived->selections, error);
}

fs_status fs_derive_step(const fs_step *origin, fs_step *derived, fs_error *error)
{
    *derived = *origin;
    derived->pool = (fs_pool){0};
    FS_TRY(copy_singularities(&derived->pool, origin->model->mesh, &derived->singularities, error));
    return fs_new_selection_log(&derived->pool, &derived->selections, error);
}

fs_status fs_begin_step(const fs_model *model, fs_step *step, fs_error *error)
{
    const fs_step bare = {.model = model,
                          .solver_tolerance = model->solver_tolerance,
                          .singularities = model->singularities};
    return fs_derive_step(&bare, step, error);
}
