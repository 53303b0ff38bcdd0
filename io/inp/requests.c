// Output requests. Those that CalculiX's files can meet are kept, and all others listed.
#include "io/inp/reader.h"

#include <stdlib.h>

enum { MOST_REQUESTS = 1000, MOST_VARIABLES = 64 };

fs_status fs_inp_skip_request(fs_inp_reader *reader, const fs_inp_placed *placed)
{
    for (size_t i = 0; i < reader->skipped.count; i++)
        if (fs_inp_is(reader->skipped.items[i]->keyword, placed->card->keyword))
            return FS_OK;
    FS_APPEND(reader->scratch, reader->error, reader->skipped, placed->card);
    return FS_OK;
}

// FREQUENCY=0 turns the card's own variables off.
static fs_status read_schedule(fs_inp_reader *reader, const fs_inp_card *card, bool *is_off)
{
    fs_inp_requests *requests = &reader->requests;
    const char *name = fs_inp_option(card, "TIMEPOINTS");
    double frequency = NAN;
    FS_TRY(fs_inp_real_option(card, "FREQUENCY", &frequency, reader->error));
    *is_off = frequency <= 0;
    if (frequency > 0) {
        requests->frequency = frequency;
        requests->time_points = NULL;
    }
    if (!name)
        return FS_OK;
    requests->time_points = fs_inp_find_name(&reader->time_points, name);
    return requests->time_points ? FS_OK
                                 : fs_inp_reject_name(&reader->time_points, "list of time points",
                                                      name, card->where, reader->error);
}

fs_status fs_inp_read_output(fs_inp_reader *reader, const fs_inp_placed *placed)
{
    bool is_off;
    for (int i = 0; i < placed->card->parameter_count; i++)
        if (!fs_inp_is_listed(placed->card->parameters[i].name, "FREQUENCY,FREQUENCYF"))
            return fs_inp_skip_request(reader, placed);
    return reader->input->honours_requests ? read_schedule(reader, placed->card, &is_off) : FS_OK;
}

// The errors of the results decide where the mesh is refined, so its criterion is not read.
fs_status fs_inp_read_refinement(fs_inp_reader *reader, const fs_inp_placed *placed)
{
    reader->input->refinement_asked_at = placed->card->where;
    return FS_OK;
}

void fs_inp_list_skipped(const fs_inp_reader *reader)
{
    fs_error list = {""};
    for (size_t i = 0; i < reader->skipped.count; i++)
        fs_error_append(&list, "%s%s (line %ld)", i > 0 ? ", " : "", reader->skipped.items[i]->text,
                        reader->skipped.items[i]->where.line);
    if (reader->skipped.count > 0)
        fs_warn(reader->warnings, (fs_location){reader->input->path},
                "these requests for output are skipped: %s", list.message);
}

static int compare_ids(const void *first, const void *second)
{
    const int64_t a = *(const int64_t *)first, b = *(const int64_t *)second;
    return (a > b) - (a < b);
}

static fs_status list_ids(fs_inp_reader *reader, const fs_inp_placed *placed,
                          fs_output_request *request)
{
    const fs_inp_kind kind = request->card == FS_ELEMENT_PRINT ? FS_INP_ELEMENTS : FS_INP_NODES;
    const char *parameter = kind == FS_INP_NODES ? "NSET" : "ELSET";
    const char *name = fs_inp_option(placed->card, parameter);
    fs_inp_members members;
    if (!name)
        return FS_OK;
    FS_TRY(fs_inp_named_members(&reader->mesh, placed, parameter, kind, &members));
    const size_t count = members.count + members.set->gaps.count;
    int64_t *ids = FS_NEW(reader->kept, int64_t, count);
    request->set = fs_format(reader->kept, "%s", name);
    FS_CHECK_MEMORY(reader->kept, reader->error);
    bool ascends = true;
    for (size_t i = 0; i < count; i++) {
        ids[i] = i < members.count ? reader->mesh.tables[kind].ids[fs_inp_member(&members, i)]
                                   : members.set->gaps.items[i - members.count];
        ascends &= i == 0 || ids[i - 1] < ids[i];
    }
    if (!ascends)
        qsort(ids, count, sizeof *ids, compare_ids);
    request->id_count = 0;
    for (size_t i = 0; i < count; i++)
        if (i == 0 || ids[i] != ids[i - 1])
            ids[request->id_count++] = ids[i];
    request->ids = ids;
    return FS_OK;
}

static fs_status list_variables(fs_inp_reader *reader, const fs_inp_card *card,
                                fs_output_request *request)
{
    request->variables = FS_NEW(reader->kept, const char *, MOST_VARIABLES);
    FS_CHECK_MEMORY(reader->kept, reader->error);
    for (fs_inp_rows rows = fs_inp_rows_of(card, reader->error); fs_inp_next_row(&rows);)
        while (fs_inp_has_more(&rows) && request->variable_count < MOST_VARIABLES)
            if (!fs_inp_take_empty(&rows))
                request->variables[request->variable_count++] =
                    fs_format(reader->kept, "%s", fs_inp_take_word(&rows).text);
    FS_CHECK_MEMORY(reader->kept, reader->error);
    return FS_OK;
}

