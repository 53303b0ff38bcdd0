#include "solver/fem/elastic_operator.h"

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

static fs_status constrain(fs_pool *pool, const fs_model *model, fs_field_operator *a,
                           fs_error *error)
{
    fs_long_relations apart = {0};
    FS_TRY(fs_set_long_relations_apart(pool, model, &apart, error));
    if (apart.count == 0)
        return fs_constraint_map_create(pool, 3, (fs_constraints){model->held_count, model->held},
                                        &model->links, &a->matrix.constraints, error);
    a->stiff_links = apart.stiff_links;
    FS_TRY(fs_condition_rows(pool, model, &apart, &a->conditions, error));
    FS_TRY(fs_lay_beds(pool, model, &apart, &a->beds, error));
    return fs_constraint_map_create(pool, 3, (fs_constraints){apart.held_count, apart.held},
                                    &apart.links, &a->matrix.constraints, error);
}

static fs_status make_operator(fs_pool *pool, const fs_model *model, fs_rank rank,
                               fs_operator *made, fs_error *error)
{
    fs_elastic_operator *a = FS_NEW(pool, fs_elastic_operator, 1);
    fs_held_node *held = FS_NEW(pool, fs_held_node, model->held_count);
    FS_CHECK_MEMORY(pool, error);
    for (fs_index h = 0; h < model->held_count; h++)
        held[h] = model->held[h];
    a->model = *model;
    a->model.held = held;
    fs_field_operator *field = &a->field;
    field->matrix = (fs_field_matrix){&field->terms, .added = model->springs,
                                      .omits_added = !fs_is_last_rank(rank)};
    FS_TRY(fs_stiffness_terms(pool, &a->model,
                              fs_elements_of_share(rank, model->mesh->element_count), &field->terms,
                              error));
    FS_TRY(constrain(pool, &a->model, field, error));
    return fs_make_library_operator(pool, field, made, error);
}

static void explain_loose(const fs_model *model, size_t unknown, fs_error *error)
{
    const fs_vector3 at = fs_model_position(model, (fs_index)(unknown / 3));
    fs_error_set(error, (fs_location){model->path},
                 "the part near (%g, %g, %g) can move, mostly along %c, against a stiffness "
                 "that is lost in rounding\n"
                 "Support it there, or stiffen the soft or slender piece that holds it.",
                 at.x, at.y, at.z, "xyz"[unknown % 3]);
    if (model->spring_count > 0)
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
         "Remove a rigid motion from the supports, stiffen very soft or slender pieces",
     .stall_causes = "Very slender or soft pieces, a Poisson's ratio near 0.5 and flat elements",
     .not_positive_definite = "the stiffness matrix is not positive definite\nCheck the supports, "
                              "the materials and the elements' quality.",
     .reject_magnitudes = fs_reject_magnitudes,
     .explain_loose = explain_loose}};

bool fs_share_operator(const fs_model *one, const fs_model *other)
{
    bool same =
        one->mesh == other->mesh && one->materials == other->materials &&
        one->links.values == other->links.values && one->springs.values == other->springs.values &&
        one->reference_count == other->reference_count && one->held_count == other->held_count;
    for (fs_index h = 0; h < one->held_count && same; h++) {
        const fs_held_node *a = &one->held[h], *b = &other->held[h];
        same = a->node == b->node && a->count == b->count;
        for (int d = 0; d < a->count && same; d++)
            same = fs_length(fs_subtract(a->directions[d], b->directions[d])) == 0;
    }
    return same;
}

fs_status fs_set_up_elasticity(fs_solver *solver, const fs_model *model, fs_error *error)
{
    if (solver->physics == &ELASTICITY &&
        fs_share_operator(&fs_elastic_operator_of(solver)->model, model))
        return FS_OK;
    return fs_solver_set_up(solver, &ELASTICITY, model, error);
}
