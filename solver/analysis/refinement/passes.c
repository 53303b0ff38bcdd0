#include "solver/analysis/refinement/passes.h"

#include "base/platform.h"
#include "base/printable.h"
#include "mesh/refine/bisection.h"
#include "mesh/refine/inheritance.h"
#include "mesh/refine/refine.h"
#include "mesh/refine/sizes.h"
#include "solver/analysis/refinement/places.h"
#include "solver/analysis/refinement/stretches.h"
#include "solver/model/doubts.h"

// Sizes grow by at most so many times the distance. At 2, the large elements nearby leave errors
// that the local bars do not show.
static const double GRADING = 1.5;

static int unknowns_per_node(const fs_study_description *study)
{
    return fs_study_is_thermal(study) ? 1 : 3;
}

fs_status fs_begin_passes(fs_passes *passes, const fs_study_description *study,
                          const fs_mesh *first, fs_mesh *mesh, fs_error *error)
{
    for (int b = 0; b < first->block_count; b++)
        if (first->blocks[b].type->id != FS_TET10)
            return FS_REJECT(error, study->refinement.where,
                             "only tetrahedra can be refined, and the mesh has %s\n"
                             "Solve it as it is, or let `mesh` name the CAD file.",
                             first->blocks[b].type->plural);
    passes->study = study;
    passes->pass_began = fs_seconds();
    passes->demands = (fs_demands){
        &passes->pool, .accuracy = study->refinement.accuracy, .passes = passes->passes,
        .stalls = FS_NEW(&passes->pool, struct fs_stall_record *, fs_result_count(study))};
    FS_TRY(fs_make_first_mesh(&passes->pool, first, &passes->first, error));
    passes->imprints = (fs_imprints){&passes->first, study->refinement.accuracy,
                                     study->refinement.most_unknowns / unknowns_per_node(study)};
    FS_TRY(fs_imprint_places(&passes->imprints, study, error));
    FS_TRY(fs_begin_refinement(&passes->first, mesh, error));
    return fs_inherit(mesh, error);
}

static fs_pass *present_pass(fs_passes *passes)
{
    return &passes->passes[passes->demands.pass_number];
}

fs_status fs_begin_pass(fs_passes *passes, const fs_mesh *mesh, fs_error *error)
{
    fs_demands *demands = &passes->demands;
    fs_release(&passes->pool, demands->widths);
    fs_release(&passes->pool, demands->spans);
    fs_release(&passes->pool, demands->factors);
    fs_release(&passes->pool, demands->changes);
    fs_release(&passes->pool, demands->is_in_notch);
    demands->widths = FS_NEW(&passes->pool, double, mesh->corner_count);
    demands->spans = FS_NEW(&passes->pool, double, mesh->corner_count);
    demands->factors = FS_NEW(&passes->pool, double, mesh->corner_count);
    demands->changes = FS_NEW(&passes->pool, fs_stress, mesh->corner_count);
    demands->is_in_notch = FS_NEW(&passes->pool, bool, mesh->corner_count);
    FS_CHECK_MEMORY(&passes->pool, error);
    for (fs_index corner = 0; corner < mesh->corner_count; corner++)
        demands->factors[corner] = INFINITY;
    demands->mesh = mesh;
    demands->is_unmet = demands->is_out_of_reach = demands->hides_loads = false;
    const int64_t unknowns = unknowns_per_node(passes->study) * (int64_t)mesh->node_count;
    present_pass(passes)->unknowns = unknowns;
    // A pass that could add only a little is not worth its time.
    demands->is_last |= demands->pass_number == FS_MOST_PASSES - 1 ||
                        1.2 * (double)unknowns > passes->study->refinement.most_unknowns;
    FS_TRY(fs_find_present_widths(mesh, demands->widths, error));
    FS_TRY(fs_find_present_sizes(mesh, NULL, demands->spans, error));
    // Towards a feather edge the thickness falls with the square of the size, and the error does
    // not keep up with it.
    for (fs_index corner = 0; corner < mesh->corner_count; corner++)
        demands->spans[corner] =
            fmax(demands->widths[corner], demands->spans[corner] / FS_MOST_STRETCH);
    return FS_OK;
}

