// A crossing with the weights w passes the flux q = h w . T, which adds h area w w' to the matrix.
// An h far above the elements' own would stall the iteration, and a perfect crossing has none. So
// the matrix takes a moderate penalty p, with q = p (w . T + s). The offsets s are corrected from
// one solve to the next until q / h is the jump: the method of augmented Lagrangians.
#include "solver/loads/heat/crossings.h"

#include "mesh/label.h"
#include "solver/loads/heat/building.h"

// The penalty over the conductance of one element on each side. Each correction leaves at most
// about its inverse of an error that is smooth along the joint.
static const double FIRMNESS = 30;

// The root mean square of a jump's error, over the range of the temperatures: where the corrections
// end, in solver tolerances, and what the last may leave.
static const double SETTLED = 10, CONTRADICTED = 1e-3;

static double shortest_edge(const fs_mesh *mesh, fs_index element)
{
    const fs_element_type *type = fs_element_type_of(mesh, element);
    const fs_index *nodes = fs_element_nodes(mesh, element);
    double length = INFINITY;
    for (int e = 0; e < type->edge_count; e++)
        length = fmin(length, fs_length(fs_subtract(mesh->positions[nodes[type->edges[e][0]]],
                                                    mesh->positions[nodes[type->edges[e][1]]])));
    return length;
}

// Of the best conducting element at each node, for a unit of area.
static void find_conductances(const fs_model *part, double conductances[])
{
    const fs_mesh *mesh = part->mesh;
    for (fs_index element = 0; element < mesh->element_count; element++) {
        const fs_index *nodes = fs_element_nodes(mesh, element);
        const double own = part->materials[part->element_materials[element]].conductivity /
                           shortest_edge(mesh, element);
        for (int a = 0; a < fs_element_type_of(mesh, element)->node_count; a++)
            conductances[nodes[a]] = fmax(conductances[nodes[a]], own);
    }
}

static double penalty_of(const fs_crossing *crossing, const double conductances[])
{
    double resistance = 0, weight = 0;
    for (fs_index k = 0; k < crossing->count; k++) {
        resistance += fabs(crossing->weights[k]) / conductances[crossing->nodes[k]];
        weight += fabs(crossing->weights[k]) / 2;
    }
    const double firm = FIRMNESS * weight / resistance;
    return crossing->conductance > 0 ? fmin(crossing->conductance, firm) : firm;
}

// A row for each crossing, whose square is its share of the matrix.
static fs_status find_roots(fs_pool *pool, const fs_thermal_model *model, fs_block_matrix *roots,
                            fs_error *error)
{
    const fs_index count = (fs_index)model->crossings.count;
    const fs_crossing *crossings = model->crossings.items;
    *roots = (fs_block_matrix){
        {count, FS_NEW(pool, fs_index, count + 1)}, model->part.mesh->node_count, 1, 1};
    FS_CHECK_MEMORY(pool, error);
    fs_lists *pattern = &roots->pattern;
    for (fs_index j = 0; j < count; j++)
        pattern->start[j + 1] = pattern->start[j] + crossings[j].count;
    pattern->items = FS_NEW(pool, fs_index, pattern->start[count]);
    FS_TRY(fs_block_matrix_allocate(pool, roots, error));
    for (fs_index j = 0; j < count; j++) {
        const fs_crossing *own = &crossings[j];
        memcpy(pattern->items + pattern->start[j], own->nodes, own->count * sizeof *own->nodes);
        fs_indices_sort(pattern->items + pattern->start[j], own->count);
        for (fs_index k = 0; k < own->count; k++)
            roots->values[fs_block_position(pattern, j, own->nodes[k])] =
                sqrt(model->penalties[j] * own->area) * own->weights[k];
    }
    return FS_OK;
}

fs_status fs_assemble_crossings(fs_thermal_model *model, fs_error *error)
{
    if (model->crossings.count == 0)
        return FS_OK;
    FS_SCRATCH(scratch);
    fs_pool *pool = &model->step.pool;
    double *conductances = FS_NEW(&scratch, double, model->part.mesh->node_count);
    model->penalties = FS_NEW(pool, double, model->crossings.count);
    FS_CHECK_MEMORY(&scratch, error);
    FS_CHECK_MEMORY(pool, error);
    find_conductances(&model->part, conductances);
    for (size_t j = 0; j < model->crossings.count; j++)
        model->penalties[j] = penalty_of(&model->crossings.items[j], conductances);
    fs_block_matrix roots, transpose, square, *matrix = &model->film_matrix;
    FS_TRY(find_roots(&scratch, model, &roots, error));
    FS_TRY(fs_block_matrix_transpose(&scratch, &roots, &transpose, error));
    if (!matrix->values)
        return fs_block_matrix_multiply(pool, &transpose, &roots, matrix, error);
    FS_TRY(fs_block_matrix_multiply(&scratch, &transpose, &roots, &square, error));
    return fs_block_matrix_add(pool, matrix, 1, &square, matrix, error);
}

// What the offset lacks: the jump, less q / h. Both sides have one datum.
static double correction_of(const fs_thermal_model *model, size_t j, const double rises[],
                            double offset)
{
    const fs_crossing *own = &model->crossings.items[j];
    double jump = 0;
    for (fs_index k = 0; k < own->count; k++)
        jump += own->weights[k] * (rises[own->nodes[k]] - rises[own->nodes[0]]);
    const double share = own->conductance > 0 ? model->penalties[j] / own->conductance : 0;
    return jump - share * (jump + offset);
}

static double range_of(const double values[], fs_index count)
{
    double least = INFINITY, greatest = -INFINITY;
    for (fs_index i = 0; i < count; i++) {
        least = FS_MIN(least, values[i]);
        greatest = FS_MAX(greatest, values[i]);
    }
    return greatest - least;
}

fs_status fs_correct_crossings(const fs_thermal_model *model, const double rises[], bool is_last,
                               double offsets[], double inflows[], bool *is_settled,
                               fs_error *error)
{
    const fs_crossing *crossings = model->crossings.items, *worst = crossings;
    const size_t count = model->crossings.count;
    double area = 0, square = 0, largest = 0;
    for (size_t j = 0; j < count; j++) {
        const double part = crossings[j].area * pow(correction_of(model, j, rises, offsets[j]), 2);
        worst = part > largest ? &crossings[j] : worst;
        largest = fmax(largest, part);
        area += crossings[j].area;
        square += part;
    }
    const double allowed = is_last ? CONTRADICTED : SETTLED * model->part.solver_tolerance;
    *is_settled = !(square > 0) ||
                  sqrt(square / area) <= allowed * range_of(rises, model->part.mesh->node_count);
    if (is_last && !*is_settled)
        return FS_REJECT(
            error, worst->entry->where,
            "the two sides of joint \"%s\" are held at different temperatures near "
            "%s\nGive it a lower `conductance`, or make one of the temperatures a film.",
            worst->entry->name,
            fs_position_label(model->part.mesh->positions[worst->nodes[0]]).text);
    for (size_t j = 0; j < count && !*is_settled; j++) {
        const double correction = correction_of(model, j, rises, offsets[j]);
        offsets[j] += correction;
        for (fs_index k = 0; k < crossings[j].count; k++)
            inflows[crossings[j].nodes[k]] -=
                model->penalties[j] * crossings[j].area * correction * crossings[j].weights[k];
    }
    return FS_OK;
}
