#include "io/case/cad.h"

#include "solver/model/units.h"

fs_status fs_read_cad_settings(const fs_settings *from, fs_setting *root, fs_case *input)
{
    fs_setting *size = fs_member(root, "mesh_size"), *bonded = fs_member(root, "bonded");
    fs_setting *within = fs_member(root, "bond_within");
    fs_setting *first = size ? size : bonded ? bonded : within;
    const fs_cad_format *format = fs_cad_format_of(input->mesh_path);
    if (!format && first)
        return FS_REJECT_SETTING(from, first,
                                 "`%s` has no effect on a finished mesh\n"
                                 "Leave it out, or let `mesh` name a .step, .iges or .brep file.",
                                 first->name);
    if (!format)
        return FS_OK;

    const fs_units *units = input->description.units;
    if (format->has_unit && !units)
        return FS_REJECT_SETTING(from, fs_member(root, "mesh"),
                                 "%s geometry needs `units`, to which it is scaled\n"
                                 "Add units = \"mm-t-s\"; or \"m-kg-s\" or \"in-lbf-s\".",
                                 format->name);
    input->cad.millimetres = format->has_unit ? 1e3 * fs_metres_in(units) : 1;
    input->cad.size_at = size ? fs_setting_location(from, size) : input->mesh_named_at;
    FS_TRY(fs_read_positive(from, size, &input->cad.size));
    input->cad.has_contacts = fs_item_count(fs_member(root, "contacts")) > 0;
    bool is_bonded = false;
    FS_TRY(fs_read_flag(from, bonded, &is_bonded));
    if (bonded)
        input->cad.bonding = is_bonded ? FS_SOLIDS_BONDED : FS_SOLIDS_SEPARATE;
    if (within && !is_bonded)
        return FS_REJECT_SETTING(from, within,
                                 "`bond_within` needs bonded = true\n"
                                 "Add that, or leave this out; a tie has a `within` of its own.");
    return fs_read_positive(from, within, &input->cad.bond_within);
}
