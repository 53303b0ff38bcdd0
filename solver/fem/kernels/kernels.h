// The kernels that apply an element's stiffness or conduction. Their arithmetic is in
// shaders/elements/, where kernel_layout.glsl describes the data that they read.
#pragma once

#include "shaders/elements/kernel_layout.glsl"
#include "solver/fem/term.h"

typedef enum {
    FS_ANY_SHAPE_KERNEL,
    FS_TETRAHEDRON_KERNEL,
    FS_CUBE_KERNEL,
    FS_ASSUMED_STRAIN_KERNEL,
} fs_kernel_kind;

// What a kernel needs to know of one type, for one number of unknowns at a node.
typedef struct {
    fs_kernel_kind kind;
    int width, nodes, points, pressures, hourglass_modes;
    int affine_count, curved_count; // of an element's data, without and with FS_CURVED alone
    const fs_quadrature_point *gauss;
    double weights[FS_MAX_RULE_POINTS]; // times the number of points
} fs_kernel_shape;

const fs_kernel_shape *fs_kernel_shape_of(const fs_element_type *type, int width);

// How many numbers each element has in a batch of this form.
int fs_kernel_data_count(const fs_kernel_shape *shape, int form);

#define FS_FORM_OF(shape, data, data_count)                                                        \
    ((data_count) == (shape)->affine_count   ? 0                                                   \
     : (data_count) == (shape)->curved_count ? FS_CURVED                                           \
                                             : (int)(data)[(size_t)((data_count)-1) * FS_BATCH])

fs_double_kernel *fs_forces_in_double(const fs_element_type *type);

// Gives the term its kernels, for batches whose forms have these flags. A failure marks the pool.
void fs_choose_kernels(fs_pool *pool, int width, int forms, fs_element_term *term);

// The rest serves that function.
void fs_apply_in_double(const fs_kernel_shape *shape, const double *data, int data_count,
                        double values[][FS_BATCH][FS_SLOT], double results[][FS_BATCH][FS_SLOT]);
void fs_apply_in_float(const fs_kernel_shape *shape, const float *data, int data_count,
                       float values[][FS_BATCH][FS_SLOT], float results[][FS_BATCH][FS_SLOT]);
void fs_apply_in_lanes(const fs_kernel_shape *shape, const float *data, int data_count,
                       float lanes[][FS_SLOT][FS_BATCH]);

// A node's result c is the entry (c, c + shift mod 3) of its block with itself.
void fs_find_diagonal_entries(const fs_kernel_shape *shape, int shift, const double *data,
                              int data_count, double results[][FS_BATCH][FS_SLOT]);

const char *fs_kernel_in_glsl(fs_pool *pool, const fs_kernel_shape *shape, int forms);
