#include "solver/fem/heat_operator.h"

#include "mesh/label.h"
#include "solver/fem/handover.h"
#include "solver/fem/heat_matrices.h"

typedef struct {
    fs_model_share share;
    fs_thermal_model model; // of that share
    fs_conduction conduction;
    fs_pool assembly;
} heat_operator;

static fs_status assemble(void *context, bool on_corners, fs_assembly *assembly, fs_error *error)
{
    heat_operator *a = context;
    fs_block_matrix matrix, interpolation = {0};
    fs_assemble_in(&a->assembly, assembly);
    FS_TRY(on_corners ? fs_assemble_heat_on_corners(&a->assembly, &a->model, &a->conduction,
                                                    &interpolation, &matrix, error)
                      : fs_assemble_heat(&a->assembly, &a->model, &a->conduction, &matrix, error));
    assembly->matrix = fs_blocks_of(&matrix);
    assembly->interpolation = fs_blocks_of(&interpolation);
    return FS_OK;
}

static fs_status find_diagonal(void *context, double *diagonal, fs_error *error)
{
    (void)error;
    fs_conduction_diagonal(&((const heat_operator *)context)->conduction, diagonal);
    return FS_OK;
}

static fs_status make_operator(fs_pool *pool, const fs_model *part, fs_rank rank, fs_operator *made,
                               fs_error *error)
{
    const fs_thermal_model *model = (const fs_thermal_model *)part;
    heat_operator *a = FS_NEW(pool, heat_operator, 1);
    fs_index *held_nodes = FS_NEW(pool, fs_index, part->held_count), held_count = 0;
    FS_CHECK_MEMORY(pool, error);
    for (fs_index h = 0; h < part->held_count; h++)
        if (model->is_held[part->held[h].node])
            held_nodes[held_count++] = part->held[h].node;
    fs_take_share(part, rank, &a->share);
    a->model = *model;
    a->model.part = a->share.model;
    if (!fs_is_last_rank(rank))
        a->model.film_matrix = (fs_block_matrix){0};
    FS_TRY(fs_conduction_create(pool, &a->model, &a->conduction, error));
    *made = (fs_operator){a->conduction.elements,
                          a->conduction.scale,
                          fs_blocks_of(&model->film_matrix),
                          fs_blocks_of(&model->links),
                          held_count,
                          held_nodes,
                          NULL,
                          find_diagonal,
                          assemble,
                          part->mesh->corner_count,
                          a};
    return FS_OK;
}

static void explain_loose(const fs_model *part, size_t unknown, fs_error *error)
{
    fs_error_set(
        error, (fs_location){part->path},
        "the temperature near %s is set by a conductance that is lost in rounding\n"
        "Fix a temperature there, or raise the film coefficient or the conductivity that cools it.",
        fs_position_label(part->mesh->positions[unknown]).text);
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
    _Static_assert(offsetof(fs_thermal_model, part) == 0, "make_operator casts back");
    return fs_solver_set_up(solver, &HEAT, &model->part, error);
}
