// The strains at an element's points, and their mismatch; see nonlinear_element.h.
#include "solver/fem/element_evaluation.h"
#include "solver/fem/initial_strain.h"

#include <string.h>

// h[i][j] = du_i / dx_j at a group's points.
FS_SPECIALISED void find_gradient(const fs_gauss_gradients *at, int group, const fs_vector3 u[],
                                  fs_four h[3][3])
{
    fs_clear_fours(9, (fs_four *)h);
    for (int a = 1; a < at->count; a++) {
        FS_UNROLL
        for (int k = 0; k < 9; k++)
            h[k / 3][k % 3] += fs_component(u[a], k / 3) * at->gradients[a][group][k % 3];
    }
}

// The strains linear * sym(h) + square * h'h / 2 of a group's points.
FS_SPECIALISED void set_strains(int count, int group, double linear, double square, fs_four h[3][3],
                                fs_strain strains[])
{
    fs_four components[FS_STRESS_COMPONENTS];
    FS_UNROLL
    for (int k = 0; k < FS_STRESS_COMPONENTS; k++) {
        const int i = k % 3, j = k < 3 ? i : (i + 1) % 3;
        components[k] =
            0.5 * (linear * (h[i][j] + h[j][i]) +
                   square * (h[0][i] * h[0][j] + h[1][i] * h[1][j] + h[2][i] * h[2][j]));
    }
    for (int q = group * FS_GROUP; q < FS_MIN((group + 1) * FS_GROUP, count); q++) {
        FS_UNROLL
        for (int k = 0; k < FS_STRESS_COMPONENTS; k++)
            strains[q].values[k] = components[k][q % FS_GROUP];
    }
}

FS_SPECIALISED void take_to_deformed(fs_four inverse[3][3], fs_four gradient[3])
{
    const fs_four x = gradient[0], y = gradient[1], z = gradient[2];
    FS_UNROLL
    for (int j = 0; j < 3; j++)
        gradient[j] = x * inverse[0][j] + y * inverse[1][j] + z * inverse[2][j];
}

// Turns h into the deformation gradient, and the group's gradients into those by the deformed
// positions.
FS_SPECIALISED bool deform_group(fs_evaluation *job, int group, fs_four f[3][3],
                                 fs_nonlinear_element *deformed)
{
    fs_four inverse[3][3];
    FS_UNROLL
    for (int i = 0; i < 3; i++)
        f[i][i] += 1;
    FS_UNROLL
    for (int k = 0; k < 9; k++) {
        const int i = k / 3, j = k % 3;
        inverse[i][j] = f[(j + 1) % 3][(i + 1) % 3] * f[(j + 2) % 3][(i + 2) % 3] -
                        f[(j + 1) % 3][(i + 2) % 3] * f[(j + 2) % 3][(i + 1) % 3];
    }
    const fs_four ratio =
                      f[0][0] * inverse[0][0] + f[0][1] * inverse[1][0] + f[0][2] * inverse[2][0],
                  reciprocal = 1 / ratio;
    FS_UNROLL
    for (int k = 0; k < 9; k++)
        inverse[k / 3][k % 3] *= reciprocal;
    bool is_sound = true;
    for (int q = group * FS_GROUP; q < FS_MIN((group + 1) * FS_GROUP, job->count); q++) {
        const int lane = q % FS_GROUP;
        is_sound &= (deformed->volume_ratios[q] = ratio[lane]) > 0;
        FS_UNROLL
        for (int i = 0; i < 3; i++) {
            deformed->deformed_axes[q][i] =
                (fs_vector3){f[0][i][lane], f[1][i][lane], f[2][i][lane]};
            job->inverse_rows[q][i] =
                (fs_vector3){inverse[i][0][lane], inverse[i][1][lane], inverse[i][2][lane]};
        }
    }
    fs_gauss_gradients *at = &deformed->solid.at;
    for (int a = 0; a < at->count; a++)
        take_to_deformed(inverse, at->gradients[a][group]);
    FS_UNROLL
    for (int k = 0; k < 3; k++)
        take_to_deformed(inverse, at->inverse[group][k]);
    return is_sound;
}

// The change that small strains make to the logarithm of the volume ratio, at a Green's strain.
static double volume_change(const fs_strain *green, const fs_strain *change)
{
    const double *e = green->values, x = 1 + 2 * e[0], y = 1 + 2 * e[1], z = 1 + 2 * e[2],
                 xy = 2 * e[3], yz = 2 * e[4], zx = 2 * e[5];
    const fs_strain cofactors = {{y * z - yz * yz, z * x - zx * zx, x * y - xy * xy,
                                  yz * zx - z * xy, zx * xy - x * yz, xy * yz - y * zx}};
    return fs_contract(&cofactors, change) /
           (x * cofactors.values[0] + xy * cofactors.values[3] + zx * cofactors.values[5]);
}

