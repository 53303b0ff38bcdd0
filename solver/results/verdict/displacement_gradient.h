// The gradient H of a displacement within an element.
#pragma once

#include "solver/fem/initial_strain.h"

typedef struct {
    fs_vector3 columns[3]; // the derivatives along x, y and z
} fs_gradient;

static inline fs_gradient fs_gradient_of(const fs_mesh *mesh, fs_index element,
                                         const fs_vector3 shape_gradients[],
                                         const fs_vector3 field[])
{
    const fs_index *nodes = fs_element_nodes(mesh, element);
    fs_gradient h = {0};
    for (int a = 1; a < mesh->nodes_per_element; a++) {
        const fs_vector3 step = fs_subtract(field[nodes[a]], field[nodes[0]]);
        h.columns[0] = fs_add_scaled(h.columns[0], shape_gradients[a].x, step);
        h.columns[1] = fs_add_scaled(h.columns[1], shape_gradients[a].y, step);
        h.columns[2] = fs_add_scaled(h.columns[2], shape_gradients[a].z, step);
    }
    return h;
}

// Steps through the Gauss points of an element, in their order.
typedef struct {
    fs_element_map map;
    fs_vector3 shape_gradients[FS_MAX_ELEMENT_NODES];
    fs_gradient h; // of the material, under the model's own loads
} fs_gauss_gradient;

static inline void fs_move_to_gauss_point(const fs_model *model, const fs_vector3 displacements[],
                                          fs_index element, int point, fs_gauss_gradient *at)
{
    const fs_mesh *mesh = model->mesh;
    if (point == 0 || mesh->curved[element])
        at->map = fs_element_map_at(mesh, element, FS_GAUSS_COORDINATES[point]);
    fs_shape_gradients(mesh->nodes_per_element, FS_GAUSS_COORDINATES[point], &at->map,
                       at->shape_gradients);
    at->h = fs_gradient_of(mesh, element, at->shape_gradients, displacements);
    fs_remove_bolt_jump(model, element, point, &at->map, at->h.columns);
}

// (A'B + B'A) / 2
static inline fs_strain fs_symmetric_product(const fs_gradient *a, const fs_gradient *b)
{
    fs_strain product;
    for (int i = 0; i < 3; i++) {
        const int j = (i + 1) % 3;
        product.values[i] = fs_dot(a->columns[i], b->columns[i]);
        product.values[3 + i] =
            (fs_dot(a->columns[i], b->columns[j]) + fs_dot(a->columns[j], b->columns[i])) / 2;
    }
    return product;
}

// (H + H') / 2
static inline fs_strain fs_linear_strain(const fs_gradient *h)
{
    return fs_symmetric_product(&(fs_gradient){{fs_axis(0), fs_axis(1), fs_axis(2)}}, h);
}
