#include "solver/analysis/run/heated_contact.h"

#include "solver/loads/temperature_rises.h"
#include "solver/model/contacts.h"
#include "solver/model/doubts.h"

enum { MOST_TURNS = 10 };

// The temperatures have settled once none changes by more than this share of their range.
static const double SETTLED = 0.005;

// NULL if the result has not borne its loads.
static const fs_contact_state *solved_contact(const fs_study_run *run, int result)
{
    const bool is_answer = run->solutions[result].equilibrium.path->end == FS_LOAD_REACHED ||
                           fs_result_analysis(run->cases, result)->loading.seeks_collapse;
    return is_answer ? run->study.steps[result].load_case.deformation->contact : NULL;
}

static bool has_settled(const fs_heat_change *change)
{
    return change->degrees <= SETTLED * change->range;
}

static fs_status raise_doubt(fs_study_run *run, int result, const fs_heat_change *change,
                             const char *remedy)
{
    return fs_raise_doubt(
        run->warnings,
        (fs_doubt){"heated_contact", result, FS_OF_EVERYTHING, run->mesh->positions[change->node],
                   remedy},
        run->error, "the temperatures of \"%s\" were found with other joints closed than it has",
        fs_result_name(run->cases, result));
}

// A combination has the temperatures of its load cases, which had joints of their own.
static fs_status question_combination(fs_study_run *run, fs_solver *solver, int result)
{
    const fs_combination_entry *sum = &run->cases->combinations[result - run->cases->case_count];
    for (int k = 0; k < sum->term_count && solved_contact(run, result); k++) {
        fs_heat_problem *heat = fs_heat_problem_of(&run->heat, run->cases, sum->terms[k].load_case);
        if (!heat)
            continue;
        FS_SCRATCH(scratch);
        fs_heat_results other;
        fs_heat_change change = {.degrees = INFINITY}; // if no heat reaches a body any more
        const fs_status status =
            fs_solve_heat_again(solver, heat, &run->model, &run->points,
                                solved_contact(run, result), &scratch, &other, &change, run->error);
        if (status != FS_OK && status != FS_NO_ANSWER)
            return status;
        if (!has_settled(&change))
            FS_TRY(raise_doubt(run, result, &change,
                               "Put the heat and the other loads into one load case. With `after`, "
                               "it can follow the tightening of bolts."));
    }
    return FS_OK;
}

static fs_status take_turns(fs_study_run *run, const fs_sink *sink, fs_solver *solver,
                            const fs_mode_request *request, fs_heat_problem *heat)
{
    const int result = request->result;
    const fs_warnings_mark mark = fs_mark_warnings(run->warnings);
    fs_sink without_increments = *sink; // which turn is the last is known only at its end
    without_increments.wants_increment = NULL;
    for (int turn = 1;; turn++) {
        FS_TRY(fs_solve_nonlinearly(run, &without_increments, solver, request));
        if (!solved_contact(run, result))
            return FS_OK;
        fs_heat_results next;
        fs_heat_change change;
        FS_TRY(fs_solve_heat_again(solver, heat, &run->model, &run->points,
                                   solved_contact(run, result), &heat->pool, &next, &change,
                                   run->error));
        if (turn == MOST_TURNS && !has_settled(&change))
            return raise_doubt(run, result, &change,
                               "A joint opens and closes in turn as heat crosses it, so there may "
                               "be no steady state. Check its fit and its `conductance`.");
        fs_replace_heat_results(heat, &next);
        if (has_settled(&change))
            return FS_OK;
        fs_drop_nonlinear_solution(run, result);
        run->solutions[result].nonlinear = NULL;
        fs_forget_warnings_since(run->warnings, mark);
        FS_TRY(fs_replace_solved_rises(&run->study.steps[result], next.solve.temperatures,
                                       run->error));
    }
}

fs_status fs_solve_with_heated_contact(fs_study_run *run, const fs_sink *sink, fs_solver *solver,
                                       const fs_mode_request *request)
{
    fs_heat_problem *heat = fs_heat_problem_of(&run->heat, run->cases, request->result);
    if (heat && heat->follows_contact)
        return take_turns(run, sink, solver, request, heat);
    FS_TRY(fs_solve_nonlinearly(run, sink, solver, request));
    return run->model.contacts && request->result >= run->cases->case_count
               ? question_combination(run, solver, request->result)
               : FS_OK;
}
