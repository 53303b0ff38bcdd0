// The amplitudes of a hexahedron's incompatible modes, under any law.
#include "solver/fem/element_evaluation.h"
#include "solver/fem/element_tangent.h"

#include <string.h>

// Metal that flows freely would leave some modes without stiffness. Each gets this share of mu.
static const double MODE_SPRING = 1e-7;
// The modes are in balance once the energy left to gain is this share of the element's.
static const double BALANCED = 1e-22, BALANCED_TO_ROUNDING = 1e-14;
enum { MOST_MODE_STEPS = 100, MOST_MODE_SEARCHES = 50 };

// The work of the stress on a change of the modes' amplitudes, and that of their springs.
static double work_on_modes(const fs_nonlinear_element *deformed, const double amplitudes[],
                            const double change[])
{
    double work = 0;
    for (int m = 0; m < deformed->mode_count; m++) {
        double force = deformed->mode_spring * amplitudes[m];
        for (int q = 0; q < FS_MAX_CORNERS; q++)
            force += FS_AT_POINT(deformed->solid.at.volumes, q) *
                     fs_contract(&deformed->state.stresses[q], &deformed->modes[m][q]);
        work += force * change[m];
    }
    return work;
}

static bool strain_modes(fs_evaluation *job, const fs_strain modes[][FS_MAX_CORNERS],
                         const double amplitudes[], fs_nonlinear_element *deformed)
{
    memcpy(deformed->strains, job->compatible, FS_MAX_CORNERS * sizeof(fs_strain));
    for (int k = 0; k < deformed->mode_count * FS_MAX_CORNERS; k++)
        fs_stress_accumulate(&deformed->strains[k % FS_MAX_CORNERS], amplitudes[k / FS_MAX_CORNERS],
                             &modes[k / FS_MAX_CORNERS][k % FS_MAX_CORNERS]);
    return fs_apply_laws(job, deformed);
}

// Out of balance, a pressure can make the modes' stiffness indefinite. It is then raised.
static bool factor_modes(fs_nonlinear_element *deformed)
{
    const double spring = deformed->mode_spring, scale = fs_lame_mu(deformed->solid.materials[0]) *
                                                         fs_gauss_volume(&deformed->solid.at);
    bool is_definite = fs_factor_modes(deformed);
    for (int power = -2; !is_definite && power < 14; power++) {
        deformed->mode_spring = spring + ldexp(scale, power);
        is_definite = fs_factor_modes(deformed);
    }
    deformed->mode_spring = spring;
    return is_definite;
}

// Moves the amplitudes along a change, on which the stress did the work -gain. Where metal flows,
// the work stays level until a point unloads, and then rises in a line. The search must end on that
// line, for the next tangent to know of it.
static bool search_modes(fs_evaluation *job, const fs_strain modes[][FS_MAX_CORNERS],
                         const double change[], double gain, double amplitudes[],
                         fs_nonlinear_element *deformed)
{
    double at = 0, length = 1, lower = 0, upper = 1, upper_work = INFINITY;
    for (int search = 0; search < MOST_MODE_SEARCHES; search++) {
        for (int m = 0; m < deformed->mode_count; m++)
            amplitudes[m] += (length - at) * change[m];
        at = length;
        const double work = strain_modes(job, modes, amplitudes, deformed)
                                ? work_on_modes(deformed, amplitudes, change)
                                : INFINITY;
        const bool is_short = search > 0 && work < -gain / 2 && isfinite(upper_work);
        if (!is_short && work <= gain / 2 && factor_modes(deformed))
            return true;
        const double root = at - work * (upper - at) / (upper_work - work);
        *(is_short ? &lower : &upper) = at;
        upper_work = is_short ? upper_work : work > gain / 2 ? work : INFINITY;
        length = !is_short && root > lower && root < upper ? root : (lower + upper) / 2;
    }
    return false;
}

// Newton's method on the amplitudes.
static bool balance_modes(fs_evaluation *job, const fs_strain modes[][FS_MAX_CORNERS],
                          double amplitudes[], fs_nonlinear_element *deformed)
{
    if (!strain_modes(job, modes, amplitudes, deformed) || !factor_modes(deformed))
        return false;
    for (int step = 0; step < MOST_MODE_STEPS; step++) {
        double change[FS_MAX_STRAIN_MODES];
        const fs_strain *strain = deformed->strains;
        const double size = fabs(deformed->sums.energy) +
                            deformed->mode_spring * fs_contract(strain, strain),
                     gain =
                         fs_balance_modes(deformed, deformed->state.stresses, amplitudes, change);
        if (gain <= (step < 3 ? BALANCED : BALANCED_TO_ROUNDING) * size)
            return true;
        if (!search_modes(job, modes, change, gain, amplitudes, deformed))
            return gain <= BALANCED_TO_ROUNDING * size && factor_modes(deformed);
    }
    return false;
}

bool fs_relax_modes(fs_evaluation *job, const fs_strain modes[][FS_MAX_CORNERS],
                    fs_nonlinear_element *deformed)
{
    for (int q = 0; q < FS_MAX_CORNERS; q++) {
        double matrix[FS_STRESS_COMPONENTS][FS_STRESS_COMPONENTS];
        if (deformed->is_large)
            fs_stress_transformation(job->inverse_rows[q], matrix);
        for (int m = 0; m < deformed->mode_count; m++)
            deformed->modes[m][q] = deformed->is_large
                                        ? fs_map_tensor((const double(*)[6])matrix, &modes[m][q])
                                        : modes[m][q];
    }

    deformed->mode_spring = MODE_SPRING * fs_lame_mu(deformed->solid.materials[0]) *
                            fs_gauss_volume(&deformed->solid.at);
    const size_t first =
        job->deformation->internal_width * ((size_t)job->element + 1) - FS_MAX_STRAIN_MODES;
    double amplitudes[FS_MAX_STRAIN_MODES];
    memcpy(amplitudes, job->deformation->internal + first, sizeof amplitudes);
    if (!balance_modes(job, modes, amplitudes, deformed))
        return false;
    if (job->trial->next_internal)
        memcpy(job->trial->next_internal + first, amplitudes, sizeof amplitudes);
    return true;
}
