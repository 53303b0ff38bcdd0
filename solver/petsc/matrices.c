#include "solver/petsc/matrices.h"

#include "base/numeric/block_matrix.h"

#include <math.h>
#include <string.h>

static const double *block_of(const fs_blocks *matrix, fs_index position)
{
    return matrix->csr.values + (size_t)position * matrix->size * matrix->size;
}

static double *diagonal_of(const fs_node_division *nodes, fs_index node)
{
    return nodes->diagonal + (size_t)node * nodes->width * nodes->width;
}

static double trace_of(int width, const double *block)
{
    double trace = 0;
    for (int c = 0; c < width; c++)
        trace += block[c * width + c];
    return trace;
}

// A share is positive semi-definite, so where its diagonal is zero, row and column are too.
static void take_diagonal(const fs_blocks *share, int rank, fs_node_division *nodes)
{
    const fs_csr *csr = &share->csr;
    const fs_lists pattern = {csr->rows, (fs_index *)csr->row_start,
                              (fs_index *)csr->column_indices};
    for (fs_index node = 0; node < csr->rows; node++) {
        if (csr->row_start[node + 1] > csr->row_start[node])
            memcpy(diagonal_of(nodes, node),
                   block_of(share, fs_block_position(&pattern, node, node)),
                   (size_t)share->size * share->size * sizeof(double));
        nodes->is_touched[node] = trace_of(share->size, diagonal_of(nodes, node)) > 0;
        nodes->owners[node] = nodes->is_touched[node] ? rank : INT_MAX;
    }
}

// A node that is held altogether goes with the one before it.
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

static PetscErrorCode create_matrix(const fs_node_division *rows, const fs_node_division *columns,
                                    MatType type, Mat *matrix)
{
    PetscCall(MatCreate(PETSC_COMM_WORLD, matrix));
    PetscCall(MatSetSizes(*matrix, rows->width * rows->own_count,
                          columns->width * columns->own_count, PETSC_DETERMINE, PETSC_DETERMINE));
    PetscCall(MatSetType(*matrix, type));
    return 0;
}

static PetscErrorCode end_assembly(Mat matrix)
{
    PetscCall(MatAssemblyBegin(matrix, MAT_FINAL_ASSEMBLY));
    return MatAssemblyEnd(matrix, MAT_FINAL_ASSEMBLY);
}

// A row's blocks, in the columns of its owner and of others; then those from the diagonal on.
enum { OWN, FOREIGN, OWN_UPPER, FOREIGN_UPPER, KINDS };

static PetscErrorCode count_blocks(const fs_blocks *share, const fs_node_division *nodes,
                                   Vec counts)
{
    const fs_csr *csr = &share->csr;
    for (fs_index row = 0; row < csr->rows; row++) {
        if (!nodes->is_touched[row])
            continue;
        PetscScalar found[KINDS] = {0};
        const PetscInt place = nodes->places[row];
        for (fs_index k = csr->row_start[row]; k < csr->row_start[row + 1]; k++) {
            const fs_index column = csr->column_indices[k];
            const bool is_foreign = nodes->owners[column] != nodes->owners[row];
            found[OWN + is_foreign] += nodes->is_touched[column];
            found[OWN_UPPER + is_foreign] +=
                nodes->is_touched[column] && nodes->places[column] >= place;
        }
        PetscCall(VecSetValuesBlocked(counts, 1, &place, found, ADD_VALUES));
    }
    PetscCall(VecAssemblyBegin(counts));
    return VecAssemblyEnd(counts);
}

// A block that several shares have is counted for each, which leaves a little room unused.
static PetscErrorCode make_room(const fs_blocks *share, const fs_node_division *nodes, Mat matrix)
{
    const size_t own = (size_t)nodes->own_count;
    FS_SCRATCH(scratch);
    PetscInt *room = FS_NEW(&scratch, PetscInt, KINDS * own);
    FS_PETSC_CHECK_MEMORY(&scratch);
    Vec counts;
    const PetscScalar *found;
    double blocks = 0;
    PetscCall(VecCreateMPI(PETSC_COMM_WORLD, KINDS * nodes->own_count, PETSC_DETERMINE, &counts));
    PetscCall(VecSetBlockSize(counts, KINDS));
    PetscCall(count_blocks(share, nodes, counts));
    PetscCall(VecGetArrayRead(counts, &found));
    for (size_t row = 0; row < own; row++) {
        for (size_t kind = 0; kind < KINDS; kind++) {
            const bool is_own = kind == OWN || kind == OWN_UPPER;
            const PetscInt most = is_own ? nodes->own_count : nodes->node_count - nodes->own_count;
            room[kind * own + row] =
                FS_MIN(FS_MAX((PetscInt)found[KINDS * row + kind], is_own), most);
        }
        blocks += found[KINDS * row + OWN] + found[KINDS * row + FOREIGN];
    }
    PetscCall(VecRestoreArrayRead(counts, &found));
    PetscCall(VecDestroy(&counts));
    PetscCheck(blocks * nodes->width * nodes->width < (double)PETSC_MAX_INT, PETSC_COMM_SELF,
               PETSC_ERR_INT_OVERFLOW,
               "a rank has more entries than PETSc's indices can count; use more ranks");
    return MatXAIJSetPreallocation(matrix, nodes->width, room + OWN * own, room + FOREIGN * own,
                                   room + OWN_UPPER * own, room + FOREIGN_UPPER * own);
}

