#include "io/report/requested_fields.h"

#include "solver/results/recovery/cylindrical.h"
#include "solver/results/recovery/steps.h"

static fs_status strain_field(fs_pool *pool, const fs_model *model, const fs_results *results,
                              fs_field *field, fs_error *error)
{
    fs_strain *strains = FS_NEW(pool, fs_strain, results->points.count);
    FS_CHECK_MEMORY(pool, error);
#pragma omp parallel for
    for (fs_index point = 0; point < results->points.count; point++)
        strains[point] = fs_total_strain(model, results, point);
    *field = (fs_field){"strain", FS_ON_POINTS, 6, (const double *)strains, FS_TENSOR_COMPONENTS};
    return FS_OK;
}

static fs_status cylindrical_fields(fs_pool *pool, const fs_model *model, const fs_results *results,
                                    fs_field fields[2], fs_error *error)
{
    const fs_mesh *mesh = model->mesh;
    fs_vector3 *displacements = FS_NEW(pool, fs_vector3, mesh->node_count);
    fs_stress *stresses = FS_NEW(pool, fs_stress, results->points.count);
    FS_CHECK_MEMORY(pool, error);
#pragma omp parallel for
    for (fs_index point = 0; point < results->points.count; point++) {
        const fs_index node = fs_point_node(mesh, &results->points, point);
        const fs_cylindrical_frame frame =
            fs_cylindrical_frame_at(mesh, &model->requests.cylinder, mesh->positions[node]);
        stresses[point] = fs_cylindrical_stress(&frame, &results->stresses[point]);
        if (point == node)
            displacements[node] =
                fs_cylindrical_vector(&frame, results->equilibrium->displacements[node]);
    }
    fields[0] = (fs_field){"cylindrical_displacement",
                           FS_ON_NODES,
                           3,
                           (const double *)displacements,
                           FS_CYLINDRICAL_AXES,
                           model->units ? model->units->length : NULL};
    fields[1] = (fs_field){"cylindrical_stress",
                           FS_ON_POINTS,
                           6,
                           (const double *)stresses,
                           FS_CYLINDRICAL_COMPONENTS,
                           model->units ? model->units->stress : NULL};
    return FS_OK;
}

fs_status fs_add_requested_fields(fs_pool *pool, const fs_model *model, const fs_results *results,
                                  fs_field fields[], int *count, fs_error *error)
{
    if (results->has_only_heat)
        return FS_OK;
    if (results->safety_factors)
        fields[(*count)++] = (fs_field){"safety_factor", FS_ON_POINTS, 1, results->safety_factors};
    if (model->requests.optional_fields)
        FS_TRY(strain_field(pool, model, results, &fields[(*count)++], error));
    if (model->requests.cylinder.is_given) {
        FS_TRY(cylindrical_fields(pool, model, results, &fields[*count], error));
        *count += 2;
    }
    return FS_OK;
}
