#include "solver/fem/stress_stiffness.h"

#include "solver/fem/element_stress.h"
#include "solver/fem/kernels/kernels.h"
#include "solver/fem/tangent_term.h"

#define FORMS (~0)
#define WIDTH 3
#define POINTS (shape->points)
#define PRESSURES 0

static bool has_rubber(const fs_model *model)
{
    for (int i = 0; i < model->material_count; i++)
        if (fs_is_rubber(&model->materials[i]))
            return true;
    return false;
}

static int straight_form(bool with_moduli)
{
    return FS_STRESSED | FS_TURNING | (with_moduli ? FS_ANISOTROPIC : 0);
}

// Stress does not act on incompatible modes.
static const fs_element_type *compatible(const fs_element_type *type)
{
    return fs_has_incompatible_modes(type) ? fs_type(FS_HEX8) : type;
}

static fs_matrix_storage storage_of(const fs_element_layout *layout, const fs_element_type *type)
{
    const fs_kernel_shape *shape = fs_kernel_shape_of(compatible(type), 3);
    const int form = straight_form(has_rubber(layout->step->model));
    return (fs_matrix_storage){fs_kernel_data_count(shape, form),
                               fs_kernel_data_count(shape, form | FS_CURVED),
                               fs_forces_in_double(compatible(type))};
}

fs_status fs_stress_stiffness_create(fs_pool *pool, const fs_element_layout *layout,
                                     fs_stress_stiffness *stiffness, fs_error *error)
{
    *stiffness = (fs_stress_stiffness){.has_rubber = has_rubber(layout->step->model)};
    return fs_element_matrix_create(pool, layout, storage_of, &stiffness->matrix, error);
}

typedef struct {
    const fs_kernel_shape *shape;
    int form, count;
    double *data;
} stored_element;

static stored_element find_element(const fs_stress_stiffness *stiffness, fs_index element)
{
    stored_element own = {
        fs_kernel_shape_of(compatible(fs_element_type_of(stiffness->matrix.mesh, element)), 3),
        straight_form(stiffness->has_rubber)};
    own.data = fs_element_numbers(&stiffness->matrix, element, &own.count);
    own.form |= own.count > fs_kernel_data_count(own.shape, own.form) ? FS_CURVED : 0;
    return own;
}

static void set_moduli(double mean, double moduli[FS_STRESS_COMPONENTS][FS_STRESS_COMPONENTS])
{
    for (int i = 0; i < FS_STRESS_COMPONENTS; i++)
        for (int j = 0; j < FS_STRESS_COMPONENTS; j++)
            moduli[i][j] = i == j ? -mean : i < 3 && j < 3 ? mean : 0;
}

// A linear tetrahedron is sampled at more points than its kernel has, and takes their mean.
static void add_element(stored_element own, double factor, fs_nonlinear_element *sampled)
{
    const fs_kernel_shape *shape = own.shape;
    const fs_material *material = sampled->solid.materials[0];
    const int form = own.form, samples = sampled->solid.at.table->count / POINTS;
    for (int q = 0; q < POINTS; q++) {
        fs_stress sum;
        for (int k = 0; k < FS_STRESS_COMPONENTS; k++)
            sum.values[k] = fs_lame_mu(material) *
                            own.data[(size_t)(MODULI_AT(q) + STRESS_OFFSET + k) * FS_BATCH];
        for (int i = 0; i < samples; i++)
            fs_stress_accumulate(&sum, factor / samples, &sampled->state.stresses[q + i]);
        sampled->state.stresses[q] = sum;
        if (HAS(FS_ANISOTROPIC))
            set_moduli(fs_is_rubber(material) * (sum.values[0] + sum.values[1] + sum.values[2]) / 3,
                       sampled->moduli[q]);
    }
    fs_store_tangent_points(sampled, sampled->solid.at.table->type, form, 1, own.data);
    own.data[(size_t)(own.count - 1) * FS_BATCH] = form;
}

void fs_stress_stiffness_add(fs_stress_stiffness *stiffness, double factor, const fs_step *step,
                             const fs_vector3 displacements[])
{
#pragma omp parallel for schedule(static, FS_ELEMENTS_PER_TURN)
    for (fs_index element = 0; element < step->model->mesh->element_count; element++) {
        fs_nonlinear_element sampled;
        fs_sample_solid(step, displacements, element, &sampled.solid, &sampled.state);
        add_element(find_element(stiffness, element), factor, &sampled);
    }
}

void fs_stress_stiffness_scale(fs_stress_stiffness *stiffness, fs_index element, double factor)
{
    const stored_element own = find_element(stiffness, element);
    const fs_kernel_shape *shape = own.shape;
    const int form = own.form;
    for (int k = MODULI_AT(0); k < MODULI_AT(POINTS); k++)
        own.data[(size_t)k * FS_BATCH] *= factor;
}
