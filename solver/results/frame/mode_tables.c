// Natural modes and buckling modes.
#include "solver/constraints/symmetry.h"
#include "solver/results/frame/tabulation.h"

#include <stdio.h>

// A share of the total mass that is the solver's error.
static const double NOISE = 5e-4;

#define MASS_HEADING(unit)                                                                         \
    "Natural modes\t    frequency           effective mass in % of the total\n        " unit       \
    "              x      y      z     rx     ry     rz\n"

static fs_column table_of(const fs_model *model, bool is_modal)
{
    return FS_COLUMN("modes", "Modes", .precedes_images = true,
                     .heading = !is_modal      ? "Buckling\t  load factor\n"
                                : model->units ? MASS_HEADING("in Hz")
                                               : MASS_HEADING("     "),
                     .wording = "  mode {number}\t{frequency:13.7g}{buckling_factor:13.7g}"
                                "{_error:8}{effective_mass_share:7.1f}[  {_family}]");
}

// Adds the mode's shares of the total mass to `sums`.
static void put_masses(fs_row *row, const fs_modes *modes, const fs_mode *mode, double sums[])
{
    double masses[FS_MODE_DIRECTIONS], shares[FS_MODE_DIRECTIONS];
    for (int d = 0; d < FS_MODE_DIRECTIONS; d++) {
        masses[d] = pow(mode->participation[d], 2);
        shares[d] = modes->total_mass[d] > 0 ? masses[d] / modes->total_mass[d] : 0;
        sums[d] += shares[d];
    }
    fs_put_numbers(row, FS_COLUMN("participation"), FS_MODE_DIRECTIONS, mode->participation);
    fs_put_numbers(row, FS_COLUMN("effective_mass"), FS_MODE_DIRECTIONS, masses);
    fs_put_numbers(row,
                   FS_COLUMN("effective_mass_share",
                             "Effective mass: x|y|z|about x|about y|about z", FS_AS_PERCENTAGE,
                             .noise = NOISE),
                   FS_MODE_DIRECTIONS, shares);
}

static void put_family(fs_row *row, const fs_model *model, const fs_mode *mode)
{
    fs_label letters = {0};
    fs_table *planes = fs_put_table(row, FS_CELL_NAMED_ROWS, FS_COLUMN("symmetry"));
    for (int i = 0; i < fs_mirror_count(model); i++) {
        const bool is_antisymmetric = mode->family >> i & 1;
        letters.text[i] = is_antisymmetric ? 'A' : 'S';
        fs_put_text(fs_add_row(planes, model->symmetry->mirrors[i].name), FS_COLUMN(""),
                    is_antisymmetric ? "antisymmetric" : "symmetric");
    }
    fs_put_text(row, FS_COLUMN("_family"), letters.text);
}

static void put_mode(fs_row *row, const fs_model *model, bool is_modal, const fs_mode *mode)
{
    fs_put_number(row, FS_COLUMN("number", "Mode", FS_AS_COUNT), mode->number);
    fs_put_number(row,
                  is_modal ? FS_COLUMN("frequency", "Frequency", FS_AS_FREQUENCY)
                           : FS_COLUMN("buckling_factor", "Buckling factor"),
                  mode->value);
    fs_put_number(row, FS_COLUMN("error", "Error", FS_AS_PERCENTAGE), mode->error);
    fs_label error;
    snprintf(error.text, sizeof error.text, "+-%.*f%%", mode->error < 0.0995 ? 1 : 0,
             100 * mode->error);
    fs_put_text(row, FS_COLUMN("_error"), error.text);
    if (fs_mirror_count(model) > 0)
        put_family(row, model, mode);
    if (model->probe_count == 0)
        return;
    fs_table *probes = fs_put_table(row, FS_CELL_NAMED_ROWS, FS_COLUMN("probes"));
    for (int i = 0; i < model->probe_count; i++)
        fs_put_vector(fs_add_row(probes, model->probes[i].name), FS_COLUMN("displacement"),
                      mode->probes[i]);
}

