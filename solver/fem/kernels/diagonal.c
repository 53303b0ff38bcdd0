// The entries of each node's block with itself, from the kernels' data, four lanes at a time.
#include "solver/fem/gauss_gradients.h"
#include "solver/fem/kernels/kernels.h"

typedef fs_four real;
#define UNROLL FS_UNROLL
#define REAL(constant) ((constant) - (real){0})
#define DATA(k) (*(const real *)(data + (size_t)(k)*FS_BATCH))
#define FORMS (~0)
#define WIDTH (shape->width)
#define NODES (shape->nodes)
#define POINTS (shape->points)
#define PRESSURES (shape->pressures)
#define HOURGLASS_MODES (shape->hourglass_modes)

// Adds the entries (c, c + shift) of C(ik, jl) g(k) g(l), times a weight.
FS_SPECIALISED void add_acoustic(const double *data, int form, int moduli_at, int shift,
                                 double weight, const real g[3], real sums[3])
{
    if (!HAS(FS_ANISOTROPIC)) {
        const real along = weight * (DATA(0) + 1), square = weight * DOT(g, g);
        FS_UNROLL
        for (int c = 0; c < 3; c++) {
            sums[c] += along * g[c] * g[(c + shift) % 3];
            if (shift == 0)
                sums[c] += square;
        }
        return;
    }
    FS_UNROLL
    for (int k = 0; k < 27; k++) {
        const int ik = VOIGT(k / 9, k / 3 % 3), jl = VOIGT((k / 9 + shift) % 3, k % 3);
        sums[k / 9] += DATA(moduli_at + SYMMETRIC(ik, jl)) * (weight * g[k / 3 % 3] * g[k % 3]);
    }
    if (!HAS(FS_STRESSED) || shift != 0)
        return;
    real stiffening = REAL(0);
    FS_UNROLL
    for (int k = 0; k < 9; k++)
        stiffening += DATA(moduli_at + 21 + VOIGT(k / 3, k % 3)) * (g[k / 3] * g[k % 3]);
    FS_UNROLL
    for (int c = 0; c < 3; c++)
        sums[c] += weight * stiffening;
}

FS_SPECIALISED void gradient_at(const fs_kernel_shape *shape, const double *data, int form, int q,
                                int node, real g[3])
{
    const fs_vector3 slope = shape->gauss[q].basis.slopes[node];
    const int at = GRADIENTS_AT(q);
    FS_UNROLL
    for (int j = 0; j < 3; j++)
        g[j] = slope.x * DATA(at + j) + slope.y * DATA(at + 3 + j) + slope.z * DATA(at + 6 + j);
}

FS_SPECIALISED void sum_over_points(const fs_kernel_shape *shape, int shift, const double *data,
                                    int form, int node, real entries[3])
{
    real sums[3] = {0}, g[3];
    for (int q = 0; q < POINTS; q++) {
        gradient_at(shape, data, form, q, node, g);
        if (WIDTH == 1)
            sums[0] += shape->weights[q] * DOT(g, g);
        else
            add_acoustic(data, form, MODULI_AT(q), shift, shape->weights[q], g, sums);
    }
    for (int p = 0; HAS(FS_PROJECTED) && p < PRESSURES; p++) {
        real projected[3] = {0};
        for (int q = 0; q < POINTS; q++) {
            gradient_at(shape, data, form, q, node, g);
            FS_UNROLL
            for (int c = 0; c < 3; c++)
                projected[c] += DATA(PRESSURES_AT(q) + p) * g[c];
        }
        FS_UNROLL
        for (int c = 0; c < 3; c++)
            sums[c] += projected[c] * projected[(c + shift) % 3];
    }
    FS_UNROLL
    for (int c = 0; c < 3; c++)
        entries[c] = sums[c];
}

