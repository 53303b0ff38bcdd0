// A term is the linearisation of one integral of the weak form, on one block of elements: a matrix
// that is applied element by element, and assembled only on request.
#pragma once

#include "mesh/share.h"
#include "solver/model/step.h"
#include "sparse/algebra.h"

// The library passes a kernel nothing but data, so each type has entry points of its own.
// clang-format off
#define FS_FOR_EACH_SOLID_TYPE(DO)                                                                 \
    DO(FS_TET4) DO(FS_TET10)                                                                       \
    DO(FS_HEX8) DO(FS_HEX8_REDUCED) DO(FS_HEX8_INCOMPATIBLE) DO(FS_HEX20) DO(FS_HEX20_REDUCED)     \
    DO(FS_WEDGE6) DO(FS_WEDGE6_REDUCED) DO(FS_WEDGE15) DO(FS_PYRAMID5) DO(FS_PYRAMID13)
// clang-format on

typedef struct fs_element_term {
    const fs_model *model;
    fs_element_block block;
    double scale; // as in fs_terms

    // The kernels and their data. Element `block.first` is lane 0 of batch 0.
    fs_elements elements;
    // Kernels on the same data that ignore their values. A node's result c is the entry (c, c) of
    // its block with itself, and (c, c + 1 mod 3). The second is NULL if the width is 1.
    fs_double_kernel *diagonal, *beside_diagonal;
    // Scale times the material's tangent at the element's centre, for coarse levels. The block of
    // two functions A and B is the integral of dA/dx_k c[k][l] dB/dx_l, where each c[k][l] is a
    // block of `width` x `width`.
    void (*moduli)(const struct fs_element_term *term, fs_index element, double c[]);
    bool varies; // within an element, so coarse levels take the kernels' data and not those
} fs_element_term;

// A matrix over a run of elements: one term for each of the mesh's blocks that the run meets.
typedef struct {
    const fs_step *step;
    int width;    // unknowns of a node
    double scale; // a power of two: the terms are of scale * K, whose entries suit float
    int count;
    fs_element_term terms[FS_SOLID_TYPE_COUNT];
} fs_terms;

// These fill in everything but `elements.layout`. The scale is the same for every run of one model.
// The terms keep the pointer to the model, and read only its mesh and materials.
fs_status fs_stiffness_terms(fs_pool *pool, const fs_step *step, fs_element_run run,
                             fs_terms *terms, fs_error *error);
fs_status fs_conduction_terms(fs_pool *pool, const fs_step *step, fs_element_run run,
                              fs_terms *terms, fs_error *error);
