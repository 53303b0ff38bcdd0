#include "solver/analysis/heat/study.h"

#include "solver/model/building.h"
#include "solver/model/doubts.h"

static fs_heat_problem *find_problem(const fs_heat_study *heat, const fs_description *description)
{
    for (int i = 0; i < heat->count; i++) {
        const fs_description *other = heat->problems[i].model.description;
        if (!heat->problems[i].follows_contact && other->thermal == description->thermal &&
            other->thermal_count == description->thermal_count)
            return &heat->problems[i];
    }
    return NULL;
}

// A body that waits for statics to close its gap takes its heat across that gap at first.
static fs_status build(fs_heat_problem *problem, const fs_description *description,
                       const fs_model *common, const struct fs_contact_state *earlier,
                       fs_warnings *warnings, fs_error *error)
{
    fs_thermal_model *model = &problem->model;
    const fs_status status = fs_build_thermal_model(description, common, (fs_heat_contact){earlier},
                                                    model, warnings, error);
    if (status != FS_NO_ANSWER || !problem->follows_contact)
        return status;
    fs_pool_release(&model->step.pool);
    return fs_build_thermal_model(description, common, (fs_heat_contact){earlier, true}, model,
                                  warnings, error);
}

static fs_status check_problem(fs_heat_problem *problem, const fs_description *description,
                               const char *load_case, fs_model *common, fs_warnings *warnings,
                               fs_error *error)
{
    const fs_status built = build(problem, description, common, NULL, warnings, error);
    const fs_selection_log *own = problem->model.step.selections;
    for (size_t i = 0; own && i < own->count && built != FS_MACHINE_FAILED; i++) {
        fs_selection_summary selection = own->items[i];
        selection.load_case = load_case;
        FS_TRY(fs_list_selection(common->selections, selection, error));
    }
    return built;
}

// Forces cannot change the temperatures, but a temperature load may have been meant to.
static fs_status question_loads(const fs_description *description, int load_case,
                                const fs_mesh *mesh, fs_warnings *warnings, fs_error *error)
{
    for (int i = 0; i < description->load_count; i++) {
        const fs_load_entry *load = &description->loads[i];
        if ((load->kind == FS_LOAD_TEMPERATURE || load->kind == FS_LOAD_TEMPERATURE_CHANGE) &&
            !load->takes_solved_field)
            return fs_raise_doubt(
                warnings,
                (fs_doubt){"load_left_out", load_case, 1 << FS_TEMPERATURE,
                           fs_scale(0.5, fs_add(mesh->lower, mesh->upper)),
                           "To hold a temperature, give it under `thermal`. Else remove the load."},
                error, "the temperature of load \"%s\" has no effect in a heat analysis",
                load->entry.name);
    }
    fs_warn(warnings, description->loads[0].entry.where,
            "load \"%s\" has no effect in a heat analysis, which reads only the thermal entries",
            description->loads[0].entry.name);
    return FS_OK;
}

fs_status fs_add_heat_case(fs_heat_study *heat, const fs_study_description *study, int load_case,
                           fs_model *common, fs_warnings *warnings, fs_error *error)
{
    const fs_load_case_entry *entry = &study->cases[load_case];
    const fs_description *description = &entry->description;
    if (!fs_case_has_heat(entry))
        return FS_OK;
    if (entry->analysis.kind == FS_HEAT && description->load_count > 0)
        FS_TRY(question_loads(description, load_case, common->mesh, warnings, error));
    if (!heat->problems) {
        heat->problems = FS_NEW(&heat->pool, fs_heat_problem, study->case_count);
        heat->of_cases = FS_NEW(&heat->pool, fs_heat_problem *, study->case_count);
        FS_CHECK_MEMORY(&heat->pool, error);
    }
    const bool follows_contact = common->contacts && entry->analysis.kind != FS_HEAT;
    fs_heat_problem *problem = follows_contact ? NULL : find_problem(heat, description);
    if (!problem) {
        problem = &heat->problems[heat->count++];
        problem->follows_contact = follows_contact;
        FS_TRY(check_problem(problem, description, study->lists_cases ? entry->name : NULL, common,
                             warnings, error));
        problem->is_built = heat->count == 1 && !follows_contact;
        if (!problem->is_built)
            fs_pool_release(&problem->model.step.pool);
    }
    // Combinations compare their own contact with it.
    problem->users += 1 + (follows_contact && study->combination_count > 0);
    heat->of_cases[load_case] = problem;
    return FS_OK;
}

fs_heat_problem *fs_heat_problem_of(const fs_heat_study *heat, const fs_study_description *study,
                                    int result)
{
    return heat->count > 0 && result < study->case_count ? heat->of_cases[result] : NULL;
}

fs_status fs_solve_heat_problem(fs_solver *solver, fs_heat_problem *problem, const fs_model *common,
                                const fs_stress_points *points,
                                const struct fs_contact_state *earlier, fs_error *error)
{
    if (problem->is_solved)
        return FS_OK;
    if (!problem->is_built)
        FS_TRY(build(problem, problem->model.description, common,
                     problem->follows_contact ? earlier : NULL, solver->warnings, error));
    FS_TRY(
        fs_solve_heat(solver, &problem->pool, &problem->model, points, &problem->results, error));
    fs_pool_release(&problem->model.step.pool);
    problem->is_solved = true;
    return FS_OK;
}

static fs_heat_change change_between(const fs_mesh *mesh, const fs_heat_results *before,
                                     const fs_heat_results *after)
{
    fs_heat_change change = {
        .range = fmax(after->max_temperature.value - after->min_temperature.value,
                      before->max_temperature.value - before->min_temperature.value)};
    for (fs_index node = 0; node < mesh->node_count; node++) {
        const double degrees =
            fabs(after->solve.temperatures[node] - before->solve.temperatures[node]);
        if (degrees > change.degrees)
            change = (fs_heat_change){degrees, change.range, node};
    }
    return change;
}

fs_status fs_solve_heat_again(fs_solver *solver, const fs_heat_problem *problem,
                              const fs_model *common, const fs_stress_points *points,
                              const struct fs_contact_state *contact, fs_pool *pool,
                              fs_heat_results *results, fs_heat_change *change, fs_error *error)
{
    fs_thermal_model model;
    *results = (fs_heat_results){0};
    fs_status status =
        fs_build_thermal_model(problem->model.description, common, (fs_heat_contact){contact},
                               &model, solver->warnings, error);
    if (status == FS_OK)
        status = fs_solve_heat(solver, pool, &model, points, results, error);
    fs_pool_release(&model.step.pool);
    if (status == FS_OK)
        *change = change_between(common->mesh, &problem->results, results);
    return status;
}

static void release_fields(fs_heat_problem *problem)
{
    FS_RELEASE(&problem->pool, problem->results.solve.temperatures);
    FS_RELEASE(&problem->pool, problem->results.fluxes);
}

void fs_replace_heat_results(fs_heat_problem *problem, const fs_heat_results *results)
{
    release_fields(problem);
    problem->results = *results;
}

void fs_leave_heat_problem(fs_heat_problem *problem)
{
    if (--problem->users == 0)
        release_fields(problem);
}

void fs_heat_study_release(fs_heat_study *heat)
{
    for (int i = 0; i < heat->count; i++) {
        fs_pool_release(&heat->problems[i].pool);
        fs_pool_release(&heat->problems[i].model.step.pool);
    }
    heat->count = 0;
    fs_pool_release(&heat->pool);
}
