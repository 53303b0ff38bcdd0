#include "solver/analysis/modes/requirements.h"

static fs_status require_mass(const fs_description *description, const fs_model *model,
                              fs_error *error)
{
    for (int i = 0; i < description->material_count; i++) {
        const fs_entry *material = &description->materials[i].entry;
        if (!description->materials[i].has_density)
            return FS_REJECT(error, material->where,
                             "material \"%s\" has no density, which natural frequencies need\n"
                             "Give that material a `density`.",
                             material->name);
    }
    if (model->mass > 0)
        return FS_OK;
    return FS_REJECT(error, description->materials[0].entry.where,
                     "the model has no mass, so it has no natural frequencies\n"
                     "Give a material a `density` above 0.");
}

static fs_status check_case(const fs_load_case_entry *entry, const fs_analysis *analysis,
                            const fs_model *model, fs_error *error)
{
    const fs_description *description = &entry->description;
    if (description->inertia_relief)
        return FS_REJECT(error, description->inertia_relief_at, "%s",
                         analysis->kind == FS_MODAL
                             ? "inertia relief does not go with natural frequencies\nRemove it and "
                               "the loads: a free body vibrates as it is."
                             : "inertia relief does not go with buckling\nHold the part instead.");
    return analysis->kind == FS_MODAL ? require_mass(description, model, error) : FS_OK;
}

fs_status fs_check_mode_requirements(const fs_study *study, fs_error *error)
{
    const fs_study_description *cases = study->description;
    for (int result = 0; result < fs_result_count(cases); result++) {
        const fs_analysis *analysis = fs_result_analysis(cases, result);
        const bool is_case = result < cases->case_count;
        const int index =
            is_case ? result : cases->combinations[result - cases->case_count].terms[0].load_case;
        const fs_load_case_entry *entry = &cases->cases[index];
        if (!fs_has_modes(analysis))
            continue;
        FS_TRY(check_case(entry, analysis, study->supported[index].model, error));
        if (is_case && analysis->kind == FS_BUCKLING && !fs_has_load(&entry->description))
            return FS_REJECT(error, entry->where,
                             "a buckling factor multiplies a load, and there is none\n"
                             "Give the load, of any size.");
    }
    return FS_OK;
}
