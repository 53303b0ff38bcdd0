// The matrix is Galerkin's, Q' (K + added) Q, where Q gives all unknowns from the free ones at the
// coarse nodes. On most elements Q is plain interpolation, and they are assembled directly. Only
// those with an irregular node, where constraints change it, go through a product of matrices.
#include "solver/fem/coarse_level.h"
#include "solver/model/joints.h"
#include "solver/model/state.h"

#include "solver/fem/assembly.h"

#include <string.h>

// Directions are the same if the sine between them is below this.
static const double SAME_DIRECTION = 1e-9;

// From one level to the next.
typedef struct {
    const fs_constraint_map *fine;
    fs_interpolation plain;
    fs_constraint_map
        coarse; // with multi-point constraints once the interpolation has been constrained
} level_step;

typedef struct {
    const fs_field_matrix *a;
    const fs_model *model;
    bool *is_regular, *is_irregular; // both only of constrained nodes
    level_step step;
} coarsening;

// Whether no free direction of the corner is constrained at the mid-edge node: F_m F_c = F_c.
static bool constrains_as_much(int width, const double *corner, const double *middle)
{
    double product[FS_MAX_BLOCK];
    fs_block_multiply(width, width, width, middle, corner, product);
    bool same = true;
    for (int k = 0; k < width * width; k++)
        same &= fabs(product[k] - corner[k]) < SAME_DIRECTION;
    return same;
}

// A constrained node is regular if it follows no others, and plain interpolation obeys it.
static fs_status sort_constrained_nodes(fs_pool *pool, coarsening *job, fs_error *error)
{
    const fs_mesh *mesh = job->model->mesh;
    const fs_constraint_map *map = &job->a->constraints;
    const fs_lists *mpc = &map->mpc.pattern;
    fs_index *places = FS_NEW(pool, fs_index, mesh->corner_count); // in the map, plus one
    job->is_regular = FS_NEW(pool, bool, fs_model_node_count(job->model));
    job->is_irregular = FS_NEW(pool, bool, fs_model_node_count(job->model));
    FS_CHECK_MEMORY(pool, error);
    for (fs_index h = 0; h < map->count; h++) {
        const fs_index node = map->nodes[h];
        bool regular = !map->mpc.values || mpc->start[node + 1] == mpc->start[node];
        if (node < mesh->corner_count)
            places[node] = h + 1;
        for (int end = 0; end < 2 && node >= mesh->corner_count && node < mesh->node_count; end++) {
            const fs_index place = places[mesh->edge_ends[node - mesh->corner_count][end]];
            regular &= place > 0 && constrains_as_much(map->width, fs_projector(map, place - 1),
                                                       fs_projector(map, h));
        }
        job->is_regular[node] = regular;
        job->is_irregular[node] = !regular;
    }
    return FS_OK;
}

// A coarse node has the constraints of its fine one.
static fs_status constrain_coarse_nodes(fs_pool *pool, level_step *step, fs_error *error)
{
    const fs_constraint_map *fine = step->fine;
    const size_t size = (size_t)fine->width * fine->width;
    fs_constraint_map *coarse = &step->coarse;
    *coarse = (fs_constraint_map){fine->width, 0, FS_NEW(pool, fs_index, fine->count),
                                  FS_NEW(pool, double, size * fine->count)};
    FS_CHECK_MEMORY(pool, error);
    for (fs_index h = 0; h < fine->count; h++) {
        const fs_index number = step->plain.coarse_numbers[fine->nodes[h]];
        if (number < 0)
            continue;
        memcpy(fs_projector(coarse, coarse->count), fs_projector(fine, h), size * sizeof(double));
        coarse->nodes[coarse->count++] = number;
    }
    return FS_OK;
}

// Every constrained corner is a coarse node.
static fs_status interpolate_plainly(fs_pool *pool, coarsening *job, fs_error *error)
{
    const fs_constraint_map *fine = job->step.fine;
    bool *is_special = FS_NEW(pool, bool, fs_model_node_count(job->model));
    FS_CHECK_MEMORY(pool, error);
    for (fs_index i = 0; i < fine->count; i++) {
        const fs_index node = fine->nodes[i];
        is_special[node] = node < job->model->mesh->corner_count || job->is_regular[node];
    }
    FS_TRY(fs_interpolation_create(pool, job->a->terms, is_special, &job->step.plain, error));
    return constrain_coarse_nodes(pool, &job->step, error);
}

static bool has_irregular_node(const coarsening *job, fs_index element)
{
    const fs_mesh *mesh = job->model->mesh;
    const fs_element_type *type = fs_element_type_of(mesh, element);
    const fs_lists *sources = &job->step.plain.weights.pattern;
    const bool reaches_out = mesh->curved[element] || fs_is_coarsened(type);
    bool found = false;
    for (int a = 0; a < type->node_count; a++) {
        const fs_index node = fs_element_nodes(mesh, element)[a];
        found |= job->is_irregular[node];
        for (fs_index k = sources->start[node]; k < sources->start[node + 1] && reaches_out; k++)
            found |= job->is_irregular[job->step.plain.nodes[sources->items[k]]];
    }
    return found;
}

