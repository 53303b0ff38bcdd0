#include "solver/fem/heat.h"

#include "mesh/label.h"
#include "solver/fem/field_operator.h"

static fs_status make_operator(fs_pool *pool, const fs_step *step, fs_rank rank, fs_operator *made,
                               fs_error *error)
{
    const fs_thermal_model *model = (const fs_thermal_model *)step;
    fs_field_operator *a = FS_NEW(pool, fs_field_operator, 1);
    FS_CHECK_MEMORY(pool, error);
    a->matrix = (fs_field_matrix){&a->terms, .added = model->film_matrix,
                                  .omits_added = !fs_is_last_rank(rank)};
    FS_TRY(fs_conduction_terms(pool, step,
                               fs_elements_of_share(rank, step->model->mesh->element_count),
                               &a->terms, error));
    FS_TRY(fs_constraint_map_create(pool, 1,
                                    (fs_constraints){step->constrained_count, step->constrained},
                                    &model->mpc, &a->matrix.constraints, error));
    return fs_make_library_operator(pool, a, made, error);
}

static void explain_loose(const fs_step *step, size_t unknown, fs_error *error)
{
    fs_error_set(
        error, (fs_location){step->model->path},
        "the temperature near %s is set by a conductance that is lost in rounding\n"
        "Fix a temperature there, or raise the film coefficient or the conductivity that cools it.",
        fs_position_label(step->model->mesh->positions[unknown]).text);
}

fs_status fs_reject_thermal_magnitudes(const fs_model *part, fs_error *error)
{
    return FS_REJECT(error, (fs_location){part->path},
                     "the conductivities, thermal entries and lengths give numbers too large or "
                     "small to compute with\n"
                     "Check their exponents and units.");
}

static const fs_physics HEAT = {
    1,
    make_operator,
    {.unknowns = "temperatures",
     .gradients = "heat fluxes",
     .rounding_cause =
         "the temperature varies so little within the bodies, beside its differences between them,",
     .rounding_remedy = "Bring the conductivities and film coefficients closer together",
     .stall_causes = "Very different conductivities, very weak films and flat elements",
     .not_positive_definite =
         "the conduction matrix is not positive definite\nCheck the films, the "
         "conductivities and the elements' quality.",
     .reject_magnitudes = fs_reject_thermal_magnitudes,
     .explain_loose = explain_loose}};

fs_status fs_set_up_heat(fs_solver *solver, const fs_thermal_model *model, fs_error *error)
{
    _Static_assert(offsetof(fs_thermal_model, step) == 0, "make_operator casts back");
    return fs_solver_set_up(solver, &HEAT, &model->step, error);
}
