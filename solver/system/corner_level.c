#include "solver/system/corner_level.h"

#include "solver/system/assembly.h"

// Beyond this, extrapolating to a curved node would do more harm than a false strain under
// rotation.
static const double LARGEST_EXTRAPOLATION = 2;

typedef struct {
    int count;
    fs_index corners[4];
    double weights[4];
} stencil;

// The barycentric coordinates of a mid-edge node's offset from its chord, in the straight
// tetrahedron of an element's corners. Returns the sum of their magnitudes.
static double offset_coordinates(const fs_mesh *mesh, fs_index element, fs_vector3 offset,
                                 double coordinates[4])
{
    const fs_index *corners = fs_element_nodes(mesh, element);
    fs_vector3 edges[3];
    for (int k = 0; k < 3; k++)
        edges[k] = fs_subtract(mesh->positions[corners[k + 1]], mesh->positions[corners[0]]);
    const double determinant = fs_dot(edges[0], fs_cross(edges[1], edges[2]));
    coordinates[0] = 0;
    double sum = 0;
    for (int k = 0; k < 3; k++) {
        coordinates[k + 1] =
            fs_dot(offset, fs_cross(edges[(k + 1) % 3], edges[(k + 2) % 3])) / determinant;
        coordinates[0] -= coordinates[k + 1];
        sum += fabs(coordinates[k + 1]);
    }
    return sum + fabs(coordinates[0]);
}

// The mean of an edge's ends would strain a curved element that merely turns, and lock slender
// round parts. So a node off its chord takes the linear field of the best-placed element at its
// edge.
static stencil middle_stencil(const fs_mesh *mesh, fs_index node, bool may_extrapolate)
{
    const fs_index *ends = mesh->edge_ends[node - mesh->corner_count];
    stencil best = {2, {ends[0], ends[1]}, {0.5, 0.5}};
    if (!may_extrapolate)
        return best;
    const fs_vector3 start = mesh->positions[ends[0]];
    const fs_vector3 offset = fs_add_scaled(fs_subtract(mesh->positions[node], start), -0.5,
                                            fs_subtract(mesh->positions[ends[1]], start));

    const stencil mean = best;
    double least = LARGEST_EXTRAPOLATION;
    const fs_lists *around = &mesh->corner_elements;
    for (fs_index k = around->start[ends[0]]; k < around->start[ends[0] + 1]; k++) {
        const fs_index element = around->items[k], *nodes = fs_element_nodes(mesh, element);
        bool has_node = false;
        for (int a = 4; a < FS_MAX_ELEMENT_NODES; a++)
            has_node |= nodes[a] == node;
        if (!has_node)
            continue;
        double coordinates[4];
        const double size = offset_coordinates(mesh, element, offset, coordinates);
        if (!mesh->curved[element] || size < 1e-5)
            return mean;
        if (!(size < least))
            continue;
        least = size;
        best.count = 4;
        for (int a = 0; a < 4; a++) {
            best.corners[a] = nodes[a];
            best.weights[a] =
                coordinates[a] + (nodes[a] == ends[0] || nodes[a] == ends[1] ? 0.5 : 0);
        }
    }
    return best;
}

static stencil node_stencil(const fs_mesh *mesh, const bool *may_extrapolate, fs_index node)
{
    return node < mesh->corner_count ? (stencil){1, {node}, {1}}
                                     : middle_stencil(mesh, node, may_extrapolate[node]);
}

static fs_status build_interpolation(fs_pool *pool, const fs_model *model,
                                     fs_block_matrix *interpolation, fs_error *error)
{
    const fs_mesh *mesh = model->mesh;
    FS_SCRATCH(scratch);
    bool *may_extrapolate = FS_NEW(&scratch, bool, mesh->node_count);
    *interpolation = (fs_block_matrix){
        {mesh->node_count, FS_NEW(pool, fs_index, mesh->node_count + 1)}, mesh->corner_count, 1, 1};
    fs_lists *pattern = &interpolation->pattern;
    FS_CHECK_MEMORY(&scratch, error);
    FS_CHECK_MEMORY(pool, error);
    for (fs_index e = 0; e < mesh->element_count; e++)
        for (int a = 4; a < FS_MAX_ELEMENT_NODES && mesh->curved[e]; a++)
            may_extrapolate[fs_element_nodes(mesh, e)[a]] = true;
    // A held node must follow held corners alone.
    for (fs_index h = 0; h < model->held_count; h++)
        may_extrapolate[model->held[h].node] = false;

#pragma omp parallel for
    for (fs_index node = 0; node < mesh->node_count; node++)
        pattern->start[node + 1] = node_stencil(mesh, may_extrapolate, node).count;
    FS_TRY(fs_lists_allocate_items(pool, pattern, error));
    FS_TRY(fs_block_matrix_allocate(pool, interpolation, error));
#pragma omp parallel for
    for (fs_index node = 0; node < mesh->node_count; node++) {
        const stencil s = node_stencil(mesh, may_extrapolate, node);
        for (int a = 0; a < s.count; a++) {
            fs_index position = pattern->start[node];
            for (int b = 0; b < s.count; b++)
                position += s.corners[b] < s.corners[a];
            pattern->items[position] = s.corners[a];
            interpolation->values[position] = s.weights[a];
        }
    }
    return FS_OK;
}

