// The stiffness matrix K as the sum of its elements, never assembled, and without the supports.
#pragma once

#include "base/simd.h"
#include "mesh/element/tetrahedron.h"
#include "solver/fem/handover.h"

typedef struct {
    const fs_model *model;
    double scale; // a power of two: all that follows is of scale * K, whose entries suit float
    fs_pieces elements; // with data as shaders/elements/elastic_forces.glsl reads them
    bool has_anisotropy;
} fs_stiffness;

// The numbers that an element has: lambda / mu; 9 for each Gauss point that has gradients of its
// own; and, if any material in its batch is anisotropic, the moduli over mu.
enum { FS_MODULI = 21 };

static inline bool fs_data_have_moduli(int count)
{
    return count % 9 != 1;
}

// block += the stiffness between shape functions with weighted gradients a and b, from the moduli.
void fs_add_anisotropic_block(const double *data, int count, fs_vector3 a, fs_vector3 b,
                              double block[9]);

fs_status fs_stiffness_create(fs_pool *pool, const fs_model *model, fs_stiffness *stiffness,
                              fs_error *error);

// Sets the 3 x 3 block of each node with itself.
fs_status fs_stiffness_diagonal(const fs_stiffness *stiffness, double *blocks, fs_error *error);

// An element's data, one number every FS_BATCH. The first is lambda / mu.
static inline const double *fs_element_data(const fs_stiffness *stiffness, fs_index element,
                                            int *count)
{
    *count = fs_element_data_count(&stiffness->elements, element);
    return stiffness->elements.data + fs_element_offset(&stiffness->elements, element);
}

// The gradients of the barycentric coordinates at a Gauss point, weighted so that the block of two
// shape functions with gradients a and b is the sum over the points of
// lambda / mu * a b' + b a' + (a . b) I if there are no moduli. A linear element has one point.
FS_SPECIALISED fs_element_map fs_weighted_gradients(const double *data, int count, int point)
{
    const size_t step = FS_BATCH;
    const double *g = data + (1 + (size_t)point * (count > 10 + FS_MODULI ? 9 : 0)) * step;
    const fs_vector3 g1 = {g[0], g[step], g[2 * step]},
                     g2 = {g[3 * step], g[4 * step], g[5 * step]},
                     g3 = {g[6 * step], g[7 * step], g[8 * step]};
    return (fs_element_map){{fs_scale(-1, fs_add(g1, fs_add(g2, g3))), g1, g2, g3}};
}
