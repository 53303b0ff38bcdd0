// The gradient H of a displacement within an element.
#pragma once

#include "mesh/element/map.h"
#include "solver/fem/initial_strain.h"
#include "solver/material/elasticity.h"

typedef struct {
    fs_vector3 columns[3]; // the derivatives along x, y and z
} fs_gradient;

// Of the field that has these values at the first `count` nodes of a basis.
static inline fs_gradient fs_gradient_of(const fs_element_map *map, const fs_basis *basis,
                                         int count, const fs_vector3 values[])
{
    fs_vector3 slopes[3] = {{0}};
    for (int a = 0; a < count; a++)
        for (int i = 0; i < 3; i++)
            slopes[i] = fs_add_scaled(slopes[i], fs_component(basis->slopes[a], i), values[a]);
    fs_gradient h = {0};
    for (int j = 0; j < 3; j++)
        for (int i = 0; i < 3; i++)
            h.columns[j] =
                fs_add_scaled(h.columns[j], fs_component(map->gradients[1 + i], j), slopes[i]);
    return h;
}

// At each Gauss point: the gradient in the material, without the jump across a bolt's cut, and the
// volume that the point stands for.
static inline void fs_find_displacement_gradients(const fs_step *step,
                                                  const fs_vector3 displacements[],
                                                  fs_index element, fs_gradient gradients[],
                                                  double volumes[])
{
    const fs_mesh *mesh = step->model->mesh;
    const fs_element_type *type = fs_element_type_of(mesh, element);
    fs_vector3 relative[FS_MAX_NODES_PER_ELEMENT];
    fs_gather_displacements(step->model, displacements, step->load_case.bolts, element, relative);
    fs_element_map map;
    for (int q = 0; q < type->gauss.count; q++) {
        const fs_quadrature_point *at = &type->gauss.points[q];
        if (q == 0 || mesh->curved[element])
            map = fs_element_map_at(mesh, element, at->point);
        gradients[q] = fs_gradient_of(&map, &at->basis, type->node_count, relative);
        volumes[q] = at->weight * map.volume;
    }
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
