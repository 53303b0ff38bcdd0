#include "solver/fem/tangent_term.h"

#include "solver/fem/element_tangent.h"
#include "solver/fem/term_data.h"
#include "solver/material/logarithm.h"

#include <string.h>

#define FORMS (~0)
#define WIDTH 3
#define POINTS (shape->points)
#define PRESSURES (shape->pressures)

// Elements are evaluated in chunks, and their forces are added a round of chunks at a time.
enum { CHUNK = 8 * FS_BATCH, CHUNKS_IN_ROUND = 256 };

static int small_form(const fs_model *model, const fs_element_type *type, fs_index element)
{
    if (fs_needs_dense_tangent(model, type, element))
        return FS_FACTORED | FS_DENSE;
    const bool projects =
        fs_projects_pressure(&model->materials[model->element_materials[element]]);
    return FS_ANISOTROPIC | FS_TURNING | (model->mesh->curved[element] ? FS_CURVED : 0) |
           (projects && type->id != FS_TET4 ? FS_PROJECTED : 0);
}

static int large_form(const fs_model *model, const fs_element_type *type, fs_index element)
{
    return small_form(model, type, element) | FS_CURVED | FS_STRESSED;
}

FS_SIMD_CLONES void fs_store_tangent_points(const fs_nonlinear_element *deformed,
                                            const fs_element_type *type, int form, double scale,
                                            double *data)
{
    const fs_kernel_shape *shape = fs_kernel_shape_of(type, 3);
    const fs_gauss_gradients *at = &deformed->solid.at;
    const double mu = fs_lame_mu(deformed->solid.materials[0]), compliance = 1 / mu;
    data[0] = compliance * fs_lame_lambda(deformed->solid.materials[0]);
    for (int q = 0; q < POINTS; q++) {
        const double volume = FS_AT_POINT(at->volumes, q),
                     root =
                         sqrt(scale * mu * volume / (POINTS * FS_AT_POINT(at->table->weights, q)));
        double *numbers = data + (size_t)GRADIENTS_AT(q) * FS_BATCH;
        FS_UNROLL
        for (size_t k = 0; k < 9; k++)
            numbers[k * FS_BATCH] = root * at->inverse[q / FS_GROUP][k / 3][k % 3][q % FS_GROUP];
        for (int p = 0; HAS(FS_PROJECTED) && p < PRESSURES; p++)
            data[(size_t)(PRESSURES_AT(q) + p) * FS_BATCH] =
                p < deformed->solid.pressure_count
                    ? sqrt(deformed->projected_lambda * compliance * shape->weights[q] * volume) *
                          deformed->dilatation_rates[q] *
                          FS_AT_POINT(deformed->solid.pressures[p], q)
                    : 0;
        numbers = data + (size_t)MODULI_AT(q) * FS_BATCH;
        FS_UNROLL
        for (size_t k = 0; k < 36; k++)
            if (HAS(FS_ANISOTROPIC) && k % 6 <= k / 6)
                numbers[SYMMETRIC(k / 6, k % 6) * FS_BATCH] =
                    compliance * deformed->moduli[q][k / 6][k % 6];
        for (size_t k = 0; HAS(FS_STRESSED) && k < FS_STRESS_COMPONENTS; k++)
            numbers[(STRESS_OFFSET + k) * FS_BATCH] =
                compliance * deformed->state.stresses[q].values[k];
    }
}

static void store_dense(const fs_nonlinear_element *deformed, double scale, double *data)
{
    double triangle[DENSE_COUNT(FS_MAX_NODES_PER_ELEMENT)];
    fs_dense_tangent(deformed, triangle);
    for (size_t k = 0; k < (size_t)DENSE_COUNT(deformed->solid.at.count); k++)
        data[k * FS_BATCH] = scale * triangle[k];
}

static void store_tangent(const fs_terms *terms, fs_index element,
                          const fs_nonlinear_element *deformed)
{
    for (const fs_element_term *term = terms->terms; term < terms->terms + terms->count; term++) {
        const fs_index index = element - term->block.first;
        if (index < 0 || index >= term->block.count)
            continue;
        const fs_index *start = term->elements.data_start + index / FS_BATCH;
        double *data =
            (double *)term->elements.data + (size_t)start[0] * FS_BATCH + index % FS_BATCH;
        const fs_kernel_shape *shape = fs_kernel_shape_of(term->block.type, 3);
        const int count = start[1] - start[0], varying = FS_ANISOTROPIC | FS_TURNING,
                  form = FS_FORM_OF(shape, data, count) | varying;
        if (HAS(FS_DENSE)) {
            store_dense(deformed, term->scale, data);
            return;
        }
        fs_store_tangent_points(deformed, term->block.type, form, term->scale, data);
        const bool is_plain = deformed->is_hookean && !HAS(FS_PROJECTED | FS_STRESSED);
        data[(size_t)(count - 1) * FS_BATCH] = is_plain ? form - varying : form;
    }
}

// Where nothing flows, a batch takes the kernel of linear elasticity, which reads far less. The
// processor takes a batch's form from its first lane.
static void unite_forms(const fs_element_term *term)
{
#pragma omp parallel for if (term->block.count > 16 * CHUNK)
    for (fs_index first = 0; first < term->block.count; first += FS_BATCH) {
        double *forms = (double *)term->elements.data +
                        (size_t)(term->elements.data_start[first / FS_BATCH + 1] - 1) * FS_BATCH;
        for (int lane = 1; lane < FS_MIN(FS_BATCH, term->block.count - first); lane++)
            forms[0] = FS_MAX(forms[0], forms[lane]);
    }
}

