// Conduction: the integral of grad N_a . k grad N_b. With k = U' U, the kernels see the gradients
// times U, and need know nothing of the material.
#include "base/numeric/symmetric.h"
#include "solver/fem/solid_element.h"
#include "solver/fem/term_data.h"

static const fs_material *material_of(const fs_model *model, fs_index element)
{
    return &model->materials[model->element_materials[element]];
}

static int form_of(const fs_model *model, const fs_element_type *type, fs_index element)
{
    (void)type;
    const fs_material *material = material_of(model, element);
    return model->mesh->curved[element] || (material->cylindrical && material->conductivities)
               ? FS_CURVED
               : 0;
}

static void store(const fs_element_data_place *place)
{
    const fs_model *model = place->term->model;
    const fs_material *material = material_of(model, place->element);
    fs_store_gradients(place, 0, material->conductivities ? 1 : material->conductivity);
    for (int q = 0; material->conductivities && q < place->data_count / 9; q++) {
        fs_material_room room;
        fs_vector3 root[3];
        fs_tensor_root(
            fs_gauss_material(model, place->element, place->table, q, &room)->conductivities, root);
        for (int k = 9 * q; k < 9 * q + 9; k += 3) {
            const double *g = place->data + (size_t)k * FS_BATCH;
            const fs_vector3 turned =
                fs_rows_times(root, (fs_vector3){g[0], g[FS_BATCH], g[(size_t)2 * FS_BATCH]});
            for (int j = 0; j < 3; j++)
                fs_store(place, k + j, fs_component(turned, j));
        }
    }
}

static void find_moduli(const fs_element_term *term, fs_index element, double c[])
{
    fs_material_room room;
    const fs_material *material = fs_centre_material(term->model, element, &room);
    for (int l = 0; l < 3; l++) {
        const fs_vector3 column = fs_heat_flux(material, fs_scale(-term->scale, fs_axis(l)));
        for (int k = 0; k < 3; k++)
            c[3 * k + l] = fs_component(column, k);
    }
}

fs_status fs_conduction_terms(fs_pool *pool, const fs_step *step, fs_element_run run,
                              fs_terms *terms, fs_error *error)
{
    static const fs_term_recipe RECIPE = {1, form_of, store, find_moduli};
    double best = 0;
    for (int m = 0; m < step->model->material_count; m++)
        best = FS_MAX(best, step->model->materials[m].conductivity);
    return fs_make_terms(pool, step, run, &RECIPE, best, terms, error);
}
