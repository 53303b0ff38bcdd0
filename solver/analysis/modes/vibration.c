// The eigensolver finds mu = 1 / (omega^2 + shift). The shift is 0 unless the model can move
// without strain. Then springs of shift * lumped mass hold it, and the correction makes that shift
// * M.
#include "base/numeric/host_vector.h"
#include "mesh/measure.h"
#include "solver/analysis/modes/band.h"
#include "solver/analysis/modes/questions.h"
#include "solver/analysis/modes/rim_search.h"
#include "solver/analysis/modes/shapes.h"
#include "solver/constraints/mechanism.h"
#include "solver/loads/masses.h"

enum { MOST_SHIFTS = 8 };

// The shift may be this many times the lowest elastic eigenvalue, which makes its error as much
// larger than that of mu.
static const double GREATEST_SHIFT_RATIO = 4;

typedef struct {
    fs_solver *solver;
    fs_pool *pool, *scratch;
    const fs_mode_request *request;
    fs_mass mass;
    fs_tangent *tangent;

    int rigid_count;
    double shift;
    fs_block_matrix lumped, springs; // the latter without the shift
    fs_step shifted;
    fs_pool shift_pool;
    fs_eigenpairs pairs;
} vibration;

static size_t unknowns_of(const vibration *v)
{
    return 3 * (size_t)fs_model_node_count(v->request->step->model);
}

static void multiply(void *context, const double *x, double *ax, double *cx)
{
    const vibration *v = context;
    fs_mass_multiply(&v->mass, x, ax);
    const bool is_preloaded = fs_tangent_has_preload(v->tangent);
    if (is_preloaded)
        fs_tangent_multiply(v->tangent, (fs_load_level){1}, x, cx, NULL);
    if (v->shift == 0)
        return;
    const size_t size = unknowns_of(v);
#pragma omp parallel for
    for (size_t i = 0; i < size; i++)
        cx[i] = (is_preloaded ? cx[i] : 0) +
                v->shift * (ax[i] - fs_block(&v->lumped, (fs_index)(i / 3))[0] * x[i]);
}

// Somewhat below the lowest elastic eigenvalue of a free beam, plate or block of this thickness.
static double first_shift(const fs_model *model)
{
    const fs_mesh *mesh = model->mesh;
    double surface = 0, compliance = 0; // the integral of 1 / E
    for (fs_index element = 0; element < mesh->element_count; element++) {
        compliance += fabs(fs_corner_volume(mesh, element)) /
                      model->materials[model->element_materials[element]].young;
        for (int side = 0; side < FS_MAX_SIDES; side++)
            if (mesh->neighbours[element][side] < 0)
                surface += fs_face_area(mesh, (fs_face){element, side});
    }
    const double diagonal = fs_length(fs_subtract(mesh->upper, mesh->lower));
    return 100 * (model->volume / compliance) * (model->volume / model->mass) *
           pow(model->volume / surface / diagonal / diagonal, 2);
}

// The solver's set-up borrows the springs.
static void drop_shift(vibration *v)
{
    if (v->shift > 0)
        fs_solver_release(v->solver);
    fs_pool_release(&v->shift_pool);
}

static fs_status set_shift(vibration *v, double shift, fs_error *error)
{
    const fs_step *step = v->request->step;
    drop_shift(v);
    v->shift = shift;
    v->shifted = *step;
    v->shifted.solver_tolerance /= 1 + GREATEST_SHIFT_RATIO;
    fs_block_matrix *springs = &v->shifted.springs;
    if (v->springs.values)
        return fs_block_matrix_add(&v->shift_pool, &v->springs, shift, &v->lumped, springs, error);
    *springs = v->lumped;
    FS_TRY(fs_block_matrix_allocate(&v->shift_pool, springs, error));
    fs_combine(3 * unknowns_of(v), springs->values, shift, v->lumped.values, 0, v->lumped.values);
    return FS_OK;
}

// The rank of M is small where the point masses are all that it has.
static int most_modes(const fs_model *model)
{
    for (int i = 0; i < model->material_count; i++)
        if (model->materials[i].density > 0)
            return FS_MAX_MODES;
    return 3 * model->point_mass_count;
}

