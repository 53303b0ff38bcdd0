// The nodal forces of an 8-node hexahedron with assumed strain.
#include "shaders/elements/hexahedron_shape.glsl"

// Hadamard's transform gives eight times the amplitudes of the products of the coordinates, with a
// bit of the index for each coordinate. They are then replaced by the forces on them.
#define LINEAR(k) (1 << (k))
#define HOURGLASS(k) ((k) == 3 ? 7 : 7 - (1 << (k)))
real modes[8][3];
UNROLL for (int k = 0; k < 24; k++) {
    EXACT real difference = values[3 * CORNER(k / 3 % 2, k / 6 % 2, k / 12) + k % 3] - values[k % 3];
    modes[k / 3][k % 3] = difference;
}
UNROLL for (int axis = 0; axis < 3; axis++) {
    UNROLL for (int k = 0; k < 24; k++) {
        if ((k / 3 & LINEAR(axis)) == 0) {
            real low = modes[k / 3][k % 3], high = modes[k / 3 | LINEAR(axis)][k % 3];
            modes[k / 3][k % 3] = high + low;
            modes[k / 3 | LINEAR(axis)][k % 3] = high - low;
        }
    }
}

// The hourglass amplitudes are what the mean gradient leaves.
real distortion[3][3], hourglass[4][3];
UNROLL for (int k = 0; k < 9; k++)
    distortion[k / 3][k % 3] = modes[1][k / 3] * mean[0][k % 3] + modes[2][k / 3] * mean[1][k % 3] +
                               modes[4][k / 3] * mean[2][k % 3];
UNROLL for (int k = 0; k < 12; k++)
    hourglass[k / 3][k % 3] = modes[HOURGLASS(k / 3)][k % 3];
if (HAS(FS_CURVED)) {
    UNROLL for (int k = 0; k < 9; k++)
        distortion[k / 3][k % 3] += modes[6][k / 3] * mean[3][k % 3] +
                                    modes[5][k / 3] * mean[4][k % 3] + modes[3][k / 3] * mean[5][k % 3];
    UNROLL for (int k = 0; k < 12; k++)
        hourglass[k / 3][k % 3] -= DOT(distortion[k % 3], warp[k / 3]);
}

real resistance[4][3];
UNROLL for (int c = 0; c < 3; c++) {
    resistance[0][c] = resistance[1][c] = resistance[2][c] = REAL(0);
    resistance[3][c] = twist[SYMMETRIC(c, 0)] * hourglass[3][0] +
                       twist[SYMMETRIC(c, 1)] * hourglass[3][1] + twist[SYMMETRIC(c, 2)] * hourglass[3][2];
}
UNROLL for (int k = 0; k < 3; k++) {
    int i = (k + 1) % 3, j = (k + 2) % 3;
    real ii = DOT(hourglass[j], tangent[i]), jj = DOT(hourglass[i], tangent[j]),
         ij = DOT(hourglass[j], tangent[j]) + DOT(hourglass[i], tangent[i]);
    real bending[3];
    UNROLL for (int r = 0; r < 3; r++)
        bending[r] = planes[k][SYMMETRIC(r, 0)] * ii + planes[k][SYMMETRIC(r, 1)] * jj +
                     planes[k][SYMMETRIC(r, 2)] * ij;
    UNROLL for (int c = 0; c < 3; c++) {
        resistance[j][c] += bending[0] * tangent[i][c] + bending[2] * tangent[j][c];
        resistance[i][c] += bending[1] * tangent[j][c] + bending[2] * tangent[i][c];
    }
}

int moduli_at = HEXAHEDRON_MODULI_AT;
#include "shaders/elements/tangent.glsl"

// The transposes of the first two steps.
if (HAS(FS_CURVED)) {
    UNROLL for (int k = 0; k < 36; k++)
        stress[k / 3 % 3][k % 3] -= resistance[k / 9][k / 3 % 3] * warp[k / 9][k % 3];
    UNROLL for (int k = 0; k < 9; k++)
        resistance[k / 3][k % 3] += DOT(stress[k % 3], mean[3 + k / 3]);
}
UNROLL for (int k = 0; k < 12; k++) {
    modes[HOURGLASS(k / 3)][k % 3] = weight * resistance[k / 3][k % 3];
    if (k < 9)
        modes[LINEAR(k / 3)][k % 3] = weight * DOT(stress[k % 3], mean[k / 3]);
    else
        modes[0][k % 3] = REAL(0);
}
UNROLL for (int axis = 0; axis < 3; axis++) {
    UNROLL for (int k = 0; k < 24; k++) {
        if ((k / 3 & LINEAR(axis)) == 0) {
            real even = modes[k / 3][k % 3], odd = modes[k / 3 | LINEAR(axis)][k % 3];
            modes[k / 3][k % 3] = even - odd;
            modes[k / 3 | LINEAR(axis)][k % 3] = even + odd;
        }
    }
}
UNROLL for (int k = 0; k < 24; k++)
    results[3 * CORNER(k / 3 % 2, k / 6 % 2, k / 12) + k % 3] = modes[k / 3][k % 3];

#undef LINEAR
#undef HOURGLASS
