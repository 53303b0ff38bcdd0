#include "solver/analysis/elastic_operator.h"

#include "solver/constraints/long_relations.h"
#include "solver/fem/conditions.h"
#include "solver/model/references.h"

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
    FS_TRY(fs_stiffness_terms(pool, &a->step,
                              fs_elements_of_share(rank, step->model->mesh->element_count),
                              &field->terms, error));
    FS_TRY(constrain(pool, &a->step, field, error));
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
    bool same = one->model->mesh == other->model->mesh &&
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

fs_status fs_set_up_elasticity(fs_solver *solver, const fs_step *step, fs_error *error)
{
    if (solver->physics == &ELASTICITY &&
        fs_share_operator(&fs_elastic_operator_of(solver)->step, step))
        return FS_OK;
    return fs_solver_set_up(solver, &ELASTICITY, step, error);
}
