#include "solver/analysis/refinement/stalls.h"

#include "mesh/refine/ancestry.h"

// A place has stalled if its elements have shrunk by the first without its relative error falling
// by the second. If its stress has stayed within the last, the third shrinkage tells already.
static const double SHRINKAGE = 8, GAIN = 2, SHRINKAGE_OF_STEADY = 2.5, STEADY = 0.1;

// Over that shrinkage, the stress at a kink of 10 degrees grows by more.
static const double SINGULAR_GROWTH = 1.2;

// So many of its own elements around a place that has stalled belong to it.
static const double REACH = 4;

fs_status fs_begin_stall_records(fs_demands *demands, int result, fs_stall_record **records,
                                 fs_error *error)
{
    const fs_index count = demands->mesh->first->mesh->element_count;
    if (!demands->stalls[result])
        demands->stalls[result] = FS_NEW(demands->pool, fs_stall_record, count);
    FS_CHECK_MEMORY(demands->pool, error);
    *records = demands->stalls[result];
    for (fs_stall_record *record = *records; record < *records + count; record++)
        if (record->stall == FS_CONVERGING)
            *record = (fs_stall_record){record->at_last_gain};
    return FS_OK;
}

void fs_sample_for_stalls(const fs_demands *demands, fs_stall_record records[], fs_index corner,
                          fs_stall_sample sample, bool is_unresolved)
{
    const fs_lists *around = &demands->mesh->corner_elements;
    for (fs_index k = around->start[corner]; k < around->start[corner + 1]; k++) {
        fs_stall_record *record = &records[demands->mesh->first_elements[around->items[k]]];
        record->is_unresolved |= is_unresolved;
        if (record->stall == FS_CONVERGING && sample.error > record->now.error)
            record->now = sample;
    }
}

void fs_find_stalls(const fs_demands *demands, fs_stall_record records[])
{
    for (fs_index element = 0; element < demands->mesh->first->mesh->element_count; element++) {
        fs_stall_record *record = &records[element];
        const fs_stall_sample now = record->now, before = record->at_last_gain;
        if (now.size == 0 || record->stall != FS_CONVERGING)
            continue;
        if (before.size == 0 || record->is_unresolved ||
            GAIN * now.error * before.stress <= before.error * now.stress)
            record->at_last_gain = now;
        else if (SHRINKAGE * now.size <= before.size)
            record->stall = now.stress > SINGULAR_GROWTH * before.stress ? FS_STALLED_GROWING
                                                                         : FS_STALLED_BOUNDED;
        else if (SHRINKAGE_OF_STEADY * now.size <= before.size && now.error > STEADY * now.stress &&
                 fabs(now.stress / before.stress - 1) < STEADY)
            record->stall = FS_STALLED_BOUNDED;
    }
}

fs_stall fs_stall_at(const fs_demands *demands, const fs_stall_record records[], fs_index corner)
{
    const fs_lists *around = &demands->mesh->corner_elements;
    fs_stall gravest = FS_CONVERGING;
    for (fs_index k = around->start[corner]; k < around->start[corner + 1]; k++) {
        const fs_stall_record *record = &records[demands->mesh->first_elements[around->items[k]]];
        if (record->stall > gravest && demands->widths[corner] < REACH * record->now.size)
            gravest = record->stall;
    }
    return gravest;
}
