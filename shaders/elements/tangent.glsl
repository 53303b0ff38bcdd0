// The action of the material's tangent, over mu: from distortion[i][j] = du_i / dx_j to stress.
// An ANISOTROPIC batch has the lower triangle of the 6 x 6 moduli from DATA(moduli_at) on; any
// other has `lambda`, unless it has a stress alone.

// Shear is summed before it is multiplied, so a rotation cancels and stress stays symmetric.
real stress[3][3];
if (HAS(FS_ANISOTROPIC)) {
    real strain[6], sums[6];
    UNROLL for (int i = 0; i < 3; i++) {
        strain[i] = distortion[i][i];
        strain[3 + i] = distortion[i][(i + 1) % 3] + distortion[(i + 1) % 3][i];
    }
    UNROLL for (int i = 0; i < 6; i++) {
        sums[i] = DATA(moduli_at + SYMMETRIC(i, 0)) * strain[0];
        UNROLL for (int j = 1; j < 6; j++)
            sums[i] += DATA(moduli_at + SYMMETRIC(i, j)) * strain[j];
    }
    UNROLL for (int k = 0; k < 9; k++)
        stress[k / 3][k % 3] = sums[VOIGT(k / 3, k % 3)];
} else if (HAS(FS_STRESSED)) {
    UNROLL for (int k = 0; k < 9; k++)
        stress[k / 3][k % 3] = REAL(0);
} else {
    real dilation = lambda * (distortion[0][0] + distortion[1][1] + distortion[2][2]);
    UNROLL for (int k = 0; k < 9; k++) {
        stress[k / 3][k % 3] = distortion[k / 3][k % 3] + distortion[k % 3][k / 3];
        if (k / 3 == k % 3)
            stress[k / 3][k % 3] += dilation;
    }
}
if (HAS(FS_STRESSED)) {
    UNROLL for (int k = 0; k < 27; k++)
        stress[k / 9][k / 3 % 3] +=
            distortion[k / 9][k % 3] * DATA(moduli_at + STRESS_OFFSET + VOIGT(k % 3, k / 3 % 3));
}
