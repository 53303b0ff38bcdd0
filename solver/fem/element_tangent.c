#include "solver/fem/element_tangent.h"

#include <string.h>

enum { MOST_UNKNOWNS = 3 * FS_MAX_NODES_PER_ELEMENT };

// Those of Taylor strain the element like the bubble of one coordinate. With assumed strain, five
// more for each pair of coordinates leave that pair's product only the stress along the third.
int fs_find_strain_modes(const fs_solid_element *solid, fs_strain modes[][FS_MAX_CORNERS])
{
    const fs_gauss_gradients *at = &solid->at;
    int count = 0;
    fs_vector3 normals[3];
    for (int k = 0; k < solid->mode_count; k++) {
        const fs_vector3 first = fs_gradient_at(at, at->count + k, 0);
        normals[k] = fs_unit(first);
        for (int i = 0; i < 3; i++, count++)
            for (int q = 0; q < FS_MAX_CORNERS; q++)
                modes[count][q] = fs_symmetric_dyad(fs_scale(1 / fs_length(first), fs_axis(i)),
                                                    fs_gradient_at(at, at->count + k, q));
    }
    for (int k = 0; solid->has_assumed_strain && k < 3; k++) {
        const int i = (k + 1) % 3, j = (k + 2) % 3;
        const fs_vector3 a = normals[i], t = fs_unit(fs_cross(a, normals[j])), b = fs_cross(t, a),
                         pairs[5][2] = {{a, a}, {b, b}, {a, b}, {a, t}, {b, t}};
        for (int m = 0; m < 5; m++, count++)
            for (int q = 0; q < FS_MAX_CORNERS; q++)
                modes[count][q] =
                    fs_symmetric_dyad(fs_scale(3 * FS_AT_POINT(at->table->coordinates[i], q) *
                                                   FS_AT_POINT(at->table->coordinates[j], q),
                                               pairs[m][0]),
                                      pairs[m][1]);
    }
    return count;
}

static int point_count(const fs_nonlinear_element *deformed)
{
    return deformed->solid.at.table->count;
}

FS_SPECIALISED double volume_at(const fs_nonlinear_element *deformed, int point)
{
    return FS_AT_POINT(deformed->solid.at.volumes, point);
}

// With the modes held.
FS_SPECIALISED void apply_moduli(const fs_nonlinear_element *deformed, const fs_strain strains[],
                                 fs_stress stresses[])
{
    const int count = point_count(deformed);
    for (int q = 0; q < count; q++) {
        const fs_strain engineering = fs_scale_shear(2, strains[q]);
        fs_stress sum = {0};
        FS_UNROLL
        for (int k = 0; k < FS_STRESS_COMPONENTS; k++)
            fs_stress_accumulate(&sum, engineering.values[k],
                                 (const fs_stress *)deformed->moduli[q][k]);
        stresses[q] = sum;
    }
    for (int p = 0; p < deformed->solid.pressure_count; p++) {
        const fs_four *function = deformed->solid.pressures[p];
        double amplitude = 0;
        for (int q = 0; q < count; q++)
            amplitude += volume_at(deformed, q) * FS_AT_POINT(function, q) *
                         deformed->dilatation_rates[q] *
                         (strains[q].values[0] + strains[q].values[1] + strains[q].values[2]);
        for (int k = 0; k < 3 * count; k++)
            stresses[k / 3].values[k % 3] += deformed->projected_lambda * amplitude *
                                             FS_AT_POINT(function, k / 3) *
                                             deformed->dilatation_rates[k / 3];
    }
}

// Turns stresses into what does work on the strains' components, point after point.
FS_SPECIALISED void weigh(const fs_nonlinear_element *deformed, const fs_stress stresses[],
                          fs_stress weighted[])
{
    for (int q = 0; q < point_count(deformed); q++)
        for (int k = 0; k < FS_STRESS_COMPONENTS; k++)
            weighted[q].values[k] =
                (k < 3 ? 1 : 2) * volume_at(deformed, q) * stresses[q].values[k];
}

FS_SPECIALISED double work_on(int count, const fs_stress weighted[], const fs_strain strains[])
{
    const double *a = (const double *)weighted, *b = (const double *)strains;
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int k = 0; k < FS_STRESS_COMPONENTS * count; k++)
        sum += a[k] * b[k];
    return sum;
}

