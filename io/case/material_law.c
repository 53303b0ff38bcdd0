#include "io/case/material_law.h"

#include "io/case/material_tables.h"
#include "io/case/rubber.h"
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
    if (fs_is_table(setting))
        return FS_REJECT_SETTING(from, setting,
                                 "`conductivity` cannot depend on temperature\n"
                                 "Give its value at the mean temperature.");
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

// The value of a table is that at the reference temperature.
static fs_status read_constant(const fs_settings *from, fs_setting *setting, double temperature,
                               double *value, fs_polyline *table)
{
    if (!fs_is_table(setting))
        return fs_read_number(from, setting, value);
    FS_TRY(fs_read_temperature_table(from, setting, table));
    *value = fs_polyline_at(*table, temperature);
    return FS_OK;
}

static fs_status read_expansion(const fs_settings *from, fs_setting *group,
                                fs_material_entry *material, fs_nonlinear_law *law)
{
    fs_setting *expansion = fs_member(group, "expansion"),
               *origin = fs_member(group, "expansion_origin");
    FS_TRY(read_constant(from, expansion, material->reference_temperature, &material->expansion,
                         &law->expansion));
    for (int k = 0; k < law->expansion.count; k++)
        if (fabs(law->expansion.values[k]) >= 1)
            return FS_REJECT_SETTING(from, fs_item(expansion, k),
                                     "`expansion` has a strain of %g for each degree\nWrite each "
                                     "point as (expansion, temperature), as in (1.2e-5, 100).",
                                     law->expansion.values[k]);
    if (law->expansion.count > 1 && !origin)
        return FS_REJECT_SETTING(
            from, expansion,
            "a table of `expansion` needs the temperature from which it was measured\nEach value "
            "is the mean from there on. Add it to the material: expansion_origin = 20;");
    return fs_read_number(from, origin, &law->expansion_origin);
}

static fs_status read_plasticity(const fs_settings *from, fs_setting *group,
                                 fs_material_entry *material, fs_nonlinear_law *law)
{
    static const char *const RULES[] = {"isotropic", "kinematic"};
    fs_setting *plastic = fs_member(group, "plastic");
    if (!plastic)
        return FS_OK;
    int rule = 0;
    FS_TRY(fs_read_choice(from, fs_member(group, "hardening"), "hardening", RULES, 2, &rule));
    fs_hardening_curves *curves = rule == 0 ? &law->isotropic : &law->kinematic;
    FS_TRY(fs_read_plastic_curves(from, plastic, material->young, curves));
    law->kind = FS_VON_MISES_PLASTICITY;
    if (curves->count == 1)
        material->yield_strength = curves->curves->values[0];
    return FS_OK;
}

static fs_status read_isotropy(const fs_settings *from, fs_setting *group,
                               fs_material_entry *material)
{
    fs_nonlinear_law law = {0};
    const double at_rest = material->reference_temperature;
    if (fs_find_rubber(group))
        FS_TRY(fs_read_rubber(from, group, &law));
    FS_TRY(read_constant(from, fs_member(group, "young"), at_rest, &material->young, &law.young));
    FS_TRY(read_constant(from, fs_member(group, "poisson"), at_rest, &material->poisson,
                         &law.poisson));
    FS_TRY(read_expansion(from, group, material, &law));
    FS_TRY(read_plasticity(from, group, material, &law));
    if (law.kind == FS_HOOKE && !fs_depends_on_temperature(&law))
        return FS_OK;
    material->law = FS_NEW(from->pool, fs_nonlinear_law, 1);
    FS_CHECK_MEMORY(from->pool, from->error);
    *material->law = law;
    return FS_OK;
}

static fs_status refuse_isotropic_keys(const fs_settings *from, fs_setting *group)
{
    static const char *const CONSTANTS[] = {"young", "poisson", "shear", "expansion"};
    fs_setting *law = fs_find_rubber(group) ? fs_find_rubber(group) : fs_member(group, "plastic");
    if (law)
        return FS_REJECT_SETTING(from, law,
                                 "`%s` is for isotropic materials\nRemove it, or leave out the "
                                 "constants for each axis, `shear`, `stiffness` and `orientation`.",
                                 law->name);
    for (size_t i = 0; i < sizeof CONSTANTS / sizeof *CONSTANTS; i++)
        if (fs_is_table(fs_member(group, CONSTANTS[i])))
            return FS_REJECT_SETTING(from, fs_member(group, CONSTANTS[i]),
                                     "`%s` of an anisotropic material cannot depend on temperature"
                                     "\nGive its values at the working temperature.",
                                     CONSTANTS[i]);
    return FS_OK;
}

static fs_status refuse_idle_keys(const fs_settings *from, fs_setting *group)
{
    if (fs_member(group, "hardening") && !fs_member(group, "plastic"))
        return FS_REJECT_SETTING(from, fs_member(group, "hardening"),
                                 "`hardening` has no meaning without `plastic`\nAdd pairs of "
                                 "stress and plastic strain: plastic = ((235, 0), (435, 0.2));");
    if (fs_member(group, "expansion_origin") && !fs_member(group, "expansion"))
        return FS_REJECT_SETTING(from, fs_member(group, "expansion_origin"),
                                 "`expansion_origin` has no meaning without `expansion`\n"
                                 "Remove it.");
    return FS_OK;
}

static int axis_count(fs_setting *group, const char *key)
{
    return fs_is_table(fs_member(group, key)) ? 1 : fs_item_count(fs_member(group, key));
}

fs_status fs_read_material_law(const fs_settings *from, fs_setting *group, bool only_conducts,
                               fs_material_entry *material)
{
    const bool needs_no_young = fs_member(group, "stiffness") || fs_find_rubber(group),
               is_elastic = !only_conducts || needs_no_young || fs_member(group, "young"),
               conducts_by_axis = axis_count(group, "conductivity") > 1;
    const bool is_anisotropic =
        is_elastic &&
        (fs_member(group, "stiffness") || axis_count(group, "young") > 1 ||
         fs_member(group, "shear") || (fs_member(group, "orientation") && !conducts_by_axis) ||
         axis_count(group, "expansion") == 3);
    FS_TRY(refuse_idle_keys(from, group));
    if (is_elastic && !needs_no_young) {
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
    if (!is_anisotropic)
        return read_isotropy(from, group, material);
    FS_TRY(refuse_isotropic_keys(from, group));
    return read_anisotropy(from, group, material);
}
