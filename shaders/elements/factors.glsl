// Adds the forces of a stiffness that is a sum of r r'. Each factor r leaves out node 0, whose part
// follows from equilibrium.

for (int r = 0; r < RANK_OF_FACTORS; r++) {
    real amplitude = REAL(0);
    for (int k = 3; k < 3 * NODES; k++) {
        EXACT real difference = values[k] - values[k % 3];
        amplitude += DATA(FACTOR_AT(r) + k - 3) * difference;
    }
    for (int k = 3; k < 3 * NODES; k++) {
        real force = amplitude * DATA(FACTOR_AT(r) + k - 3);
        results[k] += force;
        results[k % 3] -= force;
    }
}

// A dense matrix leaves out node 0 too.
for (int i = 3; HAS(FS_DENSE) && i < 3 * NODES; i++) {
    real force = REAL(0);
    for (int k = 3; k < 3 * NODES; k++) {
        EXACT real difference = values[k] - values[k % 3];
        force += DATA(SYMMETRIC(i - 3, k - 3)) * difference;
    }
    results[i] += force;
    results[i % 3] -= force;
}
