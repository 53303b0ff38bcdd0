// The nodal forces (WIDTH 3) or heat flows (WIDTH 1) of any element, point by point. SLOPE(q, a, k)
// is the derivative of node a's function along reference coordinate k, and WEIGHT(q) is the point's
// weight times POINTS. Both follow LOOK_UP_POINT(q). ROLLED hides a loop's count, so that no
// compiler unrolls it. On the CPU, hexahedra (IS_CUBE) have a shorter way to the slopes and back.

for (int a = NODES - 1; a >= 0; a--) {
    UNROLL for (int i = 0; i < WIDTH; i++) {
        EXACT real difference = values[WIDTH * a + i] - values[i];
        values[WIDTH * a + i] = difference;
        if (IS_CUBE == 0)
            results[WIDTH * a + i] = REAL(0);
    }
}
#if IS_CUBE
#include "solver/fem/kernels/cube_amplitudes.inc"
// On the present plane of points: the amplitudes of the field and of its slope along z. On the
// present line: those of the field and of its slopes along y and z. Each has a sum of the forces
// that do work on it.
real plane[WIDTH][2][9], line[WIDTH][3][3], plane_sum[WIDTH][2][9], line_sum[WIDTH][3][3];
int along_x = SIDE - 1, along_y = SIDE - 1, along_z = SIDE - 1;
#endif

#if WIDTH == 3
// A first pass finds the amplitudes of the pressure functions.
real pressure[4];
UNROLL for (int p = 0; p < 4; p++)
    pressure[p] = REAL(0);
#endif
for (int pass = HAS(FS_PROJECTED) ? 0 : 1; pass < 2; pass++) {
    for (int q = 0; q < ROLLED(POINTS); q++) {
        LOOK_UP_POINT(q)
        real slope[WIDTH][3]; // of the field, and then the forces that do work on it
#if IS_CUBE
#include "solver/fem/kernels/cube_slopes.inc"
#else
        UNROLL for (int k = 0; k < 3 * WIDTH; k++)
            slope[k / 3][k % 3] = REAL(0);
        for (int a = 1; a < NODES; a++) {
            UNROLL for (int k = 0; k < 3 * WIDTH; k++)
                slope[k / 3][k % 3] += SLOPE(q, a, k % 3) * values[WIDTH * a + k / 3];
        }
#endif

        real gradient[3][3], distortion[WIDTH][3];
        UNROLL for (int k = 0; k < 9; k++)
            gradient[k / 3][k % 3] = DATA(GRADIENTS_AT(q) + k);
        UNROLL for (int k = 0; k < 3 * WIDTH; k++)
            distortion[k / 3][k % 3] = slope[k / 3][0] * gradient[0][k % 3] +
                                       slope[k / 3][1] * gradient[1][k % 3] +
                                       slope[k / 3][2] * gradient[2][k % 3];
#if WIDTH == 3
        if (pass == 0) {
            for (int p = 0; p < PRESSURES; p++)
                pressure[p] += DATA(PRESSURES_AT(q) + p) *
                               (distortion[0][0] + distortion[1][1] + distortion[2][2]);
            continue;
        }
        real lambda = DATA(0);
        int moduli_at = MODULI_AT(q);
#include "shaders/elements/tangent.glsl"
        UNROLL for (int k = 0; k < 9; k++)
            stress[k / 3][k % 3] = WEIGHT(q) * stress[k / 3][k % 3];
        for (int p = 0; HAS(FS_PROJECTED) && p < PRESSURES; p++) {
            UNROLL for (int i = 0; i < 3; i++)
                stress[i][i] += DATA(PRESSURES_AT(q) + p) * pressure[p];
        }
        UNROLL for (int k = 0; k < 9; k++)
            slope[k / 3][k % 3] = DOT(stress[k / 3], gradient[k % 3]);
#else
        UNROLL for (int k = 0; k < 3; k++)
            slope[0][k] = WEIGHT(q) * DOT(distortion[0], gradient[k]);
#endif

#if IS_CUBE
#include "solver/fem/kernels/cube_sums.inc"
#else
        for (int a = 0; a < NODES; a++) {
            UNROLL for (int i = 0; i < WIDTH; i++)
                results[WIDTH * a + i] += SLOPE(q, a, 0) * slope[i][0] +
                                          SLOPE(q, a, 1) * slope[i][1] + SLOPE(q, a, 2) * slope[i][2];
        }
#endif
    }
}
#if IS_CUBE
#include "solver/fem/kernels/cube_results.inc"
#endif
