// Steps to the next Gauss point of a hexahedron, and finds the field's slopes there.

along_x = along_x == SIDE - 1 ? 0 : along_x + 1;
if (along_x == 0)
    along_y = along_y == SIDE - 1 ? 0 : along_y + 1;
if (along_x == 0 && along_y == 0) {
    along_z = along_z == SIDE - 1 ? 0 : along_z + 1;
    real z = COORDINATE(along_z);
    for (int i = 0; i < WIDTH; i++) {
        UNROLL for (int n = 0; n < 9; n++) {
            if (EXISTS(n)) {
                plane[i][0][n] = amplitude[i][n] + z * amplitude[i][n + 9];
                plane[i][1][n] = amplitude[i][n + 9];
                plane_sum[i][0][n] = plane_sum[i][1][n] = REAL(0);
            }
            if (EXISTS(n + 18)) {
                plane[i][0][n] += (REAL(1) - z * z) * amplitude[i][n + 18];
                plane[i][1][n] -= (z + z) * amplitude[i][n + 18];
            }
        }
    }
}
if (along_x == 0) {
    real y = COORDINATE(along_y);
    for (int i = 0; i < WIDTH; i++) {
        UNROLL for (int n = 0; n < 3; n++) {
            if (EXISTS(n)) {
                line[i][0][n] = plane[i][0][n] + y * plane[i][0][n + 3];
                line[i][1][n] = plane[i][0][n + 3];
                line[i][2][n] = plane[i][1][n] + y * plane[i][1][n + 3];
                line_sum[i][0][n] = line_sum[i][1][n] = line_sum[i][2][n] = REAL(0);
            }
            if (EXISTS(n + 6)) {
                line[i][0][n] += (REAL(1) - y * y) * plane[i][0][n + 6];
                line[i][1][n] -= (y + y) * plane[i][0][n + 6];
                line[i][2][n] += (REAL(1) - y * y) * plane[i][1][n + 6];
            }
        }
    }
}
real x = COORDINATE(along_x);
UNROLL for (int i = 0; i < WIDTH; i++) {
    slope[i][0] = line[i][0][1];
    if (EXISTS(2))
        slope[i][0] -= (x + x) * line[i][0][2];
    UNROLL for (int k = 1; k < 3; k++) {
        slope[i][k] = line[i][k][0] + x * line[i][k][1];
        if (EXISTS(2))
            slope[i][k] += (REAL(1) - x * x) * line[i][k][2];
    }
}
