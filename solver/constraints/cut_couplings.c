#include "solver/constraints/cut_couplings.h"

#include "solver/constraints/equations.h"
#include "solver/constraints/relation_forces.h"
#include "solver/model/building.h"
#include "solver/model/mirrors.h"
#include "solver/model/references.h"

// The angle within which another support holds the same direction.
static const double SAME_DIRECTION = 1e-3;

// Mirrors cut only the couplings that make their own points, and not those of decks.
static bool is_of_coupling(const fs_model *model, const fs_relation *relation)
{
    if (strcmp(relation->role, "coupling") != 0)
        return false;
    const fs_reference_point *own = fs_reference_at(model, relation->node);
    return (own ? own : fs_reference_at(model, relation->masters[0]))->id == 0;
}

fs_status fs_renew_couplings(const fs_description *description, fs_model *model,
                             fs_warnings *warnings, fs_error *error)
{
    const fs_equations *earlier = model->equations;
    model->equations = FS_NEW(&model->pool, fs_equations, 1);
    FS_CHECK_MEMORY(&model->pool, error);
    *model->equations = (fs_equations){&model->pool, .joins_displacements = true,
                                       .elastic_count = earlier->elastic_count};
    for (size_t i = 0; i < earlier->relations.count; i++)
        if (!is_of_coupling(model, &earlier->relations.items[i]))
            FS_TRY(fs_add_relation(model->equations, earlier->relations.items[i], error));
    if (model->equations->relations.count == earlier->relations.count)
        return FS_OK;

    fs_selection_log *listed = model->selections; // it has their selections already
    FS_TRY(fs_new_selection_log(&model->pool, &model->selections, error));
    FS_TRY(fs_apply_couplings(description, model, warnings, error));
    model->selections = listed;
    return FS_OK;
}

static fs_status fix_point(fs_prescriptions *prescribed, int reference, int mirror, fs_error *error)
{
    const fs_model *model = prescribed->step->model;
    const fs_symmetry *symmetry = model->symmetry;
    const fs_index node = fs_reference_node(model, reference);
    const bool lies_on_it =
        fs_mirrors_through(model, model->references[reference].position) >> mirror & 1;
    for (int k = 0; k < 3; k++) {
        // Along each axis, a mirror allows either the translation or the rotation. A point beside
        // the mirror needs no hold on its translation, since the nodes on the mirror have one.
        const fs_vector3 axis = symmetry->axes[k];
        const bool slides = fs_length(fs_allowed_translation(model, 1U << mirror, axis)) > 0.5;
        if (slides || lies_on_it)
            FS_TRY(fs_prescribe_at(prescribed, symmetry->mirrors[mirror].support,
                                   (fs_prescription){node + slides, axis, 0, SAME_DIRECTION},
                                   error));
    }
    return FS_OK;
}

fs_status fs_fix_cut_couplings(fs_prescriptions *prescribed, fs_error *error)
{
    const fs_model *model = prescribed->step->model;
    if (fs_mirror_count(model) == 0)
        return FS_OK;
    unsigned *reached = FS_NEW(prescribed->pool, unsigned, model->reference_count);
    FS_CHECK_MEMORY(prescribed->pool, error);
    for (size_t i = 0; i < model->equations->relations.count; i++) {
        const fs_relation *relation = &model->equations->relations.items[i];
        if (!is_of_coupling(model, relation) || relation->node >= model->mesh->node_count)
            continue;
        const fs_reference_point *point = fs_reference_at(model, relation->masters[0]);
        reached[point - model->references] |=
            fs_mirrors_through(model, model->mesh->positions[relation->node]) |
            fs_mirrors_through(model, point->position);
    }
    for (int reference = 0; reference < model->reference_count; reference++)
        for (int mirror = 0; mirror < fs_mirror_count(model); mirror++)
            if (reached[reference] >> mirror & 1)
                FS_TRY(fix_point(prescribed, reference, mirror, error));
    return FS_OK;
}

// What the masters get beyond what the point gives. Each mirror takes the part that its image of
// the mesh would cancel.
static void share_excess(const fs_model *model, const fs_relation *relation, fs_vector3 taken,
                         fs_resultant reactions[])
{
    fs_resultant excess = fs_nodal_resultant(model, relation->node, fs_scale(-1, taken));
    for (fs_index j = 0; j < relation->master_count; j++)
        fs_resultant_accumulate(&excess, 1,
                                fs_nodal_resultant(model, relation->masters[j],
                                                   fs_master_coefficient(relation, j, taken)));
    const fs_vector3 point = fs_model_position(model, relation->node);
    const unsigned mirrors = fs_mirrors_through(model, point);
    fs_vector3 force = excess.force, couple = fs_subtract(excess.moment, fs_cross(point, force));
    for (int i = 0; i < fs_mirror_count(model); i++) {
        const fs_vector3 force_left = fs_allowed_translation(model, mirrors & 1U << i, force),
                         couple_left = fs_allowed_rotation(model, mirrors & 1U << i, couple);
        fs_resultant share = fs_resultant_of(fs_subtract(force, force_left), point);
        share.moment = fs_add(share.moment, fs_subtract(couple, couple_left));
        fs_resultant_accumulate(&reactions[model->symmetry->mirrors[i].support], 1, share);
        force = force_left;
        couple = couple_left;
    }
}

fs_status fs_add_cut_reactions(const fs_step *step, const fs_state *solved,
                               fs_resultant reactions[], fs_error *error)
{
    const fs_model *model = step->model;
    FS_SCRATCH(scratch);
    fs_relation_forces forces = {0};
    for (size_t i = 0; model->symmetry && i < model->equations->relations.count; i++) {
        const fs_relation *relation = &model->equations->relations.items[i];
        if (!relation->is_general || !is_of_coupling(model, relation))
            continue;
        if (!forces.of_relations)
            FS_TRY(fs_find_relation_forces(&scratch, step, solved, &forces, error));
        share_excess(model, relation, forces.of_relations[i], reactions);
    }
    return FS_OK;
}
