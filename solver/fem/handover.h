// A mesh and the model's matrices, as the library takes them.
#pragma once

#include "mesh/share.h"
#include "solver/model/model.h"
#include "sparse/algebra.h"

// A view of the model with all its nodes and constraints, but only one share of what is assembled:
// a run of elements, and the springs if it is the last. A node goes to the first rank that has it,
// so they draw none away from its elements.
typedef struct {
    fs_mesh mesh;
    fs_model model;
} fs_model_share;

void fs_take_share(const fs_model *whole, fs_rank rank, fs_model_share *own);

// The same for every share.
static inline double fs_mean_element_size(const fs_model *model)
{
    const fs_model *whole = fs_whole_model(model);
    return cbrt(whole->volume / whole->mesh->element_count);
}

// The elements as pieces on so many nodes, for as long as the pool lasts.
fs_status fs_lay_out_elements(fs_pool *pool, const fs_mesh *mesh, fs_index node_count,
                              int unknowns_per_node, fs_piece_layout **layout, fs_error *error);

// For threads that fill in the elements' data: whole batches, so that they share no cache line.
enum { FS_ELEMENTS_PER_TURN = 64 * FS_BATCH };

// How many numbers each element of a batch has.
typedef struct {
    int straight, curved; // the second, if any of them is curved
    int moduli;           // more, if any has an anisotropic material
} fs_number_counts;

// Gives the pieces their data, all zero, and returns them to be filled. A failure marks the pool.
double *fs_allocate_element_data(fs_pool *pool, const fs_model *model, fs_number_counts counts,
                                 fs_pieces *pieces);

// Where an element's numbers begin in the data; they lie FS_BATCH apart.
static inline size_t fs_element_offset(const fs_pieces *pieces, fs_index element)
{
    return (size_t)pieces->data_start[element / FS_BATCH] * FS_BATCH + (size_t)(element % FS_BATCH);
}

static inline int fs_element_data_count(const fs_pieces *pieces, fs_index element)
{
    const fs_index *start = pieces->data_start + element / FS_BATCH;
    return start[1] - start[0];
}

// A view of a matrix of square blocks, which is absent if that has no values.
fs_blocks fs_blocks_of(const fs_block_matrix *matrix);

// Has the pool released when the library no longer needs the assembly.
void fs_assemble_in(fs_pool *pool, fs_assembly *assembly);
