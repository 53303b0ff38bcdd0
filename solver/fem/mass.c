// An affine element has one number, its mass. A curved one has the lower triangle of its matrix.
#include "solver/fem/mass.h"

#include "base/numeric/symmetric.h"
#include "mesh/measure.h"
#include "solver/fem/distribution.h"
#include "solver/fem/gather.h"
#include "solver/fem/gauss_gradients.h"
#include "solver/fem/term.h"
#include "solver/fem/tetrahedron_matrices.h"
#include "solver/model/references.h"

#include <threads.h>

enum { MOST_ENTRIES = FS_MAX_NODES_PER_ELEMENT * (FS_MAX_NODES_PER_ELEMENT + 1) / 2 };

// Of affine elements of unit mass: exact, and sampled.
static double unit_triangles[2][FS_SOLID_TYPE_COUNT][MOST_ENTRIES];
static once_flag has_unit_triangles = ONCE_FLAG_INIT;

// Adds the sum over the rule's points of mass N_a N_b to entries that lie `step` apart.
FS_SIMD_CLONES static void add_triangle(const fs_quadrature *rule, int node_count,
                                        const double masses[], size_t step, double *entry)
{
    for (int a = 0; a < node_count; a++) {
        fs_four row[FS_MAX_NODES_PER_ELEMENT / FS_GROUP] = {0};
        for (int q = 0; q < rule->count; q++) {
            const double *shapes = rule->points[q].basis.values;
            FS_UNROLL
            for (size_t g = 0; g < sizeof row / sizeof *row; g++)
                row[g] += masses[q] * shapes[a] * ((const fs_four *)shapes)[g];
        }
        for (int b = 0; b <= a; b++, entry += step)
            *entry += FS_AT_POINT(row, b);
    }
}

// One point would leave a hexahedron no inertia against turning.
static const fs_quadrature *mass_rule(const fs_element_type *type, bool is_sampled)
{
    return is_sampled ? &fs_gauss_table_of(type)->type->gauss : &type->precise;
}

static void find_unit_triangles(void)
{
    for (int k = 0; k < 2 * FS_SOLID_TYPE_COUNT; k++) {
        const fs_element_type *type = fs_type((fs_type_id)(k / 2));
        const fs_quadrature *rule = mass_rule(type, k % 2);
        double masses[FS_MAX_RULE_POINTS];
        for (int q = 0; q < rule->count; q++)
            masses[q] = rule->points[q].weight;
        add_triangle(rule, type->node_count, masses, 1, unit_triangles[k % 2][type->id]);
    }
}

#define MASS_KERNEL(name, id, is_sampled)                                                          \
    static void name(const double *data, int data_count, double values[][FS_BATCH][FS_SLOT],       \
                     double results[][FS_BATCH][FS_SLOT])                                          \
    {                                                                                              \
        fs_multiply_triangles(fs_type(id)->node_count,                                             \
                              data_count == 1 ? unit_triangles[is_sampled][id] : data,             \
                              data_count == 1 ? data : NULL, values, results);                     \
    }
#define DEFINE_KERNELS(id) MASS_KERNEL(exact_##id, id, false) MASS_KERNEL(sampled_##id, id, true)
FS_FOR_EACH_SOLID_TYPE(DEFINE_KERNELS)

static fs_matrix_storage storage_of(const fs_element_layout *layout, const fs_element_type *type)
{
#define LIST_KERNELS(id) [id] = {exact_##id, sampled_##id},
    static fs_double_kernel *const KERNELS[][2] = {FS_FOR_EACH_SOLID_TYPE(LIST_KERNELS)};
    return (fs_matrix_storage){1, fs_triangle_size(type->node_count),
                               fs_is_tetrahedron(type)
                                   ? fs_tetrahedron_mass_kernel(type, layout->samples_mass)
                                   : KERNELS[type->id][layout->samples_mass]};
}

static double density_of(const fs_model *model, fs_index element)
{
    return model->materials[model->element_materials[element]].density;
}

// An element may fold between its Gauss points; its mass stays positive there.
static void integrate_element(const fs_mesh *mesh, fs_index element, double density,
                              bool is_sampled, double *triangle)
{
    const fs_element_type *type = fs_element_type_of(mesh, element);
    const fs_quadrature *rule = mass_rule(type, is_sampled);
    double masses[FS_MAX_RULE_POINTS];
    for (int q = 0; q < rule->count; q++)
        masses[q] = density * rule->points[q].weight *
                    fmax(fs_element_map_from(mesh, element, &rule->points[q].basis).volume, 0);
    add_triangle(rule, type->node_count, masses, FS_BATCH, triangle);
}

