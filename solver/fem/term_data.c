#include "solver/fem/term_data.h"

enum { BATCHES_PER_TURN = 64 };

FS_SIMD_CLONES void fs_store_gradients(const fs_element_data_place *place, int index,
                                       double modulus)
{
    const fs_mesh *mesh = place->term->model->mesh;
    const int points = place->shape->points;
    const double weight = place->term->scale * modulus / points;
    if (!(place->form & FS_CURVED) || !mesh->curved[place->element]) {
        const fs_element_map map = fs_centre_map(mesh, place->element, place->table);
        const double factor = sqrt(weight * map.volume);
        for (int q = 0; q < (place->form & FS_CURVED ? points : 1); q++) {
            FS_UNROLL
            for (int k = 0; k < 9; k++)
                fs_store(place, index + 9 * q + k,
                         factor * fs_component(map.gradients[1 + k / 3], k % 3));
        }
        return;
    }
    fs_gauss_gradients at;
    fs_map_gauss_points(mesh, place->element, place->table, &at);
    for (int q = 0; q < points; q++) {
        const double factor =
            sqrt(weight * FS_AT_POINT(at.volumes, q) / FS_AT_POINT(place->table->weights, q));
        FS_UNROLL
        for (int k = 0; k < 9; k++)
            fs_store(place, index + 9 * q + k,
                     factor * at.inverse[q / FS_GROUP][k / 3][k % 3][q % FS_GROUP]);
    }
}

// The last element also fills the lanes beyond it.
static fs_index element_in(const fs_element_block *block, fs_index batch, int lane)
{
    return block->first + FS_MIN(batch * FS_BATCH + lane, block->count - 1);
}

static fs_status fill_term(fs_pool *pool, const fs_term_recipe *recipe, fs_element_term *term,
                           fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_element_block *block = &term->block;
    const fs_kernel_shape *shape = fs_kernel_shape_of(block->type, recipe->width);
    const fs_gauss_table *table = fs_gauss_table_of(block->type);
    const fs_index batches = (block->count + FS_BATCH - 1) / FS_BATCH;
    fs_index *start = FS_NEW(pool, fs_index, batches + 1);
    int *forms = FS_NEW(&scratch, int, batches), all_forms = 0;
    FS_CHECK_MEMORY(pool, error);
    FS_CHECK_MEMORY(&scratch, error);
#pragma omp parallel for reduction(| : all_forms) if (batches > BATCHES_PER_TURN)
    for (fs_index batch = 0; batch < batches; batch++) {
        for (int lane = 0; lane < FS_BATCH; lane++)
            forms[batch] |=
                recipe->form_of(term->model, block->type, element_in(block, batch, lane));
        start[batch + 1] = fs_kernel_data_count(shape, forms[batch]);
        all_forms |= forms[batch];
    }
    size_t total = 0;
    for (fs_index batch = 0; batch < batches; batch++) {
        total += (size_t)start[batch + 1];
        start[batch + 1] = (fs_index)total;
    }
    double *data = FS_NEW(pool, double, total *FS_BATCH);
    term->elements = (fs_elements){.data_start = start, .data = data};
    fs_choose_kernels(pool, recipe->width, all_forms, term);
    FS_CHECK_MEMORY(pool, error);
#pragma omp parallel for schedule(dynamic, BATCHES_PER_TURN) if (batches > BATCHES_PER_TURN)
    for (fs_index batch = 0; batch < batches; batch++)
        for (int lane = 0; lane < FS_BATCH; lane++) {
            const fs_element_data_place place = {term,
                                                 shape,
                                                 table,
                                                 element_in(block, batch, lane),
                                                 forms[batch],
                                                 start[batch + 1] - start[batch],
                                                 data + (size_t)start[batch] * FS_BATCH + lane};
            if (recipe->store)
                recipe->store(&place);
            if (place.form > FS_CURVED)
                fs_store(&place, place.data_count - 1, place.form);
        }
    return FS_OK;
}

fs_status fs_make_terms(fs_pool *pool, const fs_step *step, fs_element_run run,
                        const fs_term_recipe *recipe, double modulus, fs_terms *terms,
                        fs_error *error)
{
    const fs_model *model = step->model;
    // An entry of the matrix is about the modulus times an element's length.
    const fs_mesh *mesh = model->mesh;
    *terms = (fs_terms){step, recipe->width,
                        exp2(-logb(modulus * cbrt(model->volume / mesh->element_count)))};
    for (const fs_element_block *block = mesh->blocks; block < mesh->blocks + mesh->block_count;
         block++) {
        const fs_index first = FS_MAX(block->first, run.first),
                       end = FS_MIN(block->first + block->count, run.first + run.count);
        if (first >= end)
            continue;
        fs_element_term *term = &terms->terms[terms->count++];
        *term = (fs_element_term){
            model, {block->type, first, end - first}, terms->scale, .moduli = recipe->moduli};
        FS_TRY(fill_term(pool, recipe, term, error));
    }
    return FS_OK;
}
