// The heat that a tetrahedron with 4 or 10 nodes takes from its nodes, in fewer steps than
// isoparametric.glsl takes.

#define BETWEEN(a, b) ((a) == 3 || (b) == 3 ? 4 + (a) + (b) : (a) + (b) == 1 ? 4 : 8 - (a) - (b))
#define FOUR_L(a, q) ((a) == (q) ? REAL(2.34164078649987381) : REAL(0.55278640450004206))
#define CORNER_SLOPE(a, q) (NODES == 4 ? REAL(1) : FOUR_L(a, q) - REAL(1))

real relative[NODES];
UNROLL for (int a = 0; a < NODES; a++) {
    EXACT real difference = values[a] - values[0];
    relative[a] = difference;
    results[a] = REAL(0);
}

UNROLL for (int q = 0; q < POINTS; q++) {
    real slope[4]; // dT/dLa
    UNROLL for (int a = 0; a < 4; a++) {
        slope[a] = CORNER_SLOPE(a, q) * relative[a];
#if NODES == 10
        UNROLL for (int b = 0; b < 4; b++)
            if (b != a)
                slope[a] += FOUR_L(b, q) * relative[BETWEEN(a, b)];
#endif
    }

    real basis[9], gradient[3];
    UNROLL for (int k = 0; k < 9; k++)
        basis[k] = DATA(GRADIENTS_AT(q) + k);
    UNROLL for (int j = 0; j < 3; j++)
        gradient[j] = (slope[1] - slope[0]) * basis[j] + (slope[2] - slope[0]) * basis[3 + j] +
                      (slope[3] - slope[0]) * basis[6 + j];

    // The transpose of those two steps.
    real flow[4];
    UNROLL for (int k = 0; k < 3; k++)
        flow[k + 1] = gradient[0] * basis[3 * k] + gradient[1] * basis[3 * k + 1] +
                      gradient[2] * basis[3 * k + 2];
    flow[0] = -(flow[1] + flow[2] + flow[3]);
    UNROLL for (int a = 0; a < 4; a++) {
        results[a] += CORNER_SLOPE(a, q) * flow[a];
#if NODES == 10
        UNROLL for (int b = 0; b < 4; b++)
            if (b != a)
                results[BETWEEN(a, b)] += FOUR_L(b, q) * flow[a];
#endif
    }
}

#undef BETWEEN
#undef FOUR_L
#undef CORNER_SLOPE
