// A model as its input describes it, in no format's terms, and how it becomes an fs_model.
#pragma once

#include "solver/model/contact_entries.h"
#include "solver/model/load_entries.h"
#include "solver/model/request_entries.h"
#include "solver/model/step.h"
#include "solver/model/support_entries.h"
#include "solver/model/thermal_entries.h"

typedef struct {
    fs_entry entry;
    double young, poisson, density;
    bool has_density, has_expansion;
    double expansion;
    double yield_strength;            // 0 if not given
    struct fs_orthotropy *orthotropy; // or NULL; with it, `young` is the largest of the three
    double conductivity;              // 0 if not given
    bool has_pointwise_pressure;      // as in fs_material
    double reference_temperature;     // for FS_LOAD_NODAL_TEMPERATURES, and as in fs_material
    // Or NULL. Its curves and hyperelastic constants take the place of `young`, `poisson` and
    // `expansion`, which need not be set then.
    fs_nonlinear_law *law;
    bool has_green_strain; // as in fs_material
} fs_material_entry;

typedef struct {
    fs_location where;
    const char *name;
    fs_vector3 position;
} fs_probe_entry;

// Names are distinct within each list. There are from 1 to FS_MAX_MATERIALS materials.
typedef struct {
    const char *path;
    const fs_units *units; // or NULL
    double solver_tolerance;
    bool trusts_slivers;
    int material_count, support_count, load_count, probe_count;
    fs_material_entry *materials;
    fs_support_entry *supports;
    fs_load_entry *loads;
    int mass_count, bolt_count;
    fs_mass_entry *masses;
    fs_bolt_entry *bolts;
    bool inertia_relief;
    fs_location inertia_relief_at;
    fs_probe_entry *probes;
    int tie_count, coupling_count;
    fs_coupling_entry *couplings;
    struct fs_tie_entry *ties;
    int contact_count;
    fs_contact_entry *contacts;
    fs_request_entries requests;
    bool needs_no_stiffness; // so the materials may lack elastic constants
    int thermal_count;
    fs_thermal_entry *thermal; // of a heat case, or of the field that a load takes
    fs_discrete_parts discrete;
    fs_region
        removed; // elements, as in fs_load_case; no load acts on them. Mostly it has no places
} fs_description;

// The model borrows from the description and from the prepared mesh. Of the supports, it takes only
// the planes of symmetry.
fs_status fs_build_model(const fs_description *description, const fs_mesh *mesh, fs_model *model,
                         fs_warnings *warnings, fs_error *error);

// Begins a step with the description's supports. fs_apply_loads completes it.
fs_status fs_build_supports(const fs_description *description, const fs_model *model, fs_step *step,
                            fs_warnings *warnings, fs_error *error);

fs_status fs_apply_loads(const fs_description *description, fs_step *step, fs_warnings *warnings,
                         fs_error *error);

bool fs_support_moves(const fs_support_entry *support);

// Whether it has a load, or a support that moves.
bool fs_has_load(const fs_description *description);
