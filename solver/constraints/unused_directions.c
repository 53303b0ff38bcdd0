// A deck's point has six components, whether or not the deck uses them all. The directions that
// nothing acts on are the null space of the sum of c c' over all coefficients c at its node.
#include "base/numeric/symmetric.h"
#include "solver/constraints/discrete.h"
#include "solver/constraints/equations.h"
#include "solver/model/constrained_node.h"
#include "solver/model/references.h"

// A lever below this share of the others comes from rounded coordinates.
static const double SHORTEST_LEVER = 1e-5;

typedef fs_vector3 dyad_sum[3];

static void note(const fs_model *model, dyad_sum sums[], fs_index node, fs_vector3 coefficient)
{
    if (node >= model->mesh->node_count)
        fs_add_dyad(sums[node - model->mesh->node_count], 1, coefficient, coefficient);
}

static void note_relation(const fs_model *model, const fs_relation *relation, dyad_sum sums[])
{
    const bool has_direction = fs_length(relation->direction) > 0;
    for (int axis = 0; axis < (has_direction ? 1 : 3); axis++) {
        const fs_vector3 direction = has_direction ? relation->direction : fs_axis(axis);
        note(model, sums, relation->node, direction);
        for (fs_index j = 0; j < relation->master_count; j++)
            if (relation->masters[j] >= model->mesh->node_count)
                note(model, sums, relation->masters[j],
                     fs_master_coefficient(relation, j, direction));
    }
}

static void note_gaps(const fs_model *model, const fs_contact_entry *contact, dyad_sum sums[])
{
    for (size_t i = 0; i < contact->gap_count; i++)
        for (int end = 0; end < 2; end++)
            note(model, sums, fs_find_deck_node(model, contact->gaps[i].nodes[end], false),
                 contact->gaps[i].direction);
}

static fs_status fix_null_space(fs_prescriptions *prescribed, fs_index node, dyad_sum sum,
                                fs_error *error)
{
    if (prescribed->numbers[node] != 0) {
        const fs_constrained_node *constrained =
            &prescribed->nodes.items[prescribed->numbers[node] - 1].constrained;
        for (int d = 0; d < constrained->count; d++)
            fs_add_dyad(sum, 1, constrained->directions[d], constrained->directions[d]);
    }
    const double least = SHORTEST_LEVER * SHORTEST_LEVER;
    fs_vector3 inverse[3], unused[3];
    fs_pseudo_inverse(sum, least * (sum[0].x + sum[1].y + sum[2].z + least), inverse, unused);
    for (int axis = 0; axis < 3; axis++)
        if (fs_length(unused[axis]) > 0.5)
            FS_TRY(fs_prescribe_at(prescribed, FS_NO_SUPPORT,
                                   (fs_prescription){node, fs_unit(unused[axis])}, error));
    return FS_OK;
}

fs_status fs_fix_unused_directions(fs_prescriptions *prescribed, const fs_spring_list *springs,
                                   fs_error *error)
{
    const fs_model *model = prescribed->step->model;
    if (prescribed->description->discrete.point_count == 0)
        return FS_OK;
    dyad_sum *sums = FS_NEW(prescribed->pool, dyad_sum, 2 * model->reference_count);
    FS_CHECK_MEMORY(prescribed->pool, error);
    for (size_t i = 0; i < model->equations->relations.count; i++)
        note_relation(model, &model->equations->relations.items[i], sums);
    for (size_t i = 0; i < springs->count; i++)
        if (!springs->items[i].joins_nodes && springs->items[i].node_count == 1 &&
            springs->items[i].normal > 0)
            note(model, sums, springs->items[i].nodes[0], fs_unit(springs->items[i].normals[0]));
    for (int i = 0; i < prescribed->description->contact_count; i++)
        note_gaps(model, &prescribed->description->contacts[i], sums);
    for (int i = 0; i < 2 * model->reference_count; i++)
        FS_TRY(fix_null_space(prescribed, model->mesh->node_count + i, sums[i], error));
    return FS_OK;
}

fs_status fs_check_unused_directions(const fs_step *step, fs_error *error)
{
    const fs_model *model = step->model;
    if (step->free_motions) // its loads were checked before it got anchors, which look the same
        return FS_OK;
    for (fs_index i = step->constrained_count;
         i-- > 0 && fs_reference_at(model, step->constrained[i].node);) {
        const fs_constrained_node *constrained = &step->constrained[i];
        const fs_vector3 force = step->load_case.forces[constrained->node];
        for (int d = 0; d < constrained->count; d++) {
            if (constrained->supports[d] != FS_NO_SUPPORT ||
                fabs(fs_dot(force, constrained->directions[d])) <=
                    10 * SHORTEST_LEVER * fs_length(force))
                continue;
            fs_error_set(error, (fs_location){model->path},
                         "%s is loaded %s %s, but nothing holds it that way\n"
                         "Join that component to the part, or support it.",
                         fs_reference_at(model, constrained->node)->name,
                         fs_is_rotation_node(model, constrained->node) ? "about" : "along",
                         fs_position_label(constrained->directions[d]).text);
            return FS_NO_ANSWER;
        }
    }
    return FS_OK;
}
