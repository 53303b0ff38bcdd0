// The stiffness of an 8-node hexahedron with assumed strain, in closed form.
//
// Its map is x = sum of x_k tangent[k] + sum of x_i x_j warp[k] + x_0 x_1 x_2 warp[3], where i and j
// follow k in turn. The energy has three parts: that of the mean strain; for each axis k, that of
// the strain which grows with x_k, where the incompatible modes leave plane stress in the plane of
// tangents i and j; and that of the mode x_0 x_1 x_2, here called the twist, of which further
// modes leave only a uniaxial stress along each tangent.
//
// The data are lambda / mu and mu * length / 8; then the tangents over that length,
// and the warps if FS_CURVED; and if FS_ANISOTROPIC, `planes`, `twist` and the moduli.

real tangent[3][3], warp[4][3];
UNROLL for (int k = 0; k < 9; k++)
    tangent[k / 3][k % 3] = DATA(2 + k);

// The mean gradients of x_k and of x_i x_j are the volume's derivatives by tangent[k] and warp[k],
// over the volume.
real normal[3][3], mean[6][3];
UNROLL for (int k = 0; k < 9; k++) {
    normal[k / 3][k % 3] = CROSS(tangent[(k / 3 + 1) % 3], tangent[(k / 3 + 2) % 3], k % 3);
    mean[k / 3][k % 3] = normal[k / 3][k % 3];
    mean[3 + k / 3][k % 3] = REAL(0);
}
real volume = DOT(normal[0], tangent[0]);
UNROLL for (int k = 0; k < 12; k++)
    warp[k / 3][k % 3] = REAL(0);
if (HAS(FS_CURVED)) {
    UNROLL for (int k = 0; k < 12; k++)
        warp[k / 3][k % 3] = DATA(11 + k);
    UNROLL for (int k = 0; k < 3; k++) {
        int i = (k + 1) % 3, j = (k + 2) % 3;
        UNROLL for (int c = 0; c < 3; c++) {
            real gain = REAL(1.0 / 3.0) * CROSS(warp[j], warp[i], c);
            mean[k][c] += gain;
            volume += gain * tangent[k][c];
            mean[3 + k][c] =
                REAL(1.0 / 3.0) * (CROSS(warp[j], tangent[i], c) + CROSS(tangent[j], warp[i], c));
        }
    }
}
real weight = DATA(1) * volume, per_volume = REAL(1) / volume;
UNROLL for (int k = 0; k < 18; k++)
    mean[k / 3][k % 3] *= per_volume;

// Lower triangles: a third of the moduli between the covariant strains ii, jj and 2 ij of each
// plane, and the stiffness of the twist.
real planes[3][6], twist[6];
real lambda = DATA(0);
if (HAS(FS_ANISOTROPIC)) {
    UNROLL for (int k = 0; k < 18; k++)
        planes[k / 6][k % 6] = DATA(HEXAHEDRON_PLANES_AT + k);
    UNROLL for (int k = 0; k < 6; k++)
        twist[k] = DATA(HEXAHEDRON_TWIST_AT + k);
} else {
    real lateral = (lambda + lambda) / (lambda + REAL(2)), direct = lateral + REAL(2);
    real young = REAL(1.0 / 9.0) * (REAL(3) * lambda + REAL(2)) / (lambda + REAL(1)), along[3];
    UNROLL for (int k = 0; k < 3; k++) {
        int i = (k + 1) % 3, j = (k + 2) % 3;
        real area = DOT(normal[k], normal[k]), factor = REAL(0.57735026918962576) / area;
        real ii = factor * DOT(tangent[j], tangent[j]), jj = factor * DOT(tangent[i], tangent[i]),
             ij = -factor * DOT(tangent[i], tangent[j]); // the inverse metric, over sqrt(3)
        planes[k][0] = direct * ii * ii;
        planes[k][1] = lateral * ii * jj + (ij + ij) * ij;
        planes[k][2] = direct * jj * jj;
        planes[k][3] = direct * ii * ij;
        planes[k][4] = direct * jj * ij;
        planes[k][5] = (lateral + REAL(1)) * ij * ij + ii * jj;
        along[k] = young / (DOT(tangent[k], tangent[k]) * DOT(tangent[k], tangent[k]));
    }
    UNROLL for (int k = 0; k < 9; k++) {
        int i = k / 3, j = k % 3;
        if (j <= i)
            twist[SYMMETRIC(i, j)] = along[0] * tangent[0][i] * tangent[0][j] +
                                     along[1] * tangent[1][i] * tangent[1][j] +
                                     along[2] * tangent[2][i] * tangent[2][j];
    }
}
