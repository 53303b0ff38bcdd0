// Fixed temperatures, and the ties between temperatures.
#include "mesh/label.h"
#include "solver/constraints/elimination.h"
#include "solver/loads/heat/building.h"
#include "solver/loads/heat/targets.h"
#include "solver/model/building.h"
#include "solver/model/constrained_node.h"

// Two entries agree at a node to within these shares of their size, and of a formula's range.
static const double SAME_SIZE = 1e-10, SAME_IN_RANGE = 1e-6;

typedef struct {
    fs_thermal_model *model;
    int *fixers;    // of each node: 1 + the first entry that fixes it, or 0
    double *slacks; // of each entry
} fixing;

static fs_status reject_conflict(const fs_thermal_model *model, int first, int second,
                                 fs_index node, const double values[2], fs_error *error)
{
    const fs_entry *a = &model->description->thermal[first].entry,
                   *b = &model->description->thermal[second].entry;
    return FS_REJECT(
        error, b->where,
        "thermal entries \"%s\" (%s:%ld) and \"%s\" hold %s at different "
        "temperatures: %.12g and %.12g\nKeep their selections apart, or make one of them a film.",
        a->name, a->where.file, a->where.line, b->name, fs_node_label(model->part.mesh, node).text,
        values[0], values[1]);
}

static double slack_of(const double values[], fs_index count)
{
    double least = INFINITY, greatest = -INFINITY;
    for (fs_index i = 0; i < count; i++) {
        least = FS_MIN(least, values[i]);
        greatest = FS_MAX(greatest, values[i]);
    }
    return SAME_SIZE * fmax(fabs(least), fabs(greatest)) + SAME_IN_RANGE * (greatest - least);
}

static fs_status fix_nodes(const fixing *job, int index, fs_warnings *warnings, fs_error *error)
{
    FS_SCRATCH(scratch);
    fs_thermal_model *model = job->model;
    const fs_thermal_entry *thermal = &model->description->thermal[index];
    fs_selection selection;
    double *values = NULL;
    FS_TRY(fs_select_thermal_nodes(&scratch, model, thermal, &selection, &values, warnings, error));
    job->slacks[index] = slack_of(values, selection.node_count);
    for (fs_index i = 0; i < selection.node_count; i++) {
        const fs_index node = selection.nodes[i];
        const int rival = job->fixers[node] - 1;
        if (rival < 0) {
            job->fixers[node] = index + 1;
            model->prescribed[node] = values[i];
            model->step.constrained_count++;
        } else if (fabs(values[i] - model->prescribed[node]) >
                   job->slacks[index] + job->slacks[rival]) {
            return reject_conflict(model, rival, index, node,
                                   (double[]){model->prescribed[node], values[i]}, error);
        }
    }
    return FS_OK;
}

// A tie gives way where both of its sides are fixed, which would hide a jump in temperature.
static fs_status check_tie(const fixing *job, const fs_relation *tie, fs_error *error)
{
    const double *temperatures = job->model->prescribed;
    const int own = job->fixers[tie->node] - 1;
    fs_index master = -1;
    double free_weight = 0;
    for (fs_index j = 0; own >= 0 && j < tie->master_count; j++) {
        const fs_index node = tie->masters[j];
        if (job->fixers[node] == 0)
            free_weight += fabs(tie->weights[j]);
        else if (master >= 0 && temperatures[node] != temperatures[master])
            return FS_OK;
        else
            master = node;
    }
    if (master < 0)
        return FS_OK;
    const int rival = job->fixers[master] - 1;
    if ((rival == own && !job->model->description->thermal[own].listed_values) ||
        free_weight > 0.5 ||
        fabs(temperatures[master] - temperatures[tie->node]) <=
            job->slacks[own] + job->slacks[rival])
        return FS_OK;
    return reject_conflict(job->model, rival, own, tie->node,
                           (double[]){temperatures[master], temperatures[tie->node]}, error);
}

