// What the element kernels share. Each is a function body for GLSL and for C, in float and in
// double; shaders/algebra/elements.comp lists what it may use. In C, `real` may be a vector of lanes.
//
// A batch has a `form`, of which FORMS holds the flags that can occur. A type has NODES nodes,
// POINTS Gauss points and PRESSURES pressure functions. An element's data are, in this order:
//
// - if WIDTH is 3, lambda / mu;
// - the gradients of the reference coordinates, times sqrt(mu * volume / POINTS): once, or for each
//   point if FS_CURVED. Conduction has a root of the conductivity in the place of mu's;
// - if FS_PROJECTED, each point's weight in each pressure function;
// - if FS_ANISOTROPIC, the moduli over mu: once, or for each point if FS_TURNING. If
//   FS_STRESSED, each point's are followed by its stress over mu, which may also stand alone;
// - the factors that factors.glsl reads, and the form itself if it has any flag but FS_CURVED.
//
// Kernels work on differences of values, so a large rigid translation leaves no rounding.

#define FS_CURVED 1
#define FS_PROJECTED 2
#define FS_ANISOTROPIC 4
#define FS_TURNING 8
#define FS_STABILISED 16 // factors add to the stiffness
#define FS_FACTORED 32   // they are all of it
#define FS_DENSE 64      // with FS_FACTORED: the lower triangle of the matrix takes their place
#define FS_STRESSED 128  // the stress stiffness adds to that of FS_ANISOTROPIC moduli, if any

#define HAS(flag) ((form & FORMS & (flag)) != 0)
#define GRADIENTS_AT(q) (WIDTH / 3 + (HAS(FS_CURVED) ? 9 * (q) : 0))
#define PRESSURES_AT(q) (GRADIENTS_AT(POINTS - 1) + 9 + (HAS(FS_PROJECTED) ? PRESSURES * (q) : 0))
#define STRESS_OFFSET (HAS(FS_ANISOTROPIC) ? 21 : 0)
#define MODULI_COUNT (STRESS_OFFSET + (HAS(FS_STRESSED) ? 6 : 0))
#define MODULI_AT(q) (PRESSURES_AT(POINTS) + (HAS(FS_TURNING) ? MODULI_COUNT * (q) : 0))
#define RANK_OF_FACTORS (HAS(FS_DENSE) ? 0 : HAS(FS_FACTORED) ? 3 * NODES - 6 : HOURGLASS_MODES)
#define DENSE_COUNT(nodes) ((3 * (nodes) - 3) * (3 * (nodes) - 2) / 2)
#define FACTOR_AT(r) (data_count - 1 - (RANK_OF_FACTORS - (r)) * 3 * (NODES - 1))

// hexahedron_shape.glsl describes these.
#define HEXAHEDRON_PLANES_AT (HAS(FS_CURVED) ? 23 : 11)
#define HEXAHEDRON_TWIST_AT (HEXAHEDRON_PLANES_AT + 18)
#define HEXAHEDRON_MODULI_AT (HEXAHEDRON_TWIST_AT + 6)

// The place of an entry in a lower triangle, and of a tensor's component in a stress.
#define SYMMETRIC(i, j) ((i) > (j) ? (i) * ((i) + 1) / 2 + (j) : (j) * ((j) + 1) / 2 + (i))
#define VOIGT(i, j) ((i) == (j) ? (i) : (i) + (j) == 1 ? 3 : (i) + (j) == 3 ? 4 : 5)

#define DOT(a, b) ((a)[0] * (b)[0] + (a)[1] * (b)[1] + (a)[2] * (b)[2])
#define CROSS(a, b, c) ((a)[((c) + 1) % 3] * (b)[((c) + 2) % 3] - (a)[((c) + 2) % 3] * (b)[((c) + 1) % 3])

// The corner of a hexahedron at which each coordinate is -1 (0) or 1 (1).
#define CORNER(i, j, k) (4 * (k) + ((j) == 0 ? (i) : 3 - (i)))
