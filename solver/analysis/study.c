#include "solver/analysis/study.h"

#include "solver/analysis/mirrored_materials.h"
#include "solver/constraints/discrete.h"
#include "solver/constraints/same_constraints.h"
#include "solver/constraints/symmetry.h"
#include "solver/loads/loads_on_supports.h"
#include "solver/loads/masses.h"
#include "solver/model/building.h"
#include "solver/model/references.h"

#include <string.h>

static fs_status list_selection(fs_selection_summary selection, const char *load_case,
                                fs_model *common, fs_error *error)
{
    selection.load_case = load_case;
    return fs_list_selection(common->selections, selection, error);
}

static bool is_own_support(const fs_description *description, int common_count,
                           const fs_selection_summary *selection)
{
    for (int i = common_count; i < description->support_count; i++)
        if (selection->name == description->supports[i].entry.name)
            return true;
    return false;
}

// A case with further planes of symmetry stands for another whole part, so it has its own model.
static fs_status find_model(fs_study *study, int index, const fs_model **model,
                            fs_warnings *warnings, fs_error *error)
{
    const fs_description *description = &study->description->cases[index].description;
    if (!fs_has_new_mirrors(description, *model))
        return FS_OK;
    fs_model *mirrored = &study->mirrored[index];
    FS_TRY(fs_derive_model(*model, mirrored, error));
    *model = mirrored;
    FS_TRY(fs_find_symmetry(description, mirrored, warnings, error));
    return fs_place_masses(description, mirrored, warnings, error);
}

static fs_status support_case(fs_study *study, int index, int common_count, fs_model *common,
                              fs_warnings *warnings, fs_error *error)
{
    const fs_load_case_entry *entry = &study->description->cases[index];
    fs_step *step = &study->supported[index];
    if (!entry->has_own_supports) {
        *step = study->common;
        step->pool = (fs_pool){0};
        return FS_OK;
    }
    const fs_model *model = common;
    FS_TRY(find_model(study, index, &model, warnings, error));
    FS_TRY(fs_build_supports(&entry->description, model, step, warnings, error));
    for (size_t i = 0; i < step->selections->count; i++)
        if (is_own_support(&entry->description, common_count, &step->selections->items[i]))
            FS_TRY(list_selection(step->selections->items[i], entry->name, common, error));
    return FS_OK;
}

// The solver keeps its set-up for as long as the constraint matrix and springs stay where they are.
static void follow_leader(fs_study *study, int index)
{
    fs_step *step = &study->supported[index];
    int leader = 0;
    while (leader < index && (study->leaders[leader] != leader ||
                              !fs_same_constraints(&study->supported[leader], step)))
        leader++;
    study->leaders[index] = leader;
    if (leader < index)
        fs_share_constraints(&study->supported[leader], step);
}

static fs_status apply_loads(fs_study *study, int index, fs_warnings *warnings, fs_error *error)
{
    const fs_load_case_entry *entry = &study->description->cases[index];
    fs_step *step = &study->steps[index];
    FS_TRY(fs_derive_step(&study->supported[index], step, error));
    FS_TRY(fs_apply_loads(&entry->description, step, warnings, error));
    step->load_case.name = entry->name;
    return FS_OK;
}

static fs_status check_loads(fs_study *study, int index, int common_count, fs_model *common,
                             fs_warnings *warnings, fs_error *error)
{
    fs_step *step = &study->steps[index];
    FS_TRY(apply_loads(study, index, warnings, error));
    FS_TRY(fs_check_loads_on_supports(&study->description->cases[index], step, warnings, error));
    FS_TRY(fs_question_mirrored_materials(study->description, index, common_count, step, warnings,
                                          error));
    const char *name = study->description->lists_cases ? step->load_case.name : NULL;
    for (size_t i = 0; i < step->selections->count; i++)
        FS_TRY(list_selection(step->selections->items[i], name, common, error));
    if (index > 0)
        fs_pool_release(&step->pool);
    return FS_OK;
}

