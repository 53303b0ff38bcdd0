#include "app/petsc/matrices.h"

#include "base/numeric/block.h"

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
                        fs_block_at(share, positions[k])[i * width + j];
        PetscCall(MatSetValuesBlocked(matrix, 1, &place, count, columns, values, ADD_VALUES));
    }
    return 0;
}

// Constrained directions are apart from the free ones, so any stiffness will do. The node's own
// keeps the rounding of a skew direction small beside the rest.
static PetscErrorCode add_diagonal(const fs_node_division *nodes, bool only_fixed, Mat matrix)
{
    const int width = nodes->width;
    for (fs_index k = 0; k < nodes->own_count; k++) {
        const double *diagonal = fs_summed_diagonal(nodes, nodes->own_nodes[k]);
        double block[FS_MAX_BLOCK];
        const bool is_fixed = fs_block_range_projector(width, diagonal, block);
        if (only_fixed && !is_fixed)
            continue;
        const double trace = fs_trace(width, diagonal), stiffness = trace > 0 ? trace : 1;
        for (int i = 0; i < width * width; i++)
            block[i] = (is_fixed ? stiffness * ((i % (width + 1) == 0) - block[i]) : 0) +
                       (only_fixed ? 0 : diagonal[i]);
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
        block[i] = whole->size == width ? fs_block_at(whole, position)[i]
                                        : (i % (width + 1) == 0) * whole->csr.values[position];
    if (fs_block_range_projector(
            width, fs_summed_diagonal(coarse, whole->csr.column_indices[position]), projector))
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