static fs_status widen(fs_pool *pool, const fs_block_matrix *weights, int width,
                       fs_block_matrix *blocks, fs_error *error)
{
    *blocks = (fs_block_matrix){weights->pattern, weights->column_count, width, width};
    FS_TRY(fs_block_matrix_allocate(pool, blocks, error));
#pragma omp parallel for
    for (fs_index k = 0; k < weights->pattern.start[weights->pattern.count]; k++)
        for (int i = 0; i < width * width; i += width + 1)
            fs_block(blocks, k)[i] = weights->values[k];
    return FS_OK;
}

// All coarse unknowns from the free ones: E = F + L P E. A master may have a source that follows
// others in turn, so the formula is applied twice.
static fs_status expand_coarse_nodes(fs_pool *pool, const level_step *step,
                                     fs_block_matrix *expansion, fs_error *error)
{
    fs_block_matrix free_directions, followed;
    FS_TRY(fs_projection_matrix(pool, &step->coarse, step->plain.weights.column_count,
                                &free_directions, error));
    *expansion = free_directions;
    for (int round = 0; round < 2 && step->coarse.mpc.values; round++) {
        FS_TRY(fs_block_matrix_multiply(pool, &step->coarse.mpc, expansion, &followed, error));
        FS_TRY(fs_block_matrix_add(pool, &free_directions, 1, &followed, expansion, error));
    }
    return FS_OK;
}

// F P E, without the rows of nodes that have no freedom. The coarse constraint matrix becomes L P.
static fs_status constrain_interpolation(fs_pool *pool, level_step *step,
                                         fs_block_matrix *interpolation, fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_constraint_map *map = step->fine;
    const fs_index count = step->plain.weights.pattern.count;
    fs_index *kept = FS_NEW(&scratch, fs_index, count);
    fs_block_matrix plain, mpc, expansion, free_rows;
    FS_TRY(widen(&scratch, &step->plain.weights, map->width, &plain, error));
    if (map->mpc.values) {
        FS_TRY(fs_block_matrix_take_rows(&scratch, &map->mpc, step->plain.nodes, plain.column_count,
                                         &mpc, error));
        FS_TRY(fs_block_matrix_multiply(pool, &mpc, &plain, &step->coarse.mpc, error));
    }
    FS_TRY(expand_coarse_nodes(&scratch, step, &expansion, error));
    for (fs_index node = 0; node < count; node++)
        kept[node] = node;
    for (fs_index h = 0; h < map->count; h++) {
        double freedom = 0;
        for (int i = 0; i < map->width * map->width; i += map->width + 1)
            freedom += fs_projector(map, h)[i];
        kept[map->nodes[h]] = freedom < 0.5 ? -1 : map->nodes[h];
    }
    FS_TRY(fs_block_matrix_take_rows(&scratch, &plain, kept, count, &free_rows, error));
    FS_TRY(fs_block_matrix_multiply(pool, &free_rows, &expansion, interpolation, error));
    fs_project_rows(map, interpolation);
    return FS_OK;
}

static fs_status assemble_irregular(fs_pool *pool, coarsening *job, fs_coarse_field *level,
                                    fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_index count = job->model->mesh->element_count;
    bool *regular = FS_NEW(&scratch, bool, count), *irregular = FS_NEW(&scratch, bool, count);
    FS_CHECK_MEMORY(&scratch, error);
#pragma omp parallel for
    for (fs_index e = 0; e < count; e++) {
        irregular[e] = has_irregular_node(job, e);
        regular[e] = !irregular[e];
    }
    fs_block_matrix direct, reduced;
    FS_TRY(
        fs_assemble_coarsely(&scratch, job->a->terms, &job->step.plain, regular, &direct, error));
    fs_project_matrix(&job->step.coarse, &direct);
    FS_TRY(constrain_interpolation(pool, &job->step, &level->interpolation, error));
    FS_TRY(
        fs_assemble_in_basis(&scratch, job->a, irregular, &level->interpolation, &reduced, error));
    return fs_block_matrix_add(pool, &direct, 1, &reduced, &level->matrix, error);
}

// Three translations, and three rotations about the middle of the part.
static void fill_rigid_modes(const coarsening *job, double *modes)
{
    const fs_step *base = job->a->terms->step->base;
    const fs_model *shape = base ? fs_loaded_shape(base) : job->model;
    const fs_mesh *mesh = shape->mesh;
    const fs_index count = job->step.plain.weights.column_count;
    const size_t length = 3 * (size_t)count;
    const fs_vector3 middle = fs_scale(0.5, fs_add(mesh->lower, mesh->upper));
    const double size = fs_length(fs_subtract(mesh->upper, mesh->lower));
#pragma omp parallel for
    for (fs_index number = 0; number < count; number++) {
        const fs_index node = job->step.plain.nodes[number], extra = node - mesh->node_count;
        const fs_reference_point *point = extra >= 0 ? &shape->references[extra / 2] : NULL;
        const fs_vector3 arm = fs_scale(
            1 / size, fs_subtract(point ? point->position : mesh->positions[node], middle));
        for (int i = 0; i < 3; i++) {
            double *entry = modes + (size_t)number * 3 + i;
            entry[i * length] = 1;
            for (int axis = 0; axis < 3; axis++)
                entry[(3 + axis) * length] = fs_component(fs_cross(fs_axis(axis), arm), i);
            if (point && extra % 2 == 1)
                entry[(3 + i) * length] += point->length / size;
        }
    }
    for (size_t m = 0; m < FS_RIGID_MODES; m++)
        fs_project_vector(&job->step.coarse, modes + m * length);
}

