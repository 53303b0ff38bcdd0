#include "solver/analysis/heat/study.h"

#include "solver/model/building.h"
#include "solver/model/doubts.h"

static fs_heat_problem *find_problem(const fs_heat_study *heat, const fs_description *description)
{
    for (int i = 0; i < heat->count; i++) {
        const fs_description *other = heat->problems[i].model.description;
        if (other->thermal == description->thermal &&
            other->thermal_count == description->thermal_count)
            return &heat->problems[i];
    }
    return NULL;
}

static fs_status check_problem(fs_heat_problem *problem, const fs_description *description,
                               const char *load_case, fs_model *common, fs_warnings *warnings,
                               fs_error *error)
{
    const fs_status built =
        fs_build_thermal_model(description, common, &problem->model, warnings, error);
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
    fs_heat_problem *problem = find_problem(heat, description);
    if (!problem) {
        problem = &heat->problems[heat->count++];
        FS_TRY(check_problem(problem, description, study->lists_cases ? entry->name : NULL, common,
                             warnings, error));
        problem->is_built = heat->count == 1;
        if (!problem->is_built)
            fs_pool_release(&problem->model.step.pool);
    }
    problem->users++;
    heat->of_cases[load_case] = problem;
    return FS_OK;
}

fs_heat_problem *fs_heat_problem_of(const fs_heat_study *heat, const fs_study_description *study,
                                    int result)
{
    return heat->count > 0 && result < study->case_count ? heat->of_cases[result] : NULL;
}

fs_status fs_solve_heat_problem(fs_solver *solver, fs_heat_problem *problem, const fs_model *common,
                                const fs_stress_points *points, fs_error *error)
{
    if (problem->is_solved)
        return FS_OK;
    if (!problem->is_built)
        FS_TRY(fs_build_thermal_model(problem->model.description, common, &problem->model,
                                      solver->warnings, error));
    FS_TRY(
        fs_solve_heat(solver, &problem->pool, &problem->model, points, &problem->results, error));
    fs_pool_release(&problem->model.step.pool);
    problem->is_solved = true;
    return FS_OK;
}

void fs_leave_heat_problem(fs_heat_problem *problem)
{
    if (--problem->users > 0)
        return;
    FS_RELEASE(&problem->pool, problem->results.solve.temperatures);
    FS_RELEASE(&problem->pool, problem->results.fluxes);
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