// Cholesky's factor, with the inverses on its diagonal.
FS_SIMD_CLONES bool fs_factor_modes(fs_nonlinear_element *deformed)
{
    double(*factor)[FS_MAX_STRAIN_MODES] = deformed->mode_factor;
    for (int i = 0; i < deformed->mode_count; i++) {
        fs_stress stresses[FS_MAX_RULE_POINTS];
        apply_moduli(deformed, deformed->modes[i], stresses);
        weigh(deformed, stresses, stresses);
        for (int j = 0; j <= i; j++) {
            double rest = work_on(FS_MAX_CORNERS, stresses, deformed->modes[j]) +
                          (i == j ? deformed->mode_spring : 0);
            for (int k = 0; k < j; k++)
                rest -= factor[i][k] * factor[j][k];
            if (i == j && !(rest > 0))
                return false;
            factor[i][j] = i == j ? 1 / sqrt(rest) : rest * factor[j][j];
        }
    }
    return true;
}

// The inverse of the factor, times the work of weighted stresses on the modes and `added`.
FS_SPECIALISED void substitute_forwards(const fs_nonlinear_element *deformed,
                                        const fs_stress weighted[], const double added[],
                                        double halfway[])
{
    for (int i = 0; i < deformed->mode_count; i++) {
        double rest = work_on(FS_MAX_CORNERS, weighted, deformed->modes[i]) +
                      (added ? deformed->mode_spring * added[i] : 0);
        for (int k = 0; k < i; k++)
            rest -= deformed->mode_factor[i][k] * halfway[k];
        halfway[i] = rest * deformed->mode_factor[i][i];
    }
}

FS_SIMD_CLONES double fs_balance_modes(const fs_nonlinear_element *deformed,
                                       const fs_stress stresses[], const double present[],
                                       double amplitudes[])
{
    fs_stress weighted[FS_MAX_RULE_POINTS];
    weigh(deformed, stresses, weighted);
    substitute_forwards(deformed, weighted, present, amplitudes);
    double energy = 0;
    for (int i = deformed->mode_count - 1; i >= 0; i--) {
        energy += amplitudes[i] * amplitudes[i];
        double rest = -amplitudes[i];
        for (int k = i + 1; k < deformed->mode_count; k++)
            rest -= deformed->mode_factor[k][i] * amplitudes[k];
        amplitudes[i] = rest * deformed->mode_factor[i][i];
    }
    return energy;
}

FS_SIMD_CLONES void fs_apply_tangent(const fs_nonlinear_element *deformed, fs_strain strains[],
                                     fs_stress stresses[])
{
    apply_moduli(deformed, strains, stresses);
    if (deformed->mode_count == 0)
        return;
    double amplitudes[FS_MAX_STRAIN_MODES];
    fs_balance_modes(deformed, stresses, NULL, amplitudes);
    for (int m = 0; m < deformed->mode_count; m++)
        for (int q = 0; q < FS_MAX_CORNERS; q++)
            fs_stress_accumulate(&strains[q], amplitudes[m], &deformed->modes[m][q]);
    apply_moduli(deformed, strains, stresses);
}

void fs_disturb_element(const fs_nonlinear_element *deformed, const fs_vector3 displacements[],
                        fs_strain strains[], fs_stress stresses[])
{
    const fs_gauss_gradients *at = &deformed->solid.at;
    for (int q = 0; q < point_count(deformed); q++)
        for (int a = 1; a < at->count; a++) {
            const fs_strain part = fs_symmetric_dyad(displacements[a], fs_gradient_at(at, a, q));
            fs_stress_accumulate(&strains[q], 1, &part);
        }
    fs_apply_tangent(deformed, strains, stresses);
}

