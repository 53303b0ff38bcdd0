// Each family is first asked for somewhat more than its share of the modes. One whose last mode
// then lies among the lowest of all may have more there, and is asked again.
#include "solver/analysis/modes/families.h"

#include "solver/analysis/modes/cut_planes.h"
#include "solver/analysis/modes/family.h"
#include "solver/analysis/modes/shapes.h"
#include "solver/constraints/symmetry.h"
#include "solver/model/doubts.h"

enum { MOST_FAMILIES = 1 << FS_MAX_MIRRORS, FREE_BODY_MOTIONS = 6 };

typedef struct {
    fs_modes modes;
    fs_pool shapes;
    fs_warnings warnings;
} family_search;

typedef struct {
    fs_solver *solver;
    fs_pool *pool;
    const fs_description *description;
    const fs_mode_request *request;
    unsigned count;
    family_search families[MOST_FAMILIES];
    fs_analysis analysis; // the request's, once it is settled whether pressure follows
    int iterations;
} merger;

// A combination has the supports of its first term.
static const fs_description *description_of(const fs_study_description *study, int result)
{
    const int load_case = result < study->case_count
                              ? result
                              : study->combinations[result - study->case_count].terms[0].load_case;
    return &study->cases[load_case].description;
}

static fs_status find_own_modes(fs_solver *solver, fs_pool *pool, const fs_mode_request *request,
                                fs_modes *modes, fs_error *error)
{
    return (request->analysis->kind == FS_MODAL ? fs_find_natural_modes : fs_find_buckling_modes)(
        solver, pool, request, modes, error);
}

static void release_search(family_search *search)
{
    fs_pool_release(&search->shapes);
    fs_pool_release(&search->warnings.pool);
    *search = (family_search){0};
}

static void release_searches(merger *m)
{
    for (unsigned which = 0; which < m->count; which++)
        release_search(&m->families[which]);
}

static fs_status search_family(merger *m, unsigned which, int count, fs_error *error)
{
    family_search *search = &m->families[which];
    release_search(search);
    fs_family family __attribute__((cleanup(fs_leave_family))) = {m->solver, m->description};
    fs_analysis analysis = m->analysis;
    analysis.mode_count = count;
    FS_TRY(fs_enter_family(&family, m->request, which, analysis.kind == FS_MODAL, error));
    family.request.analysis = &analysis;
    family.request.shapes = &search->shapes;

    fs_warnings *warnings = m->solver->warnings;
    m->solver->warnings = &search->warnings;
    const fs_status status =
        find_own_modes(m->solver, m->pool, &family.request, &search->modes, error);
    m->solver->warnings = warnings;
    m->iterations += search->modes.solve.iterations;
    return status;
}

// How many of the wanted modes could be the family's. If that is more than it has, it lacks some.
static int room_for(const merger *m, unsigned which)
{
    const fs_modes *own = &m->families[which].modes;
    int room = m->request->analysis->mode_count;
    for (unsigned other = 0; other < m->count; other++) {
        const fs_modes *modes = &m->families[other].modes;
        for (int i = 0; other != which && i < modes->count; i++)
            room -= modes->items[i].value <= own->items[own->count - 1].value;
    }
    return room;
}

// The whole part takes the kind of pressure that gives its lowest factor, so all families must.
static fs_status agree_on_pressure(merger *m, int count, fs_error *error)
{
    if (m->analysis.kind == FS_MODAL || !m->analysis.follows_if_lower)
        return FS_OK;
    const fs_modes *lowest = &m->families->modes;
    for (unsigned which = 1; which < m->count; which++)
        if (fs_lowest_mode_value(&m->families[which].modes) < fs_lowest_mode_value(lowest))
            lowest = &m->families[which].modes;
    m->analysis.follows_if_lower = false;
    m->analysis.follows_pressure = lowest->pressure_follows;
    m->analysis.keeps_pressure_direction = !lowest->pressure_follows;
    for (unsigned which = 0; which < m->count; which++)
        if (m->families[which].modes.pressure_follows != m->analysis.follows_pressure)
            FS_TRY(search_family(m, which, count, error));
    return FS_OK;
}