// Scales the stretches, to add so much to the logarithm of the volume.
static void add_volume(double logarithm, fs_strain *strain, fs_strain *mismatch)
{
    const double gain = expm1(2 * logarithm / 3);
    fs_strain change = {{gain / 2, gain / 2, gain / 2}};
    fs_stress_accumulate(&change, gain, strain);
    if (!isfinite(gain))
        return;
    fs_stress_accumulate(strain, 1, &change);
    fs_stress_accumulate(mismatch, -1, &change);
}

static const fs_point_values *last_values(const fs_evaluation *job, int q)
{
    const fs_deformation *deformation = job->deformation;
    return (const fs_point_values *)(deformation->internal +
                                     deformation->internal_width * (size_t)job->element) +
           q;
}

// The chord of the last increment is off the tangent by a further share of its square.
FS_SPECIALISED void take_mismatch(fs_evaluation *job, int q, bool has_direction)
{
    const fs_trial *trial = job->trial;
    const double s = has_direction ? trial->length : 0;
    job->values[q] = (fs_point_values){0};
    fs_strain *mismatch = &job->values[q].mismatch;
    fs_stress_accumulate(mismatch, trial->is_extrapolated ? 1 : 1 - s,
                         &last_values(job, q)->mismatch);
    if (has_direction)
        fs_stress_accumulate(mismatch, s * (s + trial->is_extrapolated), &job->step_squares[q]);
    fs_stress_accumulate(&job->compatible[q], -1, mismatch);
}

// Gives the law the volume that the step foresaw, from the true strain `before` it, or NULL. A
// projected pressure sees volumes on the true shape.
static void foresee_volume(fs_evaluation *job, int q, const fs_strain *before, bool is_projected)
{
    const fs_trial *trial = job->trial;
    const fs_point_values *last = last_values(job, q);
    fs_point_values *own = &job->values[q];
    const double volume = own->volume = fs_logarithmic_volume(&job->compatible[q]);
    own->first_volume = !trial->is_extrapolated ? last->first_volume
                        : before                ? last->volume
                                                : volume;
    if (!before)
        return;
    fs_strain taken = *before, change = job->compatible[q];
    fs_stress_accumulate(&taken, -1, &last->mismatch);
    fs_stress_accumulate(&change, -1, &taken);
    own->volume = last->volume + (trial->is_extrapolated
                                      ? trial->length * (last->volume - last->first_volume)
                                      : volume_change(is_projected ? before : &taken, &change));
    add_volume(own->volume - volume, &job->compatible[q], &own->mismatch);
}

FS_SIMD_CLONES bool fs_find_point_strains(fs_evaluation *job, fs_nonlinear_element *deformed)
{
    const fs_trial *trial = job->trial;
    const fs_gauss_gradients *at = &deformed->solid.at;
    const fs_material *material = deformed->solid.materials[0];
    const bool has_direction = deformed->is_large && trial->direction,
               keeps_volume = fs_is_rubber(material) || fs_is_plastic(material->law);
    fs_vector3 direction[FS_MAX_NODES_PER_ELEMENT];
    if (has_direction)
        fs_gather_displacements(trial->step->model, trial->direction, trial->bolt_direction,
                                job->element, direction);
    for (int g = 0; g < at->table->groups; g++) {
        fs_four h[3][3], step[3][3] = {0};
        if (has_direction) {
            find_gradient(at, g, direction, step);
            set_strains(job->count, g, 0, 1, step, job->step_squares);
        }
        find_gradient(at, g, deformed->state.displacements, h);
        set_strains(job->count, g, 1, job->deformation->is_large, h, job->compatible);
        if (!deformed->is_large)
            continue;
        fs_strain before[FS_MAX_RULE_POINTS];
        if (keeps_volume && has_direction) {
            FS_UNROLL
            for (int k = 0; k < 9; k++)
                step[k / 3][k % 3] = h[k / 3][k % 3] - trial->length * step[k / 3][k % 3];
            set_strains(job->count, g, 1, 1, step, before);
        }
        for (int q = g * FS_GROUP; q < FS_MIN((g + 1) * FS_GROUP, job->count); q++) {
            take_mismatch(job, q, has_direction);
            if (keeps_volume)
                foresee_volume(job, q, has_direction ? &before[q] : NULL,
                               deformed->solid.pressure_count > 0);
        }
        if (!deform_group(job, g, h, deformed))
            return false;
    }
    if (deformed->is_large && trial->next_internal)
        memcpy(trial->next_internal + job->deformation->internal_width * (size_t)job->element,
               job->values, (size_t)job->count * sizeof(fs_point_values));
    return true;
}
