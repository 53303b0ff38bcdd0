#include "solver/fem/nonlinear_element.h"

#include "solver/fem/element_evaluation.h"
#include "solver/fem/element_tangent.h"
#include "solver/fem/initial_strain.h"
#include "solver/material/logarithm.h"

#include <string.h>

// A removed element keeps this share of its stiffness in the tangent, to carry its nodes along.
static const double REMOVED_STIFFNESS = 1e-7;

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
    deformation->internal_width = modes + (deformation->is_large ? points * FS_POINT_VALUES : 0);
}

// The place of the points' stress-free strains in the history.
static size_t offsets_at(const fs_evaluation *job)
{
    return job->deformation->history_width * ((size_t)job->element + 1) -
           (size_t)job->count * FS_STRESS_COMPONENTS;
}

FS_SPECIALISED void describe_points(fs_evaluation *job, const fs_nonlinear_element *deformed)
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
static void keep_stress_free(fs_evaluation *job, bool is_removed, const fs_material *material)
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

static bool project_dilatation(fs_evaluation *job, const fs_solid_element *solid)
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

FS_SIMD_CLONES bool fs_apply_laws(fs_evaluation *job, fs_nonlinear_element *deformed)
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

FS_SPECIALISED void apply_mismatch(const fs_evaluation *job, fs_nonlinear_element *deformed)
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
    fs_evaluation job;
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
    if (!fs_find_point_strains(&job, deformed))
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
              ? fs_relax_modes(&job, (const fs_strain(*)[FS_MAX_CORNERS])modes, deformed)
              : fs_apply_laws(&job, deformed)))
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
