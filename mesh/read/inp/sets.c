// *NSET, *ELSET and *SURFACE, and the sets that *NODE and *ELEMENT fill.
#include "mesh/read/inp/batches.h"

enum { LONGEST_NAME = 150, MOST_IDS_PER_NODE = 10 };

typedef struct {
    fs_inp_assembly *assembly;
    const fs_inp_placed *placed;
    const fs_inp_scope *scope; // of the members
    fs_inp_set *set;
} filling;

// A member's holder is the set that took it last, so a set that is being filled holds all of its.
static fs_status hold_members(fs_inp_assembly *assembly, const fs_inp_set *set, fs_location where)
{
    const fs_inp_kind kind = set->kind;
    const size_t nodes = (size_t)assembly->tables[FS_INP_NODES].count,
                 elements = (size_t)assembly->tables[FS_INP_ELEMENTS].count;
    if (!assembly->holders[kind])
        assembly->holders[kind] =
            FS_NEW(assembly->text.scratch, int32_t,
                   ((size_t[]){nodes, elements, FS_MAX(nodes, FS_MAX_SIDES * elements)})[kind]);
    FS_CHECK_MEMORY(assembly->text.scratch, assembly->text.error);
    if (assembly->last_filled[kind] == set)
        return FS_OK;
    assembly->last_filled[kind] = set;
    for (size_t i = 0; i < set->members.count; i++)
        assembly->holders[kind][set->members.items[i]] = set->number;
    return fs_inp_spend(assembly, set->members.count, where);
}

static fs_status open_set(filling *job, const char *parameter, fs_inp_kind kind)
{
    fs_inp_assembly *assembly = job->assembly;
    const fs_inp_text *text = &assembly->text;
    const fs_inp_card *card = job->placed->card;
    const fs_inp_parameter *name;
    FS_TRY(fs_inp_require(card, parameter, &name, text->error));
    if (strlen(name->value) > LONGEST_NAME)
        return FS_REJECT(text->error, card->where, "a name is longer than %d bytes\nShorten it.",
                         LONGEST_NAME);
    const fs_inp_word key = fs_inp_scoped_name(job->placed->scope, name->word);
    job->set = fs_inp_find_name(&assembly->set_names[kind], key.text);
    if (!job->set) {
        job->set = FS_NEW(text->scratch, fs_inp_set, 1);
        FS_TRY(fs_inp_add_name(text->scratch, &assembly->set_names[kind], key.text, job->set,
                               text->error));
        FS_APPEND(text->scratch, text->error, assembly->sets, job->set);
        const char *written = fs_format(text->scratch, "%s%s", job->placed->scope->written_prefix,
                                        name->value),
                   *compared = fs_format(text->scratch, "%s", key.text);
        FS_CHECK_MEMORY(text->scratch, text->error);
        *job->set = (fs_inp_set){fs_name_as_utf8(text->kept, written, strlen(written)), compared,
                                 kind, (int32_t)assembly->sets.count,
                                 kind == FS_INP_SURFACES &&
                                     !fs_inp_is(fs_inp_option(card, "TYPE"), "NODE")};
        FS_CHECK_MEMORY(text->kept, text->error);
    }
    return hold_members(assembly, job->set, card->where);
}

static fs_status add(const filling *job, fs_index member)
{
    int32_t *holder = &job->assembly->holders[job->set->kind][member];
    job->set->has_repeats |= *holder == job->set->number;
    if (*holder != job->set->number)
        FS_APPEND(job->assembly->text.scratch, job->assembly->text.error, job->set->members,
                  member);
    *holder = job->set->number;
    return FS_OK;
}

// CalculiX keeps an undefined node in a set, and prints zeros for it. So do we, unless the ids are
// so sparse that a range would list little else.
static int64_t last_possible_gap(const filling *job)
{
    const fs_inp_table *nodes = &job->assembly->tables[FS_INP_NODES];
    const bool is_dense = nodes->map.largest / MOST_IDS_PER_NODE <= nodes->count;
    return job->set->kind == FS_INP_NODES && job->assembly->scopes.count == 1 && is_dense
               ? nodes->map.largest
               : 0;
}

static fs_status add_gap(const filling *job, int64_t id)
{
    if (id > 0 && id <= last_possible_gap(job))
        FS_APPEND(job->assembly->text.scratch, job->assembly->text.error, job->set->gaps, id);
    return FS_OK;
}

