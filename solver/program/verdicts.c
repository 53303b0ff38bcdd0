#include "solver/program/verdicts.h"

#include <stdio.h>

fs_sentence fs_solver_error_verdict(const fs_model *model, double solver_error)
{
    fs_sentence verdict;
    const double tolerance = model->solver_tolerance;
    const bool is_combination = model->load_case.error_bound.displacement > 0;
    if (is_combination && solver_error > tolerance)
        snprintf(verdict.text, sizeof verdict.text,
                 "The load cases are each solved to %g, but they cancel, so their errors may reach "
                 "%.3g%% of what is left. A lower solver_tolerance resolves more of it.",
                 tolerance, 100 * solver_error);
    else
        snprintf(verdict.text, sizeof verdict.text,
                 "The solver left an error of about %.1g of the answer; %g is allowed.",
                 solver_error, tolerance);
    return verdict;
}

fs_sentence fs_mesh_error_verdict(double mesh_error)
{
    fs_sentence verdict;
    snprintf(verdict.text, sizeof verdict.text,
             "The mesh leaves an error of about %.1f%% in the stress, over the whole part. %s",
             100 * mesh_error,
             mesh_error < 0.05   ? "That is small, though a local peak can be further off."
             : mesh_error < 0.15 ? "Refine where the field mesh_error is large before you rely on "
                                   "stresses there."
                                 : "That is too coarse for stresses: refine where the field "
                                   "mesh_error is large.");
    return verdict;
}

fs_sentence fs_singularity_verdict(fs_singularity singularity)
{
    fs_sentence verdict;
    snprintf(verdict.text, sizeof verdict.text,
             "This peak lies at %s, a singularity: refinement will not settle it. Judge the stress "
             "a little way off.",
             singularity == FS_AT_CLAMP           ? "a clamp"
             : singularity == FS_AT_POINT_SUPPORT ? "a support on a point or line"
                                                  : "a point load or line load");
    return verdict;
}
