#include "solver/analysis/modes/rim_search.h"

#include "solver/analysis/modes/factor_search.h"
#include "solver/analysis/modes/motion.h"
#include "solver/model/doubts.h"

// Of a mode's stiffness: caps that change it by less do no harm.
static const double NOTABLE_SHARE = 0.01;

// The true tangent's factors are sought up to this mean strain, and this multiple of that with
// caps.
static const double LARGEST_STRAIN = 0.1, LEAST_RANGE = 10;

enum { MOST_HALVINGS = 12 };

typedef struct {
    fs_tangent *tangent;
    const fs_mode_search *search;
    fs_pool *pool;
    int count;
    fs_eigenpairs *pairs;
    bool has_factors;
} job;

static bool has_rims(const fs_tangent *t)
{
    return t->base_rims.count > 0 ||
           (t->pressure_follows && t->preload.capped.count + t->load.capped.count > 0);
}

static bool has_springs(fs_capped_edges edges)
{
    return edges.count > 0 && edges.items->form == FS_WITH_SPRINGS;
}

// False if a nonlinear preload has found them unstable.
static bool has_caps(const fs_tangent *t)
{
    return !t->base || !has_springs(t->base->capped);
}

static fs_status find_with(const job *j, fs_rim_form form, fs_error *error)
{
    fs_tangent_set_rims(j->tangent, form);
    fs_pool_release(j->pool);
    return j->search->find(j->search->context, j->pool, j->count, j->pairs, error);
}

// In the first mode that caps change; all zero if there is none.
static fs_rim_work first_notable_work(const job *j)
{
    for (int i = 0; i < j->pairs->count && !j->pairs->is_unstable; i++) {
        const fs_rim_work work = fs_tangent_rim_work(
            j->tangent, j->has_factors ? 1 / j->pairs->values[i] : 0, j->pairs->vectors[i]);
        if (fabs(work.of_caps) > NOTABLE_SHARE)
            return work;
    }
    return (fs_rim_work){0};
}

static fs_status report_stall(const fs_mode_request *request, fs_error *error)
{
    fs_error_set(
        error, request->where,
        "the search for the modes of \"%s\" stalled, since pressure acts up to a free rim\n"
        "Hold the rim in a direction across it, or lower the pressure.",
        request->step->load_case.name);
    return FS_NO_ANSWER;
}

static fs_status question_frequencies(const job *j, fs_correction_outcome outcome, fs_error *error)
{
    const fs_mode_request *request = j->tangent->request;
    if (outcome == FS_PAIRS_STALL)
        return report_stall(request, error);
    if (outcome != FS_PAIRS_FLUTTER)
        return FS_OK;
    const fs_doubt doubt = {
        "flutter", request->result, FS_OF_MODES,
        fs_place_of_largest(request->step->model->mesh, j->pairs->vectors[0]),
        "Hold the rim of the pressed surface as the real part is held, or lower the pressure."};
    return fs_raise_doubt(j->tangent->solver->warnings, doubt, error,
                          "pressure up to a free rim couples two modes of \"%s\", so that they "
                          "grow unless damping holds them",
                          request->step->load_case.name);
}

fs_status fs_search_frequencies(fs_tangent *t, const fs_mode_search *search, fs_pool *pool,
                                int count, fs_eigenpairs *pairs, fs_error *error)
{
    const job j = {t, search, pool, count, pairs};
    FS_TRY(find_with(&j, FS_WITH_CAPS, error));
    if (!has_rims(t))
        return FS_OK;
    const bool caps_fail = pairs->is_unstable || !has_caps(t);
    const fs_rim_work work = first_notable_work(&j);
    if (!caps_fail && !has_springs(t->base_rims) && (work.of_caps == 0 || fs_rims_sway(work)))
        return FS_OK;
    if (pairs->is_unstable)
        FS_TRY(find_with(&j, FS_WITH_SPRINGS, error));
    if (pairs->is_unstable)
        return FS_OK;
    const fs_true_problem problem = {search->multiply, search->context,
                                     search->step ? search->step : fs_tangent_model(t),
                                     pairs->count};
    fs_correction_outcome outcome;
    FS_TRY(fs_correct_pairs(t, pool, &problem, pairs, &outcome, error));
    pairs->is_unstable |= caps_fail && fs_rims_sway(first_notable_work(&j));
    return pairs->is_unstable ? FS_OK : question_frequencies(&j, outcome, error);
}

