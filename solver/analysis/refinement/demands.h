// What one pass of refinement finds: the values that are to settle, and where the mesh must become
// finer for them.
#pragma once

#include "solver/material/elasticity.h"
#include "solver/results/frame/table.h"

typedef struct {
    char name[96]; // "peak von Mises", "probe tip", "mode 2"; cut off if it is longer
    int result;
    int item; // tells it from the result's other values, in every pass
    fs_measure measure;
    double value;
    double scale; // what its error is a share of
    double error;
    double estimate; // of the error, from its own mesh alone
    // That estimate is rough and mostly far too high, so the change between passes replaces it.
    bool rests_on_change;
    bool is_settled;
} fs_settling_value;

// The kinds of item. That of the first probe, limit or mode is followed by those of the others.
enum {
    FS_ITEM_PEAK,
    FS_ITEM_DISPLACEMENT,
    FS_ITEM_HOTTEST,
    FS_ITEM_STABILITY,
    FS_ITEM_ENERGY,
    FS_ITEM_COLLAPSE,
    FS_ITEM_PRESSURE
};
enum { FS_ITEM_PROBE = 1 << 24, FS_ITEM_LIMIT = 2 << 24, FS_ITEM_MODE = 3 << 24 };

typedef struct {
    int64_t unknowns;
    double seconds;
    int value_count, value_capacity;
    fs_settling_value *values;
} fs_pass;

typedef struct fs_demands {
    fs_pool *pool; // outlives the passes
    const fs_mesh *mesh;
    double accuracy;
    int pass_number;                 // from 0
    fs_pass *passes;                 // up to this one
    bool is_last;                    // the budget allows no further pass
    struct fs_stall_record **stalls; // for each result; see stalls.h

    // For each corner.
    double *widths;     // of its elements
    double *spans;      // the same, but not as small as the thickness of flat elements
    double *factors;    // by which they are to shrink; infinite where they need not
    fs_stress *changes; // see stretches.h
    bool *is_in_notch;
    bool hides_loads;     // some formula's detail is smaller than the elements
    bool is_unmet;        // some factor is finite
    bool is_out_of_reach; // some value is not worth a finer mesh, and has its own doubt
} fs_demands;

// Whether the pass will be followed by another, so that nobody wants its results.
static inline bool fs_pass_is_superseded(const fs_demands *demands)
{
    return demands && demands->is_unmet && !demands->is_last;
}

// The same value so many passes ago, or NULL.
const fs_settling_value *fs_earlier_value(const fs_demands *demands, const fs_settling_value *value,
                                          int passes_ago);

// Lists a value under a name. Its error is raised to what its last change suggests, or replaced by
// that, and it is settled if that is within the tolerance. If not, `aim` gets the error to refine
// for; otherwise 0.
fs_status fs_settle_value(fs_demands *demands, fs_settling_value *value, double tolerance,
                          double *aim, fs_error *error, const char *format, ...) FS_PRINTF(6);

// The error that would decide a limit whose bound is `margin` away, as a share of the value. It is
// the accuracy if that suffices, or if the margin is too narrow for any affordable mesh.
double fs_deciding_tolerance(const fs_demands *demands, double margin);

// Asks for the size at a corner to shrink by a factor, within what one pass can do.
void fs_demand_size(fs_demands *demands, fs_index corner, double factor);

// Asks for the fewest elements with which an error's energy falls to a share of itself. `terms` has
// each corner's part of that energy.
void fs_demand_less_energy(fs_demands *demands, const double terms[], double share);
