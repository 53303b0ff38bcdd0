#include "solver/fem/elastic_operator.h"

#include "base/platform.h"
#include "solver/fem/assembly.h"
#include "solver/fem/corner_level.h"
#include "solver/fem/handover.h"
#include "solver/fem/interpolation.h"
#include "solver/model/references.h"

// A block's vectors take about this much of the host's memory, and a third as much of a GPU's. On
// larger meshes they would crowd many a GPU that has room for single columns.
static const double BLOCK_BYTES_PER_NODE = 3500;
enum { MOST_NODES_FOR_BLOCKS = 1500000 };

int fs_columns_for(const fs_mesh *mesh)
{
    return mesh->node_count <= MOST_NODES_FOR_BLOCKS &&
                   BLOCK_BYTES_PER_NODE * mesh->node_count <= (double)fs_memory_limit() / 3
               ? FS_COLUMNS
               : 1;
}

fs_status fs_reject_magnitudes(const fs_model *model, fs_error *error)
{
    return FS_REJECT(
        error, (fs_location){model->path},
        "the moduli, loads and lengths give numbers too large or small to compute with\n"
        "Check their exponents and units.");
}

fs_status fs_assemble_constrained(fs_pool *pool, const fs_stiffness *stiffness,
                                  fs_block_matrix *matrix, fs_error *error)
{
    const fs_model *model = stiffness->model;
    const fs_constraints constraints = {model->held_count, model->held};
    if (!model->links.values && !model->springs.values && model->reference_count == 0) {
        FS_TRY(fs_assemble(pool, stiffness, NULL, matrix, error));
        fs_constrain_matrix(constraints, matrix);
        return FS_OK;
    }
    FS_SCRATCH(scratch);
    fs_block_matrix whole, free_directions;
    FS_TRY(fs_assemble(&scratch, stiffness, NULL, &whole, error));
    FS_TRY(fs_block_matrix_identity(&scratch, whole.column_count, 3, &free_directions, error));
    fs_constrain_matrix_rows(constraints, &free_directions);
    return fs_reduce_stiffness(pool, model, stiffness->scale, &whole, &free_directions, matrix,
                               error);
}

// The model with beds in the place of its conditions.
static fs_status put_on_beds(fs_pool *pool, const fs_elastic_operator *a, fs_model *model,
                             fs_error *error)
{
    model->held_count = a->conditions.held_count;
    model->held = a->conditions.held;
    model->links = a->conditions.stiff_links;
    if (model->springs.values)
        return fs_block_matrix_add(pool, &model->springs, a->bed_share, &a->beds, &model->springs,
                                   error);
    return fs_block_matrix_add(pool, &a->beds, a->bed_share - 1, &a->beds, &model->springs, error);
}

static fs_status assemble(void *context, bool on_corners, fs_assembly *assembly, fs_error *error)
{
    fs_elastic_operator *a = context;
    // A solver that asks for the whole matrix works in double from then on.
    a->bed_share = on_corners ? a->bed_share : FS_BED_IN_DOUBLE;
    FS_SCRATCH(scratch);
    fs_model whole = a->model;
    if (a->conditions.count > 0)
        FS_TRY(put_on_beds(&scratch, a, &whole, error));
    fs_model_share share;
    fs_take_share(&whole, a->rank, &share);
    fs_stiffness stiffness = a->stiffness;
    stiffness.model = &share.model;

    fs_corner_level level = {0};
    fs_assemble_in(&a->assembly, assembly);
    FS_TRY(on_corners ? fs_corner_level_create(&a->assembly, &stiffness, &level, error)
                      : fs_assemble_constrained(&a->assembly, &stiffness, &level.matrix, error));
    assembly->matrix = fs_blocks_of(&level.matrix);
    assembly->interpolation = fs_blocks_of(&level.interpolation);
    assembly->near_null_count = on_corners ? FS_RIGID_MODES : 0;
    assembly->near_null_space = level.rigid_modes;
    return FS_OK;
}

static fs_status find_diagonal(void *context, double *blocks, fs_error *error)
{
    const fs_elastic_operator *a = context;
    FS_TRY(fs_stiffness_diagonal(&a->stiffness, blocks, error));
    const fs_lists *bedded = &a->beds.pattern;
    for (fs_index k = 0;
         a->beds.values && fs_is_last_rank(a->rank) && k < bedded->start[bedded->count]; k++)
        for (size_t i = 0; i < 9; i++)
            blocks[9 * (size_t)bedded->items[k] + i] +=
                a->stiffness.scale * a->bed_share * fs_block(&a->beds, k)[i];
    return FS_OK;
}

static fs_status hand_over_constraints(fs_pool *pool, fs_elastic_operator *a, fs_operator *made,
                                       fs_error *error)
{
    const fs_model *model = &a->model;
    const fs_long_relations *apart = &a->conditions;
    FS_TRY(fs_set_long_relations_apart(pool, model, &a->conditions, error));
    fs_constraints held = {model->held_count, model->held};
    made->links = fs_blocks_of(apart->count > 0 ? &apart->links : &model->links);
    if (apart->count > 0) {
        held = (fs_constraints){apart->held_count, apart->held};
        FS_TRY(fs_condition_rows(pool, model, apart, &made->conditions, error));
        FS_TRY(fs_lay_beds(pool, model, apart, &a->beds, error));
    }
    fs_index *nodes = FS_NEW(pool, fs_index, held.count);
    double *projectors = FS_NEW(pool, double[9], held.count);
    FS_CHECK_MEMORY(pool, error);
    for (fs_index h = 0; h < held.count; h++) {
        nodes[h] = held.nodes[h].node;
        fs_free_projector(&held.nodes[h], projectors + 9 * (size_t)h);
    }
    made->held_count = held.count;
    made->held_nodes = nodes;
    made->projectors = projectors;
    return FS_OK;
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
    a->rank = rank;
    a->bed_share = FS_BED_IN_FLOAT;
    fs_take_share(&a->model, rank, &a->share);
    FS_TRY(fs_stiffness_create(pool, &a->share.model, &a->stiffness, error));
    *made = (fs_operator){a->stiffness.elements,
                          a->stiffness.scale,
                          fs_blocks_of(&model->springs),
                          .find_diagonal = find_diagonal,
                          .assemble = assemble,
                          .coarse_node_count = fs_corner_level_count(model),
                          .context = a};
    if (fs_columns_for(model->mesh) == 1)
        made->pieces.in_lanes = NULL;
    return hand_over_constraints(pool, a, made, error);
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
