// The nodal forces of a tetrahedron with 4 or 10 nodes, in fewer steps than isoparametric.glsl takes.
//
// With barycentric coordinates La, u = sum La ua + sum 4 La Lb bulge(a, b).

#define MIDDLE(a, b) ((b) == 3 ? 7 + (a) : (b) - (a) == 1 ? 4 + (a) : 6)
#define FOUR_FAR REAL(0.55278640450004206)       // 4 Lb at the Gauss point nearest another corner
#define FOUR_NEARER REAL(1.78885438199983176)    // and what it gains at the point nearest corner b

real slope[4][3];    // du/dLa, less what the Gauss point adds
real bulge[4][4][3]; // of the displacement at the middle of an edge
UNROLL for (int i = 0; i < 3; i++) {
    real relative[NODES];
    UNROLL for (int a = 0; a < NODES; a++) {
        EXACT real difference = values[3 * a + i] - values[i];
        relative[a] = difference;
    }
    UNROLL for (int a = 0; a < 4; a++) {
        slope[a][i] = relative[a];
        bulge[a][a][i] = REAL(0);
    }
#if NODES == 10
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
real pressure = REAL(0);
UNROLL for (int q = 0; q < POINTS; q++) {
    real gradient[3][3];
    UNROLL for (int k = 0; k < 9; k++)
        gradient[k / 3][k % 3] = DATA(GRADIENTS_AT(q) + k);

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

    real lambda = DATA(0);
    int moduli_at = MODULI_AT(q);
#include "shaders/elements/tangent.glsl"
    if (HAS(FS_PROJECTED))
        pressure += DATA(PRESSURES_AT(q)) * (distortion[0][0] + distortion[1][1] + distortion[2][2]);

    UNROLL for (int i = 0; i < 3; i++) {
        UNROLL for (int k = 0; k < 3; k++)
            traction[q][k + 1][i] = stress[i][0] * gradient[k][0] + stress[i][1] * gradient[k][1] +
                                    stress[i][2] * gradient[k][2];
        traction[q][0][i] = -(traction[q][1][i] + traction[q][2][i] + traction[q][3][i]);
    }
}

if (HAS(FS_PROJECTED)) {
    UNROLL for (int q = 0; q < POINTS; q++) {
        UNROLL for (int k = 0; k < 9; k++) {
            real share = pressure * DATA(PRESSURES_AT(q)) * DATA(GRADIENTS_AT(q) + k);
            traction[q][1 + k / 3][k % 3] += share;
            traction[q][0][k % 3] -= share;
        }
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
#if NODES == 10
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

#undef MIDDLE
#undef FOUR_FAR
#undef FOUR_NEARER
