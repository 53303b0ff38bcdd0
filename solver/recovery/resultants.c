// The total force and moment of the loads, and of each support's reactions.
#include "solver/recovery/steps.h"

static void add_resultant(fs_resultant *sum, fs_resultant term)
{
    *sum = (fs_resultant){fs_add(sum->force, term.force), fs_add(sum->moment, term.moment)};
}

static fs_resultant resultant_of(fs_vector3 force, fs_vector3 position)
{
    return (fs_resultant){force, fs_cross(position, force)};
}

// A support supplies what the load leaves of the internal force, along the directions that it
// holds.
static void sum_reactions(const fs_model *model, fs_results *results)
{
    for (fs_index i = 0; i < model->held_count; i++) {
        const fs_held_node *held = &model->held[i];
        const fs_vector3 unbalanced = fs_subtract(results->equilibrium->internal_forces[held->node],
                                                  model->load_case.forces[held->node]);
        for (int d = 0; d < held->count; d++) {
            if (held->supports[d] == FS_NO_SUPPORT)
                continue;
            const fs_vector3 direction = held->directions[d];
            add_resultant(&results->reactions[held->supports[d]],
                          resultant_of(fs_scale(fs_dot(unbalanced, direction), direction),
                                       model->mesh->positions[held->node]));
        }
    }
}

fs_status fs_sum_resultants(fs_pool *pool, const fs_model *model, fs_results *results,
                            fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_mesh *mesh = model->mesh;
    const fs_index chunk_count = fs_chunk_count(mesh->node_count);
    fs_resultant *chunks = FS_NEW(&scratch, fs_resultant, chunk_count);
    results->reactions = FS_NEW(pool, fs_resultant, model->support_count);
    FS_CHECK_MEMORY(&scratch, error);
    FS_CHECK_MEMORY(pool, error);

#pragma omp parallel for
    for (fs_index chunk = 0; chunk < chunk_count; chunk++) {
        const fs_index end = FS_MIN((chunk + 1) * FS_SUM_CHUNK, mesh->node_count);
        fs_resultant sum = {0};
        for (fs_index node = chunk * FS_SUM_CHUNK; node < end; node++)
            add_resultant(&sum, resultant_of(model->load_case.forces[node], mesh->positions[node]));
        chunks[chunk] = sum;
    }
    for (fs_index chunk = 0; chunk < chunk_count; chunk++)
        add_resultant(&results->applied, chunks[chunk]);
    sum_reactions(model, results);
    return FS_OK;
}
