// A crossing with the weights w passes the flux q = h w . T, which adds h area w w' to the matrix.
// An h far above the elements' own would stall the iteration, and a perfect crossing has none. So
// the matrix takes a moderate penalty p, with q = p (w . T + s). The offsets s are corrected from
// one solve to the next so that q / h becomes the jump: the method of augmented Lagrangians.
#include "solver/loads/heat/crossings.h"

#include "mesh/label.h"
#include "solver/loads/heat/building.h"
#include "solver/model/constrained_node.h"

// The penalty over the conductance of one element on each side. Each solve leaves at most about its
// inverse of an error that is smooth along the joint. Rougher jumps, which the meshes barely
// resolve, keep some of the penalty's resistance.
static const double FIRMNESS = 100;

// A crossing is held if fixed temperatures have all but this share of its weights. A perfect one
// may then have a jump of this share of their range, as formulas leave on meshes that do not match.
static const double NEARLY_HELD = 0.01, MISMATCH = 0.01;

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

static bool is_held(const fs_step *step, const fs_crossing *crossing)
{
    double free_weight = 0;
    for (fs_index k = 0; k < crossing->count; k++)
        if (!fs_find_constrained(step->constrained, step->constrained_count, crossing->nodes[k]))
            free_weight += fabs(crossing->weights[k]);
    return free_weight < NEARLY_HELD;
}

static double jump_of(const fs_crossing *crossing, const double temperatures[])
{
    double jump = 0;
    for (fs_index k = 0; k < crossing->count; k++)
        jump += crossing->weights[k] *
                (temperatures[crossing->nodes[k]] - temperatures[crossing->nodes[0]]);
    return jump;
}

// Where nothing is left to solve for, the matrix may have the conductance itself.
static fs_status choose_penalties(fs_thermal_model *model, fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_mesh *mesh = model->part.mesh;
    double *conductances = FS_NEW(&scratch, double, mesh->node_count),
           *fixed = FS_NEW(&scratch, double, mesh->node_count), least = INFINITY,
           greatest = -INFINITY;
    FS_CHECK_MEMORY(&scratch, error);
    find_conductances(&model->part, conductances);
    for (fs_index h = 0; h < model->step.constrained_count; h++) {
        const fs_index node = model->step.constrained[h].node;
        fixed[node] = model->prescribed[node] - model->datums[node];
        least = fmin(least, model->prescribed[node]);
        greatest = fmax(greatest, model->prescribed[node]);
    }
    for (size_t j = 0; j < model->crossings.count; j++) {
        const fs_crossing *own = &model->crossings.items[j];
        const bool held = is_held(&model->step, own);
        if (held && own->conductance == 0 &&
            fabs(jump_of(own, fixed)) > (MISMATCH + NEARLY_HELD) * (greatest - least))
            return FS_REJECT(
                error, own->entry->where,
                "the two sides of joint \"%s\" are held at different temperatures near "
                "%s\nGive it a `conductance`, or make one of the temperatures a film.",
                own->entry->name, fs_position_label(mesh->positions[own->nodes[0]]).text);
        model->penalties[j] = held ? own->conductance : penalty_of(own, conductances);
        model->has_firm_crossings |= model->penalties[j] != own->conductance;
    }
    return FS_OK;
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
    model->penalties = FS_NEW(pool, double, model->crossings.count);
    FS_CHECK_MEMORY(pool, error);
    FS_TRY(choose_penalties(model, error));
    fs_block_matrix roots, transpose, square, *matrix = &model->film_matrix;
    FS_TRY(find_roots(&scratch, model, &roots, error));
    FS_TRY(fs_block_matrix_transpose(&scratch, &roots, &transpose, error));
    if (!matrix->values)
        return fs_block_matrix_multiply(pool, &transpose, &roots, matrix, error);
    FS_TRY(fs_block_matrix_multiply(&scratch, &transpose, &roots, &square, error));
    return fs_block_matrix_add(pool, matrix, 1, &square, matrix, error);
}

// An offset lacks the jump, less q / h. Both sides have one datum.
void fs_correct_crossings(const fs_thermal_model *model, const double rises[], double offsets[],
                          double inflows[])
{
    for (size_t j = 0; j < model->crossings.count; j++) {
        const fs_crossing *own = &model->crossings.items[j];
        const double jump = jump_of(own, rises), penalty = model->penalties[j],
                     share = own->conductance > 0 ? penalty / own->conductance : 0,
                     correction = jump - share * (jump + offsets[j]);
        offsets[j] += correction;
        for (fs_index k = 0; k < own->count; k++)
            inflows[own->nodes[k]] -= penalty * own->area * correction * own->weights[k];
    }
}