static fs_status build_cases(const fs_description *description, fs_model *common, fs_study *study,
                             fs_warnings *warnings, fs_error *error)
{
    const fs_status supported =
        fs_build_supports(description, common, &study->common, warnings, error);
    const fs_selection_log *supports = study->common.selections;
    for (size_t i = 0; supports && i < supports->count; i++)
        FS_TRY(list_selection(supports->items[i], NULL, common, error));
    FS_TRY(supported);
    for (int i = 0; i < study->description->case_count; i++) {
        FS_TRY(support_case(study, i, description->support_count, common, warnings, error));
        follow_leader(study, i);
        FS_TRY(check_loads(study, i, description->support_count, common, warnings, error));
    }
    return FS_OK;
}

// Solutions add only if they come from one stiffness.
static fs_status check_combination(const fs_study *study, const fs_combination_entry *combination,
                                   fs_error *error)
{
    const int first = combination->terms[0].load_case;
    for (int i = 0; i < combination->term_count; i++) {
        const int other = combination->terms[i].load_case;
        if (study->description->cases[other].analysis.kind == FS_HEAT)
            return FS_REJECT(
                error, combination->where,
                "combination \"%s\" takes the heat case \"%s\", but temperatures do not add\n"
                "Put all the thermal entries into one load case.",
                combination->name, study->description->cases[other].name);
        if (study->leaders[other] != study->leaders[first])
            return FS_REJECT(error, combination->where,
                             "combination \"%s\" adds load cases \"%s\" and \"%s\", whose supports "
                             "fix different directions or differ in their springs\n"
                             "Give both the same supports; only their `move` may differ.",
                             combination->name, study->description->cases[first].name,
                             study->description->cases[other].name);
    }
    return FS_OK;
}

// A preload must be solved before the case that takes it, so with one the cases keep their order.
static void order_cases(fs_study *study)
{
    const fs_study_description *cases = study->description;
    bool has_preload = false;
    for (int i = 0; i < cases->case_count; i++)
        has_preload |= cases->cases[i].analysis.has_preload;
    for (int leader = 0, placed = 0; leader < cases->case_count; leader++)
        for (int i = leader; i < cases->case_count; i++)
            if (has_preload ? i == leader : study->leaders[i] == leader)
                study->order[placed++] = i;
}

fs_status fs_build_study(const fs_description *description, const fs_study_description *cases,
                         const fs_mesh *mesh, fs_model *common, fs_study *study,
                         fs_warnings *warnings, fs_error *error)
{
    study->steps = FS_NEW(&study->pool, fs_step, fs_result_count(cases));
    study->supported = FS_NEW(&study->pool, fs_step, cases->case_count);
    study->mirrored = FS_NEW(&study->pool, fs_model, cases->case_count);
    study->leaders = FS_NEW(&study->pool, int, cases->case_count);
    study->order = FS_NEW(&study->pool, int, cases->case_count);
    FS_CHECK_MEMORY(&study->pool, error);
    study->description = cases;

    fs_description shared = *description;
    shared.needs_no_stiffness = fs_study_is_thermal(cases);
    FS_TRY(fs_build_model(&shared, mesh, common, warnings, error));
    FS_TRY(build_cases(description, common, study, warnings, error));

    order_cases(study);
    for (int i = 0; i < cases->combination_count; i++)
        FS_TRY(check_combination(study, &cases->combinations[i], error));
    return FS_OK;
}

fs_status fs_study_restore_loads(fs_study *study, int load_case, fs_warnings *warnings,
                                 fs_error *error)
{
    return load_case == 0 ? FS_OK : apply_loads(study, load_case, warnings, error);
}

