#include "solver/fem/nonlinear_element.h"

#include "solver/fem/element_tangent.h"
#include "solver/fem/initial_strain.h"
#include "solver/material/logarithm.h"

#include <string.h>

// Metal that flows freely would leave some modes without stiffness. Each gets this share of mu.
static const double MODE_SPRING = 1e-7;
// A removed element keeps this share of its stiffness in the tangent, to carry its nodes along.
static const double REMOVED_STIFFNESS = 1e-7;
// The modes are in balance once the energy left to gain is this share of the element's.
static const double BALANCED = 1e-22, BALANCED_TO_ROUNDING = 1e-14;
enum { MOST_MODE_STEPS = 100, MOST_MODE_SEARCHES = 50 };

// A point's internal values under large displacement.
typedef struct {
    fs_strain mismatch;
    double volume, first_volume; // logarithms, as the law took them: now and before the increment
} point_values;
enum { POINT_VALUES = sizeof(point_values) / sizeof(double) };

typedef double six_by_six[FS_STRESS_COMPONENTS][FS_STRESS_COMPONENTS];

void fs_size_deformation(const fs_model *model, fs_deformation *deformation)
{
    size_t points = 0, history = 0, modes = 0;
    for (const fs_element_block *block = model->mesh->blocks;
         block < model->mesh->blocks + model->mesh->block_count; block++) {
        points = FS_MAX(points, (size_t)fs_gauss_table_of(block->type)->count);
        modes = fs_has_incompatible_modes(block->type) ? FS_MAX_STRAIN_MODES : modes;
    }
    for (int m = 0; m < model->material_count; m++)
        history = FS_MAX(history, (size_t)fs_history_size(model->materials[m].law));
    deformation->history_width =
        points * (history + (deformation->has_removals ? FS_STRESS_COMPONENTS : 0));
    deformation->internal_width = modes + (deformation->is_large ? points * POINT_VALUES : 0);
}

// What one evaluation knows of an element, beside what it leaves.
typedef struct {
    const fs_trial *trial;
    const fs_deformation *deformation;
    fs_index element;
    int count;
    fs_strained_point points[FS_MAX_RULE_POINTS];
    fs_strain compatible[FS_MAX_RULE_POINTS];   // less the mismatch
    fs_strain step_squares[FS_MAX_RULE_POINTS]; // of the direction's gradient
    point_values values[FS_MAX_RULE_POINTS];
    fs_vector3 inverse_rows[FS_MAX_RULE_POINTS][3]; // of the deformation gradient
} evaluation;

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
FS_SPECIALISED bool deform_group(evaluation *job, int group, fs_four f[3][3],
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

static const point_values *last_values(const evaluation *job, int q)
{
    const fs_deformation *deformation = job->deformation;
    return (const point_values *)(deformation->internal +
                                  deformation->internal_width * (size_t)job->element) +
           q;
}

// The chord of the last increment is off the tangent by a further share of its square.
FS_SPECIALISED void take_mismatch(evaluation *job, int q, bool has_direction)
{
    const fs_trial *trial = job->trial;
    const double s = has_direction ? trial->length : 0;
    job->values[q] = (point_values){0};
    fs_strain *mismatch = &job->values[q].mismatch;
    fs_stress_accumulate(mismatch, trial->is_extrapolated ? 1 : 1 - s,
                         &last_values(job, q)->mismatch);
    if (has_direction)
        fs_stress_accumulate(mismatch, s * (s + trial->is_extrapolated), &job->step_squares[q]);
    fs_stress_accumulate(&job->compatible[q], -1, mismatch);
}

// Gives the law the volume that the step foresaw, from the true strain `before` it, or NULL. A
// projected pressure sees volumes on the true shape.
static void foresee_volume(evaluation *job, int q, const fs_strain *before, bool is_projected)
{
    const fs_trial *trial = job->trial;
    const point_values *last = last_values(job, q);
    point_values *own = &job->values[q];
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

FS_SPECIALISED bool find_strains(evaluation *job, fs_nonlinear_element *deformed)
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
               job->values, (size_t)job->count * sizeof(point_values));
    return true;
}

// The place of the points' stress-free strains in the history.
static size_t offsets_at(const evaluation *job)
{
    return job->deformation->history_width * ((size_t)job->element + 1) -
           (size_t)job->count * FS_STRESS_COMPONENTS;
}

