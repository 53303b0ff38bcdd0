// The supports in force at the end of a step.
#include "io/inp/reader.h"

fs_status fs_inp_list_values(fs_inp_reader *reader, const fs_inp_record records[], size_t count,
                             fs_nodal_values *values)
{
    fs_nodal_value *items = FS_NEW(reader->kept, fs_nodal_value, count);
    FS_CHECK_MEMORY(reader->kept, reader->error);
    *values = (fs_nodal_values){.items = items};
    for (const fs_inp_record *record = records; record < records + count; record++) {
        if (reader->bolt_numbers[record->target])
            continue;
        items[values->count] =
            fs_inp_component(reader, record->target, record->variant, record->values[0]);
        items[values->count++].kept_share = record->kept_share;
    }
    return FS_OK;
}

// Abaqus/CAE gives a buckling step its supports twice: for the load, and for the modes.
static fs_status check_mode_supports(fs_inp_reader *reader)
{
    FS_SCRATCH(scratch);
    fs_inp_records evaluated;
    if (!reader->history.is_opened[FS_INP_MODE_DISPLACEMENTS])
        return FS_OK;
    FS_TRY(fs_inp_evaluate(reader, &scratch, FS_INP_MODE_DISPLACEMENTS, &evaluated));
    const fs_inp_records *loaded = &reader->history.lists[FS_INP_DISPLACEMENTS],
                         *buckled = &reader->history.lists[FS_INP_MODE_DISPLACEMENTS];
    bool same = loaded->count == buckled->count;
    for (size_t i = 0; same && i < loaded->count; i++)
        same = loaded->items[i].target == buckled->items[i].target &&
               loaded->items[i].variant == buckled->items[i].variant;
    if (same)
        return FS_OK;
    return FS_REJECT(reader->error, reader->step.card->where,
                     "supports that differ between LOAD CASE=1 and 2 are not supported\n"
                     "Fix the same directions in both.");
}

// An earlier step's displacement is part of the state that a perturbation starts from. Without a
// preload, CalculiX takes it for a part of the perturbation's load.
static bool acts_in_step(const fs_inp_reader *reader, const fs_inp_record *record)
{
    const fs_inp_step *step = &reader->step;
    if (step->analysis.kind == FS_MODAL)
        return false;
    return !step->is_perturbation || record->step == step->number ||
           !(reader->is_for_abaqus || step->analysis.has_preload);
}

fs_status fs_inp_describe_supports(fs_inp_reader *reader, fs_description *description)
{
    FS_SCRATCH(scratch);
    FS_GROWING(fs_support_entry) supports = {0};
    fs_inp_records records;
    FS_TRY(fs_inp_evaluate(reader, &scratch, FS_INP_DISPLACEMENTS, &records));
    FS_TRY(check_mode_supports(reader));
    for (size_t i = 0; i < records.count; i++)
        if (!acts_in_step(reader, &records.items[i]))
            records.items[i].values[0] = 0;
    for (size_t first = 0, count; first < records.count; first += count) {
        count = fs_inp_run_length(&records, first);
        fs_support_entry support = {fs_inp_label_at(reader, &records.items[first]),
                                    .kind = FS_SUPPORT_LISTED};
        FS_TRY(fs_inp_list_values(reader, records.items + first, count, &support.listed));
        if (support.listed.count > 0)
            FS_APPEND(reader->kept, reader->error, supports, support);
    }
    description->support_count = (int)supports.count;
    description->supports = supports.items;
    return FS_OK;
}
