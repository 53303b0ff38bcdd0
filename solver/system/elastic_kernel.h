// Wraps the arithmetic that C shares with the GPU in a loop over the lanes of a batch, which the
// compiler vectorises. The includer names KERNEL_NAME, `real` and PIECE_ROWS.

FS_SIMD_CLONES static void KERNEL_NAME(const real *restrict data, int data_count,
                                       real batch_values[restrict][FS_BATCH][FS_SLOT],
                                       real batch_results[restrict][FS_BATCH][FS_SLOT])
{
#define REAL(constant) ((real)(constant))
#define UNROLL FS_UNROLL
#define EXACT
#define DATA(k) data[(size_t)(k)*FS_BATCH + lane]
    for (size_t lane = 0; lane < FS_BATCH; lane++) {
        real values[3 * PIECE_ROWS], results[3 * PIECE_ROWS];
        UNROLL
        for (int k = 0; k < 3 * PIECE_ROWS; k++)
            values[k] = batch_values[k / 3][lane][k % 3];
#include "shaders/elastic_forces.glsl"
        UNROLL
        for (int k = 0; k < FS_SLOT * PIECE_ROWS; k++)
            batch_results[k / FS_SLOT][lane][k % FS_SLOT] =
                k % FS_SLOT < 3 ? results[k / FS_SLOT * 3 + k % FS_SLOT] : 0;
    }
}

#undef KERNEL_NAME
#undef PIECE_ROWS
