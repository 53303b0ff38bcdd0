#include "solver/analysis/elastic_operator.h"

#include "solver/constraints/contact/closed_state.h"
#include "solver/constraints/long_relations.h"
#include "solver/fem/conditions.h"
#include "solver/fem/tangent_term.h"
#include "solver/model/references.h"

#include <string.h>

fs_status fs_reject_magnitudes(const fs_model *model, fs_error *error)
{
    return FS_REJECT(
        error, (fs_location){model->path},
        "the moduli, loads and lengths give numbers too large or small to compute with\n"
        "Check their exponents and units.");
}

static fs_status constrain(fs_pool *pool, const fs_step *step, fs_field_operator *a,
                           fs_error *error)
{
    fs_long_relations apart = {0};
    FS_TRY(fs_set_long_relations_apart(pool, step, &apart, error));
    if (apart.count == 0)
        return fs_constraint_map_create(
            pool, 3, (fs_constraints){step->constrained_count, step->constrained}, &step->mpc,
            &a->matrix.constraints, error);
    a->stiff_mpc = apart.stiff_mpc;
    FS_TRY(fs_condition_rows(pool, step->model, &apart, &a->conditions, error));
    FS_TRY(fs_make_penalty_springs(pool, step, &apart, &a->penalty_springs, error));
    return fs_constraint_map_create(pool, 3,
                                    (fs_constraints){apart.constrained_count, apart.constrained},
                                    &apart.mpc, &a->matrix.constraints, error);
}

// A copy, whose values a refresh may replace.
static fs_status add_to_springs(fs_pool *pool, const fs_step *step, fs_block_matrix *added,
                                fs_error *error)
{
    *added = (fs_block_matrix){0};
    FS_TRY(fs_add_any_matrix(pool, added, 1, &step->springs, error));
    if (fs_state_in_contact(step)) {
        FS_SCRATCH(scratch);
        fs_block_matrix closed;
        FS_TRY(fs_find_closed_stiffness(&scratch, step, &closed, error));
        FS_TRY(fs_add_any_matrix(pool, added, 1, &closed, error));
    }
    return step->base ? fs_add_any_matrix(pool, added, 1,
                                          &step->base->load_case.deformation->load_stiffness, error)
                      : FS_OK;
}

bool fs_has_linear_elements(const fs_model *model, const fs_deformation *deformation)
{
    bool is_linear = !deformation->is_large && !deformation->has_removals;
    for (int m = 0; m < model->material_count; m++)
        is_linear &= !model->materials[m].law;
    return is_linear;
}

// Newton's method brings a step that is turned already.
static fs_status make_tangent(fs_pool *pool, fs_element_run run, fs_elastic_operator *a,
                              fs_error *error)
{
    const fs_deformation *deformation = a->step.base->load_case.deformation;
    a->turned.step = a->step;
    if (a->step.model == deformation->shape)
        a->step.model = a->step.base->model;
    else
        FS_TRY(fs_turn_step(pool, &a->step, deformation, &a->turned, error));
    FS_TRY(add_to_springs(pool, &a->step, &a->field.matrix.added, error));
    FS_TRY(fs_has_linear_elements(a->step.model, deformation)
               ? fs_stiffness_terms(pool, &a->step, run, &a->field.terms, error)
               : fs_tangent_terms(pool, &a->step, run, &a->field.terms, error));
    return constrain(pool, &a->turned.step, &a->field, error);
}

static fs_status make_operator(fs_pool *pool, const fs_step *step, fs_rank rank, fs_operator *made,
                               fs_error *error)
{
    fs_elastic_operator *a = FS_NEW(pool, fs_elastic_operator, 1);
    fs_constrained_node *constrained = FS_NEW(pool, fs_constrained_node, step->constrained_count);
    FS_CHECK_MEMORY(pool, error);
    for (fs_index h = 0; h < step->constrained_count; h++)
        constrained[h] = step->constrained[h];
    a->step = *step;
    a->step.constrained = constrained;
    fs_field_operator *field = &a->field;
    field->matrix = (fs_field_matrix){&field->terms, .added = step->springs,
                                      .omits_added = !fs_is_last_rank(rank)};
    const fs_element_run run = fs_elements_of_share(rank, step->model->mesh->element_count);
    if (step->base) {
        FS_TRY(make_tangent(pool, run, a, error));
    } else {
        if (fs_state_in_contact(step))
            FS_TRY(add_to_springs(pool, step, &field->matrix.added, error));
        FS_TRY(fs_stiffness_terms(pool, &a->step, run, &field->terms, error));
        FS_TRY(constrain(pool, &a->step, field, error));
    }
    return fs_make_library_operator(pool, field, made, error);
}

