#include "io/report/accuracy_notes.h"

#include "solver/results/recovery/singularities.h"

#include <stdio.h>

fs_sentence fs_solver_error_note(const fs_model *model, double solver_error)
{
    fs_sentence note;
    const double tolerance = model->solver_tolerance;
    const bool is_combination = model->load_case.error_bound.displacement > 0;
    if (is_combination && solver_error > tolerance)
        snprintf(note.text, sizeof note.text,
                 "The load cases are each solved to %g, but they cancel, so their errors may reach "
                 "%.3g%% of what is left. A lower solver_tolerance resolves more of it.",
                 tolerance, 100 * solver_error);
    else
        snprintf(note.text, sizeof note.text,
                 "The solver left an error of about %.1g of the answer; %g is allowed.",
                 solver_error, tolerance);
    return note;
}

fs_sentence fs_mesh_error_note(double mesh_error)
{
    fs_sentence note;
    snprintf(note.text, sizeof note.text,
             "The mesh leaves an error of about %.1f%% in the stress, over the whole part. %s",
             100 * mesh_error,
             mesh_error < 0.05
                 ? "That says nothing of the peaks, whose own errors stand with the hot spots."
             : mesh_error < 0.15 ? "Refine where the field mesh_error is large before you rely on "
                                   "stresses there."
                                 : "That is too coarse for stresses: refine where the field "
                                   "mesh_error is large.");
    return note;
}

fs_sentence fs_singularity_note(fs_singularity singularity)
{
    fs_sentence note;
    snprintf(note.text, sizeof note.text,
             "This peak lies at %s, a singularity: refinement will not settle it. Judge the stress "
             "a little way off.",
             fs_singularity_name(singularity));
    return note;
}
