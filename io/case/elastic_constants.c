#include "io/case/elastic_constants.h"

#include "solver/material/orthotropy.h"

static fs_status read_triple(const fs_settings *from, fs_setting *group, const char *key,
                             const char *order, fs_vector3 *triple)
{
    fs_setting *setting = fs_member(group, key);
    if (fs_item_count(setting) != 3)
        return FS_REJECT_SETTING(from, setting ? setting : group,
                                 "an orthotropic material needs 3 numbers for `%s`\nWrite %s = %s.",
                                 key, key, order);
    return fs_read_vector(from, setting, triple);
}

static fs_status read_orientation(const fs_settings *from, fs_setting *setting, fs_vector3 axes[2])
{
    if (setting && fs_item_count(setting) != 2)
        return FS_REJECT_SETTING(from, setting,
                                 "`orientation` needs two directions\nWrite the material's axes 1 "
                                 "and 2, as in ((1, 1, 0), (-1, 1, 0)).");
    for (int i = 0; i < 2; i++) {
        axes[i] = fs_axis(i);
        FS_TRY(fs_read_vector(from, setting ? fs_item(setting, i) : NULL, &axes[i]));
    }
    return FS_OK;
}

static fs_status read_orthotropy(const fs_settings *from, fs_setting *group,
                                 fs_material_entry *material)
{
    fs_orthotropy *constants = material->orthotropy = FS_NEW(from->pool, fs_orthotropy, 1);
    FS_CHECK_MEMORY(from->pool, from->error);
    FS_TRY(read_triple(from, group, "young", "(E1, E2, E3)", &constants->young));
    FS_TRY(read_triple(from, group, "poisson", "(nu12, nu13, nu23)", &constants->poisson));
    FS_TRY(read_triple(from, group, "shear", "(G12, G13, G23)", &constants->shear));
    material->young = fmax(constants->young.x, fmax(constants->young.y, constants->young.z));
    if (fs_item_count(fs_member(group, "expansion")) > 1) {
        FS_TRY(read_triple(from, group, "expansion", "(a1, a2, a3)", &constants->expansion));
    } else {
        double alike = 0;
        FS_TRY(fs_read_number(from, fs_member(group, "expansion"), &alike));
        constants->expansion = (fs_vector3){alike, alike, alike};
    }
    return read_orientation(from, fs_member(group, "orientation"), constants->axes);
}

fs_status fs_read_elastic_constants(const fs_settings *from, fs_setting *group,
                                    fs_material_entry *material)
{
    FS_TRY(fs_require_key(from, group, "young", "210e3"));
    FS_TRY(fs_require_key(from, group, "poisson", "0.3"));
    material->has_expansion = fs_member(group, "expansion") != NULL;
    if (fs_item_count(fs_member(group, "young")) > 1 || fs_member(group, "shear") ||
        fs_member(group, "orientation") || fs_item_count(fs_member(group, "expansion")) == 3)
        return read_orthotropy(from, group, material);
    FS_TRY(fs_read_number(from, fs_member(group, "young"), &material->young));
    FS_TRY(fs_read_number(from, fs_member(group, "poisson"), &material->poisson));
    return fs_read_number(from, fs_member(group, "expansion"), &material->expansion);
}
