// The transpose of cube_amplitudes.inc.

for (int i = 0; i < WIDTH; i++) {
    real c[27];
    UNROLL for (int n = 0; n < 27; n++) {
        c[n] = REAL(0);
        if (EXISTS(n))
            c[n] = amplitude_sum[i][n];
    }
    UNROLL for (int axis = 0; axis < 3; axis++) {
        UNROLL for (int row = 0; row < 9; row++) {
            int s = STRIDE(axis), n = row % s + row / s * 3 * s;
            if (EXISTS(n)) {
                real even = c[n], odd = c[n + s];
                if (EXISTS(n + 2 * s))
                    even -= c[n + 2 * s];
                c[n] = REAL(0.5) * (even - odd);
                c[n + s] = REAL(0.5) * (even + odd);
            }
        }
    }
    UNROLL for (int n = 0; n < 27; n++) {
        if (EXISTS(n))
            results[WIDTH * NODE_AT(n % 3, n / 3 % 3, n / 9) + i] = c[n];
    }
}

#undef EXISTS
#undef STRIDE
#undef NODE_AT
#undef COORDINATE