// A step's first card of a kind replaces those that it inherits. Earlier steps keep the old list.
static fs_status renew(fs_inp_reader *reader, fs_output_card card)
{
    fs_inp_requests *requests = &reader->requests;
    const fs_inp_requests old = *requests;
    if (requests->is_renewed[card])
        return FS_OK;
    requests->is_renewed[card] = true;
    requests->count = 0;
    for (size_t i = 0; i < old.count; i++)
        if (old.items[i].card != card)
            FS_APPEND(reader->kept, reader->error, *requests, old.items[i]);
    return FS_OK;
}

static fs_totals totals_of(const fs_inp_card *card)
{
    const char *totals = fs_inp_option(card, "TOTALS");
    return fs_inp_is(totals, "ONLY")  ? FS_ONLY_TOTALS
           : fs_inp_is(totals, "YES") ? FS_WITH_TOTALS
                                      : FS_NO_TOTALS;
}

fs_status fs_inp_read_request(fs_inp_reader *reader, const fs_inp_placed *placed)
{
    const fs_inp_card *card = placed->card;
    if (!reader->input->honours_requests || reader->requests.count == MOST_REQUESTS)
        return fs_inp_skip_request(reader, placed);
    const bool prints = strstr(card->keyword, "PRINT") != NULL, on_nodes = *card->keyword == 'N';
    const char *global = fs_inp_option(card, "GLOBAL");
    fs_output_request request = {card->where,
                                 prints ? (on_nodes ? FS_NODE_PRINT : FS_ELEMENT_PRINT)
                                        : (on_nodes ? FS_NODE_FILE : FS_ELEMENT_FILE),
                                 .totals = totals_of(card),
                                 .is_global = global ? fs_inp_is(global, "YES") : !prints};
    bool is_off;
    FS_TRY(renew(reader, request.card));
    FS_TRY(read_schedule(reader, card, &is_off));
    if (is_off)
        return FS_OK;
    const fs_status listed = list_ids(reader, placed, &request);
    if (listed == FS_BAD_INPUT || (prints && listed == FS_OK && !request.set))
        return fs_inp_skip_request(reader, placed); // a missing set spoils only its own output
    FS_TRY(listed);
    FS_TRY(list_variables(reader, card, &request));
    FS_APPEND(reader->kept, reader->error, reader->requests, request);
    return FS_OK;
}

fs_status fs_inp_read_section_print(fs_inp_reader *reader, const fs_inp_placed *placed)
{
    if (!reader->input->honours_requests || reader->requests.count == MOST_REQUESTS)
        return fs_inp_skip_request(reader, placed);
    fs_inp_members surface;
    bool is_off;
    FS_TRY(renew(reader, FS_SECTION_PRINT));
    FS_TRY(read_schedule(reader, placed->card, &is_off));
    if (is_off)
        return FS_OK;
    const fs_status found =
        fs_inp_named_members(&reader->mesh, placed, "SURFACE", FS_INP_SURFACES, &surface);
    if (found == FS_BAD_INPUT || (found == FS_OK && !(surface.set && surface.set->has_faces)))
        return fs_inp_skip_request(reader, placed);
    FS_TRY(found);
    fs_region region;
    FS_TRY(fs_inp_region_of_set(reader, surface.set, placed->card->where, &region));
    fs_output_request request = {
        placed->card->where, FS_SECTION_PRINT,
        fs_format(reader->kept, "%s", fs_inp_option(placed->card, "SURFACE")),
        .face_count = region.places->ids->face_count, .faces = region.places->ids->faces};
    FS_TRY(list_variables(reader, placed->card, &request));
    FS_APPEND(reader->kept, reader->error, reader->requests, request);
    return FS_OK;
}

fs_status fs_inp_read_contact_request(fs_inp_reader *reader, const fs_inp_placed *placed)
{
    const fs_inp_card *card = placed->card;
    if (!reader->input->honours_requests || reader->requests.count == MOST_REQUESTS)
        return fs_inp_skip_request(reader, placed);
    fs_output_request request = {
        card->where, fs_inp_is(card->keyword, "CONTACTPRINT") ? FS_CONTACT_PRINT : FS_CONTACT_FILE,
        .totals = totals_of(card)};
    bool is_off;
    FS_TRY(renew(reader, request.card));
    FS_TRY(read_schedule(reader, card, &is_off));
    if (is_off)
        return FS_OK;
    if (request.card == FS_CONTACT_PRINT && fs_inp_option(card, "SLAVE") &&
        fs_inp_option(card, "MASTER")) {
        fs_inp_pair *pair;
        const fs_status found = fs_inp_named_pair(reader, placed, &pair, &request.side);
        if (found != FS_OK)
            return found == FS_BAD_INPUT ? fs_inp_skip_request(reader, placed) : found;
        request.contact = (int)(pair - reader->contacts.pairs.items);
        request.set = fs_format(reader->kept, "%s", fs_inp_option(card, "SLAVE"));
        request.master = fs_format(reader->kept, "%s", fs_inp_option(card, "MASTER"));
    }
    FS_TRY(list_variables(reader, card, &request));
    FS_APPEND(reader->kept, reader->error, reader->requests, request);
    return FS_OK;
}
