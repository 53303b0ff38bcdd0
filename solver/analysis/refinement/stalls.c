#include "solver/analysis/refinement/stalls.h"

#include "mesh/refine/ancestry.h"

// A place has stalled if its elements have shrunk by the first without its relative error falling
// by the second. If its stress has stayed within the last, the third shrinkage tells already.
static const double SHRINKAGE = 8, GAIN = 2, SHRINKAGE_OF_STEADY = 2.5, STEADY = 0.1;

// Over that shrinkage, the stress at a kink of 10 degrees grows by more. It must not have come to
// rest in the last pass either.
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
            *record = (fs_stall_record){record->at_last_gain, .last_stress = record->now.stress};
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

// Along a line, each element would otherwise stall in a pass of its own.
static fs_stall stall_beside(const fs_mesh *first, const fs_stall_record records[],
                             fs_index element)
{
    const fs_lists *around = &first->corner_elements;
    for (int a = 0; a < 4; a++) {
        const fs_index corner = fs_element_nodes(first, element)[a];
        for (fs_index k = around->start[corner]; k < around->start[corner + 1]; k++) {
            const fs_stall_record *other = &records[around->items[k]];
            if (other->stall != FS_CONVERGING && records[element].now.size < 2 * other->now.size)
                return other->stall;
        }
    }
    return FS_CONVERGING;
}

static void spread_stalls(const fs_mesh *first, fs_stall_record records[])
{
    for (bool has_spread = true; has_spread;) {
        has_spread = false;
        for (fs_index element = 0; element < first->element_count; element++) {
            fs_stall_record *record = &records[element];
            if (record->stall != FS_CONVERGING || record->is_unresolved ||
                !(record->now.error > STEADY / 2 * record->now.stress))
                continue;
            record->stall = (uint8_t)stall_beside(first, records, element);
            has_spread |= record->stall != FS_CONVERGING;
        }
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
            record->stall = now.stress > SINGULAR_GROWTH * before.stress &&
                                    now.stress > (1 + STEADY) * record->last_stress
                                ? FS_STALLED_GROWING
                                : FS_STALLED_BOUNDED;
        else if (SHRINKAGE_OF_STEADY * now.size <= before.size && now.error > STEADY * now.stress &&
                 fabs(now.stress / before.stress - 1) < STEADY)
            record->stall = FS_STALLED_BOUNDED;
    }
    spread_stalls(demands->mesh->first->mesh, records);
}

fs_stall fs_stall_at(const fs_demands *demands, const fs_stall_record records[], fs_index corner)
{
    const fs_lists *around = &demands->mesh->corner_elements;
    fs_stall gravest = FS_CONVERGING;
    for (fs_index k = around->start[corner]; k < around->start[corner + 1]; k++) {
        const fs_stall_record *record = &records[demands->mesh->first_elements[around->items[k]]];
        if (record->stall > gravest && demands->spans[corner] < REACH * record->now.size)
            gravest = record->stall;
    }
    return gravest;
}
