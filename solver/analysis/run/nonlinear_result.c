#include "solver/analysis/run/nonlinear_result.h"
#include "solver/analysis/modes/families.h"
#include "solver/model/mirrors.h"
#include "solver/results/contact/overlaps.h"

#include "base/numeric/host_vector.h"
#include "solver/analysis/load_case.h"
#include "solver/analysis/nonlinear/path_record.h"
#include "solver/analysis/run/theory.h"
#include "solver/constraints/contact/rest.h"
#include "solver/constraints/deformed_model.h"
#include "solver/loads/bolts.h"
#include "solver/model/doubts.h"
#include "solver/model/references.h"
#include "solver/results/frame/tabulation.h"

#include <string.h>

typedef struct {
    fs_study_run *run;
    const fs_sink *sink;
    fs_solver *solver;
    int result;
    fs_nonlinear_solution *own;
    bool is_large;
} nonlinear_job;

const fs_step *fs_linear_step(const fs_study_run *run, int result)
{
    const fs_nonlinear_solution *own = run->solutions[result].nonlinear;
    return own ? &own->linear_step : &run->study.steps[result];
}

const fs_state *fs_linear_state(const fs_study_run *run, int result)
{
    const fs_nonlinear_solution *own = run->solutions[result].nonlinear;
    return own ? &own->linear_state : &run->solutions[result].equilibrium;
}

static void replace_step(fs_step *step, const fs_step *other)
{
    memcpy((char *)step + sizeof step->pool, (const char *)other + sizeof step->pool,
           sizeof *step - sizeof step->pool);
}

void fs_drop_nonlinear_solution(fs_study_run *run, int result)
{
    fs_solution *solution = &run->solutions[result];
    fs_nonlinear_solution *own = solution->nonlinear;
    if (!own || !run->study.steps[result].load_case.deformation)
        return;
    replace_step(&run->study.steps[result], &own->linear_step);
    solution->equilibrium.displacements = own->linear_state.displacements;
    solution->equilibrium.internal_forces = own->linear_state.internal_forces;
    fs_pool_release(&own->fields);
}

static fs_status hand_over_increment(void *context, const fs_ramp *ramp,
                                     const fs_loading_state *state, const fs_state *solved)
{
    const nonlinear_job *job = context;
    fs_study_run *run = job->run;
    const fs_sink *sink = job->sink;
    if (!sink->wants_increment || fs_pass_is_superseded(run->demands) ||
        !sink->wants_increment(sink->context, job->result, solved->path->increment_count))
        return FS_OK;
    FS_SCRATCH(scratch);
    fs_load_case moved;
    fs_step step;
    fs_results results;
    fs_progress_begin(run->progress, FS_PHASE_RECOVER);
    FS_TRY(fs_complete_step(&scratch, ramp, state, solved->path->load_factor, &moved, &step,
                            run->error));
    FS_TRY(fs_recover_results_at(&scratch, &step, solved, &run->points, &results, run->error));
    fs_result_frame frame = {FS_FRAME_OF_RESULT,
                             job->result,
                             step.load_case.name,
                             step.model,
                             &step,
                             &run->points,
                             fs_new_row(&scratch),
                             .results = &results,
                             .analysis = fs_result_analysis(run->cases, job->result)};
    FS_TRY(fs_fill_result_frame(&scratch, &frame, run->error));
    return sink->take_increment(sink->context, &frame);
}

// The mesh can take only a symmetric flaw. A part that buckles sooner in another way would bear too
// much with that.
static fs_status require_symmetric_buckling(fs_solver *solver, const fs_mode_request *request,
                                            double symmetric_factor, fs_error *error)
{
    static const double NOTABLY_LOWER = 0.98;
    fs_stability lowest;
    if (!request->step->model->symmetry)
        return FS_OK;
    FS_TRY(
        fs_test_whole_stability(solver, request, NOTABLY_LOWER * symmetric_factor, &lowest, error));
    if (!lowest.shape || lowest.family == 0)
        return FS_OK;
    return FS_REJECT(
        error, request->where,
        "the part buckles across the plane of symmetry \"%s\" at %.4g times the loads of \"%s\", "
        "but an imperfection can only be symmetric, and the first such mode is at %.4g\n"
        "Mesh both sides of that plane, and remove its support.",
        request->step->model->symmetry->mirrors[__builtin_ctz(lowest.family)].name, lowest.factor,
        request->step->load_case.name, symmetric_factor);
}