// As hexahedron_forces.glsl, for a unit displacement of each node.
FS_SPECIALISED void of_assumed_strain(int shift, const double *data, int form, real entries[][3])
{
#include "shaders/elements/hexahedron_shape.glsl"
    for (int a = 0; a < FS_MAX_CORNERS; a++) {
        const fs_vector3 x = fs_type(FS_HEX8)->coordinates[a];
        const double signs[7] = {x.x, x.y, x.z, x.y * x.z, x.z * x.x, x.x * x.y, x.x * x.y * x.z};
        real g[3] = {0}, hourglass[4], sums[3] = {0};
        FS_UNROLL
        for (int k = 0; k < 18; k++)
            g[k % 3] += signs[k / 3] * mean[k / 3][k % 3];
        FS_UNROLL
        for (int k = 0; k < 4; k++)
            hourglass[k] = signs[3 + k] - DOT(g, warp[k]);
        add_acoustic(data, form, HEXAHEDRON_MODULI_AT, shift, 1, g, sums);
        FS_UNROLL
        for (int k = 0; k < 3; k++) {
            const int i = (k + 1) % 3, j = (k + 2) % 3;
            real strains[3][3]; // for each direction of the displacement
            FS_UNROLL
            for (int c = 0; c < 3; c++) {
                strains[c][0] = hourglass[j] * tangent[i][c];
                strains[c][1] = hourglass[i] * tangent[j][c];
                strains[c][2] = hourglass[j] * tangent[j][c] + hourglass[i] * tangent[i][c];
            }
            FS_UNROLL
            for (int n = 0; n < 9; n++) {
                const real *other = strains[(n / 3 + shift) % 3];
                sums[n / 3] += strains[n / 3][n % 3] * (planes[k][SYMMETRIC(n % 3, 0)] * other[0] +
                                                        planes[k][SYMMETRIC(n % 3, 1)] * other[1] +
                                                        planes[k][SYMMETRIC(n % 3, 2)] * other[2]);
            }
        }
        FS_UNROLL
        for (int c = 0; c < 3; c++)
            entries[a][c] = weight * (sums[c] + hourglass[3] * hourglass[3] *
                                                    twist[SYMMETRIC(c, (c + shift) % 3)]);
    }
}

static void add_factors(const fs_kernel_shape *shape, int shift, const double *data, int data_count,
                        int form, real entries[][3])
{
    for (int r = 0; r < RANK_OF_FACTORS; r++) {
        real factor[FS_MAX_NODES_PER_ELEMENT][3] = {0};
        for (int k = 3; k < 3 * NODES; k++) {
            factor[k / 3][k % 3] = DATA(FACTOR_AT(r) + k - 3);
            factor[0][k % 3] -= factor[k / 3][k % 3];
        }
        for (int k = 0; k < 3 * NODES; k++)
            entries[k / 3][k % 3] += factor[k / 3][k % 3] * factor[k / 3][(k + shift) % 3];
    }
    for (int k = 3; HAS(FS_DENSE) && k < 3 * NODES; k++) {
        const int c = (k + shift) % 3;
        entries[k / 3][k % 3] += DATA(SYMMETRIC(k - 3, k / 3 * 3 + c - 3));
        for (int b = 1; b < NODES; b++)
            entries[0][k % 3] += DATA(SYMMETRIC(k - 3, 3 * b + c - 3));
    }
}

FS_SPECIALISED void find_entries(const fs_kernel_shape *shape, int shift, const double *data,
                                 int form, real entries[][3])
{
    if (HAS(FS_FACTORED))
        for (int k = 0; k < 3 * NODES; k++)
            entries[k / 3][k % 3] = REAL(0);
    else if (shape->kind == FS_ASSUMED_STRAIN_KERNEL)
        of_assumed_strain(shift, data, form, entries);
    else
        for (int a = 0; a < NODES; a++)
            sum_over_points(shape, shift, data, form, a, entries[a]);
}

FS_SIMD_CLONES void fs_find_diagonal_entries(const fs_kernel_shape *shape, int shift,
                                             const double *data, int data_count,
                                             double results[][FS_BATCH][FS_SLOT])
{
    const int form = FS_FORM_OF(shape, data, data_count);
    for (size_t first = 0; first < FS_BATCH; first += FS_GROUP) {
        real entries[FS_MAX_NODES_PER_ELEMENT][3];
        if (shift == 0)
            find_entries(shape, 0, data + first, form, entries);
        else
            find_entries(shape, 1, data + first, form, entries);
        if (HAS(FS_STABILISED | FS_FACTORED))
            add_factors(shape, shift, data + first, data_count, form, entries);
        for (int a = 0; a < NODES; a++) {
            FS_UNROLL
            for (int lane = 0; lane < FS_GROUP; lane++)
                *(real *)results[a][first + lane] =
                    (real){entries[a][0][lane], entries[a][1][lane], entries[a][2][lane]};
        }
    }
}
