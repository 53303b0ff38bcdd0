#include "app/petsc/nodes.h"

#include "base/numeric/block_matrix.h"

#include <string.h>

// A share is positive semi-definite, so where its diagonal is zero, row and column are too.
static void take_diagonal(const fs_blocks *share, int rank, fs_node_division *nodes)
{
    const fs_csr *csr = &share->csr;
    const fs_lists pattern = {csr->rows, (fs_index *)csr->row_start,
                              (fs_index *)csr->column_indices};
    for (fs_index node = 0; node < csr->rows; node++) {
        if (csr->row_start[node + 1] > csr->row_start[node])
            memcpy(fs_summed_diagonal(nodes, node),
                   fs_block_at(share, fs_block_position(&pattern, node, node)),
                   (size_t)share->size * share->size * sizeof(double));
        nodes->is_touched[node] = fs_trace(share->size, fs_summed_diagonal(nodes, node)) > 0;
        nodes->owners[node] = nodes->is_touched[node] ? rank : INT_MAX;
    }
}

// A node that is fixed altogether goes with the one before it.
static void number_by_rank(int rank_count, fs_node_division *nodes)
{
    int *owners = nodes->owners;
    for (fs_index node = 0; node < nodes->node_count; node++) {
        if (owners[node] == INT_MAX)
            owners[node] = node > 0 ? owners[node - 1] : 0;
        nodes->places[node] = nodes->starts[owners[node] + 1]++;
    }
    for (int rank = 0; rank < rank_count; rank++)
        nodes->starts[rank + 1] += nodes->starts[rank];
    for (fs_index node = 0; node < nodes->node_count; node++)
        nodes->places[node] += nodes->starts[owners[node]];
}

PetscErrorCode fs_divide_nodes(fs_pool *scratch, fs_pool *pool, const fs_blocks *share,
                               fs_node_division *nodes)
{
    const fs_index count = share->csr.rows;
    const int entries = count * share->size * share->size;
    int rank, rank_count;
    PetscCallMPI(MPI_Comm_rank(PETSC_COMM_WORLD, &rank));
    PetscCallMPI(MPI_Comm_size(PETSC_COMM_WORLD, &rank_count));
    *nodes = (fs_node_division){share->size,
                                count,
                                FS_NEW(scratch, int, count),
                                FS_NEW(scratch, fs_index, count),
                                FS_NEW(scratch, fs_index, rank_count + 1),
                                FS_NEW(scratch, double, entries),
                                FS_NEW(scratch, bool, count)};
    FS_PETSC_CHECK_MEMORY(scratch);
    take_diagonal(share, rank, nodes);
    PetscCallMPI(
        MPI_Allreduce(MPI_IN_PLACE, nodes->owners, count, MPI_INT, MPI_MIN, PETSC_COMM_WORLD));
    PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, nodes->diagonal, entries, MPI_DOUBLE, MPI_SUM,
                               PETSC_COMM_WORLD));
    number_by_rank(rank_count, nodes);

    nodes->own_count = nodes->starts[rank + 1] - nodes->starts[rank];
    nodes->own_nodes = FS_NEW(pool, fs_index, nodes->own_count);
    FS_PETSC_CHECK_MEMORY(pool);
    for (fs_index node = 0; node < count; node++)
        if (nodes->owners[node] == rank)
            nodes->own_nodes[nodes->places[node] - nodes->starts[rank]] = node;
    return 0;
}

PetscErrorCode fs_take_own_entries(const fs_node_division *nodes, const double *whole, Vec own)
{
    const size_t width = (size_t)nodes->width;
    PetscScalar *entries;
    PetscCall(VecGetArrayWrite(own, &entries));
    for (size_t k = 0; k < (size_t)nodes->own_count; k++)
        for (size_t c = 0; c < width; c++)
            entries[k * width + c] = whole[nodes->own_nodes[k] * width + c];
    return VecRestoreArrayWrite(own, &entries);
}

PetscErrorCode fs_give_own_entries(const fs_node_division *nodes, Vec own, double *whole)
{
    const size_t width = (size_t)nodes->width;
    const PetscScalar *entries;
    PetscCall(VecGetArrayRead(own, &entries));
    for (size_t k = 0; k < (size_t)nodes->own_count; k++)
        for (size_t c = 0; c < width; c++)
            whole[nodes->own_nodes[k] * width + c] = entries[k * width + c];
    return VecRestoreArrayRead(own, &entries);
}