// The principal stresses are found as those of a small strain.
static void keep_tension(fs_nonlinear_element *deformed)
{
    for (int q = 0; q < deformed->solid.at.table->count; q++) {
        fs_stress *stress = &deformed->state.stresses[q], small = {0};
        const double scale = 4 * sqrt(fs_contract(stress, stress));
        fs_principal_strains principal;
        fs_stress_accumulate(&small, scale > 0 ? 1 / scale : 0, stress);
        fs_find_principal_strains(&small, &principal);
        *stress = (fs_stress){0};
        for (int k = 0; k < 3; k++) {
            const fs_stress along = fs_symmetric_dyad(principal.axes[k], principal.axes[k]);
            fs_stress_accumulate(stress, scale * fmax(principal.green[k], 0), &along);
        }
    }
}

static void add_sums(fs_solid_sums *sum, const fs_solid_sums *term)
{
    sum->energy += term->energy;
    sum->mismatch_energy += term->mismatch_energy;
    sum->most_strain_error = FS_MAX(sum->most_strain_error, term->most_strain_error);
    sum->stress_work += term->stress_work;
    sum->error_energy += term->error_energy;
    sum->dissipation += term->dissipation;
    sum->strained_dissipation += term->strained_dissipation;
    sum->hardening_dissipation += term->hardening_dissipation;
    sum->most_plastic_strain = FS_MAX(sum->most_plastic_strain, term->most_plastic_strain);
}

// The forces of the round's elements, and then those of their mismatch.
typedef struct {
    const fs_trial *trial;
    const fs_solid_pass *pass;
    fs_index first, count;
    size_t stride;
    fs_vector3 *forces[2];
} round_job;

// Returns the first unsound element, or -1.
static fs_index evaluate_chunk(const round_job *job, fs_index chunk, fs_solid_sums *sums)
{
    fs_nonlinear_element deformed;
    *sums = (fs_solid_sums){0};
    for (fs_index i = chunk * CHUNK; i < FS_MIN((chunk + 1) * CHUNK, job->count); i++) {
        if (!fs_deform_element(job->trial, job->first + i, &deformed))
            return job->first + i;
        add_sums(sums, &deformed.sums);
        if (job->forces[0])
            fs_deformed_forces(&deformed, job->forces[0] + job->stride * i,
                               job->forces[1] ? job->forces[1] + job->stride * i : NULL);
        if (job->pass->tangent && job->trial->step->load_case.deformation->drops_compression)
            keep_tension(&deformed);
        if (job->pass->tangent)
            store_tangent(job->pass->tangent, job->first + i, &deformed);
    }
    return -1;
}

static void add_forces(const round_job *job, const fs_vector3 own[], fs_vector3 forces[])
{
    const fs_mesh *mesh = job->trial->step->model->mesh;
    for (fs_index element = job->first; element < job->first + job->count;
         element++, own += job->stride) {
        const fs_index *nodes = fs_element_nodes(mesh, element);
        for (int a = fs_element_type_of(mesh, element)->node_count; a-- > 0;)
            forces[nodes[a]] = fs_add(forces[nodes[a]], own[a]);
    }
}

fs_status fs_evaluate_solid(const fs_trial *trial, fs_solid_pass *pass, fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_model *model = trial->step->model;
    const fs_index count = model->mesh->element_count,
                   most = FS_MIN(count, CHUNK * CHUNKS_IN_ROUND);
    round_job job = {trial, pass, .stride = (size_t)model->mesh->nodes_per_element};
    fs_vector3 *totals[2] = {pass->forces, pass->mismatch_forces};
    for (int k = 0; k < 2 && totals[k]; k++) {
        job.forces[k] = FS_NEW(&scratch, fs_vector3, job.stride * most);
        memset(totals[k], 0, (size_t)fs_model_node_count(model) * sizeof(fs_vector3));
    }
    FS_CHECK_MEMORY(&scratch, error);
    pass->sums = (fs_solid_sums){0};
    pass->unsound = -1;
    for (; job.first < count && pass->unsound < 0; job.first += most) {
        job.count = FS_MIN(most, count - job.first);
        const fs_index chunks = (job.count + CHUNK - 1) / CHUNK;
        fs_solid_sums sums[CHUNKS_IN_ROUND];
        fs_index unsound[CHUNKS_IN_ROUND];
#pragma omp parallel for schedule(dynamic) if (chunks > 1)
        for (fs_index chunk = 0; chunk < chunks; chunk++)
            unsound[chunk] = evaluate_chunk(&job, chunk, &sums[chunk]);
        for (fs_index chunk = 0; chunk < chunks; chunk++) {
            add_sums(&pass->sums, &sums[chunk]);
            pass->unsound = pass->unsound < 0 ? unsound[chunk] : pass->unsound;
        }
#pragma omp parallel for num_threads(2) if (chunks > 8 && totals[1])
        for (int k = 0; k < 2; k++)
            if (job.forces[k])
                add_forces(&job, job.forces[k], totals[k]);
    }
    for (int t = 0; pass->tangent && t < pass->tangent->count; t++)
        unite_forms(&pass->tangent->terms[t]);
    return FS_OK;
}

fs_status fs_tangent_terms(fs_pool *pool, const fs_step *step, fs_element_run run, fs_terms *terms,
                           fs_error *error)
{
    const bool is_large = step->base->load_case.deformation->is_large;
    FS_TRY(fs_make_solid_terms(pool, step, run, is_large ? large_form : small_form, NULL, terms,
                               error));
    for (int t = 0; t < terms->count; t++)
        terms->terms[t].varies = true;
    const fs_trial trial = fs_trial_at(step->base);
    fs_solid_pass pass = {.tangent = terms};
    FS_TRY(fs_evaluate_solid(&trial, &pass, error));
    return pass.unsound < 0 ? FS_OK : FS_FAIL(error, FS_NO_ANSWER, "an element is inside out");
}