FS_SPECIALISED void describe_points(evaluation *job, const fs_nonlinear_element *deformed)
{
    const fs_trial *trial = job->trial;
    const fs_load_case *loads = &trial->step->load_case;
    const fs_mesh *mesh = trial->step->model->mesh;
    const fs_material *material = deformed->solid.materials[0];
    const size_t size = (size_t)fs_history_size(material->law),
                 heated = (size_t)fs_most_gauss_points(mesh) * (size_t)job->element;
    const int last = fs_element_type_of(mesh, job->element)->gauss.count - 1;
    for (int q = 0; q < job->count; q++) {
        const size_t place = job->deformation->history_width * (size_t)job->element + q * size,
                     point = heated + FS_MIN(q, last);
        job->points[q] = (fs_strained_point){
            .is_large = deformed->is_large,
            loads->temperatures ? loads->temperatures[point] : material->reference_temperature,
            loads->temperature_rises ? loads->temperature_rises[point] : 0,
            job->deformation->history + place,
            trial->next_history ? trial->next_history + place : NULL,
            trial->is_subdivided,
            deformed->projected_lambda};
    }
}

// An element that is removed forgets its history, and will come back free of stress.
static void keep_stress_free(evaluation *job, bool is_removed, const fs_material *material)
{
    const fs_deformation *deformation = job->deformation;
    double *next = job->trial->next_history;
    if (next && is_removed)
        memset(next + deformation->history_width * (size_t)job->element, 0,
               deformation->history_width * sizeof *next);
    const fs_strain per_degree = fs_thermal_strain(material);
    for (int q = 0; q < job->count; q++) {
        fs_strain offset = ((const fs_strain *)(deformation->history + offsets_at(job)))[q];
        if (is_removed) {
            offset = job->compatible[q];
            fs_stress_accumulate(&offset, -job->points[q].temperature_rise, &per_degree);
        }
        fs_stress_accumulate(&job->compatible[q], -1, &offset);
        if (next)
            ((fs_strain *)(next + offsets_at(job)))[q] = offset;
    }
}

static bool project_dilatation(evaluation *job, const fs_solid_element *solid)
{
    double own[FS_MAX_RULE_POINTS];
    for (int q = 0; q < job->count; q++) {
        own[q] = fs_dilatation(solid->materials[0], &job->points[q]);
        job->points[q].projected_dilatation = 0;
    }
    for (int p = 0; p < solid->pressure_count; p++) {
        double amplitude = 0;
        for (int q = 0; q < job->count; q++)
            amplitude +=
                FS_AT_POINT(solid->at.volumes, q) * FS_AT_POINT(solid->pressures[p], q) * own[q];
        for (int q = 0; q < job->count; q++)
            job->points[q].projected_dilatation += amplitude * FS_AT_POINT(solid->pressures[p], q);
    }
    return isfinite(job->points[0].projected_dilatation);
}

FS_SPECIALISED void push_forward(const fs_vector3 deformed_axes[3], fs_response *response)
{
    fs_vector3 axes[3];
    FS_UNROLL
    for (int k = 0; k < 3; k++) {
        const fs_vector3 n = response->has_own_axes ? response->axes[k] : fs_axis(k);
        axes[k] =
            fs_add_scaled(fs_add_scaled(fs_scale(n.x, deformed_axes[0]), n.y, deformed_axes[1]),
                          n.z, deformed_axes[2]);
    }
    six_by_six matrix;
    fs_stress_transformation(axes, matrix);
    response->stress = fs_map_tensor((const double(*)[6])matrix, &response->stress);
    fs_transform_moduli((const double(*)[6])matrix, response->moduli);
}

static void add_flow(const fs_material *material, const fs_strained_point *point, double volume,
                     const fs_response *response, fs_solid_sums *sums)
{
    const double strain = point->history[FS_ACCUMULATED_AT] + response->flow;
    sums->most_plastic_strain = fmax(sums->most_plastic_strain, strain);
    if (response->flow == 0)
        return;
    const double work = volume * response->flow * sqrt(fs_squared_von_mises(&response->stress, 1));
    sums->dissipation += work;
    sums->most_strain_error =
        fmax(sums->most_strain_error, response->flow_error / (3 * fs_lame_mu(material)));
    sums->strained_dissipation += work * strain;
    sums->hardening_dissipation += strain < material->law->hardening.level_from ? work : 0;
    sums->error_energy +=
        volume * response->flow_error * response->flow_error / (3 * fs_lame_mu(material));
}

