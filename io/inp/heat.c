// The thermal conditions in force at the end of a step: an entry for each label.
#include "io/inp/reader.h"

typedef FS_GROWING(fs_thermal_entry) thermal_list;

static fs_status add_entries(fs_inp_reader *reader, fs_inp_list source, fs_inp_kind targets,
                             fs_thermal_kind kind, thermal_list *list)
{
    FS_SCRATCH(scratch);
    fs_inp_records records;
    FS_TRY(fs_inp_evaluate(reader, &scratch, source, &records));
    fs_index *rows = FS_NEW(&scratch, fs_index, records.count);
    double *values = FS_NEW(reader->kept, double, records.count),
           *ambients = FS_NEW(reader->kept, double, records.count);
    FS_CHECK_MEMORY(&scratch, reader->error);
    FS_CHECK_MEMORY(reader->kept, reader->error);
    for (size_t i = 0; i < records.count; i++) {
        rows[i] = records.items[i].target;
        values[i] = records.items[i].values[kind == FS_THERMAL_FILM];
        ambients[i] = records.items[i].values[0];
    }
    for (size_t first = 0, count; first < records.count; first += count) {
        count = fs_inp_run_length(&records, first);
        fs_thermal_entry thermal = {fs_inp_label_at(reader, &records.items[first]), kind,
                                    .listed_values = values + first,
                                    .listed_ambients = ambients + first};
        FS_TRY(fs_inp_region_of(reader, targets, rows + first, count, thermal.entry.where,
                                &thermal.entry.region));
        FS_APPEND(reader->kept, reader->error, *list, thermal);
    }
    return FS_OK;
}

fs_status fs_inp_describe_heat(fs_inp_reader *reader, fs_description *description)
{
    static const struct {
        fs_inp_list source;
        fs_inp_kind targets;
        fs_thermal_kind kind;
    } LISTS[] = {{FS_INP_FIXED_TEMPERATURES, FS_INP_NODES, FS_THERMAL_TEMPERATURE},
                 {FS_INP_FLOWS, FS_INP_NODES, FS_THERMAL_NODAL_FLOW},
                 {FS_INP_FILMS, FS_INP_SURFACES, FS_THERMAL_FILM},
                 {FS_INP_SURFACE_FILMS, FS_INP_SURFACES, FS_THERMAL_FILM},
                 {FS_INP_FLUXES, FS_INP_SURFACES, FS_THERMAL_FLUX},
                 {FS_INP_SURFACE_FLUXES, FS_INP_SURFACES, FS_THERMAL_FLUX},
                 {FS_INP_SOURCES, FS_INP_ELEMENTS, FS_THERMAL_SOURCE}};
    thermal_list list = {0};
    for (size_t i = 0; i < sizeof LISTS / sizeof *LISTS; i++)
        FS_TRY(add_entries(reader, LISTS[i].source, LISTS[i].targets, LISTS[i].kind, &list));
    description->thermal_count = (int)list.count;
    description->thermal = list.items;
    if (list.count > 0)
        return FS_OK;
    fs_error_set(reader->error, reader->step.card->where,
                 "nothing in this step sets the level of the temperature\n"
                 "Fix one with *BOUNDARY, or add a *FILM.");
    return FS_NO_ANSWER;
}
