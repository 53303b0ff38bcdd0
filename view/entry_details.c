#include "view/entry_details.h"

#include "solver/model/analysis.h"
#include "view/round_numbers.h"

#include <stdio.h>
#include <string.h>

static fs_detail worded(const char *words, const char *value, const char *unit)
{
    fs_detail detail;
    snprintf(detail.text, sizeof detail.text, "%.20s %.130s %.40s", words, value, unit ? unit : "");
    return detail;
}

static fs_detail with_formula(const char *words, const fs_formula *formula, const char *unit)
{
    return worded(words, formula->text ? formula->text : fs_numeral_of(formula->value).text, unit);
}

static fs_detail with_vector(const char *words, fs_vector3 v, const char *unit)
{
    char value[130];
    snprintf(value, sizeof value, "(%s, %s, %s)", fs_numeral_of(v.x).text, fs_numeral_of(v.y).text,
             fs_numeral_of(v.z).text);
    return worded(words, value, unit);
}

fs_detail fs_material_detail(const fs_material *material, const fs_units *units)
{
    if (material->anisotropy || material->young == 0)
        return (fs_detail){"material"};
    return worded("E =", fs_numeral_of(material->young).text, units ? units->stress : NULL);
}

fs_detail fs_load_detail(const fs_load_entry *load, const fs_units *units)
{
    const char *force = units ? units->force : NULL;
    switch (load->kind) {
    case FS_LOAD_FORCE:
        return fs_length(load->vector) == 0   ? with_vector("moment", load->moment, NULL)
               : fs_length(load->moment) == 0 ? with_vector("force", load->vector, force)
                                              : (fs_detail){"force and moment"};
    case FS_LOAD_BEARING:
        return with_vector("bearing", load->vector, force);
    case FS_LOAD_PRESSURE:
        return with_formula("pressure", load->values, units ? units->stress : NULL);
    case FS_LOAD_TRACTION:
        return (fs_detail){"traction"};
    case FS_LOAD_GRAVITY:
        return with_vector("gravity", load->vector, NULL);
    case FS_LOAD_ACCELERATION:
        return with_vector("acceleration", load->vector, NULL);
    case FS_LOAD_SPIN:
        return with_vector("spin", load->vector, NULL);
    case FS_LOAD_PRETENSION:
        return worded("pretension", fs_numeral_of(load->pretension).text, force);
    case FS_LOAD_TEMPERATURE:
    case FS_LOAD_TEMPERATURE_CHANGE:
    case FS_LOAD_NODAL_TEMPERATURES:
        return (fs_detail){"temperature"};
    default:
        return (fs_detail){"load"};
    }
}

fs_detail fs_support_detail(const fs_support_entry *support)
{
    switch (support->kind) {
    case FS_SUPPORT_FIXED:
        return support->count == 3 ? (fs_detail){"fixed in all directions"}
                                   : (fs_detail){"fixed along the cones"};
    case FS_SUPPORT_SLIDING:
        return (fs_detail){"sliding support"};
    case FS_SUPPORT_SYMMETRY:
        return (fs_detail){"plane of symmetry"};
    case FS_SUPPORT_CYLINDRICAL:
        return (fs_detail){"cylindrical support"};
    case FS_SUPPORT_SPRING:
        return (fs_detail){"spring"};
    case FS_SUPPORT_FOUNDATION:
        return (fs_detail){"elastic foundation"};
    case FS_SUPPORT_COMPRESSION:
        return support->friction > 0
                   ? worded("ground with friction", fs_numeral_of(support->friction).text, NULL)
                   : (fs_detail){"ground that cannot pull"};
    default:
        return (fs_detail){"fixed along the cones"};
    }
}

fs_detail fs_thermal_detail(const fs_thermal_entry *thermal)
{
    static const char *const KINDS[] = {[FS_THERMAL_TEMPERATURE] = "temperature",
                                        [FS_THERMAL_FLUX] = "flux",
                                        [FS_THERMAL_FILM] = "film",
                                        [FS_THERMAL_SOURCE] = "source",

                                        [FS_THERMAL_NODAL_FLOW] = "flow at each node"};
    const fs_detail ambient = with_formula("to", &thermal->ambient, NULL);
    return with_formula(KINDS[thermal->kind], &thermal->value,
                        thermal->kind == FS_THERMAL_FILM ? ambient.text : NULL);
}

fs_detail fs_mode_caption(const char *result, int number, const char *key, double value,
                          const fs_units *units)
{
    const bool is_natural = strcmp(key, fs_mode_value_key(FS_MODAL)) == 0;
    fs_detail caption;
    snprintf(caption.text, sizeof caption.text, "%.100s%smode %d: %s%s%s", result ? result : "",
             result ? ", " : "", number,
             !is_natural ? "load factor "
             : units     ? ""
                         : "frequency ",
             fs_precise_numeral(value, 5).text, is_natural && units ? " Hz" : "");
    return caption;
}

fs_detail fs_partial_load_caption(const char *result, double load_factor)
{
    fs_detail caption;
    snprintf(caption.text, sizeof caption.text, "%.100s%sends at load factor %s",
             result ? result : "", result && *result ? ", " : "", fs_numeral_of(load_factor).text);
    return caption;
}
