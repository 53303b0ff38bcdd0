// Stiffness: the tangent of solid_element.h, stored as the kernels read it.
#include "base/numeric/symmetric.h"
#include "solver/fem/solid_element.h"
#include "solver/fem/term_data.h"

#include <string.h>

#define FORMS (~0)
#define WIDTH 3
#define NODES (place->shape->nodes)
#define POINTS (place->shape->points)
#define PRESSURES (place->shape->pressures)
#define HOURGLASS_MODES (place->shape->hourglass_modes)

static const fs_material *material_of(const fs_model *model, fs_index element)
{
    return &model->materials[model->element_materials[element]];
}

// The dilatation of a 4-node tetrahedron is its own projection.
static int linear_form(const fs_model *model, const fs_element_type *type, fs_index element)
{
    const fs_material *material = material_of(model, element);
    const int form = (model->mesh->curved[element] ? FS_CURVED : 0) |
                     (material->anisotropy ? FS_ANISOTROPIC : 0);
    if (fs_has_incompatible_modes(type)) {
        if (fs_has_assumed_strain(model, type))
            return form;
        // Taylor's element has the closed form too, with another twist, if it is uniform.
        return form & FS_CURVED || material->cylindrical ? FS_FACTORED : FS_ANISOTROPIC;
    }
    return form | (material->anisotropy && material->cylindrical ? FS_TURNING : 0) |
           (fs_projects_pressure(material) && type->id != FS_TET4 ? FS_PROJECTED : 0) |
           (fs_hourglass_mode_count(type) > 0 && fs_needs_hourglass_control(model, element)
                ? FS_STABILISED
                : 0);
}

static void store_moduli(const fs_element_data_place *place, int index, fs_moduli tangent)
{
    for (int i = 0; i < FS_STRESS_COMPONENTS; i++)
        for (int j = 0; j <= i; j++)
            fs_store(place, index + SYMMETRIC(i, j), fs_modulus(&tangent, i, j) / tangent.mu);
}

static void store_factor(const fs_element_data_place *place, int r, double size,
                         const double factor[])
{
    const int form = place->form, data_count = place->data_count;
    for (int k = 3; k < 3 * NODES; k++)
        fs_store(place, FACTOR_AT(r) + k - 3, size * factor[k]);
}

// Cholesky's method, with the largest pivot first. It leaves only the rigid motions.
FS_SIMD_CLONES static void store_factored(const fs_element_data_place *place)
{
    enum { SIZE = 3 * FS_MAX_CORNERS, RIGID_MOTIONS = 6 };
    fs_solid_element solid;
    double matrix[SIZE][SIZE], factor[SIZE];
    fs_open_solid_element(place->term->model, place->element, &solid);
    fs_solid_matrix(&solid, (double *)matrix);
    for (int r = 0; r < SIZE - RIGID_MOTIONS; r++) {
        int pivot = 0;
        for (int k = 1; k < SIZE; k++)
            pivot = matrix[k][k] > matrix[pivot][pivot] ? k : pivot;
        const double size = matrix[pivot][pivot] > 0 ? 1 / sqrt(matrix[pivot][pivot]) : 0;
        for (int k = 0; k < SIZE; k++)
            factor[k] = size * matrix[pivot][k];
        for (int i = 0; i < SIZE; i++)
            for (int k = 0; k < SIZE; k++)
                matrix[i][k] -= factor[i] * factor[k];
        store_factor(place, r, sqrt(place->term->scale), factor);
    }
}