static fs_status add_all(const filling *job, const fs_inp_members *members)
{
    const size_t gap_count =
        members->set && members->set != job->set ? members->set->gaps.count : 0;
    FS_TRY(fs_inp_spend(job->assembly, gap_count, job->placed->card->where));
    for (size_t i = 0; i < gap_count; i++)
        FS_TRY(add_gap(job, members->set->gaps.items[i]));
    job->set->has_repeats |= members->set && members->set->has_repeats;
    for (size_t i = 0; i < members->count; i++)
        FS_TRY(add(job, fs_inp_member(members, i)));
    return FS_OK;
}

static fs_status add_own_rows(const filling *job)
{
    const fs_inp_table *table = &job->assembly->tables[job->set->kind];
    for (fs_index row = job->placed->first; row < job->placed->first + job->placed->count; row++)
        FS_TRY(
            add(job, table->map.has_repeats ? fs_id_map_find(&table->map, table->ids[row]) : row));
    return FS_OK;
}

// A range may have gaps. One that is longer than the table is matched against the table's ids.
static fs_status generate(const filling *job, fs_inp_rows *rows)
{
    const fs_inp_kind kind = job->set->kind;
    const fs_inp_table *table = &job->assembly->tables[kind];
    int64_t first, last, step = 1;
    FS_TRY(fs_inp_take_integer(rows, "the first id", 0, FS_MAX_ID, &first));
    FS_TRY(fs_inp_take_integer(rows, "the last id", first, FS_MAX_ID, &last));
    if (fs_inp_has_more(rows))
        FS_TRY(fs_inp_take_integer(rows, "the step", 1, FS_MAX_ID, &step));
    const int64_t length = (last - first) / step + 1, count = FS_MIN(length, table->count);
    FS_TRY(fs_inp_spend(job->assembly, (size_t)count, rows->where));
    for (int64_t k = 0; k < count; k++) {
        const int64_t id =
            length > count ? table->ids[k] - job->scope->offsets[kind] : first + k * step;
        const fs_index row = fs_inp_find_row(job->assembly, job->scope, kind, id);
        if (row >= 0 && id >= first && id <= last && (id - first) % step == 0)
            FS_TRY(add(job, row));
    }
    const size_t earlier_gaps = job->set->gaps.count;
    for (int64_t id = first, end = FS_MIN(last, last_possible_gap(job)); id <= end; id += step)
        if (fs_inp_find_row(job->assembly, job->scope, kind, id) < 0)
            FS_TRY(add_gap(job, id));
    FS_TRY(fs_inp_spend(job->assembly, job->set->gaps.count - earlier_gaps, rows->where));
    return fs_inp_end_row(rows);
}

static fs_status list(const filling *job, fs_inp_rows *rows)
{
    fs_inp_assembly *assembly = job->assembly;
    const fs_inp_kind kind = job->set->kind;
    while (fs_inp_has_more(rows)) {
        fs_inp_members members = {.count = 1};
        int64_t id;
        if (fs_inp_take_empty(rows))
            continue;
        if (fs_inp_at_number(rows)) {
            FS_TRY(fs_inp_take_integer(rows, "an id", 0, FS_MAX_ID, &id));
            members.single = fs_inp_find_row(assembly, job->scope, kind, id);
            if (members.single < 0)
                FS_TRY(add_gap(job, id));
        } else {
            FS_TRY(fs_inp_take_members(assembly, job->scope, kind, rows, &members));
        }
        if (members.single >= 0)
            FS_TRY(add_all(job, &members));
        else
            fs_warn(assembly->warnings, job->placed->card->where,
                    "set \"%s\" lists ids that the deck does not define; they are left out",
                    job->set->name);
    }
    return FS_OK;
}

static fs_status add_nodes_of_elements(const filling *job)
{
    fs_inp_members elements;
    FS_TRY(fs_inp_named_members(job->assembly, job->placed, "ELSET", FS_INP_ELEMENTS, &elements));
    const bool had_repeats = job->set->has_repeats;
    for (size_t i = 0; i < elements.count; i++) {
        const fs_index element = fs_inp_member(&elements, i);
        for (int a = 0; a < job->assembly->types[element]->node_count; a++)
            FS_TRY(add(job, fs_inp_element_nodes(job->assembly, element)[a]));
    }
    job->set->has_repeats = had_repeats;
    return FS_OK;
}

