// The nodal forces of one tetrahedron with PIECE_ROWS = 4 or 10 nodes. This is a function body
// for GLSL and for C, in float and in double; shaders/algebra/pieces.comp lists what it may use.
//
// With barycentric coordinates La, u = sum La ua + sum 4 La Lb bulge(a, b). Everything is formed
// from differences of displacements, so a large rigid motion leaves no rounding in the forces.
//
// DATA(0) is lambda / mu. The gradients of L1, L2, L3 follow, times sqrt(mu * Gauss weight): once,
// or for each Gauss point if the element is curved. Where the includer's condition ANISOTROPIC
// holds, the data end with the lower triangle of Hooke's 6 x 6 matrix over mu, row by row.

#define POINTS (PIECE_ROWS == 4 ? 1 : 4)
#define MIDDLE(a, b) ((b) == 3 ? 7 + (a) : (b) - (a) == 1 ? 4 + (a) : 6)
#define VOIGT(i, j) ((i) == (j) ? (i) : (i) + (j) == 1 ? 3 : (i) + (j) == 3 ? 4 : 5)
#define TRIANGLE(i, j) ((i) * ((i) + 1) / 2 + (j))
#define MODULUS(i, j) DATA(data_count - 21 + ((i) > (j) ? TRIANGLE(i, j) : TRIANGLE(j, i)))
#define FOUR_FAR REAL(0.55278640450004206)       // 4 Lb at the Gauss point nearest another corner
#define FOUR_NEARER REAL(1.78885438199983176)    // and what it gains at the point nearest corner b

real slope[4][3];    // du/dLa, less what the Gauss point adds
real bulge[4][4][3]; // of the displacement at the middle of an edge
UNROLL for (int i = 0; i < 3; i++) {
    real relative[PIECE_ROWS];
    UNROLL for (int a = 0; a < PIECE_ROWS; a++) {
        EXACT real difference = values[3 * a + i] - values[i];
        relative[a] = difference;
    }
    UNROLL for (int a = 0; a < 4; a++) {
        slope[a][i] = relative[a];
        bulge[a][a][i] = REAL(0);
    }
#if PIECE_ROWS == 10
    UNROLL for (int b = 1; b < 4; b++) {
        UNROLL for (int a = 0; a < 3; a++) {
            if (a < b) {
                real amount = relative[MIDDLE(a, b)] - REAL(0.5) * (relative[a] + relative[b]);
                bulge[a][b][i] = amount;
                bulge[b][a][i] = amount;
                slope[a][i] += FOUR_FAR * amount;
                slope[b][i] += FOUR_FAR * amount;
            }
        }
    }
#endif
}

real traction[POINTS][4][3]; // stress times the gradient of La, at each Gauss point
int point_stride = data_count > 31 ? 9 : 0;
UNROLL for (int q = 0; q < POINTS; q++) {
    real gradient[3][3];
    UNROLL for (int k = 0; k < 9; k++)
        gradient[k / 3][k % 3] = DATA(1 + q * point_stride + k);

    real distortion[3][3]; // du_i / dx_j
    UNROLL for (int i = 0; i < 3; i++) {
        real along[3];
        UNROLL for (int k = 0; k < 3; k++) {
            along[k] = slope[k + 1][i] - slope[0][i];
            if (POINTS > 1)
                along[k] += FOUR_NEARER * (bulge[k + 1][q][i] - bulge[0][q][i]);
        }
        UNROLL for (int j = 0; j < 3; j++)
            distortion[i][j] =
                along[0] * gradient[0][j] + along[1] * gradient[1][j] + along[2] * gradient[2][j];
    }

    // Shear is summed before it is multiplied, so a rotation cancels and stress stays symmetric.
    real stress[3][3];
    if (ANISOTROPIC) {
        real strain[6], sums[6];
        UNROLL for (int i = 0; i < 3; i++) {
            strain[i] = distortion[i][i];
            strain[3 + i] = distortion[i][(i + 1) % 3] + distortion[(i + 1) % 3][i];
        }
        UNROLL for (int i = 0; i < 6; i++) {
            sums[i] = MODULUS(i, 0) * strain[0];
            UNROLL for (int j = 1; j < 6; j++)
                sums[i] += MODULUS(i, j) * strain[j];
        }
        UNROLL for (int k = 0; k < 9; k++)
            stress[k / 3][k % 3] = sums[VOIGT(k / 3, k % 3)];
    } else {
        real dilation = DATA(0) * (distortion[0][0] + distortion[1][1] + distortion[2][2]);
        UNROLL for (int k = 0; k < 9; k++) {
            stress[k / 3][k % 3] = distortion[k / 3][k % 3] + distortion[k % 3][k / 3];
            if (k / 3 == k % 3)
                stress[k / 3][k % 3] += dilation;
        }
    }

    UNROLL for (int i = 0; i < 3; i++) {
        UNROLL for (int k = 0; k < 3; k++)
            traction[q][k + 1][i] = stress[i][0] * gradient[k][0] + stress[i][1] * gradient[k][1] +
                                    stress[i][2] * gradient[k][2];
        traction[q][0][i] = -(traction[q][1][i] + traction[q][2][i] + traction[q][3][i]);
    }
}

// The transpose of the first step.
UNROLL for (int i = 0; i < 3; i++) {
    real total[4];
    UNROLL for (int a = 0; a < 4; a++) {
        total[a] = traction[0][a][i];
        UNROLL for (int q = 1; q < POINTS; q++)
            total[a] += traction[q][a][i];
        results[3 * a + i] = total[a];
    }
#if PIECE_ROWS == 10
    UNROLL for (int b = 1; b < 4; b++) {
        UNROLL for (int a = 0; a < 3; a++) {
            if (a < b) {
                real force = FOUR_FAR * (total[a] + total[b]) +
                             FOUR_NEARER * (traction[b][a][i] + traction[a][b][i]);
                results[3 * MIDDLE(a, b) + i] = force;
                results[3 * a + i] -= REAL(0.5) * force;
                results[3 * b + i] -= REAL(0.5) * force;
            }
        }
    }
#endif
}

#undef POINTS
#undef MIDDLE
#undef VOIGT
#undef TRIANGLE
#undef MODULUS
#undef FOUR_FAR
#undef FOUR_NEARER
