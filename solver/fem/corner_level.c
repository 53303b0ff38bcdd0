// The matrix is Galerkin's, Q' (K + springs) Q, where Q gives all displacements from the free ones
// at the corners. On most elements Q is plain interpolation, and they are assembled directly. Only
// those with an irregular node, where constraints change it, go through a product of matrices.
#include "solver/fem/corner_level.h"

#include "solver/fem/assembly.h"
#include "solver/fem/interpolation.h"

// Directions are the same if the sine between them is below this.
static const double SAME_DIRECTION = 1e-9;

static fs_index node_of_corner(const fs_mesh *mesh, fs_index corner)
{
    return corner < mesh->corner_count ? corner : corner - mesh->corner_count + mesh->node_count;
}

static bool has_links(const fs_model *model, fs_index node)
{
    return model->links.values &&
           model->links.pattern.start[node + 1] > model->links.pattern.start[node];
}

// A corner holds what its node does. places[corner] is its place in the constraints, plus one.
static fs_status constrain_corners(fs_pool *pool, const fs_model *model, fs_index *places,
                                   fs_constraints *constraints, fs_error *error)
{
    const fs_mesh *mesh = model->mesh;
    fs_held_node *corners =
        FS_NEW(pool, fs_held_node, FS_MIN(model->held_count, fs_corner_level_count(model)));
    FS_CHECK_MEMORY(pool, error);
    *constraints = (fs_constraints){.nodes = corners};
    for (const fs_held_node *held = model->held; held < model->held + model->held_count; held++) {
        if (held->node >= mesh->corner_count && held->node < mesh->node_count)
            continue;
        fs_held_node *corner = &corners[constraints->count++];
        *corner = *held;
        if (held->node >= mesh->node_count)
            corner->node -= mesh->node_count - mesh->corner_count;
        places[corner->node] = constraints->count;
    }
    return FS_OK;
}

static bool holds_as_much(const fs_held_node *corner, const fs_held_node *middle)
{
    bool holds = true;
    for (int d = 0; d < middle->count; d++) {
        fs_vector3 rest = middle->directions[d];
        for (int k = 0; k < corner->count; k++)
            rest = fs_add_scaled(rest, -fs_dot(rest, corner->directions[k]), corner->directions[k]);
        holds &= fs_length(rest) < SAME_DIRECTION;
    }
    return holds;
}

// A held mid-edge node is regular if the mean of its ends obeys its constraints.
static bool sort_held_nodes(const fs_model *model, fs_constraints corners, const fs_index *places,
                            bool *follows_ends, bool *irregular)
{
    const fs_mesh *mesh = model->mesh;
    bool any = false;
    for (const fs_held_node *held = model->held; held < model->held + model->held_count; held++) {
        const bool is_middle = held->node >= mesh->corner_count && held->node < mesh->node_count;
        bool regular = !has_links(model, held->node);
        for (int end = 0; end < 2 && is_middle && regular; end++) {
            const fs_index place = places[mesh->edge_ends[held->node - mesh->corner_count][end]];
            regular = place > 0 && holds_as_much(&corners.nodes[place - 1], held);
        }
        follows_ends[held->node] = regular;
        irregular[held->node] = !regular;
        any |= !regular;
    }
    return any;
}

static void mark_elements(const fs_model *model, const fs_lists *sources,
                          const bool *irregular_nodes, bool *regular, bool *irregular)
{
    const fs_mesh *mesh = model->mesh;
#pragma omp parallel for
    for (fs_index e = 0; e < mesh->element_count; e++) {
        for (int a = 0; a < mesh->nodes_per_element; a++) {
            const fs_index node = fs_element_nodes(mesh, e)[a];
            irregular[e] |= irregular_nodes[node];
            for (fs_index k = sources->start[node]; k < sources->start[node + 1] && mesh->curved[e];
                 k++)
                irregular[e] |= irregular_nodes[sources->items[k]];
        }
        regular[e] = !irregular[e];
    }
}

static fs_status widen(fs_pool *pool, const fs_block_matrix *weights, fs_block_matrix *blocks,
                       fs_error *error)
{
    *blocks = (fs_block_matrix){weights->pattern, weights->column_count, 3, 3};
    FS_TRY(fs_block_matrix_allocate(pool, blocks, error));
#pragma omp parallel for
    for (fs_index k = 0; k < weights->pattern.start[weights->pattern.count]; k++)
        for (size_t i = 0; i < 3; i++)
            fs_block(blocks, k)[4 * i] = weights->values[k];
    return FS_OK;
}

// All corners' displacements from the free ones: E = F + L P E. A master may lie on an edge whose
// end follows others in turn, so the formula is applied twice.
static fs_status expand_corners(fs_pool *pool, const fs_model *model, fs_constraints corners,
                                const fs_block_matrix *plain, fs_block_matrix *expansion,
                                fs_error *error)
{
    const fs_index count = plain->column_count;
    fs_block_matrix free_directions, corner_links, from_corners, followed;
    FS_TRY(fs_block_matrix_identity(pool, count, 3, &free_directions, error));
    fs_constrain_matrix_rows(corners, &free_directions);
    *expansion = free_directions;
    if (!model->links.values)
        return FS_OK;

    fs_index *nodes = FS_NEW(pool, fs_index, count);
    FS_CHECK_MEMORY(pool, error);
    for (fs_index corner = 0; corner < count; corner++)
        nodes[corner] = node_of_corner(model->mesh, corner);
    FS_TRY(fs_block_matrix_take_rows(pool, &model->links, nodes, count, &corner_links, error));
    FS_TRY(fs_block_matrix_multiply(pool, &corner_links, plain, &from_corners, error));
    for (int round = 0; round < 2; round++) {
        FS_TRY(fs_block_matrix_multiply(pool, &from_corners, expansion, &followed, error));
        FS_TRY(fs_block_matrix_add(pool, &free_directions, 1, &followed, expansion, error));
    }
    return FS_OK;
}

