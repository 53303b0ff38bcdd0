// The nodal forces of an affine hexahedron, without Gauss points. With 1/3 - x^2 in the place of
// 1 - x^2 the products of functions are orthogonal, so each product in the strain has an energy of
// its own, and most of its slopes are zero. Two Gauss points to an axis see nothing of 1/3 - x^2.

UNROLL for (int a = 1; a <= NODES; a++) {
    UNROLL for (int i = 0; i < 3; i++)
        values[3 * (a % NODES) + i] -= values[i];
}
#include "solver/fem/kernels/cube_amplitudes.inc"

#define DIGIT(n, axis) ((n) / STRIDE(axis) % 3)
#define HAS_SLOPE(n, axis) (DIGIT(n, axis) < 2 && EXISTS((n) + STRIDE(axis)))
#define DERIVATIVE(n, axis) (DIGIT(n, axis) == 0 ? 1 : -2)
#define MEAN_SQUARE(digit) ((digit) == 0 ? 1 : (digit) == 1 ? 1.0 / 3 : 4.0 / 45)
#define IS_QUADRATIC(n, axis) (DIGIT(n, axis) == 2 && EXISTS(n))

UNROLL for (int n = 0; n < 27; n++) {
    UNROLL for (int k = 0; k < 9; k++)
        if (IS_QUADRATIC(n, k / 3))
            amplitude[k % 3][n - 2 * STRIDE(k / 3)] += REAL(2.0 / 3) * amplitude[k % 3][n];
}

UNROLL for (int n = 0; n < 27; n++) {
    if (!HAS_SLOPE(n, 0) && !HAS_SLOPE(n, 1) && !HAS_SLOPE(n, 2))
        continue;
    if (SIDE == 2 && (IS_QUADRATIC(n, 0) || IS_QUADRATIC(n, 1) || IS_QUADRATIC(n, 2)))
        continue;
    real distortion[3][3] = {0};
    UNROLL for (int k = 0; k < 27; k++) {
        const int axis = k / 9, i = k / 3 % 3, j = k % 3;
        if (HAS_SLOPE(n, axis))
            distortion[i][j] += REAL(DERIVATIVE(n, axis)) * amplitude[i][n + STRIDE(axis)] *
                                DATA(GRADIENTS_AT(0) + 3 * axis + j);
    }
    const real lambda = DATA(0);
    const int moduli_at = MODULI_AT(0);
#include "shaders/elements/tangent.glsl"
    const double weight = MEAN_SQUARE(n % 3) * MEAN_SQUARE(n / 3 % 3) * MEAN_SQUARE(n / 9);
    UNROLL for (int k = 0; k < 9; k++) {
        const int axis = k / 3, i = k % 3, at = GRADIENTS_AT(0) + 3 * axis;
        if (HAS_SLOPE(n, axis))
            amplitude_sum[i][n + STRIDE(axis)] +=
                REAL(weight * DERIVATIVE(n, axis)) * (number)POINTS *
                (stress[i][0] * DATA(at) + stress[i][1] * DATA(at + 1) + stress[i][2] * DATA(at + 2));
    }
}

UNROLL for (int n = 0; n < 27; n++) {
    UNROLL for (int k = 0; k < 9; k++)
        if (IS_QUADRATIC(n, k / 3))
            amplitude_sum[k % 3][n] += REAL(2.0 / 3) * amplitude_sum[k % 3][n - 2 * STRIDE(k / 3)];
}

#undef DIGIT
#undef HAS_SLOPE
#undef DERIVATIVE
#undef MEAN_SQUARE
#undef IS_QUADRATIC
#include "solver/fem/kernels/cube_results.inc"