static fs_status find_bodies(fs_pool *pool, const coarsening *job, fs_index **bodies,
                             fs_error *error)
{
    const fs_mesh *mesh = job->model->mesh;
    const fs_lists *around = &mesh->corner_elements;
    const fs_index count = job->step.plain.weights.column_count;
    *bodies = FS_NEW(pool, fs_index, count);
    FS_CHECK_MEMORY(pool, error);
    for (fs_index number = 0; number < count; number++) {
        const fs_index node = job->step.plain.nodes[number];
        if (node < mesh->corner_count)
            (*bodies)[number] =
                job->model->joints->bodies.of_elements[around->items[around->start[node]]];
    }
    return FS_OK;
}

// Their corners have twice the neighbours of a tetrahedron's, which makes aggregation dear.
static bool is_mostly_quadratic_bricks(const fs_mesh *mesh)
{
    fs_index count = 0;
    for (const fs_element_block *b = mesh->blocks; b < mesh->blocks + mesh->block_count; b++) {
        if (fs_is_coarsened(b->type))
            return false;
        count += fs_is_tetrahedron(b->type) ? 0 : b->count;
    }
    return count > mesh->element_count / 2;
}

// Unless it would keep many of the corners, as on a thin wall.
static fs_status add_second_level(fs_pool *pool, const coarsening *job, fs_coarse_field *level,
                                  fs_error *error)
{
    FS_SCRATCH(scratch);
    level_step step = {&job->step.coarse};
    const size_t count = (size_t)job->step.plain.weights.column_count;
    bool *is_special = FS_NEW(&scratch, bool, count);
    FS_CHECK_MEMORY(&scratch, error);
    for (fs_index h = 0; h < step.fine->count; h++)
        is_special[step.fine->nodes[h]] = true;
    FS_TRY(fs_second_interpolation_create(&scratch, job->a->terms, is_special, &step.plain, error));
    const size_t kept = (size_t)step.plain.weights.column_count;
    if (kept > count / 4)
        return FS_OK;
    FS_TRY(constrain_coarse_nodes(&scratch, &step, error));
    level->second_rigid_modes = FS_NEW(pool, double[3 * FS_RIGID_MODES], kept);
    FS_TRY(constrain_interpolation(pool, &step, &level->second_interpolation, error));
    for (size_t m = 0; m < FS_RIGID_MODES; m++)
        for (size_t number = 0; number < kept; number++)
            memcpy(level->second_rigid_modes + 3 * (m * kept + number),
                   level->rigid_modes + 3 * (m * count + step.plain.nodes[number]),
                   sizeof(double[3]));
    return FS_OK;
}

fs_index fs_coarse_level_size(const fs_model *model)
{
    return fs_expect_coarse_nodes(model->mesh) + 2 * model->reference_count;
}

fs_status fs_coarse_level_create(fs_pool *pool, const fs_field_matrix *a, fs_coarse_field *level,
                                 fs_error *error)
{
    FS_SCRATCH(scratch);
    coarsening job = {a, a->terms->step->model, .step = {&a->constraints}};
    const fs_index node_count = fs_model_node_count(job.model);
    FS_TRY(sort_constrained_nodes(&scratch, &job, error));
    FS_TRY(interpolate_plainly(pool, &job, error));
    *level = (fs_coarse_field){job.step.plain.weights};
    if (a->terms->width == 3) {
        level->rigid_modes =
            FS_NEW(pool, double[3 * FS_RIGID_MODES], job.step.plain.weights.column_count);
        FS_CHECK_MEMORY(pool, error);
        fill_rigid_modes(&job, level->rigid_modes);
    }
    if (a->terms->step->contacts)
        FS_TRY(find_bodies(pool, &job, &level->bodies, error));
    if (!fs_is_plain(a) || memchr(job.is_irregular, true, (size_t)node_count)) {
        FS_TRY(assemble_irregular(pool, &job, level, error));
    } else {
        FS_TRY(fs_assemble_coarsely(pool, a->terms, &job.step.plain, NULL, &level->matrix, error));
        fs_project_matrix(&job.step.coarse, &level->matrix);
    }
    if (level->rigid_modes && is_mostly_quadratic_bricks(job.model->mesh))
        FS_TRY(add_second_level(pool, &job, level, error));
    // Linear tetrahedra are their own level. Under ties or springs they gain from smoothing twice.
    if (fs_coarse_level_size(job.model) == node_count && (fs_is_plain(a) || a->terms->width == 1))
        level->interpolation = (fs_block_matrix){0};
    return FS_OK;
}
