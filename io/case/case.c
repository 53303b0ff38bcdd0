#include "io/case/case.h"

#include "io/case/analysis.h"
#include "io/case/cad.h"
#include "io/case/deck.h"
#include "io/case/entries.h"
#include "io/case/joints.h"
#include "io/case/refinement.h"
#include "io/case/requests.h"
#include "io/case/study.h"
#include "io/case/syntax.h"
#include "io/case/thermal.h"
#include "solver/model/units.h"

#include <string.h>

static const double LEAST_TOLERANCE = 1e-12, GREATEST_TOLERANCE = 1e-2;

static fs_status read_mesh_path(const fs_settings *from, fs_setting *root, fs_case *input)
{
    const char *name = "";
    FS_TRY(fs_require_key(from, root, "mesh", "\"part.msh\""));
    const fs_token *token = fs_setting_token(from, fs_member(root, "mesh"));
    input->mesh_named_at = fs_token_location(token);
    FS_TRY(fs_read_text(from, fs_member(root, "mesh"), &name));
    return fs_token_path(from->pool, token, name, &input->mesh_path, from->error);
}

static fs_status read_order(const fs_settings *from, fs_setting *setting, int *order)
{
    double given = 2;
    FS_TRY(fs_read_number(from, setting, &given));
    if (given != 1 && given != 2)
        return FS_REJECT_SETTING(from, setting,
                                 "there are no elements of order %g\n"
                                 "Use order = 2 for quadratic elements, or 1 for linear ones.",
                                 given);
    *order = (int)given;
    return FS_OK;
}

static fs_status read_tolerance(const fs_settings *from, fs_setting *setting, double *tolerance)
{
    *tolerance = FS_DEFAULT_TOLERANCE;
    FS_TRY(fs_read_number(from, setting, tolerance));
    if (*tolerance < LEAST_TOLERANCE || *tolerance > GREATEST_TOLERANCE)
        return FS_REJECT_SETTING(from, setting,
                                 "solver_tolerance = %g is out of range\nGive one from %g to %g.",
                                 *tolerance, LEAST_TOLERANCE, GREATEST_TOLERANCE);
    return FS_OK;
}

static fs_status read_units(const fs_settings *from, fs_setting *setting, const fs_units **units)
{
    const char *name = NULL;
    FS_TRY(fs_read_text(from, setting, &name));
    return name ? fs_find_units(name, fs_setting_location(from, setting), units, from->error)
                : FS_OK;
}

const char *const FS_CASE_KEYS[] = {"mesh",
                                    "mesh_size",
                                    "bonded",
                                    "units",
                                    "order",
                                    "analysis",
                                    "modes",
                                    "follower_pressure",
                                    "materials",
                                    "supports",
                                    "ties",
                                    "contacts",
                                    "couplings",
                                    "loads",
                                    "thermal",
                                    "probes",
                                    "solver_tolerance",
                                    "fields",
                                    "cylindrical",
                                    "sections",
                                    "paths",
                                    "masses",
                                    "bolts",
                                    "inertia_relief",
                                    "reference_temperature",
                                    "load_cases",
                                    "combinations",
                                    "envelopes",
                                    "limits",
                                    "bond_within",
                                    "refine",
                                    "accuracy",
                                    "max_dofs",
                                    "increments",
                                    "imperfection",
                                    "large_displacement",
                                    NULL};

static fs_status read_case(const fs_settings *from, fs_setting *root, fs_case *input)
{
    fs_description *description = &input->description;
    fs_analysis common = {0};
    FS_TRY(fs_read_analysis_kind(from, root, &common));
    description->needs_no_stiffness = common.kind == FS_HEAT;
    FS_TRY(fs_check_keys(from, root, "the case", FS_CASE_KEYS));
    FS_TRY(read_mesh_path(from, root, input));
    FS_TRY(read_order(from, fs_member(root, "order"), &input->order));
    FS_TRY(read_units(from, fs_member(root, "units"), &description->units));
    FS_TRY(fs_read_cad_settings(from, root, input));
    FS_TRY(
        read_tolerance(from, fs_member(root, "solver_tolerance"), &description->solver_tolerance));
    FS_TRY(fs_read_entries(from, root, description));
    FS_TRY(fs_read_joints(from, root, description));
    FS_TRY(fs_read_couplings(from, root, description));
    FS_TRY(fs_read_requests(from, root, &description->requests));
    // Last, since each load case takes a copy of the description.
    FS_TRY(fs_read_study(from, root, description, &input->study));
    FS_TRY(fs_read_refinement(from, root, input));
    return fs_check_thermal_use(from, root, &input->study);
}

static fs_status list_files(const fs_tokens *tokens, fs_case *input, fs_error *error)
{
    input->files = FS_NEW(&input->pool, const char *, tokens->file_count);
    FS_CHECK_MEMORY(&input->pool, error);
    for (; input->file_count < tokens->file_count; input->file_count++)
        input->files[input->file_count] = tokens->files[input->file_count].path;
    return FS_OK;
}

fs_status fs_case_read(const char *path, fs_case *input, fs_warnings *warnings, fs_error *error)
{
    if (fs_find_deck_reader(path))
        return fs_deck_read(path, input, warnings, error);
    fs_tokens tokens = {0};
    const fs_status scanned = fs_tokens_read(&input->pool, path, &tokens, warnings, error);
    FS_TRY(list_files(&tokens, input, error));
    FS_TRY(scanned);
    input->path = input->description.path = tokens.files[0].path;
    FS_TRY(fs_tokens_override(&input->pool, input->overrides, &tokens, error));

    config_t config __attribute__((cleanup(config_destroy)));
    config_init(&config);
    FS_TRY(fs_tokens_parse(&tokens, &config, error));
    const fs_settings from = {.pool = &input->pool, .tokens = &tokens, .error = error};
    return read_case(&from, config_root_setting(&config), input);
}

void fs_case_release(fs_case *input)
{
    fs_pool_release(&input->mesh.pool);
    fs_pool_release(&input->pool);
}