static fs_status read_set(filling *job, fs_inp_kind kind)
{
    const fs_inp_card *card = job->placed->card;
    fs_error *error = job->assembly->text.error;
    const char *instance = fs_inp_option(card, "INSTANCE");
    if (instance)
        job->scope = fs_inp_find_name(&job->assembly->instances, instance);
    if (!job->scope)
        return fs_inp_reject_name(&job->assembly->instances, "instance", instance, card->where,
                                  error);
    FS_TRY(open_set(job, card->keyword, kind));
    if (kind == FS_INP_NODES && fs_inp_option(card, "ELSET"))
        FS_TRY(add_nodes_of_elements(job));
    const bool generates = fs_inp_option(card, "GENERATE") || fs_inp_option(card, "GEN");
    for (fs_inp_rows rows = fs_inp_rows_of(card, error); fs_inp_next_row(&rows);)
        FS_TRY(generates ? generate(job, &rows) : list(job, &rows));
    return FS_OK;
}

static fs_status add_faces(const filling *job, fs_inp_rows *rows)
{
    fs_inp_members elements;
    FS_TRY(fs_inp_take_members(job->assembly, job->scope, FS_INP_ELEMENTS, rows, &elements));
    const fs_inp_word label = fs_inp_take_word(rows);
    for (size_t i = 0; i < elements.count; i++) {
        fs_index face;
        FS_TRY(fs_inp_face_of(job->assembly, fs_inp_member(&elements, i), label.text, rows->where,
                              &face));
        FS_TRY(add(job, face));
    }
    return fs_inp_end_row(rows);
}

// The area that may follow a node must be the same for all.
static fs_status add_surface_nodes(const filling *job, fs_inp_rows *rows, double *common_area)
{
    fs_inp_members nodes;
    double area = 1;
    FS_TRY(fs_inp_take_members(job->assembly, job->scope, FS_INP_NODES, rows, &nodes));
    FS_TRY(fs_inp_take_optional(rows, "an area", &area));
    if (!isnan(*common_area) && area != *common_area)
        return FS_REJECT(rows->error, rows->where,
                         "nodes with different areas are not supported in a surface\n"
                         "Define it by the elements' faces, or give one node or set a line.");
    *common_area = area;
    FS_TRY(add_all(job, &nodes));
    return fs_inp_end_row(rows);
}

static fs_status read_surface(filling *job)
{
    const fs_inp_card *card = job->placed->card;
    fs_error *error = job->assembly->text.error;
    const char *type = fs_inp_option(card, "TYPE");
    if ((type && !fs_inp_is_listed(type, "ELEMENT,NODE")) || fs_inp_option(card, "COMBINE") ||
        fs_inp_option(card, "CROP"))
        return FS_REJECT(error, card->where,
                         "this kind of %s is not supported\nList elements' faces or nodes.",
                         card->text);
    FS_TRY(open_set(job, "NAME", FS_INP_SURFACES));
    if (job->set->has_faces && fs_inp_is(type, "NODE")) {
        fs_warn(job->assembly->warnings, card->where,
                "surface \"%s\" is given by its faces too, so its nodes are passed over",
                job->set->name);
        return FS_OK;
    }
    double area = NAN;
    for (fs_inp_rows rows = fs_inp_rows_of(card, error); fs_inp_next_row(&rows);)
        FS_TRY(job->set->has_faces ? add_faces(job, &rows) : add_surface_nodes(job, &rows, &area));
    return FS_OK;
}

static fs_status read_card(filling *job)
{
    const fs_inp_card *card = job->placed->card;
    const fs_inp_kind kind = *card->keyword == 'N' ? FS_INP_NODES : FS_INP_ELEMENTS;
    const char *parameter = kind == FS_INP_NODES ? "NSET" : "ELSET";
    if (fs_inp_is(card->keyword, parameter))
        return read_set(job, kind);
    if (!fs_inp_is_listed(card->keyword, "NODE,ELEMENT") || !fs_inp_option(card, parameter))
        return FS_OK;
    FS_TRY(open_set(job, parameter, kind));
    return add_own_rows(job);
}

fs_status fs_inp_read_sets(fs_inp_assembly *assembly)
{
    // Surfaces may name sets that follow them. In CalculiX, one of nodes may share its name with
    // one of faces.
    enum { SETS, FACE_SURFACES, NODE_SURFACES };
    for (int round = SETS; round <= NODE_SURFACES; round++)
        for (size_t i = 0; i < assembly->cards.count; i++) {
            const fs_inp_placed *placed = &assembly->cards.items[i];
            filling job = {assembly, placed, placed->scope};
            if (round == SETS)
                FS_TRY(read_card(&job));
            else if (fs_inp_is(placed->card->keyword, "SURFACE") &&
                     fs_inp_is(fs_inp_option(placed->card, "TYPE"), "NODE") ==
                         (round == NODE_SURFACES))
                FS_TRY(read_surface(&job));
        }
    return fs_inp_refuse_structures(assembly);
}