static fs_status make_imperfect(const nonlinear_job *job, const fs_mode_request *linear,
                                fs_step *step)
{
    FS_SCRATCH(shapes);
    FS_SCRATCH(scratch);
    fs_error *error = job->run->error;
    const fs_loading *loading = &linear->analysis->loading;
    const fs_analysis buckling = {FS_BUCKLING, loading->imperfect_mode, .follows_if_lower = true};
    fs_mode_request request = *linear;
    request.analysis = &buckling;
    request.shapes = &shapes;
    fs_modes modes = {0};
    FS_TRY(fs_find_buckling_modes(job->solver, &scratch, &request, &modes, error));
    if (modes.count < loading->imperfect_mode)
        return FS_REJECT(error, linear->where,
                         "the loads of \"%s\" have no buckling mode %d to take as an imperfection\n"
                         "Check that they press the part, or remove `imperfection`.",
                         step->load_case.name, loading->imperfect_mode);
    FS_TRY(require_symmetric_buckling(job->solver, &request, modes.items[0].value, error));
    const fs_model *model = step->model;
    fs_vector3 *shape = modes.items[loading->imperfect_mode - 1].shape;
    fs_rotation *rotations = FS_NEW(&scratch, fs_rotation, model->reference_count);
    FS_CHECK_MEMORY(&scratch, error);
    fs_combine(3 * (size_t)fs_model_node_count(model), &shape->x, loading->imperfection, &shape->x,
               0, &shape->x);
    fs_model *imperfect;
    FS_TRY(fs_deform_model(&job->run->solutions[job->result].pool, model,
                           &(fs_deformation){true, shape, rotations}, &imperfect, error));
    step->model = imperfect;
    return FS_OK;
}

static bool tightens(const fs_load_case *loads)
{
    for (int i = 0; i < loads->load_count; i++)
        if (loads->loads[i].kind == FS_BOLT_LOAD)
            return true;
    return false;
}

// The bolts as the loads ask for them: tightened, or else locked as the step has them.
static fs_status set_bolts(fs_pool *pool, bool may_tighten, fs_step *step, fs_error *error)
{
    const int count = step->model->bolt_count;
    fs_load_case *loads = &step->load_case;
    if (count == 0)
        return FS_OK;
    fs_bolt_state *bolts = FS_NEW(pool, fs_bolt_state, count);
    FS_CHECK_MEMORY(pool, error);
    for (int i = 0; i < count; i++)
        bolts[i].shortening = loads->bolts[i].shortening;
    for (const fs_applied_load *load = loads->loads;
         may_tighten && load < loads->loads + loads->load_count; load++)
        if (load->kind == FS_BOLT_LOAD) {
            bolts[load->pretension.bolt].is_tightened = true;
            bolts[load->pretension.bolt].force += load->amplitude * load->pretension.force;
        }
    loads->bolts = bolts;
    return FS_OK;
}

static void release_pool(void *pool)
{
    fs_pool_release(pool);
}

// Leaves the step NULL unless some terms tighten bolts, and others do not.
static fs_status sum_tightening(const nonlinear_job *job, fs_step **step)
{
    fs_study_run *run = job->run;
    fs_pool *pool = &job->own->fields;
    const fs_combination_entry *whole =
        &run->cases->combinations[job->result - run->cases->case_count];
    fs_combination_entry part = {.name = whole->name,
                                 .terms = FS_NEW(pool, fs_factored_case, whole->term_count)};
    fs_step *sum = FS_NEW(pool, fs_step, 1);
    FS_CHECK_MEMORY(pool, run->error);
    for (int k = 0; k < whole->term_count; k++)
        if (tightens(&fs_linear_step(run, whole->terms[k].load_case)->load_case))
            part.terms[part.term_count++] = whole->terms[k];
    if (part.term_count == 0 || part.term_count == whole->term_count)
        return FS_OK;
    fs_on_release(pool, release_pool, &sum->pool);
    FS_TRY(fs_study_begin_combination(&run->study, &part, sum, run->error));
    for (const fs_factored_case *term = part.terms; term < part.terms + part.term_count; term++)
        FS_TRY(fs_add_loads(pool, term->factor, fs_linear_step(run, term->load_case),
                            &sum->load_case, run->error));
    *step = sum;
    return FS_OK;
}

// What comes before the result's own loads, if it has not been solved nonlinearly: the case that it
// continues, or the tightening of a combination's bolts.
static fs_status find_first_stage(const nonlinear_job *job, const fs_analysis *analysis,
                                  fs_step **step)
{
    fs_study_run *run = job->run;
    if (job->result >= run->cases->case_count) {
        FS_TRY(sum_tightening(job, step));
        return *step ? set_bolts(&job->own->fields, true, *step, run->error) : FS_OK;
    }
    if (!analysis->loading.continues || run->solutions[analysis->preload].nonlinear)
        return FS_OK;
    *step = FS_NEW(&job->own->fields, fs_step, 1);
    FS_CHECK_MEMORY(&job->own->fields, run->error);
    replace_step(*step, &run->study.steps[analysis->preload]);
    return set_bolts(&job->own->fields, true, *step, run->error);
}

static int first_case_of(const fs_study_description *study, int result)
{
    return result < study->case_count
               ? result
               : study->combinations[result - study->case_count].terms[0].load_case;
}

// Parts are fitted before they are loaded.
static fs_status make_unloaded(const nonlinear_job *job, fs_step **step)
{
    fs_study_run *run = job->run;
    fs_pool *pool = &job->own->fields;
    fs_factored_case none = {first_case_of(run->cases, job->result), 0};
    fs_step *made = *step = FS_NEW(pool, fs_step, 1);
    FS_CHECK_MEMORY(pool, run->error);
    fs_on_release(pool, release_pool, &made->pool);
    FS_TRY(fs_study_begin_combination(
        &run->study,
        &(fs_combination_entry){.name = fs_result_name(run->cases, job->result), 1, &none}, made,
        run->error));
    made->load_case.forces = FS_NEW(pool, fs_vector3, fs_model_node_count(made->model));
    made->load_case.removed = job->own->linear_step.load_case.removed;
    if (made->model->bolt_count > 0)
        made->load_case.bolts = FS_NEW(pool, fs_bolt_state, made->model->bolt_count);
    FS_CHECK_MEMORY(pool, run->error);
    return FS_OK;
}

