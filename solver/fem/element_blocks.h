// One element's blocks of a matrix. Each call adds those on and below the diagonal.
#pragma once

#include "solver/fem/interpolation.h"

enum { FS_MOST_FUNCTIONS = FS_MAX_CORNERS * FS_MOST_SOURCES };

// The functions that are not zero on an element, by their rows in the matrix: the shape functions
// of its nodes, or under an interpolation P the sums of P(a, row) N_a over its nodes a.
typedef struct {
    fs_index element;
    int count;
    const fs_index *rows;
    const fs_interpolation *p; // or NULL
    uint8_t *places;           // room for a number for each of the matrix's rows
} fs_element_functions;

// Returns their number. `marks` has a zero for each of the matrix's rows, and is left so. `rows`
// needs room for one more.
int fs_list_functions(const fs_mesh *mesh, const fs_interpolation *p, fs_index element,
                      uint8_t marks[], fs_index rows[]);

// The integral of the functions' gradients with the term's moduli, under an interpolation.
void fs_add_integrated_blocks(const fs_element_term *term, fs_element_functions functions,
                              fs_block_matrix *matrix);

// The same for a term that varies, from the moduli and stress that its kernels read at each point.
// Returns false, and adds nothing, if the element has a dense matrix in their place.
bool fs_add_pointwise_blocks(const fs_element_term *term, fs_element_functions functions,
                             fs_block_matrix *matrix);

// The matrices of the batch that begins at an element, as the kernel's answers to unit values.
// They take FS_BATCH times the square of an element's unknowns.
void fs_probe_batch(const fs_element_term *term, int width, fs_index first, double matrices[]);

// From the matrices of the element's batch.
void fs_add_probed_blocks(const fs_mesh *mesh, fs_element_functions functions, int lane,
                          const double matrices[], fs_block_matrix *matrix);
