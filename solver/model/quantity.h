// What limits bound and envelopes collect.
#pragma once

#include <stdbool.h>

typedef enum {
    FS_DISPLACEMENT,
    FS_VON_MISES,
    FS_SAFETY_FACTOR,
    FS_TEMPERATURE,
    FS_PLASTIC_STRAIN,
    FS_BOLT_FORCE,
    FS_SLIP,
    FS_OPENING,
    FS_CONTACT_PRESSURE,
    FS_FREQUENCY,
    FS_BUCKLING_FACTOR,
    FS_COLLAPSE_FACTOR,
    FS_QUANTITY_COUNT
} fs_quantity;

// Whether its values lie at nodes. The others have one for the whole model.
static inline bool fs_is_field(fs_quantity quantity)
{
    return quantity < FS_FREQUENCY;
}

// Whether only bolts or contacts have it.
static inline bool fs_is_of_joints(fs_quantity quantity)
{
    return quantity >= FS_BOLT_FORCE && quantity <= FS_CONTACT_PRESSURE;
}

// In the case file and the report.
static inline const char *fs_quantity_key(fs_quantity quantity)
{
    static const char *const KEYS[FS_QUANTITY_COUNT] = {
        "max_displacement", "max_von_mises",       "min_safety_factor",
        "max_temperature",  "max_plastic_strain",  "max_bolt_force",
        "max_slip",         "max_opening",         "max_contact_pressure",
        "min_frequency",    "min_buckling_factor", "min_collapse_factor"};
    return KEYS[quantity];
}

// Whether a singularity of the stress spoils it.
static inline bool fs_comes_from_stress(fs_quantity quantity)
{
    return quantity == FS_VON_MISES || quantity == FS_SAFETY_FACTOR;
}

// 1 if larger values are worse, and -1 if smaller ones are.
static inline double fs_severity(fs_quantity quantity)
{
    return quantity == FS_SAFETY_FACTOR || !fs_is_field(quantity) ? -1 : 1;
}

// Whether a result's value is worse than that of its rival, which is negative if there is none. Of
// equal values the first result governs, in whatever order they are solved.
static inline bool fs_is_worse(double severity, double value, int result, double rival_value,
                               int rival)
{
    return rival < 0 || severity * (value - rival_value) > 0 ||
           (value == rival_value && result < rival);
}

static inline bool fs_governs(fs_quantity quantity, double value, int result, double rival_value,
                              int rival)
{
    return fs_is_worse(fs_severity(quantity), value, result, rival_value, rival);
}
