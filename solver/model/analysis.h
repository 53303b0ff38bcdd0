// What is asked of a load case.
#pragma once

#include <stdbool.h>

enum { FS_MAX_MODES = 200 };

typedef enum { FS_STATIC, FS_MODAL, FS_BUCKLING, FS_HEAT } fs_analysis_kind;

typedef enum { FS_SMALL_DISPLACEMENT, FS_LARGE_DISPLACEMENT, FS_LARGE_IF_NEEDED } fs_theory;

enum { FS_MAX_INCREMENTS = 10000 };

// Of a static case. Zero is the default of each.
typedef struct {
    fs_theory theory;
    bool seeks_collapse; // the loads rise past the factor 1, until the part gives way
    bool continues;      // from the state in which its preload ended
    // As shares of the load: the increment to try first, and the largest.
    double first_increment, largest_increment;
    bool has_fixed_increments; // accuracy does not shorten them

    // The mesh takes the shape of this buckling mode under the case's loads, from 1, with this
    // largest displacement.
    int imperfect_mode;
    double imperfection;
} fs_loading;

typedef struct {
    fs_analysis_kind kind;
    int mode_count;
    double lowest_frequency, highest_frequency; // or factor; 0 where the band is open
    bool counts_within_band; // if not, the modes below the band count towards `mode_count`

    bool is_loaded;        // modal: the case's own loads are solved first, and are a preload
    bool has_sampled_mass; // modal: the mass is integrated at the stiffness's Gauss points

    // In buckling, pressure stays normal to the surface; it does if that lowers the first factor;
    // or the input says that it does not. With none of them it does not, which can raise a doubt.
    bool follows_pressure, follows_if_lower, keeps_pressure_direction;
    bool leaves_rims_open; // pressure follows even up to a free rim: by request, or as in CalculiX

    // An earlier, static load case whose stress stiffens or softens the modes. It is not scaled.
    // In a static case, locked bolts and supports with a `kept_share` keep their values from there.
    bool has_preload;
    int preload;

    fs_loading loading;
} fs_analysis;

static inline bool fs_has_modes(const fs_analysis *analysis)
{
    return analysis->kind == FS_MODAL || analysis->kind == FS_BUCKLING;
}

static inline bool fs_has_static_solution(const fs_analysis *analysis)
{
    return analysis->kind == FS_STATIC || analysis->kind == FS_BUCKLING ||
           (analysis->kind == FS_MODAL && analysis->is_loaded);
}

static inline bool fs_leaves_pressure_open(const fs_analysis *analysis)
{
    return analysis->follows_if_lower ||
           !(analysis->follows_pressure || analysis->keeps_pressure_direction);
}

// What a mode's value is called in the report and in result files.
static inline const char *fs_mode_value_key(fs_analysis_kind kind)
{
    return kind == FS_MODAL ? "frequency" : "buckling_factor";
}