// Halves the factor until the true tangent is stable; 0 if it never is.
static fs_status descend(fs_tangent *t, double *factor, fs_error *error)
{
    for (int k = 0; k < MOST_HALVINGS; k++) {
        fs_stability_outcome outcome;
        FS_TRY(fs_tangent_stiffen(t, (fs_load_level){1, *factor}, error));
        FS_TRY(fs_tangent_test_free_rims(t, (fs_load_level){1, *factor}, &outcome, error));
        if (outcome == FS_STABLE)
            return FS_OK;
        *factor /= 2;
    }
    *factor = 0;
    return FS_OK;
}

// In the place of those with caps, which are too low if the caps drive the mode.
static fs_status find_true_factors(const job *j, bool caps_drive, bool *is_found, fs_error *error)
{
    fs_tangent *t = j->tangent;
    fs_eigenpairs *pairs = j->pairs;
    const double of_caps = has_caps(t) && pairs->count > 0 ? 1 / pairs->values[0] : 0,
                 top = fmin(fmax(LARGEST_STRAIN / fs_mean_strain_of(t->request->own).size,
                                 LEAST_RANGE * of_caps),
                            fs_top_factor(t));
    if (of_caps > top)
        return FS_OK;
    FS_TRY(find_with(j, FS_WITH_SPRINGS, error));
    fs_stability_outcome of_preloads = FS_STABLE;
    if (fs_tangent_has_preload(t) && !pairs->is_unstable) {
        FS_TRY(fs_tangent_rest(t, error));
        FS_TRY(fs_tangent_test_free_rims(t, (fs_load_level){1}, &of_preloads, error));
    }
    if (pairs->is_unstable || of_preloads != FS_STABLE)
        return FS_OK;
    double stable = fmin(top, pairs->count > 0 ? 0.5 / pairs->values[0] : INFINITY);
    if (of_caps > 0 && !caps_drive)
        stable = fmin(stable, of_caps / 2);
    FS_TRY(descend(t, &stable, error));
    *is_found = stable == top;
    if (*is_found)
        pairs->count = 0;
    if (*is_found || stable == 0)
        return FS_OK;
    fs_correction_outcome outcome;
    FS_TRY(fs_correct_factors(t, j->pool, j->count, stable, 2 * top, pairs, &outcome, error));
    *is_found = outcome == FS_PAIRS_ARE_TRUE;
    return FS_OK;
}

// Where the true tangent gives no answer, that of the caps stands.
fs_status fs_search_factors(fs_tangent *t, const fs_mode_search *search, fs_pool *pool, int count,
                            fs_eigenpairs *pairs, fs_error *error)
{
    const job j = {t, search, pool, count, pairs, true};
    FS_TRY(find_with(&j, FS_WITH_CAPS, error));
    if (!has_rims(t))
        return FS_OK;
    const fs_rim_work work =
        pairs->is_unstable ? fs_tangent_rim_work(t, 0, t->motion) : first_notable_work(&j);
    if (has_caps(t) && (work.of_caps == 0 || fs_rims_sway(work)))
        return FS_OK;
    bool is_found = false;
    FS_TRY(find_true_factors(&j, work.of_caps < 0, &is_found, error));
    if (is_found) // under the reversed load, springs would be negative
        fs_set_rim_form(t->load.capped, FS_WITH_CAPS, &t->load.pressure);
    if (is_found || pairs->is_unstable)
        return FS_OK;
    return has_caps(t) ? find_with(&j, FS_WITH_CAPS, error) : report_stall(t->request, error);
}