fs_status fs_mass_create(fs_pool *pool, const fs_element_layout *layout, const fs_selection *part,
                         fs_mass *mass, fs_error *error)
{
    mass->step = layout->step;
    call_once(&has_unit_triangles, find_unit_triangles);
    FS_TRY(fs_element_matrix_create(pool, layout, storage_of, &mass->elements, error));
    fs_mass_add(mass, layout, part, 1, false);
    return FS_OK;
}

void fs_mass_add(fs_mass *mass, const fs_element_layout *layout, const fs_selection *part,
                 double factor, bool is_per_volume)
{
    const fs_model *model = mass->step->model;
    const fs_mesh *mesh = model->mesh;
    const fs_index count = part ? part->element_count : mesh->element_count;
#pragma omp parallel for schedule(static, FS_ELEMENTS_PER_TURN)
    for (fs_index i = 0; i < count; i++) {
        const fs_index element = part ? part->elements[i] : i;
        int size = 0;
        double *numbers = fs_element_numbers(&mass->elements, element, &size);
        const double density = is_per_volume ? factor : factor * density_of(model, element);
        if (size > 1)
            integrate_element(mesh, element, density, layout->samples_mass, numbers);
        else
            *numbers += density * fs_corner_volume(mesh, element);
    }
}

void fs_add_point_mass_forces(const fs_model *model, const fs_vector3 gradients[],
                              const fs_vector3 displacements[], fs_vector3 forces[])
{
    for (int i = 0; i < model->point_mass_count; i++) {
        const fs_point_mass *point = &model->point_masses[i];
        const fs_vector3 motion = fs_distributed_displacement(model, &point->distribution,
                                                              point->position, displacements);
        fs_carry(model, &point->distribution, point->position,
                 fs_scale(point->mass,
                          gradients ? fs_rows_times(gradients + 3 * (size_t)i, motion) : motion),
                 (fs_vector3){0}, forces);
    }
}

void fs_mass_multiply(const fs_mass *mass, const double *x, double *y)
{
    fs_element_matrix_multiply(&mass->elements, x, y);
    fs_add_point_mass_forces(mass->step->model, NULL, (const fs_vector3 *)x, (fs_vector3 *)y);
}

// In proportion to the diagonal of the element's matrix; the mass goes into x.
static bool lump_element(const void *context, fs_index element, fs_vector3 masses[])
{
    const fs_model *model = context;
    const fs_element_type *type = fs_element_type_of(model->mesh, element);
    const double *triangle = unit_triangles[false][type->id];
    double trace = 0;
    for (int a = 0; a < type->node_count; a++)
        trace += masses[a].x = triangle[fs_triangle_size(a) + a];
    const double mass = density_of(model, element) * fabs(fs_corner_volume(model->mesh, element));
    for (int a = 0; a < type->node_count; a++)
        masses[a].x *= mass / trace;
    return true;
}

static void lump_point_mass(const fs_model *model, const fs_point_mass *point, fs_vector3 masses[])
{
    const fs_load_distribution *distribution = &point->distribution;
    for (fs_index i = 0; i < distribution->share_count; i++)
        masses[distribution->shares[i].node].x += point->mass * distribution->shares[i].weight;
    if (distribution->reference >= 0)
        masses[fs_reference_node(model, distribution->reference)].x += point->mass;
}

fs_status fs_lumped_mass(fs_pool *pool, const fs_model *model, fs_block_matrix *lumped,
                         fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_index count = fs_model_node_count(model);
    fs_vector3 *masses = FS_NEW(&scratch, fs_vector3, count);
    FS_CHECK_MEMORY(&scratch, error);
    FS_TRY(fs_block_matrix_identity(pool, count, 3, lumped, error));
    call_once(&has_unit_triangles, find_unit_triangles);
    fs_gather_element_forces(model->mesh, lump_element, model, masses);
    for (int i = 0; i < model->point_mass_count; i++)
        lump_point_mass(model, &model->point_masses[i], masses);
    const double where_massless = 1e-6 * model->mass / count;
#pragma omp parallel for
    for (fs_index node = 0; node < count; node++)
        for (size_t i = 0; i < 3; i++)
            fs_block(lumped, node)[4 * i] = masses[node].x > 0 ? masses[node].x : where_massless;
    return FS_OK;
}
