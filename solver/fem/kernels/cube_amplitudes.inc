// Sum factorisation on a hexahedron. The field is a sum of products of 1, x and 1 - x^2 along the
// three reference axes. Amplitude i + 3 j + 9 k belongs to functions i, j and k, and EXISTS if at
// most one of them is quadratic (20 nodes), or none (8). The Gauss points are SIDE to an axis.

#define EXISTS(n) ((n) % 3 / 2 + (n) / 3 % 3 / 2 + (n) / 18 <= NODES / 20)
#define STRIDE(axis) ((axis) == 0 ? 1 : (axis) == 1 ? 3 : 9)
#define NODE_AT(i, j, k) ((k) == 2 ? 16 + CORNER(i, j, 0) : (j) == 2 ? 11 - 2 * (i) + 4 * (k) : (i) == 2 ? 8 + 2 * (j) + 4 * (k) : CORNER(i, j, k))
#define COORDINATE(n) REAL((2 * (n) + 1 - SIDE) * (SIDE == 2 ? 0.57735026918962576 : 0.38729833462074169))

real amplitude[WIDTH][27], amplitude_sum[WIDTH][27];
for (int i = 0; i < WIDTH; i++) {
    real c[27];
    UNROLL for (int n = 0; n < 27; n++) {
        c[n] = REAL(0);
        if (EXISTS(n))
            c[n] = values[WIDTH * NODE_AT(n % 3, n / 3 % 3, n / 9) + i];
    }
    UNROLL for (int axis = 0; axis < 3; axis++) {
        UNROLL for (int row = 0; row < 9; row++) {
            int s = STRIDE(axis), n = row % s + row / s * 3 * s;
            if (EXISTS(n)) {
                real low = c[n], high = c[n + s];
                c[n] = REAL(0.5) * (high + low);
                c[n + s] = REAL(0.5) * (high - low);
                if (EXISTS(n + 2 * s))
                    c[n + 2 * s] -= c[n];
            }
        }
    }
    UNROLL for (int n = 0; n < 27; n++) {
        if (EXISTS(n)) {
            amplitude[i][n] = c[n];
            amplitude_sum[i][n] = REAL(0);
        }
    }
}
