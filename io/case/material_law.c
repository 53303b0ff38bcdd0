#include "io/case/material_law.h"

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

static fs_status read_cylinder(const fs_settings *from, fs_setting *group, fs_orthotropy *constants)
{
    static const char *const KEYS[] = {"at", "axis", "angle", NULL};
    fs_vector3 *points = constants->axes, axis;
    constants->is_cylindrical = true;
    FS_TRY(fs_check_keys(from, group, "a cylindrical orientation", KEYS));
    FS_TRY(fs_read_vector(from, fs_member(group, "at"), &points[0]));
    FS_TRY(fs_read_unit_vector(from, group, "axis", &axis));
    points[1] = fs_add_scaled(points[0], 1 + fs_length(points[0]), axis);
    return fs_read_number(from, fs_member(group, "angle"), &constants->rotation.degrees);
}

static fs_status read_orientation(const fs_settings *from, fs_setting *setting,
                                  fs_orthotropy *constants)
{
    if (setting && config_setting_is_group(setting))
        return read_cylinder(from, setting, constants);
    if (setting && fs_item_count(setting) != 2)
        return FS_REJECT_SETTING(from, setting,
                                 "`orientation` needs two directions\nWrite the material's axes 1 "
                                 "and 2, as in ((1, 1, 0), (-1, 1, 0)), or a cylinder's axis, as "
                                 "in { at = (0, 0, 0); axis = (0, 0, 1); }.");
    for (int i = 0; i < 2; i++) {
        constants->axes[i] = fs_axis(i);
        FS_TRY(fs_read_vector(from, setting ? fs_item(setting, i) : NULL, &constants->axes[i]));
    }
    return FS_OK;
}

// The lower triangle, row by row, in the order 11 22 33 12 13 23.
static fs_status read_stiffness(const fs_settings *from, fs_setting *group,
                                fs_orthotropy *constants)
{
    enum { MODULI = 21 };
    static const int PLACES[FS_STRESS_COMPONENTS] = {0, 1, 2, 3, 5, 4};
    static const char *const REPLACED[] = {"young", "poisson", "shear"};
    fs_setting *setting = fs_member(group, "stiffness");
    for (size_t i = 0; i < sizeof REPLACED / sizeof *REPLACED; i++)
        if (fs_member(group, REPLACED[i]))
            return FS_REJECT_SETTING(from, fs_member(group, REPLACED[i]),
                                     "a material with `stiffness` cannot have `%s` too\n"
                                     "Give either `stiffness`, or `young` and `poisson`.",
                                     REPLACED[i]);
    if (fs_item_count(setting) != MODULI)
        return FS_REJECT_SETTING(
            from, setting,
            "`stiffness` needs 21 numbers, but has %d\nWrite the lower triangle "
            "of the 6 x 6 matrix row by row, in the order 11 22 33 12 13 23.",
            fs_item_count(setting));
    double matrix[6][6];
    for (int i = 0, k = 0; i < FS_STRESS_COMPONENTS; i++)
        for (int j = 0; j <= i; j++) {
            FS_TRY(fs_read_number(from, fs_item(setting, k++), &matrix[PLACES[i]][PLACES[j]]));
            matrix[PLACES[j]][PLACES[i]] = matrix[PLACES[i]][PLACES[j]];
        }
    if (!fs_take_stiffness(matrix, constants))
        return FS_REJECT_SETTING(from, setting,
                                 "this `stiffness` is not positive definite: the material would "
                                 "deform without resistance\nWrite the lower triangle of the 6 x 6 "
                                 "matrix row by row, in the order 11 22 33 12 13 23.");
    return FS_OK;
}

static fs_status read_anisotropy(const fs_settings *from, fs_setting *group,
                                 fs_material_entry *material)
{
    fs_orthotropy *constants = material->orthotropy;
    if (fs_member(group, "stiffness")) {
        FS_TRY(read_stiffness(from, group, constants));
    } else {
        FS_TRY(read_triple(from, group, "young", "(E1, E2, E3)", &constants->young));
        FS_TRY(read_triple(from, group, "poisson", "(nu12, nu13, nu23)", &constants->poisson));
        FS_TRY(read_triple(from, group, "shear", "(G12, G13, G23)", &constants->shear));
    }
    material->young = fmax(constants->young.x, fmax(constants->young.y, constants->young.z));
    if (fs_item_count(fs_member(group, "expansion")) > 1)
        return read_triple(from, group, "expansion", "(a1, a2, a3)", &constants->expansion);
    double alike = 0;
    FS_TRY(fs_read_number(from, fs_member(group, "expansion"), &alike));
    constants->expansion = (fs_vector3){alike, alike, alike};
    return FS_OK;
}

static fs_status read_conductivity(const fs_settings *from, fs_setting *group,
                                   fs_material_entry *material)
{
    fs_setting *setting = fs_member(group, "conductivity");
    if (fs_item_count(setting) <= 1)
        return fs_read_positive(from, setting, &material->conductivity);
    FS_TRY(read_triple(from, group, "conductivity", "(k1, k2, k3)", &(fs_vector3){0}));
    for (int i = 0; i < 3; i++) {
        double *along = &material->orthotropy->conductivity.values[i];
        FS_TRY(fs_read_positive(from, fs_item(setting, i), along));
        material->conductivity = fmax(material->conductivity, *along);
    }
    return FS_OK;
}

fs_status fs_read_material_law(const fs_settings *from, fs_setting *group, bool only_conducts,
                               fs_material_entry *material)
{
    const bool has_stiffness = fs_member(group, "stiffness") != NULL,
               is_elastic = !only_conducts || has_stiffness || fs_member(group, "young"),
               conducts_by_axis = fs_item_count(fs_member(group, "conductivity")) > 1;
    const bool is_anisotropic =
        is_elastic &&
        (has_stiffness || fs_item_count(fs_member(group, "young")) > 1 ||
         fs_member(group, "shear") || (fs_member(group, "orientation") && !conducts_by_axis) ||
         fs_item_count(fs_member(group, "expansion")) == 3);
    if (is_elastic && !has_stiffness) {
        FS_TRY(fs_require_key(from, group, "young", "210e3"));
        FS_TRY(fs_require_key(from, group, "poisson", "0.3"));
    }
    if (is_anisotropic || conducts_by_axis) {
        material->orthotropy = FS_NEW(from->pool, fs_orthotropy, 1);
        FS_CHECK_MEMORY(from->pool, from->error);
        material->orthotropy->only_conducts = !is_anisotropic;
        FS_TRY(read_orientation(from, fs_member(group, "orientation"), material->orthotropy));
    }
    FS_TRY(read_conductivity(from, group, material));
    if (!is_elastic)
        return FS_OK;
    material->has_expansion = fs_member(group, "expansion") != NULL;
    if (is_anisotropic)
        return read_anisotropy(from, group, material);
    FS_TRY(fs_read_number(from, fs_member(group, "young"), &material->young));
    FS_TRY(fs_read_number(from, fs_member(group, "poisson"), &material->poisson));
    return fs_read_number(from, fs_member(group, "expansion"), &material->expansion);
}
