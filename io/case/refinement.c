#include "io/case/refinement.h"

static const double FINEST_ACCURACY = 0.001, COARSEST_ACCURACY = 0.25, MOST_UNKNOWNS = 1e8;

fs_status fs_read_refinement(const fs_settings *from, fs_setting *root, fs_case *input)
{
    fs_setting *refine = fs_member(root, "refine"), *accuracy = fs_member(root, "accuracy"),
               *budget = fs_member(root, "max_dofs");
    fs_refinement_entry *entry = &input->study.refinement;
    *entry =
        fs_default_refinement(refine ? fs_setting_location(from, refine) : input->mesh_named_at);
    entry->is_on = input->is_deck ? input->refinement_asked_at.file != NULL
                                  : fs_cad_format_of(input->mesh_path) && input->cad.size == 0;
    FS_TRY(fs_read_flag(from, refine, &entry->is_on));
    FS_TRY(fs_read_number(from, accuracy, &entry->accuracy));
    FS_TRY(fs_read_positive(from, budget, &entry->most_unknowns));
    input->cad.is_first = entry->is_on;

    if (!entry->is_on && budget)
        return FS_REJECT_SETTING(from, budget,
                                 "`max_dofs` has no effect, since the mesh is not refined\n"
                                 "Add refine = true; or leave it out.");
    if (entry->accuracy < FINEST_ACCURACY || entry->accuracy > COARSEST_ACCURACY)
        return FS_REJECT_SETTING(from, accuracy,
                                 "accuracy = %g is out of range\n"
                                 "Give a share from %g to %g; for 2%% write 0.02.",
                                 entry->accuracy, FINEST_ACCURACY, COARSEST_ACCURACY);
    if (entry->most_unknowns > MOST_UNKNOWNS)
        return FS_REJECT_SETTING(from, budget, "max_dofs = %g is out of range\nGive at most %g.",
                                 entry->most_unknowns, MOST_UNKNOWNS);
    if (entry->is_on && input->order == 1)
        return FS_REJECT_SETTING(from, fs_member(root, "order"),
                                 "a mesh that is refined has quadratic elements\n"
                                 "Leave out `order`, or write refine = false;");
    return FS_OK;
}