static const fs_description *description_of(const fs_study_description *study, int result)
{
    return &study->cases[first_case_of(study, result)].description;
}

static fs_status solve(nonlinear_job *job, const fs_mode_request *linear)
{
    fs_study_run *run = job->run;
    fs_nonlinear_solution *own = job->own;
    const fs_analysis *analysis = linear->analysis;
    const bool continues = analysis->loading.continues,
               is_sum = job->result >= run->cases->case_count;
    fs_pool *pool = &run->solutions[job->result].pool;
    fs_step *step = FS_NEW(&own->fields, fs_step, 1), *first = NULL;
    FS_CHECK_MEMORY(&own->fields, run->error);
    replace_step(step, &own->linear_step);
    if (continues)
        step->model = run->study.steps[analysis->preload].model;
    if (analysis->loading.imperfect_mode > 0)
        FS_TRY(make_imperfect(job, linear, step));
    FS_TRY(find_first_stage(job, analysis, &first));
    FS_TRY(set_bolts(&own->fields, !(first && is_sum), step, run->error));
    if (!first && !continues && fs_has_interference(step->contacts) &&
        (is_sum || fs_has_load(description_of(run->cases, job->result))))
        FS_TRY(make_unloaded(job, &first));

    fs_path_request request = {
        .description = description_of(run->cases, continues ? analysis->preload : job->result),
        .is_large = job->is_large};
    const fs_end_state *before =
        continues && !first ? &run->solutions[analysis->preload].nonlinear->end : NULL;
    if (first) {
        first->model = step->model;
        request.step = first;
        request.loading = (fs_loading){.largest_increment = analysis->loading.largest_increment};
        FS_TRY(fs_follow_load_path(job->solver, &request, pool, &own->fields, &own->first_end,
                                   run->error));
        before = &own->first_end;
    }
    if (before && before->step.load_case.bolts)
        fs_keep_shortenings(&before->step, step);
    request = (fs_path_request){before ? &before->step : NULL,
                                step,
                                description_of(run->cases, job->result),
                                analysis->loading,
                                request.is_large,
                                before && before->state.path->end != FS_LOAD_REACHED,
                                hand_over_increment,
                                job};
    return fs_follow_load_path(job->solver, &request, pool, &own->fields, &own->end, run->error);
}

static fs_status solve_under_theory(fs_study_run *run, const fs_sink *sink, fs_solver *solver,
                                    const fs_mode_request *request, bool is_large)
{
    fs_solution *solution = &run->solutions[request->result];
    fs_step *step = &run->study.steps[request->result];
    fs_nonlinear_solution *own = FS_NEW(&solution->pool, fs_nonlinear_solution, 1);
    if (own)
        fs_on_release(&solution->pool, release_pool, &own->fields);
    FS_CHECK_MEMORY(&solution->pool, run->error);
    replace_step(&own->linear_step, step);
    own->linear_state = solution->equilibrium;
    FS_TRY(solve(&(nonlinear_job){run, sink, solver, request->result, own, is_large}, request));
    solution->nonlinear = own;
    replace_step(step, &own->end.step);
    solution->equilibrium = own->end.state;
    solution->equilibrium.iterations +=
        own->linear_state.iterations + own->first_end.state.iterations;
    FS_RELEASE(&solution->pool, solution->second_order.displacement_errors);
    FS_RELEASE(&solution->pool, solution->second_order.stress_errors);
    solution->second_order = (fs_second_order){0};
    if (step->load_case.deformation->contact)
        FS_TRY(fs_doubt_overlaps(step, request->result, run->cases->refinement.accuracy,
                                 run->warnings, run->error));
    const fs_path_findings *found = &own->end.findings;
    return found->has_swaying_rim
               ? fs_doubt_swaying_rim(request, found->rim_position, run->warnings, run->error)
               : FS_OK;
}

// Contact starts with small displacement, unless that plainly will not do.
fs_status fs_solve_nonlinearly(fs_study_run *run, const fs_sink *sink, fs_solver *solver,
                               const fs_mode_request *request)
{
    const fs_warnings_mark mark = fs_mark_warnings(run->warnings);
    bool is_large = fs_starts_large(run, request->result);
    FS_TRY(solve_under_theory(run, sink, solver, request, is_large));
    if (is_large)
        return FS_OK;
    FS_TRY(fs_judge_small_sliding(run, solver, request, &is_large));
    if (!is_large)
        return FS_OK;
    fs_solver_release(solver);
    fs_drop_nonlinear_solution(run, request->result);
    fs_forget_warnings_since(run->warnings, mark);
    return solve_under_theory(run, sink, solver, request, true);
}