FS_SIMD_CLONES static bool apply_laws(evaluation *job, fs_nonlinear_element *deformed)
{
    const fs_solid_element *solid = &deformed->solid;
    deformed->sums = (fs_solid_sums){0};
    deformed->is_hookean = !deformed->is_large && solid->pressure_count == 0 &&
                           !fs_depends_on_temperature(solid->materials[0]->law);
    for (int q = 0; q < job->count; q++)
        job->points[q].strain = deformed->strains[q];
    if (solid->pressure_count > 0 && !project_dilatation(job, solid))
        return false;
    for (int q = 0; q < job->count; q++) {
        const fs_material *material = fs_solid_material(solid, q);
        const double volume = FS_AT_POINT(solid->at.volumes, q);
        fs_response response;
        if (!fs_respond(material, &job->points[q], &response))
            return false;
        if (deformed->is_large)
            push_forward(deformed->deformed_axes[q], &response);
        deformed->state.stresses[q] = response.stress;
        memcpy(deformed->moduli[q], response.moduli, sizeof response.moduli);
        if (solid->pressure_count > 0)
            deformed->dilatation_rates[q] = response.dilatation_rate;
        deformed->sums.energy += volume * response.energy;
        deformed->is_hookean &= response.is_isotropic;
        if (fs_is_plastic(material->law))
            add_flow(material, &job->points[q], volume, &response, &deformed->sums);
    }
    return true;
}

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