fs_status fs_fix_temperatures(fs_thermal_model *model, fs_warnings *warnings, fs_error *error)
{
    FS_SCRATCH(scratch);
    fs_step *step = &model->step;
    const fs_description *description = model->description;
    const fixing job = {model, FS_NEW(&scratch, int, step->model->mesh->node_count),
                        FS_NEW(&scratch, double, description->thermal_count)};
    FS_CHECK_MEMORY(&scratch, error);
    for (int i = 0; i < description->thermal_count; i++)
        if (description->thermal[i].kind == FS_THERMAL_TEMPERATURE)
            FS_TRY(fix_nodes(&job, i, warnings, error));
    for (size_t i = 0; i < step->model->equations->relations.count; i++)
        if (step->model->equations->relations.items[i].yields)
            FS_TRY(check_tie(&job, &step->model->equations->relations.items[i], error));

    fs_constrained_node *constrained = step->constrained =
        FS_NEW(&step->pool, fs_constrained_node, step->constrained_count);
    FS_CHECK_MEMORY(&step->pool, error);
    for (fs_index node = 0; node < step->model->mesh->node_count; node++)
        if (job.fixers[node] > 0) {
            constrained->node = node;
            fs_constrain(constrained++, fs_axis(0), model->prescribed[node], job.fixers[node] - 1);
        }
    return FS_OK;
}

// The entries along x of a matrix of 3 x 3 blocks, without the zeros.
static fs_status take_first_entries(fs_pool *pool, const fs_block_matrix *blocks,
                                    fs_block_matrix *entries, fs_error *error)
{
    if (!blocks->values)
        return FS_OK;
    const fs_lists *from = &blocks->pattern;
    *entries = (fs_block_matrix){{from->count, FS_NEW(pool, fs_index, from->count + 1),
                                  FS_NEW(pool, fs_index, from->start[from->count])},
                                 from->count,
                                 1,
                                 1,
                                 FS_NEW(pool, double, from->start[from->count])};
    FS_CHECK_MEMORY(pool, error);
    fs_index count = 0;
    for (fs_index row = 0; row < from->count; row++) {
        for (fs_index k = from->start[row]; k < from->start[row + 1]; k++)
            if (*fs_block(blocks, k) != 0) {
                entries->pattern.items[count] = from->items[k];
                entries->values[count++] = *fs_block(blocks, k);
            }
        entries->pattern.start[row + 1] = count;
    }
    if (count == 0)
        *entries = (fs_block_matrix){0};
    return FS_OK;
}

fs_status fs_tie_temperatures(fs_thermal_model *model, fs_error *error)
{
    fs_step *step = &model->step;
    for (fs_index h = 0; h < step->constrained_count; h++)
        step->constrained[h].values[0] -= model->datums[step->constrained[h].node];
    fs_contradiction found;
    FS_TRY(fs_resolve_relations(step, &found, error));
    if (found.relation) {
        const fs_entry *entry = &model->description->thermal[found.mover].entry;
        return FS_REJECT(
            error, entry->where,
            "thermal entry \"%s\" asks for a temperature that tie \"%s\" and the other "
            "fixed temperatures rule out at %s\nKeep their selections apart.",
            entry->name, found.relation->entry->name,
            fs_node_label(step->model->mesh, found.relation->node).text);
    }
    for (const fs_constrained_node *constrained = step->constrained;
         constrained < step->constrained + step->constrained_count; constrained++) {
        model->is_fixed[constrained->node] = fs_length(fs_free_part(constrained, fs_axis(0))) < 0.5;
        model->prescribed[constrained->node] = 0;
        for (int d = 0; d < constrained->count; d++)
            model->prescribed[constrained->node] +=
                constrained->values[d] * constrained->directions[d].x;
    }
    FS_TRY(take_first_entries(&step->pool, &step->mpc, &model->mpc, error));
    return take_first_entries(&step->pool, &step->support_mpc, &model->support_mpc, error);
}