void fs_end_pass(fs_passes *passes)
{
    const double now = fs_seconds();
    present_pass(passes)->seconds = now - passes->pass_began;
    passes->pass_began = now;
    for (int i = 0; i < present_pass(passes)->value_count; i++)
        fs_drop_split_character(present_pass(passes)->values[i].name);
}

// Finer meshes have fewer nodes for each element, so this errs on the high side.
static bool fits_budget(fs_passes *passes, const fs_bisection *plan)
{
    const fs_demands *demands = &passes->demands;
    const double growth = (double)fs_count_bisected_elements(plan) / demands->mesh->element_count;
    return growth * (double)present_pass(passes)->unknowns <=
           passes->study->refinement.most_unknowns;
}

fs_status fs_make_next_mesh(fs_passes *passes, fs_mesh *mesh, fs_error *error)
{
    FS_SCRATCH(scratch);
    fs_demands *demands = &passes->demands;
    const fs_index count = demands->mesh->corner_count;
    double *sizes = FS_NEW(&scratch, double, count);
    fs_vector3 *stretches = FS_NEW(&scratch, fs_vector3, count);
    FS_CHECK_MEMORY(&scratch, error);
    FS_TRY(fs_find_stretches(demands, stretches, error));
    FS_TRY(fs_find_present_sizes(demands->mesh, stretches, sizes, error));
    for (fs_index corner = 0; corner < count; corner++)
        sizes[corner] *= demands->factors[corner];
    FS_TRY(fs_grade_sizes(demands->mesh, stretches, GRADING, sizes, error));
    const fs_bisection plan = {demands->mesh, sizes, .stretches = stretches};
    while (!fits_budget(passes, &plan)) {
        demands->is_last = true;
        for (fs_index corner = 0; corner < count; corner++)
            sizes[corner] *= 1.05;
    }
    FS_TRY(fs_refine_mesh(&plan, mesh, error));
    demands->is_last |= mesh->element_count == demands->mesh->element_count;
    demands->pass_number++;
    return fs_inherit(mesh, error);
}

fs_status fs_question_passes(const fs_passes *passes, fs_warnings *warnings, fs_error *error)
{
    const fs_demands *demands = &passes->demands;
    if (!demands->is_unmet)
        return FS_OK;
    fs_index neediest = 0;
    for (fs_index corner = 1; corner < demands->mesh->corner_count; corner++)
        if (demands->factors[corner] < demands->factors[neediest])
            neediest = corner;
    const fs_pass *pass = &passes->passes[demands->pass_number];
    const fs_settling_value *worst = NULL;
    for (int i = 0; i < pass->value_count; i++)
        if (!pass->values[i].is_settled && (!worst || pass->values[i].error > worst->error))
            worst = &pass->values[i];
    const char *reached =
        worst ? fs_format(&warnings->pool, "%s is known to %.1f%%", worst->name, 100 * worst->error)
              : "the mesh is still too coarse";
    const char *made = demands->pass_number == 0
                           ? "one pass"
                           : fs_format(&warnings->pool, "%d passes", demands->pass_number + 1);
    FS_CHECK_MEMORY(&warnings->pool, error);
    const bool is_stuck = demands->pass_number > 0 && pass->unknowns == pass[-1].unknowns &&
                          2 * (double)pass->unknowns < passes->study->refinement.most_unknowns;
    const char *remedy =
        is_stuck ? "The mesh cannot be refined further there. Start from another `mesh_size`, with "
                   "refine = true."
                 : "Raise `max_dofs` or `accuracy`, or model only a symmetric half of the part.";
    return fs_raise_doubt(warnings,
                          (fs_doubt){"unconverged", worst ? worst->result : FS_ALL_RESULTS, 0,
                                     demands->mesh->positions[neediest], remedy},
                          error, "refinement ended at %s, after %s: %s",
                          fs_count_label(pass->unknowns, "unknown").text, made, reached);
}
