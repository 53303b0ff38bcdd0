// How a nonlinear result was reached: where its load path ended, and each increment on the way.
#include "solver/model/material_motion.h"
#include "solver/results/frame/tabulation.h"
#include "solver/results/verdict/path_ends.h"

void fs_tabulate_path_end(fs_row *row, const fs_analysis *analysis, const fs_load_path *path,
                          double collapse_error)
{
    const bool is_complete = fs_path_is_complete(analysis, path);
    const fs_path_end_words words = fs_words_for_path_end(path->end);
    fs_put_flag(row, "complete", is_complete);
    fs_put_text(row, FS_COLUMN("path_end"), words.key);
    if (path->end == FS_LOAD_REACHED)
        return;
    const fs_label place = fs_position_label(path->position);
    if (is_complete) {
        fs_put_number(row, FS_COLUMN("collapse_factor"), path->highest_factor);
        fs_put_number(row, FS_COLUMN("collapse_factor_error"), collapse_error);
        fs_put_number(
            row, FS_COLUMN("_min_collapse_factor", "Collapse factor", .severity = -1, .digits = 4),
            path->highest_factor);
        fs_put_note(row, "_min_collapse_factor_note",
                    "At this factor %s, near %s. The mesh may have added up to %.1f%%.",
                    path->cause, place.text, 100 * collapse_error);
        fs_put_number(row, FS_COLUMN("load_factor", "Load factor shown"), path->load_factor);
        fs_put_note(row, "load_factor_note",
                    "The results below are those at this factor on the loads.");
    } else {
        fs_put_number(row,
                      FS_COLUMN("load_factor", analysis->loading.seeks_collapse
                                                   ? "NO COLLAPSE FOUND"
                                                   : "LOAD NOT REACHED"),
                      path->load_factor);
        if (analysis->loading.continues && path->increment_count == 0)
            fs_put_note(row, "load_factor_note",
                        "None of this case's loads was applied. The results below are those of the "
                        "state from which it starts.");
        else
            fs_put_note(row, "load_factor_note",
                        "At this factor on the loads %s, near %s. The results below are those of "
                        "this last equilibrium.",
                        path->cause, place.text);
    }
    fs_put_number(row, FS_COLUMN("highest_load_factor"), path->highest_factor);
    fs_put_vector(row, FS_COLUMN("gave_way_at", NULL, FS_AS_POSITION), path->position);
    fs_put_wording(row, "\n");
}

static void put_probes(fs_row *row, const fs_model *model, const fs_increment *increment)
{
    fs_table *probes = fs_put_table(row, FS_CELL_NAMED_ROWS, FS_COLUMN("probes"));
    for (int i = 0; i < model->probe_count; i++) {
        const fs_probe_reading *reading = &increment->probes[i];
        fs_row *probe = fs_add_row(probes, model->probes[i].name);
        fs_put_vector(probe, FS_COLUMN("displacement", NULL, FS_AS_LENGTH), reading->displacement);
        fs_put_number(probe, FS_COLUMN("von_mises", NULL, FS_AS_STRESS),
                      fs_stress_invariants_of(&reading->stress).von_mises);
        fs_put_numbers(probe, FS_COLUMN("stress", NULL, FS_AS_STRESS), FS_STRESS_COMPONENTS,
                       reading->stress.values);
    }
}

static void put_forces(fs_row *row, const fs_step *step, const fs_increment *increment)
{
    fs_put_vector(row, FS_COLUMN("applied", NULL, FS_AS_FORCE), increment->applied.force);
    fs_put_vector(row, FS_COLUMN("applied_moment", NULL, FS_AS_MOMENT), increment->applied.moment);
    fs_table *forces = fs_put_table(row, FS_CELL_NAMED_ROWS, FS_COLUMN("reactions"));
    fs_table *moments = fs_put_table(row, FS_CELL_NAMED_ROWS, FS_COLUMN("reaction_moments"));
    for (int i = 0; i < step->support_count; i++) {
        fs_put_vector(fs_add_row(forces, step->support_names[i]), FS_COLUMN("", NULL, FS_AS_FORCE),
                      increment->reactions[i].force);
        fs_put_vector(fs_add_row(moments, step->support_names[i]),
                      FS_COLUMN("", NULL, FS_AS_MOMENT), increment->reactions[i].moment);
    }
}

void fs_tabulate_increments(fs_row *row, const fs_analysis *analysis, const fs_step *step,
                            const fs_load_path *path)
{
    const bool is_large = fs_has_large_displacement(step);
    fs_put_flag(row, "large_displacement", is_large);
    if (!path)
        return;
    fs_put_text(row,
                FS_COLUMN("_theory", "Theory",
                          .wording = "Nonlinear\t{}: {increments:=increment}, "
                                     "{newton_iterations:=Newton iteration}"),
                is_large ? "large displacement" : "small displacement");
    fs_put_number(row, FS_COLUMN("increments", "Increments", FS_AS_COUNT, ""),
                  path->increment_count);
    fs_put_number(row, FS_COLUMN("newton_iterations", "Newton iterations", FS_AS_COUNT, ""),
                  path->newton_iterations);
    fs_put_flag(row, "_starts_at_rest", !analysis->loading.continues);
    fs_table *history = fs_put_table(row, FS_CELL_LIST, FS_COLUMN("history"));
    for (int i = 0; i < path->increment_count; i++) {
        const fs_increment *increment = &path->increments[i];
        fs_row *item = fs_add_row(history, NULL);
        fs_put_number(item, FS_COLUMN("load_factor"), increment->load_factor);
        fs_put_number(item, FS_COLUMN("newton_iterations"), increment->newton_iterations);
        fs_put_number(item, FS_COLUMN("max_displacement", NULL, FS_AS_LENGTH),
                      increment->max_displacement);
        fs_put_number(item, FS_COLUMN("max_plastic_strain"), increment->max_plastic_strain);
        put_forces(item, step, increment);
        put_probes(item, step->model, increment);
    }
}