static void hold_as_well(fs_held_node *corner, const fs_held_node *held)
{
    for (int d = 0; d < held->count && corner->count < 3; d++) {
        fs_vector3 direction = held->directions[d];
        for (int k = 0; k < corner->count; k++)
            direction = fs_add_scaled(direction, -fs_dot(direction, corner->directions[k]),
                                      corner->directions[k]);
        if (fs_length(direction) > 1e-7)
            corner->directions[corner->count++] = fs_scale(1 / fs_length(direction), direction);
    }
}

// A corner is held wherever a node that follows it is, so that interpolation keeps the constraints.
static fs_status constrain_corners(fs_pool *pool, const fs_model *model,
                                   fs_constraints *constraints, fs_error *error)
{
    const fs_mesh *mesh = model->mesh;
    fs_index *places = FS_NEW(pool, fs_index, mesh->corner_count); // in `corners`, plus one
    fs_held_node *corners = FS_NEW(
        pool, fs_held_node, FS_MIN(2 * (size_t)model->held_count, (size_t)mesh->corner_count));
    FS_CHECK_MEMORY(pool, error);
    *constraints = (fs_constraints){.nodes = corners};
    for (const fs_held_node *held = model->held; held < model->held + model->held_count; held++)
        for (int end = 0; end < 2; end++) {
            const fs_index corner = held->node < mesh->corner_count
                                        ? held->node
                                        : mesh->edge_ends[held->node - mesh->corner_count][end];
            if (!places[corner])
                places[corner] = ++constraints->count;
            corners[places[corner] - 1].node = corner;
            hold_as_well(&corners[places[corner] - 1], held);
        }
    return FS_OK;
}

// Three translations, and three rotations about the middle of the part.
static void fill_rigid_modes(const fs_mesh *mesh, double *modes)
{
    const fs_vector3 middle = fs_scale(0.5, fs_add(mesh->lower, mesh->upper));
    const double size = fs_length(fs_subtract(mesh->upper, mesh->lower));
#pragma omp parallel for
    for (fs_index corner = 0; corner < mesh->corner_count; corner++) {
        const fs_vector3 arm = fs_scale(1 / size, fs_subtract(mesh->positions[corner], middle));
        for (int i = 0; i < 3; i++) {
            double *row = modes + ((size_t)corner * 3 + i) * 6;
            row[i] = 1;
            for (int axis = 0; axis < 3; axis++)
                row[3 + axis] = fs_component(fs_cross(fs_axis(axis), arm), i);
        }
    }
}

fs_status fs_corner_level_create(fs_pool *pool, const fs_stiffness *stiffness,
                                 fs_corner_level *level, fs_error *error)
{
    const fs_model *model = stiffness->model;
    FS_SCRATCH(scratch);
    fs_constraints constraints;
    FS_TRY(constrain_corners(&scratch, model, &constraints, error));
    *level = (fs_corner_level){
        .rigid_modes = {6, 3, FS_NEW(pool, double[3][6], model->mesh->corner_count)}};
    if (model->mesh->nodes_per_element == 4) {
        FS_TRY(fs_assemble(pool, stiffness, &level->matrix, error));
    } else {
        FS_TRY(build_interpolation(pool, model, &level->interpolation, error));
        FS_TRY(
            fs_assemble_on_corners(pool, stiffness, &level->interpolation, &level->matrix, error));
    }
    fs_constrain_matrix(constraints, &level->matrix);
    fill_rigid_modes(model->mesh, level->rigid_modes.values);
    fs_constrain_rows(constraints, 6, level->rigid_modes.values);
    return FS_OK;
}
