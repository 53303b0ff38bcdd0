// The mesh as pieces, for matrices that treat the three directions alike: their kernels take a
// node's whole slot as one number.
#pragma once

#include "solver/fem/handover.h"

typedef double fs_slot __attribute__((vector_size(FS_SLOT * sizeof(double)), may_alias));

// Matrices that share one take turns.
typedef struct {
    const fs_model *model;
    fs_piece_layout *pieces;
    bool samples_mass; // at the Gauss points of the stiffness, as CalculiX does
} fs_element_layout;

fs_status fs_element_layout_create(fs_pool *pool, const fs_model *model, fs_element_layout *layout,
                                   fs_error *error);

typedef struct {
    fs_pieces pieces;
    double *data; // theirs
} fs_element_matrix;

// Gives each element room for `straight` numbers, or for `curved` in a batch with a curved one.
fs_status fs_element_matrix_create(fs_pool *pool, const fs_element_layout *layout, int straight,
                                   int curved, fs_double_kernel *kernel, fs_element_matrix *matrix,
                                   fs_error *error);

// An element's numbers lie FS_BATCH apart.
static inline double *fs_element_numbers(const fs_element_matrix *matrix, fs_index element)
{
    return matrix->data + fs_element_offset(&matrix->pieces, element);
}
