// The steps of a study before and after its solves.
#include "solver/analysis/run/run.h"

#include "solver/analysis/modes/requirements.h"
#include "solver/analysis/unloaded_motions.h"
#include "solver/constraints/mechanism.h"
#include "solver/fem/memory_need.h"
#include "solver/model/unit_slips.h"
#include "solver/results/verdict/decision.h"
#include "solver/results/verdict/path_doubts.h"

fs_status fs_run_study(fs_study_run *run, const fs_sink *sink)
{
    FS_TRY(fs_prepare_study(run));
    FS_TRY(fs_check_study(run));
    FS_TRY(fs_solve_study(run, sink));
    return fs_judge_study(run);
}

fs_status fs_prepare_study(fs_study_run *run)
{
    fs_progress_begin(run->progress, FS_PHASE_ASSEMBLE);
    FS_TRY(fs_build_study(run->description, run->cases, run->mesh, &run->model, &run->study,
                          run->warnings, run->error));
    fs_question_units(run->cases, &run->model, run->warnings);
    for (int i = 0; run->cluster && i < run->cases->case_count; i++)
        if (fs_has_static_solution(&run->cases->cases[i].analysis))
            FS_TRY(fs_check_memory_for_mpc(&run->study.supported[i], run->cluster, run->error));
    FS_TRY(fs_check_mode_requirements(&run->study, run->error));
    FS_TRY(fs_find_stress_points(&run->pool, &run->model, &run->points, run->error));
    return fs_prepare_checks(&run->pool, run->cases, &run->model, &run->points, &run->checks,
                             run->warnings, run->error);
}

void fs_name_failed_case(const fs_study_run *run, int load_case)
{
    const fs_load_case_entry *entry = &run->cases->cases[load_case];
    if (run->cases->lists_cases)
        fs_error_append(run->error, "\nThis concerns load case \"%s\" (%s:%ld).", entry->name,
                        entry->where.file, entry->where.line);
}

static fs_status blame_case(const fs_study_run *run, fs_status status, int load_case)
{
    if (status != FS_OK)
        fs_name_failed_case(run, load_case);
    return status;
}

// Once for each set of constraints that bears a load. A model may vibrate without supports.
static fs_status check_mechanisms(fs_study_run *run)
{
    bool is_checked[FS_MAX_LOAD_CASES] = {false};
    for (int i = 0; i < run->cases->case_count; i++) {
        const fs_analysis *analysis = &run->cases->cases[i].analysis;
        if (is_checked[run->study.leaders[i]] || !fs_has_static_solution(analysis))
            continue;
        is_checked[run->study.leaders[i]] = true;
        const fs_status status = fs_check_mechanisms(&run->study.supported[i], run->error);
        if (status == FS_NO_ANSWER && analysis->kind == FS_MODAL)
            fs_error_append(run->error, "\nThe loads are a preload, which needs supports. Without "
                                        "loads you get the modes of the free model.");
        FS_TRY(blame_case(run, status, i));
    }
    return FS_OK;
}

// The programs that write decks leave motions free where no load drives them.
static fs_status anchor_mechanisms(fs_study_run *run)
{
    int failed_case = 0;
    const fs_status status =
        fs_anchor_unloaded_motions(&run->study, &failed_case, run->warnings, run->error);
    return blame_case(run, status, failed_case);
}

static fs_status check_heat(fs_study_run *run)
{
    for (int i = 0; i < run->cases->case_count; i++) {
        const fs_status status =
            fs_add_heat_case(&run->heat, run->cases, i, &run->model, run->warnings, run->error);
        FS_TRY(blame_case(run, status, i));
    }
    return FS_OK;
}

fs_status fs_check_study(fs_study_run *run)
{
    FS_TRY(check_heat(run));
    return run->anchors_unloaded_motions ? anchor_mechanisms(run) : check_mechanisms(run);
}

static void question_heating(fs_study_run *run)
{
    for (int i = 0; i < run->cases->case_count; i++) {
        const fs_description *description = &run->cases->cases[i].description;
        const fs_heat_results *heat = run->solutions[i].results.heat;
        if (heat)
            fs_question_heating(description, heat->min_temperature.value,
                                heat->max_temperature.value, run->warnings);
    }
}

fs_status fs_judge_study(fs_study_run *run)
{
    question_heating(run);
    fs_checks *checks = &run->checks;
    for (int i = 0; i < run->solution_count; i++) {
        checks->paths[i] = run->solutions[i].equilibrium.path;
        FS_TRY(fs_question_path(checks, i, run->solutions[i].results.collapse_error, run->warnings,
                                run->error));
        checks->lacks_answers |= fs_lacks_answer(checks, i);
    }
    const fs_status decided =
        fs_decide_checks(&run->pool, checks, run->mesh, run->warnings, run->error);
    if (decided == FS_OK || decided == FS_LIMIT_EXCEEDED)
        FS_TRY(fs_require_complete_paths(checks, run->error));
    return decided;
}

void fs_release_study_run(fs_study_run *run)
{
    for (int i = 0; i < run->solution_count; i++)
        fs_pool_release(&run->solutions[i].pool);
    run->solution_count = 0;
    fs_heat_study_release(&run->heat);
    fs_study_release(&run->study);
    fs_pool_release(&run->pool);
    fs_pool_release(&run->model.pool);
}