static bool strain_modes(evaluation *job, const fs_strain modes[][FS_MAX_CORNERS],
                         const double amplitudes[], fs_nonlinear_element *deformed)
{
    memcpy(deformed->strains, job->compatible, FS_MAX_CORNERS * sizeof(fs_strain));
    for (int k = 0; k < deformed->mode_count * FS_MAX_CORNERS; k++)
        fs_stress_accumulate(&deformed->strains[k % FS_MAX_CORNERS], amplitudes[k / FS_MAX_CORNERS],
                             &modes[k / FS_MAX_CORNERS][k % FS_MAX_CORNERS]);
    return apply_laws(job, deformed);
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
static bool search_modes(evaluation *job, const fs_strain modes[][FS_MAX_CORNERS],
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
static bool balance_modes(evaluation *job, const fs_strain modes[][FS_MAX_CORNERS],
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

static bool relax_modes(evaluation *job, const fs_strain modes[][FS_MAX_CORNERS],
                        fs_nonlinear_element *deformed)
{
    for (int q = 0; q < FS_MAX_CORNERS; q++) {
        six_by_six matrix;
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

// A strain of the undeformed shape, as one of the deformed: the sum of e_ij f_i f_j'.
FS_SPECIALISED fs_strain push_strain(const fs_vector3 inverse_rows[3], const fs_strain *strain)
{
    fs_strain pushed = {0};
    FS_UNROLL
    for (int i = 0; i < 3; i++) {
        fs_vector3 sum = {0};
        FS_UNROLL
        for (int j = 0; j < 3; j++)
            sum = fs_add_scaled(sum, strain->values[FS_VOIGT[i][j]], inverse_rows[j]);
        const fs_strain part = fs_symmetric_dyad(inverse_rows[i], sum);
        fs_stress_accumulate(&pushed, 1, &part);
    }
    return pushed;
}

FS_SPECIALISED void apply_mismatch(const evaluation *job, fs_nonlinear_element *deformed)
{
    fs_strain mismatches[FS_MAX_RULE_POINTS];
    for (int q = 0; q < job->count; q++)
        mismatches[q] = push_strain(job->inverse_rows[q], &job->values[q].mismatch);
    fs_apply_tangent(deformed, mismatches, deformed->mismatch_stress);
    for (int q = 0; q < job->count; q++) {
        const double volume = FS_AT_POINT(deformed->solid.at.volumes, q);
        deformed->sums.mismatch_energy +=
            volume * fs_contract(&deformed->mismatch_stress[q], &mismatches[q]);
        if (!job->trial->direction)
            continue;
        const fs_strain square = push_strain(job->inverse_rows[q], &job->step_squares[q]);
        deformed->sums.stress_work +=
            2 * volume * fs_contract(&deformed->state.stresses[q], &square);
    }
}

static void leave_out(fs_nonlinear_element *deformed)
{
    const fs_moduli tangent = fs_whole_tangent(deformed->solid.materials[0]);
    deformed->sums = (fs_solid_sums){0};
    for (int q = 0; q < deformed->solid.at.table->count; q++) {
        deformed->state.stresses[q] = deformed->strains[q] = (fs_stress){0};
        for (int k = 0; k < 36; k++)
            deformed->moduli[q][k / 6][k % 6] =
                REMOVED_STIFFNESS * fs_modulus(&tangent, k / 6, k % 6);
    }
    deformed->is_hookean = false;
    deformed->mode_count = deformed->solid.hourglass.count = deformed->solid.pressure_count = 0;
}

static void find_mean_gradients(fs_nonlinear_element *deformed)
{
    const fs_gauss_gradients *at = &deformed->solid.at;
    const double volume = fs_gauss_volume(at);
    for (int a = 0; a < at->count; a++) {
        fs_vector3 mean = {0};
        for (int q = 0; q < at->table->count; q++)
            mean =
                fs_add_scaled(mean, FS_AT_POINT(at->volumes, q) / volume, fs_gradient_at(at, a, q));
        deformed->mean_gradients[a] = mean;
    }
}

FS_SIMD_CLONES bool fs_deform_element(const fs_trial *trial, fs_index element,
                                      fs_nonlinear_element *deformed)
{
    const fs_step *step = trial->step;
    fs_solid_element *solid = &deformed->solid;
    evaluation job;
    fs_open_solid_element(step->model, element, solid);
    job.trial = trial;
    job.deformation = step->load_case.deformation;
    job.element = element;
    job.count = solid->at.table->count;
    const bool is_removed = step->load_case.removed && step->load_case.removed[element];
    deformed->is_large = deformed->has_mismatch = job.deformation->is_large && !is_removed;
    if (solid->at.table->type->id == FS_TET4) // whose dilatation is its own projection
        solid->pressure_count = 0;
    deformed->projected_lambda =
        solid->pressure_count > 0 ? fs_tangent_of(solid->materials[0]).projected_lambda : 0;
    if (solid->hourglass.count > 0)
        find_mean_gradients(deformed);
    fs_strain modes[FS_MAX_STRAIN_MODES][FS_MAX_CORNERS];
    deformed->mode_count = solid->mode_count > 0 ? fs_find_strain_modes(solid, modes) : 0;

    fs_gather_displacements(step->model, job.deformation->displacements, step->load_case.bolts,
                            element, deformed->state.displacements);
    if (!find_strains(&job, deformed))
        return false;
    describe_points(&job, deformed);
    if (job.deformation->has_removals)
        keep_stress_free(&job, is_removed, solid->materials[0]);
    if (is_removed) {
        leave_out(deformed);
        return true;
    }
    memcpy(deformed->strains, job.compatible, (size_t)job.count * sizeof(fs_strain));
    if (!(deformed->mode_count > 0
              ? relax_modes(&job, (const fs_strain(*)[FS_MAX_CORNERS])modes, deformed)
              : apply_laws(&job, deformed)))
        return false;
    if (deformed->has_mismatch)
        apply_mismatch(&job, deformed);
    return true;
}

void fs_deformed_forces(const fs_nonlinear_element *deformed, fs_vector3 forces[],
                        fs_vector3 of_mismatch[])
{
    const fs_gauss_gradients *at = &deformed->solid.at;
    fs_integrate_stress(at, deformed->state.stresses, forces);
    for (int mode = 0; mode < deformed->solid.hourglass.count; mode++) {
        fs_vector3 slopes[FS_MAX_NODES_PER_ELEMENT];
        const double amplitude = fs_hourglass_slopes(deformed, mode, slopes);
        for (int a = 0; a < at->count; a++)
            forces[a] = fs_add_scaled(forces[a], amplitude, slopes[a]);
    }
    if (of_mismatch && deformed->has_mismatch)
        fs_integrate_stress(at, deformed->mismatch_stress, of_mismatch);
    else if (of_mismatch)
        memset(of_mismatch, 0, (size_t)at->count * sizeof *of_mismatch);
}

// R ln(U) R' with R = F inverse(U), for the stretch U of the law's strain.
fs_strain fs_reported_strain(const fs_nonlinear_element *deformed, int point)
{
    const fs_strain *green = &deformed->strains[point];
    fs_principal_strains principal;
    if (!deformed->is_large || fs_solid_material(&deformed->solid, point)->has_green_strain ||
        !fs_find_principal_strains(green, &principal))
        return *green;
    const fs_vector3 *f = deformed->deformed_axes[point];
    for (int k = 0; k < 3; k++) {
        const fs_vector3 n = principal.axes[k];
        principal.axes[k] =
            fs_unit(fs_add_scaled(fs_add_scaled(fs_scale(n.x, f[0]), n.y, f[1]), n.z, f[2]));
    }
    return fs_logarithmic_strain(&principal);
}