static fs_index longest_row(const fs_csr *csr)
{
    fs_index longest = 0;
    for (fs_index row = 0; row < csr->rows; row++)
        longest = FS_MAX(longest, csr->row_start[row + 1] - csr->row_start[row]);
    return longest;
}

static PetscErrorCode add_share(const fs_blocks *share, const fs_node_division *nodes,
                                bool only_upper, Mat matrix)
{
    const fs_csr *csr = &share->csr;
    const size_t width = (size_t)share->size, longest = (size_t)longest_row(csr);
    FS_SCRATCH(scratch);
    PetscInt *columns = FS_NEW(&scratch, PetscInt, longest);
    fs_index *positions = FS_NEW(&scratch, fs_index, longest);
    PetscScalar *values = FS_NEW(&scratch, PetscScalar, longest * width * width);
    FS_PETSC_CHECK_MEMORY(&scratch);
    for (fs_index row = 0; row < csr->rows; row++) {
        if (!nodes->is_touched[row])
            continue;
        const PetscInt place = nodes->places[row];
        PetscInt count = 0;
        for (fs_index k = csr->row_start[row]; k < csr->row_start[row + 1]; k++) {
            const fs_index column = csr->column_indices[k];
            positions[count] = k;
            columns[count] = nodes->places[column];
            count += nodes->is_touched[column] && !(only_upper && columns[count] < place);
        }
        for (PetscInt k = 0; k < count; k++)
            for (size_t i = 0; i < width; i++)
                for (size_t j = 0; j < width; j++)
                    values[(i * count + k) * width + j] =
                        block_of(share, positions[k])[i * width + j];
        PetscCall(MatSetValuesBlocked(matrix, 1, &place, count, columns, values, ADD_VALUES));
    }
    return 0;
}

// Held directions are apart from the free ones, so any stiffness will do. The node's own keeps the
// rounding of a skew direction small beside the rest.
static PetscErrorCode add_diagonal(const fs_node_division *nodes, bool only_held, Mat matrix)
{
    const int width = nodes->width;
    for (fs_index k = 0; k < nodes->own_count; k++) {
        const double *diagonal = diagonal_of(nodes, nodes->own_nodes[k]);
        double block[FS_MAX_BLOCK];
        const bool is_held = fs_block_range_projector(width, diagonal, block);
        if (only_held && !is_held)
            continue;
        const double trace = trace_of(width, diagonal), stiffness = trace > 0 ? trace : 1;
        for (int i = 0; i < width * width; i++)
            block[i] = (is_held ? stiffness * ((i % (width + 1) == 0) - block[i]) : 0) +
                       (only_held ? 0 : diagonal[i]);
        const PetscInt place = nodes->places[nodes->own_nodes[k]];
        PetscCall(MatSetValuesBlocked(matrix, 1, &place, 1, &place, block, ADD_VALUES));
    }
    return end_assembly(matrix);
}

PetscErrorCode fs_sum_diagonal(const fs_node_division *nodes, Mat *diagonal)
{
    PetscCall(MatCreateBAIJ(PETSC_COMM_WORLD, nodes->width, nodes->width * nodes->own_count,
                            nodes->width * nodes->own_count, PETSC_DETERMINE, PETSC_DETERMINE, 1,
                            NULL, 0, NULL, diagonal));
    return add_diagonal(nodes, false, *diagonal);
}

PetscErrorCode fs_sum_matrix(const fs_blocks *share, const fs_node_division *nodes, MatType type,
                             Mat *matrix)
{
    PetscBool only_upper;
    PetscCall(create_matrix(nodes, nodes, type, matrix));
    PetscCall(MatSetBlockSize(*matrix, nodes->width));
    PetscCall(MatSetFromOptions(*matrix));
    PetscCall(fs_stores_triangle(*matrix, &only_upper));
    PetscCall(make_room(share, nodes, *matrix));
    PetscCall(add_share(share, nodes, only_upper, *matrix));
    PetscCall(add_diagonal(nodes, true, *matrix));
    PetscCall(MatSetOption(*matrix, MAT_SYMMETRIC, PETSC_TRUE));
    PetscCall(MatSetOption(*matrix, MAT_SYMMETRY_ETERNAL, PETSC_TRUE));
    PetscBool refuses_mark;
    PetscCall(PetscObjectTypeCompare((PetscObject)*matrix, MATMPIBAIJ, &refuses_mark));
    return refuses_mark ? 0 : MatSetOption(*matrix, MAT_SPD, PETSC_TRUE);
}