static void put_mirrors(fs_row *row, const fs_model *model, bool has_modes)
{
    fs_table *planes = fs_put_table(
        row, FS_CELL_NAMED_ROWS,
        FS_COLUMN("symmetry_planes",
                  .heading = "Symmetry\tThese are the modes of the whole part, which is {_copies} "
                             "times the mesh.\n",
                  .wording = "Letter {_letter}: S is symmetric and A antisymmetric about "
                             "\"{name}\"."));
    for (int i = 0; i < fs_mirror_count(model); i++) {
        const fs_symmetry_plane *mirror = &model->symmetry->mirrors[i];
        fs_row *plane = fs_add_row(planes, mirror->name);
        fs_print_row_if(plane, has_modes);
        fs_put_vector(plane, FS_COLUMN("at"), fs_onto_mirrors(model, 1U << i, (fs_vector3){0}));
        fs_put_vector(plane, FS_COLUMN("normal"), mirror->normal);
        fs_put_number(plane, FS_COLUMN("_copies"), fs_family_count(model));
        fs_put_number(plane, FS_COLUMN("_letter"), i + 1);
    }
}

static void put_spectrum(fs_row *row, bool is_modal, const fs_modes *modes)
{
    fs_table *values =
        fs_put_table(row, FS_CELL_LIST, FS_COLUMN(is_modal ? "frequencies" : "buckling_factors"));
    for (int i = 0; i < modes->count; i++)
        fs_put_number(fs_add_row(values, NULL), FS_COLUMN(""), modes->items[i].value);
    if (!isinf(fs_lowest_mode_value(modes)))
        fs_put_number(row,
                      is_modal ? FS_COLUMN("_min_frequency", "Lowest frequency", FS_AS_FREQUENCY,
                                           "", .severity = -1)
                               : FS_COLUMN("_min_buckling_factor", "Buckling factor", .wording = "",
                                           .severity = -1),
                      fs_lowest_mode_value(modes));
    if (modes->reversed_factor < 0)
        fs_put_number(row,
                      FS_COLUMN("reversed_buckling_factor", "Buckling factor of the reversed load",
                                .wording = "  reversed load\t{:13.7g}"),
                      modes->reversed_factor);
    if (!is_modal)
        return;
    fs_put_number(row, FS_COLUMN("rigid_modes"), modes->rigid_count);
    if (modes->rigid_count > 0)
        fs_put_wording(row, "Rigid modes\t{rigid_modes}, with frequency 0: free motions, which "
                            "count as modes");
    fs_put_numbers(row, FS_COLUMN("total_mass"), FS_MODE_DIRECTIONS, modes->total_mass);
}

static void put_accuracy(fs_row *row, bool stands_alone, const fs_modes *modes)
{
    fs_put_number(row, FS_COLUMN(stands_alone ? "iterations" : "mode_iterations"),
                  modes->solve.iterations);
    fs_put_number(
        row,
        FS_COLUMN(stands_alone ? "solver_error" : "mode_solver_error",
                  stands_alone ? "Solver error" : "Solver error of the modes",
                  .wording = "Accuracy\tThe solver left an error of about {:.1g} in these values."),
        modes->solve.solver_error);
    if (modes->count > 0)
        fs_put_wording(row, "The percentages beside them are what the mesh may leave.");
}

fs_table *fs_tabulate_modes(fs_row *row, const fs_analysis *analysis, const fs_model *model,
                            const fs_modes *modes, int preload_count, const char *const preloads[])
{
    const bool is_modal = analysis->kind == FS_MODAL;
    if (fs_has_static_solution(analysis))
        fs_put_wording(row, "\n");
    fs_table *table = fs_put_table(row, FS_CELL_LIST, table_of(model, is_modal));
    double sums[FS_MODE_DIRECTIONS] = {0};
    for (int i = 0; i < modes->count; i++) {
        fs_row *item = fs_add_row(table, NULL);
        put_mode(item, model, is_modal, &modes->items[i]);
        if (is_modal)
            put_masses(item, modes, &modes->items[i], sums);
    }
    if (modes->count == 0)
        fs_put_wording(row, is_modal ? "Natural modes\tnone" : "Buckling\tnone");
    else if (is_modal)
        fs_put_numbers(row,
                       FS_COLUMN("_together", NULL, FS_AS_PERCENTAGE,
                                 "  together\t                     {:7.1f}", .noise = NOISE),
                       FS_MODE_DIRECTIONS, sums);
    put_spectrum(row, is_modal, modes);
    if (fs_mirror_count(model) > 0)
        put_mirrors(row, model, modes->count > 0);
    if (is_modal && analysis->is_loaded)
        fs_put_wording(row, "Preload\tthe loads above");
    for (int i = 0; i < preload_count; i++)
        fs_put_text(row, FS_COLUMN("_preload", .wording = "Preload\tload case \"{}\""),
                    preloads[i]);
    put_accuracy(row, !fs_has_static_solution(analysis), modes);
    return table;
}