// Replaces the plain interpolation P by F P E, without the rows of nodes that have no freedom.
static fs_status constrain_interpolation(fs_pool *pool, const fs_model *model,
                                         fs_constraints corners, fs_block_matrix *interpolation,
                                         fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_index count = interpolation->pattern.count;
    fs_index *kept = FS_NEW(&scratch, fs_index, count);
    fs_block_matrix plain, expansion, free_rows;
    FS_TRY(widen(&scratch, interpolation, &plain, error));
    FS_TRY(expand_corners(&scratch, model, corners, &plain, &expansion, error));
    for (fs_index node = 0; node < count; node++)
        kept[node] = node;
    for (fs_index h = 0; h < model->held_count; h++)
        if (model->held[h].count == 3)
            kept[model->held[h].node] = -1;
    FS_TRY(fs_block_matrix_take_rows(&scratch, &plain, kept, count, &free_rows, error));
    FS_TRY(fs_block_matrix_multiply(pool, &free_rows, &expansion, interpolation, error));
    fs_constrain_matrix_rows((fs_constraints){model->held_count, model->held}, interpolation);
    return FS_OK;
}

static fs_status assemble_irregular(fs_pool *pool, const fs_stiffness *stiffness,
                                    fs_constraints corners, const bool *irregular_nodes,
                                    fs_corner_level *level, fs_error *error)
{
    const fs_model *model = stiffness->model;
    FS_SCRATCH(scratch);
    bool *regular = FS_NEW(&scratch, bool, model->mesh->element_count),
         *irregular = FS_NEW(&scratch, bool, model->mesh->element_count);
    FS_CHECK_MEMORY(&scratch, error);
    mark_elements(model, &level->interpolation.pattern, irregular_nodes, regular, irregular);

    fs_block_matrix direct, on_all_nodes, reduced;
    FS_TRY(fs_assemble_on_corners(&scratch, stiffness, &level->interpolation, regular, &direct,
                                  error));
    fs_constrain_matrix(corners, &direct);
    FS_TRY(constrain_interpolation(pool, model, corners, &level->interpolation, error));
    FS_TRY(fs_assemble(&scratch, stiffness, irregular, &on_all_nodes, error));
    FS_TRY(fs_reduce_stiffness(&scratch, model, stiffness->scale, &on_all_nodes,
                               &level->interpolation, &reduced, error));
    return fs_block_matrix_add(pool, &direct, 1, &reduced, &level->matrix, error);
}

// Three translations, and three rotations about the middle of the part.
static void fill_rigid_modes(const fs_model *model, fs_constraints corners, double *modes)
{
    const size_t length = 3 * (size_t)fs_corner_level_count(model);
    const fs_mesh *mesh = model->mesh;
    const fs_vector3 middle = fs_scale(0.5, fs_add(mesh->lower, mesh->upper));
    const double size = fs_length(fs_subtract(mesh->upper, mesh->lower));
#pragma omp parallel for
    for (fs_index corner = 0; corner < fs_corner_level_count(model); corner++) {
        const fs_index extra = corner - mesh->corner_count;
        const fs_reference_point *point = extra >= 0 ? &model->references[extra / 2] : NULL;
        const fs_vector3 arm = fs_scale(
            1 / size, fs_subtract(point ? point->position : mesh->positions[corner], middle));
        for (int i = 0; i < 3; i++) {
            double *entry = modes + (size_t)corner * 3 + i;
            entry[i * length] = 1;
            for (int axis = 0; axis < 3; axis++)
                entry[(3 + axis) * length] = fs_component(fs_cross(fs_axis(axis), arm), i);
            if (point && extra % 2 == 1)
                entry[(3 + i) * length] += point->length / size;
        }
    }
    for (size_t m = 0; m < FS_RIGID_MODES; m++)
        fs_constrain_vector(corners, modes + m * length);
}

fs_status fs_corner_level_create(fs_pool *pool, const fs_stiffness *stiffness,
                                 fs_corner_level *level, fs_error *error)
{
    const fs_model *model = stiffness->model;
    const fs_index count = fs_corner_level_count(model), node_count = fs_model_node_count(model);
    FS_SCRATCH(scratch);
    fs_index *places = FS_NEW(&scratch, fs_index, count);
    bool *follows_ends = FS_NEW(&scratch, bool, node_count),
         *irregular = FS_NEW(&scratch, bool, node_count);
    fs_constraints corners;
    FS_TRY(constrain_corners(&scratch, model, places, &corners, error));
    const bool any_irregular = sort_held_nodes(model, corners, places, follows_ends, irregular);

    *level = (fs_corner_level){.rigid_modes = FS_NEW(pool, double[3 * FS_RIGID_MODES], count)};
    const fs_model *whole = fs_whole_model(model); // so that all shares interpolate alike
    FS_TRY(fs_interpolate_from_corners(pool, whole, follows_ends, &level->interpolation, error));
    fill_rigid_modes(model, corners, level->rigid_modes);
    if (any_irregular || whole->springs.values || model->reference_count > 0)
        return assemble_irregular(pool, stiffness, corners, irregular, level, error);

    FS_TRY(fs_assemble_on_corners(pool, stiffness, &level->interpolation, NULL, &level->matrix,
                                  error));
    fs_constrain_matrix(corners, &level->matrix);
    if (count == node_count)
        level->interpolation = (fs_block_matrix){0};
    return FS_OK;
}