// The block at this position, times the projector onto its column's free directions.
static void free_block(const fs_blocks *whole, fs_index position, const fs_node_division *coarse,
                       double block[FS_MAX_BLOCK])
{
    const int width = coarse->width;
    double projector[FS_MAX_BLOCK];
    for (int i = 0; i < width * width; i++)
        block[i] = whole->size == width ? block_of(whole, position)[i]
                                        : (i % (width + 1) == 0) * whole->csr.values[position];
    if (fs_block_range_projector(width, diagonal_of(coarse, whole->csr.column_indices[position]),
                                 projector))
        fs_block_multiply(width, width, width, block, projector, block);
}

PetscErrorCode fs_divide_interpolation(const fs_blocks *whole, const fs_node_division *fine,
                                       const fs_node_division *coarse, Mat *interpolation)
{
    const fs_csr *csr = &whole->csr;
    const int width = fine->width;
    FS_SCRATCH(scratch);
    PetscInt *own = FS_NEW(&scratch, PetscInt, fine->own_count),
             *foreign = FS_NEW(&scratch, PetscInt, fine->own_count);
    FS_PETSC_CHECK_MEMORY(&scratch);
    for (fs_index i = 0; i < fine->own_count; i++) {
        const fs_index node = fine->own_nodes[i];
        for (fs_index k = csr->row_start[node]; k < csr->row_start[node + 1]; k++)
            (coarse->owners[csr->column_indices[k]] == fine->owners[node] ? own : foreign)[i]++;
    }
    PetscCall(create_matrix(fine, coarse, MATAIJ, interpolation));
    PetscCall(MatSetFromOptions(*interpolation));
    PetscCall(MatXAIJSetPreallocation(*interpolation, width, own, foreign, NULL, NULL));
    for (fs_index i = 0; i < fine->own_count; i++) {
        const fs_index node = fine->own_nodes[i];
        for (fs_index k = csr->row_start[node]; k < csr->row_start[node + 1]; k++) {
            double block[FS_MAX_BLOCK];
            free_block(whole, k, coarse, block);
            for (int entry = 0; entry < width * width; entry++)
                if (block[entry] != 0)
                    PetscCall(
                        MatSetValue(*interpolation, width * fine->places[node] + entry / width,
                                    width * coarse->places[csr->column_indices[k]] + entry % width,
                                    block[entry], INSERT_VALUES));
        }
    }
    return end_assembly(*interpolation);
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

// Gram and Schmidt's. Supports may leave too little of a mode to keep.
static PetscErrorCode orthonormalise(Vec modes[], int count, bool *is_new)
{
    PetscReal before, after;
    PetscCall(VecNorm(modes[count], NORM_2, &before));
    for (int m = 0; m < count; m++) {
        PetscScalar overlap;
        PetscCall(VecDot(modes[count], modes[m], &overlap));
        PetscCall(VecAXPY(modes[count], -overlap, modes[m]));
    }
    PetscCall(VecNormalize(modes[count], &after));
    *is_new = after > 1e-8 * before;
    return 0;
}

PetscErrorCode fs_attach_rigid_modes(const fs_assembly *assembly, const fs_node_division *coarse,
                                     Mat interpolation, Mat matrix)
{
    if (assembly->near_null_count == 0)
        return 0;
    Vec given, *modes;
    int count = 0;
    PetscCall(MatCreateVecs(matrix, &given, NULL));
    PetscCall(VecDuplicateVecs(given, assembly->near_null_count, &modes));
    PetscCall(VecDestroy(&given));
    PetscCall(MatCreateVecs(interpolation ? interpolation : matrix, &given, NULL));
    for (size_t m = 0; m < (size_t)assembly->near_null_count; m++) {
        bool is_new = false;
        PetscCall(fs_take_own_entries(
            coarse, assembly->near_null_space + m * coarse->node_count * coarse->width, given));
        PetscCall(interpolation ? MatMult(interpolation, given, modes[count])
                                : VecCopy(given, modes[count]));
        PetscCall(orthonormalise(modes, count, &is_new));
        count += is_new;
    }
    if (count >= coarse->width) {
        MatNullSpace space;
        PetscCall(MatNullSpaceCreate(PETSC_COMM_WORLD, PETSC_FALSE, count, modes, &space));
        PetscCall(MatSetNearNullSpace(matrix, space));
        PetscCall(MatNullSpaceDestroy(&space));
    }
    PetscCall(VecDestroy(&given));
    return VecDestroyVecs(assembly->near_null_count, &modes);
}