static fs_status search_families(merger *m, fs_error *error)
{
    const int wanted = m->request->analysis->mode_count;
    const int share = FS_MIN(wanted, 2 + 5 * wanted / (4 * (int)m->count));
    m->analysis = *m->request->analysis;
    for (unsigned which = 0; which < m->count; which++)
        FS_TRY(search_family(m, which, share, error));
    FS_TRY(agree_on_pressure(m, share, error));
    for (unsigned which = 0; which < m->count; which++)
        if (m->families[which].modes.count == share && room_for(m, which) > share)
            FS_TRY(search_family(m, which, room_for(m, which), error));
    return FS_OK;
}

// Modes of one frequency take up x, y, z and the rotations in that order.
static bool precedes(const fs_modes *all, const fs_mode *a, const fs_mode *b)
{
    return a->value != b->value ? a->value < b->value
                                : fs_first_direction(all, a) < fs_first_direction(all, b);
}

static fs_status take_lowest(merger *m, fs_modes *all, fs_error *error)
{
    const fs_mode_request *request = m->request;
    const size_t node_count = (size_t)fs_model_node_count(request->step->model);
    all->items = FS_NEW(m->pool, fs_mode, request->analysis->mode_count);
    FS_CHECK_MEMORY(m->pool, error);
    for (int taken[MOST_FAMILIES] = {0}; all->count < request->analysis->mode_count;) {
        const fs_mode *next = NULL;
        for (unsigned which = 0; which < m->count; which++) {
            const fs_modes *modes = &m->families[which].modes;
            if (taken[which] < modes->count &&
                (!next || precedes(all, &modes->items[taken[which]], next)))
                next = &modes->items[taken[which]];
        }
        if (!next)
            break;
        taken[next->family]++;
        fs_mode *mode = &all->items[all->count++];
        *mode = *next;
        mode->number = all->count;
        mode->shape = FS_NEW(request->shapes, fs_vector3, node_count);
        FS_CHECK_MEMORY(request->shapes, error);
        memcpy(mode->shape, next->shape, node_count * sizeof *mode->shape);
        fs_release(&m->families[next->family].shapes, next->shape);
    }
    return FS_OK;
}

static void sum_families(const merger *m, fs_modes *all)
{
    *all = (fs_modes){.solve = m->families->modes.solve};
    all->solve.iterations = m->iterations;
    for (unsigned which = 0; which < m->count; which++) {
        const fs_modes *modes = &m->families[which].modes;
        all->solve.solver_error = fmax(all->solve.solver_error, modes->solve.solver_error);
        all->rigid_count += modes->rigid_count;
        for (int d = 0; d < FS_MODE_DIRECTIONS; d++)
            all->total_mass[d] += modes->total_mass[d];
        if (modes->reversed_factor < 0 &&
            (all->reversed_factor == 0 || modes->reversed_factor > all->reversed_factor))
            all->reversed_factor = modes->reversed_factor;
    }
}

// A search warns about its first mode, so only the family of the first of all is heard. Doubts
// count from each.
static fs_status pass_on_findings(const merger *m, const fs_modes *all, fs_error *error)
{
    fs_warnings *warnings = m->solver->warnings;
    const fs_warnings *first = &m->families[all->count > 0 ? all->items->family : 0].warnings;
    for (int i = 0; i < first->count; i++)
        fs_warn(warnings, (fs_location){0}, "%s", first->messages[i]);
    for (unsigned which = 0; which < m->count; which++) {
        const fs_doubts doubts = fs_doubts_of(&m->families[which].warnings);
        for (int i = 0; i < doubts.count; i++)
            FS_TRY(fs_raise_doubt(warnings, doubts.items[i], error, "%s", doubts.items[i].message));
    }
    return FS_OK;
}

static fs_status merge_families(merger *m, fs_modes *modes, fs_error *error)
{
    FS_TRY(search_families(m, error));
    sum_families(m, modes);
    FS_TRY(take_lowest(m, modes, error));
    return pass_on_findings(m, modes, error);
}

// Planes of symmetry do not hold the whole part. Those that are no mirrors hide some of its
// motions.
static bool is_free_body(const fs_description *description, const fs_symmetry *symmetry,
                         int rigid_count)
{
    return symmetry->support_count == description->support_count &&
           rigid_count <= FREE_BODY_MOTIONS;
}

