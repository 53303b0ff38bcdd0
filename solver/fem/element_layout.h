// The mass and the stress stiffness, which are applied in double alone. The mass treats the three
// directions alike, so its kernels take a node's whole slot as one number.
#pragma once

#include "solver/model/step.h"
#include "sparse/algebra.h"

typedef double fs_slot __attribute__((vector_size(FS_SLOT * sizeof(double)), may_alias));

// For threads that fill in the elements' numbers: whole batches, so that they share no cache line.
enum { FS_ELEMENTS_PER_TURN = 64 * FS_BATCH };

// Matrices that share one take turns.
typedef struct {
    const fs_step *step;
    fs_layout *blocks[FS_SOLID_TYPE_COUNT]; // for each of the mesh's
    bool samples_mass; // at the Gauss points of the stiffness, as CalculiX does
} fs_element_layout;

fs_status fs_element_layout_create(fs_pool *pool, const fs_step *step, fs_element_layout *layout,
                                   fs_error *error);

typedef struct {
    const fs_mesh *mesh; // NULL until it is created
    fs_elements sets[FS_SOLID_TYPE_COUNT];
    double *data[FS_SOLID_TYPE_COUNT]; // theirs
} fs_element_matrix;

// How a type keeps its matrix: in `affine` numbers, or in `curved` where a batch has a curved
// element.
typedef struct {
    int affine, curved;
    fs_double_kernel *kernel;
} fs_matrix_storage;

// All its numbers are zero.
fs_status fs_element_matrix_create(fs_pool *pool, const fs_element_layout *layout,
                                   fs_matrix_storage (*storage_of)(const fs_element_layout *layout,
                                                                   const fs_element_type *type),
                                   fs_element_matrix *matrix, fs_error *error);

// An element's numbers lie FS_BATCH apart.
double *fs_element_numbers(const fs_element_matrix *matrix, fs_index element, int *count);

// y = A x
static inline void fs_element_matrix_multiply(const fs_element_matrix *matrix, const double *x,
                                              double *y)
{
    fs_elements_multiply(matrix->mesh->block_count, matrix->sets, x, y);
}

// Any element can keep the lower triangle of its matrix.
static inline int fs_triangle_size(int node_count)
{
    return node_count * (node_count + 1) / 2;
}

// The product with such triangles. Each lane has its own if
// `factors` is NULL; else all have the same, times their factor.
void fs_multiply_triangles(int node_count, const double *triangles, const double *factors,
                           double values[][FS_BATCH][FS_SLOT], double results[][FS_BATCH][FS_SLOT]);