static fs_status find_symmetric_pairs(void *context, fs_pool *pool, int count, fs_eigenpairs *pairs,
                                      fs_error *error)
{
    vibration *v = context;
    fs_tangent *t = v->tangent;
    *pairs = (fs_eigenpairs){0};
    if (v->shift == 0)
        FS_TRY(fs_tangent_bear_preloads(t, &pairs->is_unstable, error));
    if (pairs->is_unstable)
        return FS_OK;
    const fs_eigenproblem problem = {multiply, v,
                                     .has_correction = v->shift > 0 || fs_tangent_has_preload(t),
                                     .count = FS_MIN(count, most_modes(v->request->step->model))};
    FS_TRY(fs_solver_find_eigenpairs(
        v->solver, pool, v->shift > 0 ? &v->shifted : fs_tangent_model(t), &problem, pairs, error));
    t->iterations += pairs->solve.iterations;
    return FS_OK;
}

static fs_status search(vibration *v, fs_pool *pool, int count, fs_eigenpairs *pairs,
                        fs_error *error)
{
    const fs_mode_search of = {find_symmetric_pairs, v, multiply,
                               v->shift > 0 ? &v->shifted : NULL};
    return fs_search_frequencies(v->tangent, &of, pool, count, pairs, error);
}

static fs_status find_pairs(vibration *v, int count, fs_error *error)
{
    return search(v, v->request->shapes, count, &v->pairs, error);
}

static double eigenvalue_of(const vibration *v, int index)
{
    return 1 / v->pairs.values[index] - v->shift;
}

static fs_status report_unclear_freedom(const vibration *v, fs_error *error)
{
    fs_error_set(error, v->request->where,
                 "the model's motions without strain (%d) cannot be told from its vibrations\n"
                 "A body without mass that can move freely does this, and so does one that is "
                 "all but free. Hold it, or give it a density.",
                 v->rigid_count);
    return FS_NO_ANSWER;
}

// Finds one elastic mode at least, since it tells whether the shift was sound.
static fs_status find_shifted_pairs(vibration *v, int count, fs_error *error)
{
    const int rigid = v->rigid_count;
    for (int attempt = 0; attempt < MOST_SHIFTS; attempt++) {
        FS_TRY(find_pairs(v, FS_MAX(count, rigid + 1), error));
        if (v->pairs.is_unstable && fs_tangent_has_preload(v->tangent))
            return FS_OK;
        if (v->pairs.is_unstable || v->pairs.count < rigid)
            break;
        const double elastic = v->pairs.count > rigid ? eigenvalue_of(v, rigid) : v->shift;
        if (v->shift <= GREATEST_SHIFT_RATIO * elastic) {
            if (eigenvalue_of(v, rigid - 1) > 0.05 * FS_MAX(elastic, v->shift))
                break;
            v->pairs.solve.solver_error *= 1 + v->shift / elastic;
            return FS_OK;
        }
        FS_TRY(set_shift(v, FS_MAX(elastic / 2, 1e-4 * v->shift), error));
    }
    return report_unclear_freedom(v, error);
}

static fs_status find_modes(void *context, int count, fs_modes *modes, fs_error *error)
{
    vibration *v = context;
    FS_TRY(v->rigid_count > 0 ? find_shifted_pairs(v, count, error) : find_pairs(v, count, error));
    fs_progress_begin(v->solver->progress, FS_PHASE_RECOVER);
    FS_TRY(fs_take_modes(v->pool, v->request, &v->pairs, modes, error));
    modes->rigid_count = v->rigid_count;
    for (int i = 0; i < modes->count; i++) {
        modes->items[i].value = i < v->rigid_count ? 0 : sqrt(eigenvalue_of(v, i)) / (2 * M_PI);
        fs_scale_mode(v->request->step->model, 1 / sqrt(v->pairs.values[i]), &modes->items[i]);
    }
    return FS_OK;
}

