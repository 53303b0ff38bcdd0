// The transpose of cube_slopes.inc.

UNROLL for (int i = 0; i < WIDTH; i++) {
    line_sum[i][0][1] += slope[i][0];
    if (EXISTS(2))
        line_sum[i][0][2] -= (x + x) * slope[i][0];
    UNROLL for (int k = 1; k < 3; k++) {
        line_sum[i][k][0] += slope[i][k];
        line_sum[i][k][1] += x * slope[i][k];
        if (EXISTS(2))
            line_sum[i][k][2] += (REAL(1) - x * x) * slope[i][k];
    }
}
if (along_x == SIDE - 1) {
    real y = COORDINATE(along_y);
    for (int i = 0; i < WIDTH; i++) {
        UNROLL for (int n = 0; n < 3; n++) {
            if (EXISTS(n)) {
                plane_sum[i][0][n] += line_sum[i][0][n];
                plane_sum[i][0][n + 3] += y * line_sum[i][0][n] + line_sum[i][1][n];
                plane_sum[i][1][n] += line_sum[i][2][n];
                plane_sum[i][1][n + 3] += y * line_sum[i][2][n];
            }
            if (EXISTS(n + 6)) {
                plane_sum[i][0][n + 6] +=
                    (REAL(1) - y * y) * line_sum[i][0][n] - (y + y) * line_sum[i][1][n];
                plane_sum[i][1][n + 6] += (REAL(1) - y * y) * line_sum[i][2][n];
            }
        }
    }
}
if (along_x == SIDE - 1 && along_y == SIDE - 1) {
    real z = COORDINATE(along_z);
    for (int i = 0; i < WIDTH; i++) {
        UNROLL for (int n = 0; n < 9; n++) {
            if (EXISTS(n)) {
                amplitude_sum[i][n] += plane_sum[i][0][n];
                amplitude_sum[i][n + 9] += z * plane_sum[i][0][n] + plane_sum[i][1][n];
            }
            if (EXISTS(n + 18))
                amplitude_sum[i][n + 18] +=
                    (REAL(1) - z * z) * plane_sum[i][0][n] - (z + z) * plane_sum[i][1][n];
        }
    }
}