// Replaces the description's supports by copies that have those values. Counts them.
static fs_status take_kept_values(fs_pool *pool, const fs_model *model, const fs_vector3 earlier[],
                                  fs_description *description, size_t *count, fs_error *error)
{
    fs_support_entry *supports = FS_NEW(pool, fs_support_entry, description->support_count);
    for (int i = 0; i < description->support_count; i++) {
        const fs_nodal_values given = description->supports[i].listed;
        fs_nodal_value *values = FS_NEW(pool, fs_nodal_value, given.count);
        FS_CHECK_MEMORY(pool, error);
        supports[i] = description->supports[i];
        supports[i].listed.items = values;
        for (size_t k = 0; k < given.count; k++) {
            values[k] = given.items[k];
            const fs_index node = fs_find_deck_node(model, values[k].node, values[k].is_rotation);
            if (values[k].kept_share == 0 || node < 0)
                continue;
            values[k].value += values[k].kept_share * fs_dot(earlier[node], values[k].direction) /
                               fs_node_unit(model, node);
            ++*count;
        }
    }
    description->supports = supports;
    return FS_OK;
}

// Constraints pass a prescribed value on to other nodes, so the supports are built again. They fix
// the same directions as before, and only their values are taken.
static fs_status prescribe_again(fs_study *study, int load_case, const fs_description *description,
                                 fs_step *again, fs_error *error)
{
    fs_step *step = &study->supported[load_case];
    fs_warnings repeated = {0};

    const fs_status built = fs_build_supports(description, step->model, again, &repeated, error);
    fs_pool_release(&repeated.pool);
    FS_TRY(built);
    fs_share_constraints(step, again);
    memcpy(step->constrained, again->constrained,
           (size_t)step->constrained_count * sizeof *step->constrained);
    return FS_OK;
}

fs_status fs_study_keep_displacements(fs_study *study, int load_case, const fs_vector3 earlier[],
                                      fs_error *error)
{
    FS_SCRATCH(scratch);
    fs_description description = study->description->cases[load_case].description;
    size_t count = 0;
    FS_TRY(take_kept_values(&scratch, study->supported[load_case].model, earlier, &description,
                            &count, error));
    fs_step again = {0};
    const fs_status status =
        count > 0 ? prescribe_again(study, load_case, &description, &again, error) : FS_OK;
    fs_pool_release(&again.pool);
    return status;
}

// A nonlinear solution has replaced the constraints of the loaded step.
static void add_term(const fs_step *term, const fs_step *loaded, double factor, fs_step *sum)
{
    for (fs_index i = 0; i < sum->constrained_count; i++)
        for (int d = 0; d < sum->constrained[i].count; d++)
            sum->constrained[i].values[d] += factor * term->constrained[i].values[d];
    for (fs_index node = 0; factor != 0 && node < sum->model->mesh->node_count; node++)
        fs_mark_singularity(sum->singularities, node, loaded->singularities[node]);
}

fs_status fs_study_begin_combination(const fs_study *study, const fs_combination_entry *entry,
                                     fs_step *sum, fs_error *error)
{
    const fs_step *first = &study->supported[entry->terms[0].load_case];
    FS_TRY(fs_derive_step(first, sum, error));
    sum->load_case = (fs_load_case){.name = entry->name};
    sum->constrained = FS_NEW(&sum->pool, fs_constrained_node, sum->constrained_count);
    FS_CHECK_MEMORY(&sum->pool, error);
    for (fs_index i = 0; i < sum->constrained_count; i++) {
        sum->constrained[i] = first->constrained[i];
        memset(sum->constrained[i].values, 0, sizeof sum->constrained[i].values);
    }
    for (int i = 0; i < entry->term_count; i++)
        add_term(&study->supported[entry->terms[i].load_case],
                 &study->steps[entry->terms[i].load_case], entry->terms[i].factor, sum);
    return FS_OK;
}

void fs_study_release(fs_study *study)
{
    for (int i = 0; study->description && i < fs_result_count(study->description); i++) {
        fs_pool_release(&study->steps[i].pool);
        if (i < study->description->case_count) {
            fs_pool_release(&study->supported[i].pool);
            fs_pool_release(&study->mirrored[i].pool);
        }
    }
    fs_pool_release(&study->common.pool);
    fs_pool_release(&study->pool);
    study->description = NULL;
}
