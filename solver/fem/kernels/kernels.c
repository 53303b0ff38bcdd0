#include "solver/fem/kernels/kernels.h"

#include "solver/fem/solid_element.h"

#include <threads.h>

// For conduction and for elasticity.
static fs_kernel_shape shapes[2][FS_SOLID_TYPE_COUNT];

#define FORMS (~0)
#define WIDTH (shape->width)
#define NODES (shape->nodes)
#define POINTS (shape->points)
#define PRESSURES (shape->pressures)
#define HOURGLASS_MODES (shape->hourglass_modes)

int fs_kernel_data_count(const fs_kernel_shape *shape, int form)
{
    int count = 0;
    if (shape->kind == FS_ASSUMED_STRAIN_KERNEL)
        count = HAS(FS_ANISOTROPIC) ? HEXAHEDRON_MODULI_AT + 21 : HEXAHEDRON_PLANES_AT;
    else
        count = MODULI_AT(POINTS - 1) + MODULI_COUNT;
    if (HAS(FS_STABILISED | FS_FACTORED))
        count = (HAS(FS_FACTORED) ? 0 : count) + RANK_OF_FACTORS * 3 * (NODES - 1);
    if (HAS(FS_DENSE))
        count = DENSE_COUNT(NODES);
    // The count alone must tell the plain forms from the others.
    return form > FS_CURVED ? count + 1 + (count + 1 == shape->curved_count) : count;
}

static void describe(const fs_element_type *type, int width, fs_kernel_shape *shape)
{
    const fs_quadrature *rule = &fs_gauss_table_of(type)->type->gauss;
    *shape = (fs_kernel_shape){FS_ANY_SHAPE_KERNEL,     width,
                               type->node_count,        type->id == FS_TET4 ? 1 : rule->count,
                               fs_pressure_count(type), fs_hourglass_mode_count(type),
                               .gauss = rule->points};
    if (fs_is_tetrahedron(type))
        shape->kind = FS_TETRAHEDRON_KERNEL;
    else if (fs_has_incompatible_modes(type) && width == 3)
        shape->kind = FS_ASSUMED_STRAIN_KERNEL;
    else if (type->quadratic == FS_HEX20)
        shape->kind = FS_CUBE_KERNEL;
    for (int q = 0; q < shape->points; q++)
        shape->weights[q] = rule->points[q].weight * rule->count;
    shape->affine_count = fs_kernel_data_count(shape, 0);
    shape->curved_count = fs_kernel_data_count(shape, FS_CURVED);
}

static void describe_all(void)
{
    for (int id = 0; id < FS_SOLID_TYPE_COUNT; id++) {
        describe(fs_type((fs_type_id)id), 1, &shapes[0][id]);
        describe(fs_type((fs_type_id)id), 3, &shapes[1][id]);
    }
}

const fs_kernel_shape *fs_kernel_shape_of(const fs_element_type *type, int width)
{
    static once_flag once = ONCE_FLAG_INIT;
    call_once(&once, describe_all);
    return &shapes[width > 1][type->id];
}

#define PRODUCT(name, apply, number, shape)                                                        \
    static void name(const number *data, int count, number values[][FS_BATCH][FS_SLOT],            \
                     number results[][FS_BATCH][FS_SLOT])                                          \
    {                                                                                              \
        apply(shape, data, count, values, results);                                                \
    }
#define DIAGONAL(name, shift, shape)                                                               \
    static void name(const double *data, int count, double values[][FS_BATCH][FS_SLOT],            \
                     double results[][FS_BATCH][FS_SLOT])                                          \
    {                                                                                              \
        (void)values;                                                                              \
        fs_find_diagonal_entries(shape, shift, data, count, results);                              \
    }
#define DEFINE_ENTRY_POINTS(id)                                                                    \
    PRODUCT(flows_in_double_##id, fs_apply_in_double, double, &shapes[0][id])                      \
    PRODUCT(flows_in_float_##id, fs_apply_in_float, float, &shapes[0][id])                         \
    DIAGONAL(conductance_##id, 0, &shapes[0][id])                                                  \
    PRODUCT(forces_in_double_##id, fs_apply_in_double, double, &shapes[1][id])                     \
    PRODUCT(forces_in_float_##id, fs_apply_in_float, float, &shapes[1][id])                        \
    DIAGONAL(diagonal_##id, 0, &shapes[1][id])                                                     \
    DIAGONAL(beside_diagonal_##id, 1, &shapes[1][id])                                              \
    static void forces_in_lanes_##id(const float *data, int count,                                 \
                                     float lanes[][FS_SLOT][FS_BATCH])                             \
    {                                                                                              \
        fs_apply_in_lanes(&shapes[1][id], data, count, lanes);                                     \
    }
FS_FOR_EACH_SOLID_TYPE(DEFINE_ENTRY_POINTS)

typedef struct {
    fs_double_kernel *in_double;
    fs_float_kernel *in_float;
    fs_double_kernel *diagonal, *beside_diagonal;
    fs_lanes_kernel *in_lanes;
} entry_points;

#define LIST_ENTRY_POINTS(id)                                                                      \
    [id] = {{flows_in_double_##id, flows_in_float_##id, conductance_##id},                         \
            {forces_in_double_##id, forces_in_float_##id, diagonal_##id, beside_diagonal_##id,     \
             forces_in_lanes_##id}},
static const entry_points ENTRY_POINTS[FS_SOLID_TYPE_COUNT][2] = {
    FS_FOR_EACH_SOLID_TYPE(LIST_ENTRY_POINTS)};

fs_double_kernel *fs_forces_in_double(const fs_element_type *type)
{
    return ENTRY_POINTS[type->id][1].in_double;
}

void fs_choose_kernels(fs_pool *pool, int width, int forms, fs_element_term *term)
{
    const entry_points *own = &ENTRY_POINTS[term->block.type->id][width > 1];
    term->elements.in_double = own->in_double;
    term->elements.in_float = own->in_float;
    term->elements.in_lanes = own->in_lanes;
    term->elements.glsl =
        fs_kernel_in_glsl(pool, fs_kernel_shape_of(term->block.type, width), forms);
    term->diagonal = own->diagonal;
    term->beside_diagonal = own->beside_diagonal;
}