// The moduli of plane stress are the inverse of the compliances of the plane's three stresses.
static void store_plane(const fs_element_data_place *place, int index, const fs_material *material,
                        fs_vector3 a, fs_vector3 b)
{
    const fs_stress stresses[3] = {fs_symmetric_dyad(a, a), fs_symmetric_dyad(b, b),
                                   fs_symmetric_dyad(a, fs_scale(2, b))};
    fs_vector3 rows[3];
    for (int i = 0; i < 3; i++) {
        const fs_strain strain = fs_strain_from_stress(material, &stresses[i]);
        rows[i] = fs_scale(fs_lame_mu(material), (fs_vector3){fs_contract(&strain, &stresses[0]),
                                                              fs_contract(&strain, &stresses[1]),
                                                              fs_contract(&strain, &stresses[2])});
    }
    const double determinant = fs_dot(rows[0], fs_cross(rows[1], rows[2]));
    for (int i = 0; i < 3; i++)
        for (int j = 0; j <= i; j++)
            fs_store(place, index + SYMMETRIC(i, j),
                     fs_component(fs_cross(rows[(i + 1) % 3], rows[(i + 2) % 3]), j) /
                         (3 * determinant));
}

static void store_anisotropic_hexahedron(const fs_element_data_place *place, const fs_vector3 t[3])
{
    const int form = place->form;
    fs_material_room room;
    const fs_material *material = fs_centre_material(place->term->model, place->element, &room);
    const fs_moduli tangent = fs_tangent_of(material);
    const double determinant = fs_dot(t[0], fs_cross(t[1], t[2]));
    fs_vector3 dyads[3] = {0}, uniaxial[3] = {0};
    for (int k = 0; k < 3; k++) {
        const fs_vector3 a = t[(k + 1) % 3], b = t[(k + 2) % 3],
                         gradient = fs_scale(1 / determinant, fs_cross(a, b));
        store_plane(place, HEXAHEDRON_PLANES_AT + 6 * k, material, a, b);
        fs_add_dyad(dyads, 1 / (9 * tangent.mu), gradient, gradient);
        const fs_stress along = fs_symmetric_dyad(t[k], t[k]),
                        strain = fs_strain_from_stress(material, &along);
        fs_add_dyad(uniaxial, 1 / (9 * tangent.mu * fs_contract(&along, &strain)), t[k], t[k]);
    }
    double twist[9];
    if (fs_has_assumed_strain(place->term->model, place->term->block.type))
        memcpy(twist, uniaxial, sizeof twist);
    else
        fs_tangent_block(&tangent, (double *)dyads, twist);
    for (int k = 0; k < 9; k++)
        fs_store(place, HEXAHEDRON_TWIST_AT + SYMMETRIC(k / 3, k % 3), twist[k]);
    store_moduli(place, HEXAHEDRON_MODULI_AT, fs_whole_tangent(material));
}

// As hexahedron_shape.glsl describes it.
FS_SIMD_CLONES static void store_assumed_strain(const fs_element_data_place *place)
{
    const int form = place->form;
    const fs_mesh *mesh = place->term->model->mesh;
    const fs_index *nodes = fs_element_nodes(mesh, place->element);
    fs_vector3 modes[FS_MAX_CORNERS];
    FS_UNROLL
    for (int m = 0; m < FS_MAX_CORNERS; m++)
        modes[m] = fs_subtract(mesh->positions[nodes[CORNER(m % 2, m / 2 % 2, m / 4)]],
                               mesh->positions[nodes[0]]);
    FS_UNROLL
    for (int k = 0; k < 3 * FS_MAX_CORNERS; k++) {
        const int bit = 1 << k / FS_MAX_CORNERS, m = k % FS_MAX_CORNERS;
        if (m & bit)
            continue;
        const fs_vector3 low = modes[m], high = modes[m | bit];
        modes[m] = fs_add(high, low);
        modes[m | bit] = fs_subtract(high, low);
    }
    static const int ORDER[7] = {1, 2, 4, 6, 5, 3, 7};
    const double size = fs_length(modes[1]) + fs_length(modes[2]) + fs_length(modes[4]);
    fs_vector3 shape[7] = {0};
    for (int m = 0; m < (mesh->curved[place->element] ? 7 : 3); m++)
        shape[m] = fs_scale(1 / size, modes[ORDER[m]]);
    for (size_t k = 0; k < (HAS(FS_CURVED) ? 21 : 9); k++)
        fs_store(place, 2 + (int)k, ((double *)shape)[k]);

    const fs_moduli tangent = fs_tangent_of(material_of(place->term->model, place->element));
    fs_store(place, 0, (tangent.lambda + tangent.projected_lambda) / tangent.mu);
    fs_store(place, 1, place->term->scale * tangent.mu * size / 64);
    if (HAS(FS_ANISOTROPIC))
        store_anisotropic_hexahedron(place, shape);
}

