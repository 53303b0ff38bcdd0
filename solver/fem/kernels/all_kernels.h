// The kernels in the precision of `number`, and APPLY, which picks the right one for a batch.
#include "base/simd.h"
#include "solver/fem/kernels/kernels.h"

#include <string.h>

#ifndef __clang__ // which cannot see that a hexahedron's first point fills what the others read
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif

typedef number several __attribute__((vector_size(32), aligned(sizeof(number)), may_alias));

#define UNROLL FS_UNROLL
#define EXACT
#define REAL(constant) ((number)(constant) - (real){0})
#define DATA(k) (*(const real *)(data + (size_t)(k)*FS_BATCH + lane))
#define PRESSURES (shape->pressures)
#define HOURGLASS_MODES (shape->hourglass_modes)
#define ROLLED(count) (count)
#define LOOK_UP_POINT(q)
#define WEIGHT(q) ((number)shape->weights[q])
#define SLOPE(q, a, k) ((number)fs_component(shape->gauss[q].basis.slopes[a], k))
#define SIDE (POINTS == 8 ? 2 : 3)
#define UNROLL_NODES UNROLL

// Tetrahedra of plain forms are the common case, and use the processor's widest vectors.
#define real number
#define LANES_IN_REAL 1
#define POINTS (NODES == 4 ? 1 : 4)
#define FORMS FS_CURVED
#define WIDTH 1
#define BODY "shaders/elements/tetrahedron_flows.glsl"
#define KERNEL tet4_flows
#define NODES 4
#include "solver/fem/kernels/one_kernel.h"
#define KERNEL tet10_flows
#define NODES 10
#include "solver/fem/kernels/one_kernel.h"
#undef WIDTH
#define WIDTH 3
#undef BODY
#define BODY "shaders/elements/tetrahedron_forces.glsl"
#define KERNEL plain_tet4_forces
#define NODES 4
#include "solver/fem/kernels/one_kernel.h"
#define KERNEL plain_tet10_forces
#define NODES 10
#include "solver/fem/kernels/one_kernel.h"

#undef real
#define real several
#undef LANES_IN_REAL
#define LANES_IN_REAL (sizeof(several) / sizeof(number))
#undef FORMS
#define FORMS (~0)
#define KERNEL tet4_forces
#define NODES 4
#include "solver/fem/kernels/one_kernel.h"
#define KERNEL tet10_forces
#define NODES 10
#include "solver/fem/kernels/one_kernel.h"

#undef POINTS
#define POINTS (shape->points)
#undef BODY
#define BODY "shaders/elements/hexahedron_forces.glsl"
#define KERNEL assumed_strain_forces
#define NODES 8
#include "solver/fem/kernels/one_kernel.h"

#undef FORMS
#define FORMS 0
#undef BODY
#define BODY "solver/fem/kernels/affine_cube.inc"
#define KERNEL affine_hex8_forces
#define NODES 8
#include "solver/fem/kernels/one_kernel.h"
#define KERNEL affine_hex20_forces
#define NODES 20
#include "solver/fem/kernels/one_kernel.h"

#undef FORMS
#define FORMS (~0)
#undef BODY
#define BODY "shaders/elements/isoparametric.glsl"
#define IS_CUBE 1
#define KERNEL hex8_forces
#define NODES 8
#include "solver/fem/kernels/one_kernel.h"
#define KERNEL hex20_forces
#define NODES 20
#include "solver/fem/kernels/one_kernel.h"
#undef WIDTH
#define WIDTH 1
#define KERNEL hex8_flows
#define NODES 8
#include "solver/fem/kernels/one_kernel.h"
#define KERNEL hex20_flows
#define NODES 20
#include "solver/fem/kernels/one_kernel.h"

#undef UNROLL_NODES
#define UNROLL_NODES
#undef IS_CUBE
#define IS_CUBE 0
#define KERNEL any_flows
#define NODES (shape->nodes)
#include "solver/fem/kernels/one_kernel.h"
#undef WIDTH
#define WIDTH 3
#define KERNEL any_forces
#define NODES (shape->nodes)
#include "solver/fem/kernels/one_kernel.h"

#define NODES (shape->nodes)

