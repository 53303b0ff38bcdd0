// Wraps the arithmetic that C shares with the GPU in a loop over the lanes of a batch, which the
// compiler vectorises. The includer names KERNEL_NAME, `real`, PIECE_ROWS and ANISOTROPIC, and gets
// KERNEL_NAME and KERNEL_NAME_in_lanes.
#define JOIN(name, ending) name##ending
#define IN_LANES(name) JOIN(name, _in_lanes)

FS_SIMD_CLONES static void IN_LANES(KERNEL_NAME)(const real *restrict data, int data_count,
                                                 real lanes[restrict][FS_SLOT][FS_BATCH])
{
#define REAL(constant) ((real)(constant))
#define UNROLL FS_UNROLL
#define EXACT
#define DATA(k) data[(size_t)(k)*FS_BATCH + lane]
    for (size_t lane = 0; lane < FS_BATCH; lane++) {
        real values[3 * PIECE_ROWS], results[3 * PIECE_ROWS];
        UNROLL
        for (int k = 0; k < 3 * PIECE_ROWS; k++)
            values[k] = lanes[k / 3][k % 3][lane];
#include "shaders/elements/elastic_forces.glsl"
        UNROLL
        for (int k = 0; k < 3 * PIECE_ROWS; k++)
            lanes[k / 3][k % 3][lane] = results[k];
    }
}

FS_SIMD_CLONES static void KERNEL_NAME(const real *restrict data, int data_count,
                                       real batch_values[restrict][FS_BATCH][FS_SLOT],
                                       real batch_results[restrict][FS_BATCH][FS_SLOT])
{
    // Whole slots, padding included, are what the compiler transposes with a few shuffles.
    _Alignas(64) real lanes[PIECE_ROWS][FS_SLOT][FS_BATCH];
    for (int a = 0; a < PIECE_ROWS; a++)
#pragma omp simd
        for (size_t lane = 0; lane < FS_BATCH; lane++)
            for (int c = 0; c < FS_SLOT; c++)
                lanes[a][c][lane] = batch_values[a][lane][c];

    IN_LANES(KERNEL_NAME)(data, data_count, lanes);

    for (int a = 0; a < PIECE_ROWS; a++)
#pragma omp simd
        for (size_t lane = 0; lane < FS_BATCH; lane++)
            for (int c = 0; c < FS_SLOT; c++)
                batch_results[a][lane][c] = lanes[a][c][lane];
}

#undef KERNEL_NAME
#undef PIECE_ROWS