// The kernels' dilatation at a point is the true one times sqrt(scale * mu * volume / weight).
static void store_pressures_and_factors(const fs_element_data_place *place, fs_moduli tangent)
{
    const int form = place->form;
    fs_solid_element solid;
    fs_open_solid_element(place->term->model, place->element, &solid);
    for (int q = 0; solid.pressure_count > 0 && q < POINTS; q++) {
        const double size = sqrt(tangent.projected_lambda / tangent.mu * place->shape->weights[q] *
                                 FS_AT_POINT(solid.at.volumes, q));
        for (int p = 0; p < solid.pressure_count; p++)
            fs_store(place, PRESSURES_AT(q) + p, size * FS_AT_POINT(solid.pressures[p], q));
    }
    for (int r = 0; r < solid.hourglass.count; r++)
        store_factor(place, r, sqrt(place->term->scale), (double *)solid.hourglass.factors[r]);
}

static void store_linear(const fs_element_data_place *place)
{
    const int form = place->form;
    if (place->shape->kind == FS_ASSUMED_STRAIN_KERNEL) {
        (HAS(FS_FACTORED) ? store_factored : store_assumed_strain)(place);
        return;
    }
    const fs_model *model = place->term->model;
    const fs_material *material = material_of(model, place->element);
    fs_moduli tangent = HAS(FS_PROJECTED) ? fs_tangent_of(material) : fs_whole_tangent(material);
    fs_store(place, 0, tangent.lambda / tangent.mu);
    fs_store_gradients(place, GRADIENTS_AT(0), tangent.mu);
    if (HAS(FS_PROJECTED | FS_STABILISED))
        store_pressures_and_factors(place, tangent);
    for (int q = 0; HAS(FS_ANISOTROPIC) && q < (HAS(FS_TURNING) ? POINTS : 1); q++) {
        fs_material_room room;
        if (material->anisotropy)
            tangent =
                fs_tangent_of(fs_gauss_material(model, place->element, place->table, q, &room));
        store_moduli(place, MODULI_AT(q), tangent);
    }
}

static void find_moduli(const fs_element_term *term, fs_index element, double c[])
{
    fs_material_room room;
    const fs_moduli tangent = fs_whole_tangent(fs_centre_material(term->model, element, &room));
    double moduli[FS_STRESS_COMPONENTS][FS_STRESS_COMPONENTS];
    FS_UNROLL
    for (int k = 0; k < 36; k++)
        moduli[k / 6][k % 6] = term->scale * fs_modulus(&tangent, k / 6, k % 6);
    FS_UNROLL
    for (int kl = 0; kl < 9; kl++) {
        FS_UNROLL
        for (int ij = 0; ij < 9; ij++)
            c[9 * kl + ij] = moduli[FS_VOIGT[ij / 3][kl / 3]][FS_VOIGT[ij % 3][kl % 3]];
    }
}

fs_status fs_make_solid_terms(fs_pool *pool, const fs_step *step, fs_element_run run,
                              int (*form_of)(const fs_model *, const fs_element_type *, fs_index),
                              void (*store)(const fs_element_data_place *), fs_terms *terms,
                              fs_error *error)
{
    double stiffest = 0;
    for (int m = 0; m < step->model->material_count; m++)
        stiffest = FS_MAX(stiffest, step->model->materials[m].young);
    return fs_make_terms(pool, step, run, &(fs_term_recipe){3, form_of, store, find_moduli},
                         stiffest, terms, error);
}

fs_status fs_stiffness_terms(fs_pool *pool, const fs_step *step, fs_element_run run,
                             fs_terms *terms, fs_error *error)
{
    return fs_make_solid_terms(pool, step, run, linear_form, store_linear, terms, error);
}