// A stabilised batch adds its factors' forces to those of the kernel.
FS_SIMD_CLONES static void add_factors(const fs_kernel_shape *shape, const number *data,
                                       int data_count, int form, number given[][FS_SLOT][FS_BATCH],
                                       number lanes[][FS_SLOT][FS_BATCH])
{
    for (size_t lane = 0; lane < FS_BATCH; lane += LANES_IN_REAL) {
        real values[3 * FS_MAX_NODES_PER_ELEMENT], results[3 * FS_MAX_NODES_PER_ELEMENT] = {0};
        for (int k = 0; k < 3 * NODES; k++)
            values[k] = *(real *)&given[k / 3][k % 3][lane];
#include "shaders/elements/factors.glsl"
        for (int k = 0; k < 3 * NODES; k++)
            *(real *)&lanes[k / 3][k % 3][lane] += results[k];
    }
}

typedef void kernel(const fs_kernel_shape *shape, const number *data, int data_count, int form,
                    number lanes[][FS_SLOT][FS_BATCH]);

static kernel *kernel_for(const fs_kernel_shape *shape, int form)
{
    static kernel *const KERNELS[][2][2] = {
        [FS_ANY_SHAPE_KERNEL] = {{any_flows, any_flows}, {any_forces, any_forces}},
        [FS_TETRAHEDRON_KERNEL] = {{tet4_flows, tet10_flows},
                                   {plain_tet4_forces, plain_tet10_forces}},
        [FS_CUBE_KERNEL] = {{hex8_flows, hex20_flows}, {hex8_forces, hex20_forces}},
        [FS_ASSUMED_STRAIN_KERNEL] = {[1] = {assumed_strain_forces}}};
    const bool is_quadratic = shape->nodes > FS_MAX_CORNERS;
    if (shape->kind == FS_TETRAHEDRON_KERNEL && form > FS_CURVED)
        return is_quadratic ? tet10_forces : tet4_forces;
    if (shape->kind == FS_CUBE_KERNEL && shape->width > 1 && form == 0)
        return is_quadratic ? affine_hex20_forces : affine_hex8_forces;
    return KERNELS[shape->kind][shape->width > 1][is_quadratic];
}

static void apply_in_lanes(const fs_kernel_shape *shape, const number *data, int data_count,
                           number lanes[][FS_SLOT][FS_BATCH])
{
    const int form = FS_FORM_OF(shape, data, data_count);
    number given[FS_MAX_NODES_PER_ELEMENT][FS_SLOT][FS_BATCH];
    if (HAS(FS_STABILISED | FS_FACTORED))
        memcpy(given, lanes, shape->nodes * sizeof *given);
    if (HAS(FS_FACTORED))
        memset(lanes, 0, shape->nodes * sizeof *given);
    else
        kernel_for(shape, form)(shape, data, data_count, form, lanes);
    if (HAS(FS_STABILISED | FS_FACTORED))
        add_factors(shape, data, data_count, form, given, lanes);
}

// Whole slots, padding included, are what the compiler transposes with a few shuffles.
FS_SPECIALISED void apply_to_slots(const fs_kernel_shape *shape, int used, const number *data,
                                   int data_count, number values[restrict][FS_BATCH][FS_SLOT],
                                   number results[restrict][FS_BATCH][FS_SLOT])
{
    _Alignas(64) number lanes[FS_MAX_NODES_PER_ELEMENT][FS_SLOT][FS_BATCH];
    const int nodes = shape->nodes;
    for (int a = 0; a < nodes; a++)
#pragma omp simd
        for (size_t lane = 0; lane < FS_BATCH; lane++)
            for (int c = 0; c < used; c++)
                lanes[a][c][lane] = values[a][lane][c];

    apply_in_lanes(shape, data, data_count, lanes);

    for (int a = 0; a < nodes; a++)
#pragma omp simd
        for (size_t lane = 0; lane < FS_BATCH; lane++)
            for (int c = 0; c < FS_SLOT; c++)
                results[a][lane][c] = c < used ? lanes[a][c][lane] : 0;
}

FS_SIMD_CLONES void APPLY(const fs_kernel_shape *shape, const number *data, int data_count,
                          number values[][FS_BATCH][FS_SLOT], number results[][FS_BATCH][FS_SLOT])
{
    if (shape->width == 1)
        apply_to_slots(shape, 1, data, data_count, values, results);
    else
        apply_to_slots(shape, FS_SLOT, data, data_count, values, results);
}