static void explain_loose(const fs_step *step, size_t unknown, fs_error *error)
{
    const fs_vector3 at = fs_model_position(step->model, (fs_index)(unknown / 3));
    fs_error_set(error, (fs_location){step->model->path},
                 "the part near (%g, %g, %g) can move, mostly along %c, against a stiffness "
                 "that is lost in rounding\n"
                 "Support it there, or stiffen the soft or slender member that holds it.",
                 at.x, at.y, at.z, "xyz"[unknown % 3]);
    if (step->spring_count > 0)
        fs_error_append(
            error, " A spring 1e13 times as stiff as the part does this too: make it a support.");
}

static const fs_physics ELASTICITY = {
    3,
    make_operator,
    {.unknowns = "displacements",
     .gradients = "strains",
     .rounding_cause = "the part moves so much more than it strains",
     .rounding_remedy =
         "Remove a rigid motion from the supports, stiffen very soft or slender members",
     .stall_causes = "Very slender or soft members, a Poisson's ratio near 0.5 and flat elements",
     .not_positive_definite = "the stiffness matrix is not positive definite\nCheck the supports, "
                              "the materials and the elements' quality.",
     .reject_magnitudes = fs_reject_magnitudes,
     .explain_loose = explain_loose}};

bool fs_share_operator(const fs_step *one, const fs_step *other)
{
    bool same = one->base == other->base && one->keeps_free_motions == other->keeps_free_motions &&
                (!one->contacts || one->load_case.deformation == other->load_case.deformation) &&
                one->model->mesh == other->model->mesh &&
                one->model->materials == other->model->materials &&
                one->mpc.values == other->mpc.values &&
                one->springs.values == other->springs.values &&
                one->model->reference_count == other->model->reference_count &&
                one->constrained_count == other->constrained_count;
    for (fs_index h = 0; h < one->constrained_count && same; h++) {
        const fs_constrained_node *a = &one->constrained[h], *b = &other->constrained[h];
        same = a->node == b->node && a->count == b->count;
        for (int d = 0; d < a->count && same; d++)
            same = fs_length(fs_subtract(a->directions[d], b->directions[d])) == 0;
    }
    return same;
}

static fs_status set_up_anew(fs_solver *solver, const fs_step *step, fs_error *error)
{
    const fs_status status = fs_solver_set_up(solver, &ELASTICITY, step, error);
    if (status != FS_OK)
        fs_solver_release(solver);
    return status;
}

fs_status fs_set_up_elasticity(fs_solver *solver, const fs_step *step, fs_error *error)
{
    if (solver->physics == &ELASTICITY &&
        fs_share_operator(&fs_elastic_operator_of(solver)->step, step))
        return FS_OK;
    return set_up_anew(solver, step, error);
}

fs_terms *fs_tangent_terms_of(const fs_solver *solver, const fs_step *base)
{
    fs_elastic_operator *a = solver->physics == &ELASTICITY ? solver->matrix.context : NULL;
    return a && a->step.base == base && a->step.model == base->model && a->field.terms.terms->varies
               ? &a->field.terms
               : NULL;
}

static bool has_same_pattern(const fs_block_matrix *one, const fs_block_matrix *other)
{
    if (!one->values || !other->values)
        return !one->values && !other->values;
    const fs_lists *a = &one->pattern, *b = &other->pattern;
    return memcmp(a->start, b->start, ((size_t)a->count + 1) * sizeof *a->start) == 0 &&
           memcmp(a->items, b->items, (size_t)a->start[a->count] * sizeof *a->items) == 0;
}

fs_status fs_renew_elasticity(fs_solver *solver, const fs_step *step, bool is_stored,
                              fs_error *error)
{
    FS_SCRATCH(scratch);
    fs_block_matrix added;
    FS_TRY(add_to_springs(&scratch, step, &added, error));
    if (!is_stored || solver->cluster)
        return set_up_anew(solver, step, error);
    const fs_elastic_operator *a = fs_elastic_operator_of(solver);
    if (a->step.mpc.values != step->mpc.values ||
        (step->curved_support_count > 0 && step->model != a->step.model) ||
        !has_same_pattern(&a->field.matrix.added, &added))
        return set_up_anew(solver, step, error);
    if (added.values)
        memcpy(a->field.matrix.added.values, added.values,
               9 * (size_t)added.pattern.start[added.pattern.count] * sizeof *added.values);
    return fs_solver_explain(solver, step, fs_operator_solver_refresh(solver->linear, NULL, error),
                             error);
}

void fs_multiply_elasticity(const fs_solver *solver, const fs_vector3 x[], fs_vector3 y[])
{
    const fs_elastic_operator *a = fs_elastic_operator_of(solver);
    fs_solver_multiply_elements(solver, 3 * (size_t)fs_model_node_count(a->step.model), &x->x,
                                &y->x);
    if (a->field.matrix.added.values)
        fs_block_matrix_accumulate(&a->field.matrix.added, 1, &x->x, &y->x);
}