// The amplitude is the sum of r . u over the nodes. Under large displacement it takes F'u, with the
// mean deformation gradient F, and so does not change as the element turns.
double fs_hourglass_slopes(const fs_nonlinear_element *deformed, int mode, fs_vector3 slopes[])
{
    const int count = deformed->solid.at.count;
    const fs_vector3 *r = deformed->solid.hourglass.factors[mode],
                     *u = deformed->state.displacements, *g = deformed->mean_gradients;
    double amplitude = 0;
    for (int a = 0; a < count; a++) {
        fs_vector3 turned = r[a], swung = {0};
        for (int b = 1; deformed->is_large && b < count; b++) {
            turned = fs_add_scaled(turned, fs_dot(g[b], r[a]), u[b]);
            swung = fs_add_scaled(swung, fs_dot(g[a], r[b]), u[b]);
        }
        amplitude += fs_dot(turned, u[a]);
        slopes[a] = fs_add(turned, swung);
    }
    return amplitude;
}

bool fs_needs_dense_tangent(const fs_model *model, const fs_element_type *type, fs_index element)
{
    return fs_has_incompatible_modes(type) ||
           (fs_hourglass_mode_count(type) > 0 && fs_needs_hourglass_control(model, element));
}

static double *entry_of(double triangle[], int row, int column)
{
    return &triangle[(row - 3) * (row - 2) / 2 + column - 3];
}

// The same number for each of the three directions, between two nodes.
static void add_alike(double triangle[], int a, int b, double stiffness)
{
    for (int i = 0; i < 3; i++)
        *entry_of(triangle, 3 * a + i, 3 * b + i) += stiffness;
}

static void add_stress_stiffness(const fs_nonlinear_element *deformed, double triangle[])
{
    const fs_gauss_gradients *at = &deformed->solid.at;
    for (int q = 0; q < point_count(deformed); q++)
        for (int a = 1; a < at->count; a++) {
            const fs_vector3 traction =
                fs_scale(volume_at(deformed, q),
                         fs_traction(&deformed->state.stresses[q], fs_gradient_at(at, a, q)));
            for (int b = 1; b <= a; b++)
                add_alike(triangle, a, b, fs_dot(traction, fs_gradient_at(at, b, q)));
        }
}

static void add_hourglass_stiffness(const fs_nonlinear_element *deformed, double triangle[])
{
    const int count = deformed->solid.at.count;
    for (int mode = 0; mode < deformed->solid.hourglass.count; mode++) {
        fs_vector3 slopes[FS_MAX_NODES_PER_ELEMENT];
        const double amplitude = fs_hourglass_slopes(deformed, mode, slopes),
                     *flat = (const double *)slopes;
        const fs_vector3 *r = deformed->solid.hourglass.factors[mode],
                         *g = deformed->mean_gradients;
        for (int i = 3; i < 3 * count; i++)
            for (int j = 3; j <= i; j++)
                *entry_of(triangle, i, j) += flat[i] * flat[j];
        for (int a = 1; deformed->is_large && a < count; a++)
            for (int b = 1; b <= a; b++)
                add_alike(triangle, a, b, amplitude * (fs_dot(g[a], r[b]) + fs_dot(g[b], r[a])));
    }
}

FS_SIMD_CLONES void fs_dense_tangent(const fs_nonlinear_element *deformed, double triangle[])
{
    const fs_gauss_gradients *at = &deformed->solid.at;
    const int count = point_count(deformed);
    fs_strain strains[MOST_UNKNOWNS][FS_MAX_RULE_POINTS];
    double halfway[MOST_UNKNOWNS][FS_MAX_STRAIN_MODES];
    for (int i = 3; i < 3 * at->count; i++) {
        fs_stress stresses[FS_MAX_RULE_POINTS];
        for (int q = 0; q < count; q++)
            strains[i][q] = fs_symmetric_dyad(fs_axis(i % 3), fs_gradient_at(at, i / 3, q));
        apply_moduli(deformed, strains[i], stresses);
        weigh(deformed, stresses, stresses);
        substitute_forwards(deformed, stresses, NULL, halfway[i]);
        for (int j = 3; j <= i; j++) {
            double stiffness = work_on(count, stresses, strains[j]);
            for (int m = 0; m < deformed->mode_count; m++)
                stiffness -= halfway[i][m] * halfway[j][m];
            *entry_of(triangle, i, j) = stiffness;
        }
    }
    if (deformed->is_large)
        add_stress_stiffness(deformed, triangle);
    add_hourglass_stiffness(deformed, triangle);
}