static fs_status find_first_frequency(fs_tangent *tangent, void *context, double *frequency,
                                      fs_error *error)
{
    (void)tangent;
    FS_SCRATCH(scratch);
    fs_eigenpairs pairs;
    FS_TRY(search(context, &scratch, 1, &pairs, error));
    *frequency = pairs.count > 0 ? 1 / sqrt(pairs.values[0]) / (2 * M_PI) : 0;
    return FS_OK;
}

static bool is_rotation(const fs_model *model, fs_index node)
{
    return node >= model->mesh->node_count && (node - model->mesh->node_count) % 2 == 1;
}

// Whether springs tie it to the ground: a translation then has a share of their diagonal as energy.
static bool has_grounded_springs(const fs_step *step)
{
    const fs_block_matrix *springs = &step->springs;
    double energy = 0, diagonal = 0;
    for (fs_index row = 0; springs->values && row < springs->pattern.count; row++)
        for (fs_index k = springs->pattern.start[row]; k < springs->pattern.start[row + 1]; k++) {
            const fs_index column = springs->pattern.items[k];
            const double *block = fs_block(springs, k), trace = block[0] + block[4] + block[8];
            if (is_rotation(step->model, row) || is_rotation(step->model, column))
                continue;
            energy += trace;
            diagonal += row == column ? trace : 0;
        }
    return energy > 1e-12 * diagonal;
}

static bool is_one_free_body(const vibration *v)
{
    const fs_step *step = v->request->step;
    for (fs_index h = 0; h < step->constrained_count; h++)
        if (step->constrained[h].supports[0] >= 0)
            return false;
    return v->rigid_count == FS_MODE_DIRECTIONS && !has_grounded_springs(step);
}

static fs_status prepare_shift(vibration *v, fs_error *error)
{
    const fs_mode_request *request = v->request;
    if (request->preload_count > 0 && request->step->model->family == 0 &&
        !request->preloads->step->free_motions && !request->step->contacts)
        return FS_REJECT(error, request->where,
                         "the model can move freely here, so nothing bears its preload\n"
                         "Keep the supports of the preload.");
    if (v->rigid_count >= FS_MAX_MODES)
        return FS_REJECT(error, request->where,
                         "the model has %d motions without strain, and at most %d modes can be "
                         "found\nJoin or hold its loose bodies.",
                         v->rigid_count, FS_MAX_MODES);
    v->springs = request->step->springs;
    FS_TRY(fs_tangent_steady_base(v->tangent, &v->springs, error)); // caps would tip a free ring
    FS_TRY(fs_lumped_mass(v->scratch, request->step->model, &v->lumped, error));
    return set_shift(v, first_shift(request->step->model), error);
}

fs_status fs_find_natural_modes(fs_solver *solver, fs_pool *pool, const fs_mode_request *request,
                                fs_modes *modes, fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_step *step = request->step;
    const fs_model *model = step->model;
    fs_tangent t
        __attribute__((cleanup(fs_tangent_release))) = {solver, request, .pressure_follows = true};
    vibration v
        __attribute__((cleanup(drop_shift))) = {solver, pool, &scratch, request, .tangent = &t};
    FS_TRY(fs_question_unread_masses(model, solver->warnings, error));
    FS_TRY(fs_tangent_create(&t, true, error));
    FS_TRY(fs_mass_create(&scratch, &t.layout, NULL, &v.mass, error));
    FS_TRY(fs_count_mechanisms(step, &v.rigid_count, error));
    if (v.rigid_count > 0)
        FS_TRY(prepare_shift(&v, error));
    FS_TRY(fs_search_band(request, find_modes, &v, modes, error));
    FS_TRY(fs_find_participations(&v.mass, modes, error));
    if (v.rigid_count == 0)
        FS_TRY(fs_question_couples(&t, modes, find_first_frequency, &v, error));
    modes->solve.iterations = t.iterations;
    modes->is_mechanism = v.rigid_count > 0 && !is_one_free_body(&v);
    if (!model->symmetry)
        FS_TRY(fs_question_modes(request, modes, solver->warnings, error));
    fs_keep_band(request, modes, solver->warnings);
    return fs_finish_shapes(pool, model, modes, error);
}