fs_status fs_find_modes(fs_solver *solver, fs_pool *pool, const fs_study_description *study,
                        const fs_mode_request *request, fs_modes *modes, fs_error *error)
{
    const fs_step *step = request->step;
    const fs_model *model = step->model;
    merger m __attribute__((cleanup(release_searches))) = {
        solver, pool, description_of(study, request->result), request, fs_family_count(model)};
    FS_TRY(m.count > 1 ? merge_families(&m, modes, error)
                       : find_own_modes(solver, pool, request, modes, error));
    if (model->symmetry) {
        modes->is_mechanism = modes->rigid_count > 0 &&
                              !is_free_body(m.description, model->symmetry, modes->rigid_count);
        FS_TRY(fs_question_modes(request, modes, solver->warnings, error));
    }
    return fs_question_cut_planes(m.description, step, request->result, solver->warnings, error);
}

static fs_status test_family(fs_solver *solver, const fs_mode_request *request, unsigned which,
                             double threshold, fs_stability *stability, fs_error *error)
{
    fs_family family __attribute__((cleanup(fs_leave_family))) = {
        solver, description_of(request->own->study, request->result)};
    FS_TRY(fs_enter_family(&family, request, which, false, error));
    return fs_test_stability(solver, &family.request, threshold, stability, error);
}

// Tests the families from the first on. Once one buckles, the others matter only below its factor.
static fs_status test_families(fs_solver *solver, const fs_mode_request *request, unsigned first,
                               double threshold, fs_stability *stability, fs_error *error)
{
    *stability = (fs_stability){FS_STABLE};
    for (unsigned which = first; which < fs_family_count(request->step->model) && threshold > 0;
         which++) {
        fs_stability own;
        FS_TRY(test_family(solver, request, which, threshold, &own, error));
        fs_merge_stability(request->shapes, stability, own);
        if (stability->shape)
            threshold = stability->factor;
    }
    return FS_OK;
}

fs_status fs_test_whole_stability(fs_solver *solver, const fs_mode_request *request,
                                  double threshold, fs_stability *stability, fs_error *error)
{
    return test_families(solver, request, 0, threshold, stability, error);
}

// Takes as many of the cuts for mirrors as are square to each other, and strikes them off the list.
static fs_symmetry mirror_cuts(const fs_model *model, fs_plane_list *cuts)
{
    const fs_symmetry given = model->symmetry ? *model->symmetry : (fs_symmetry){0};
    fs_symmetry symmetry = given;
    size_t left = 0;
    for (size_t i = 0; i < cuts->count; i++)
        if (fs_is_square_to_mirrors(&symmetry, cuts->items[i].normal))
            fs_add_mirror(&symmetry, cuts->items[i]);
        else if (fs_is_square_to_mirrors(&given, cuts->items[i].normal))
            cuts->items[left++] = cuts->items[i];
    cuts->count = left;
    return symmetry;
}

// The mirrors are a guess. So nothing that is said about them concerns the user, and an entry that
// they contradict shows the guess to be wrong.
static fs_status test_guess(fs_solver *solver, const fs_mode_request *request,
                            const fs_symmetry *symmetry, double threshold, fs_stability *stability,
                            fs_error *error)
{
    fs_model model = *request->step->model;
    fs_step step = *request->step;
    fs_mode_request guess = *request;
    model.symmetry = symmetry;
    step.model = &model;
    guess.step = &step;
    fs_warnings *warnings = solver->warnings, unheeded = {0};
    const fs_error earlier = *error;
    solver->warnings = &unheeded;
    const fs_status status = test_families(solver, &guess, fs_family_count(request->step->model),
                                           threshold, stability, error);
    solver->warnings = warnings;
    fs_pool_release(&unheeded.pool);
    if (status != FS_BAD_INPUT)
        return status;
    *error = earlier;
    return FS_OK;
}

fs_status fs_test_across_cuts(fs_solver *solver, const fs_mode_request *request, double threshold,
                              fs_stability *stability, const char **support, fs_error *error)
{
    FS_SCRATCH(scratch);
    fs_plane_list cuts = {0};
    *stability = (fs_stability){FS_STABLE};
    FS_TRY(fs_find_cut_planes(&scratch, description_of(request->own->study, request->result),
                              request->step, &cuts, error));
    while (cuts.count > 0) {
        const fs_symmetry symmetry = mirror_cuts(request->step->model, &cuts);
        fs_stability own;
        FS_TRY(test_guess(solver, request, &symmetry, threshold, &own, error));
        fs_merge_stability(request->shapes, stability, own);
        for (int i = 0; own.shape && i < symmetry.mirror_count; i++)
            if (own.family >> i & 1)
                *support = symmetry.mirrors[i].name;
        if (own.shape)
            threshold = own.factor;
    }
    return FS_OK;
}
