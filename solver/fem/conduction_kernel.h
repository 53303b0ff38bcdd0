// The arithmetic that C shares with the GPU, for each lane of a batch. The includer names
// KERNEL_NAME, `real` and PIECE_ROWS.

FS_SIMD_CLONES static void KERNEL_NAME(const real *restrict data, int data_count,
                                       real temperatures[restrict][FS_BATCH][FS_SLOT],
                                       real flows[restrict][FS_BATCH][FS_SLOT])
{
    _Alignas(64) real lanes[PIECE_ROWS][FS_BATCH];
    for (int a = 0; a < PIECE_ROWS; a++)
#pragma omp simd
        for (size_t lane = 0; lane < FS_BATCH; lane++)
            lanes[a][lane] = temperatures[a][lane][0];

    for (size_t lane = 0; lane < FS_BATCH; lane++) {
        real values[PIECE_ROWS], results[PIECE_ROWS];
        UNROLL
        for (int a = 0; a < PIECE_ROWS; a++)
            values[a] = lanes[a][lane];
#include "shaders/elements/conducted_heat.glsl"
        UNROLL
        for (int a = 0; a < PIECE_ROWS; a++)
            lanes[a][lane] = results[a];
    }

    for (int a = 0; a < PIECE_ROWS; a++)
#pragma omp simd
        for (size_t lane = 0; lane < FS_BATCH; lane++)
            for (int c = 0; c < FS_SLOT; c++)
                flows[a][lane][c] = c == 0 ? lanes[a][lane] : 0;
}

#undef KERNEL_NAME
#undef PIECE_ROWS
