#include "solver/loads/heat/targets.h"

#include "mesh/select/ids.h"
#include "solver/model/building.h"

// The ids are all of one kind. Those that the mesh lacks are passed over.
static fs_status follow_list(fs_pool *pool, const fs_mesh *mesh, const fs_thermal_entry *thermal,
                             fs_thermal_targets *targets, fs_error *error)
{
    const fs_id_lists *ids = thermal->entry.region.places->ids;
    const size_t count = ids->node_count + ids->face_count + ids->element_count;
    *targets = (fs_thermal_targets){{.nodes = FS_NEW(pool, fs_index, ids->node_count),
                                     .faces = FS_NEW(pool, fs_face, ids->face_count),
                                     .elements = FS_NEW(pool, fs_index, ids->element_count)},
                                    FS_NEW(pool, double, count),
                                    FS_NEW(pool, double, count)};
    FS_CHECK_MEMORY(pool, error);
    fs_selection *found = &targets->selection;
    for (size_t i = 0; i < count; i++) {
        const fs_index next = found->node_count + found->face_count + found->element_count;
        targets->values[next] = thermal->listed_values[i];
        targets->ambients[next] = thermal->listed_ambients[i];
        if (ids->face_count > 0) {
            found->face_count += fs_find_face_by_id(mesh, ids->faces[i], &found->faces[next]);
        } else if (ids->node_count > 0) {
            found->nodes[next] = fs_id_map_find(&mesh->node_map, ids->nodes[i]);
            found->node_count += found->nodes[next] >= 0;
        } else {
            found->elements[next] = fs_id_map_find(&mesh->element_map, ids->elements[i]);
            found->element_count += found->elements[next] >= 0;
        }
    }
    return FS_OK;
}

fs_status fs_select_thermal_targets(fs_pool *pool, fs_thermal_model *model,
                                    const fs_thermal_entry *thermal, fs_thermal_targets *targets,
                                    fs_warnings *warnings, fs_error *error)
{
    *targets = (fs_thermal_targets){0};
    FS_TRY(fs_select_entry(pool, &model->part, model->step.selections, "thermal", &thermal->entry,
                           thermal->kind == FS_THERMAL_SOURCE ? FS_SELECT_ELEMENTS
                                                              : FS_SELECT_NODES_EDGES_FACES,
                           &targets->selection, warnings, error));
    return thermal->listed_values ? follow_list(pool, model->part.mesh, thermal, targets, error)
                                  : FS_OK;
}

fs_status fs_thermal_values(fs_pool *pool, const fs_formula *formula, const double listed[],
                            size_t points_each, size_t count, const fs_vector3 positions[],
                            double **values, fs_error *error)
{
    *values = FS_NEW(pool, double, count);
    FS_CHECK_MEMORY(pool, error);
    if (!listed)
        return fs_evaluate_formula(formula, count, positions, *values, error);
    for (size_t k = 0; k < count; k++)
        (*values)[k] = listed[k / points_each];
    return FS_OK;
}

fs_status fs_select_thermal_nodes(fs_pool *pool, fs_thermal_model *model,
                                  const fs_thermal_entry *thermal, fs_selection *selection,
                                  double **values, fs_warnings *warnings, fs_error *error)
{
    fs_thermal_targets targets;
    FS_TRY(fs_select_thermal_targets(pool, model, thermal, &targets, warnings, error));
    *selection = targets.selection;
    fs_vector3 *positions = FS_NEW(pool, fs_vector3, selection->node_count);
    FS_CHECK_MEMORY(pool, error);
    for (fs_index i = 0; i < selection->node_count; i++)
        positions[i] = model->part.mesh->positions[selection->nodes[i]];
    return fs_thermal_values(pool, &thermal->value, targets.values, 1,
                             (size_t)selection->node_count, positions, values, error);
}
