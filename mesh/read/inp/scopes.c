// Gives each card its scope, and copies a part's cards into its instances.
#include "mesh/read/inp/assembly.h"

enum { MOST_INSTANCES = 10000 };

static const double DEGREE = 3.14159265358979323846 / 180;

fs_status fs_inp_span_axes(fs_vector3 first, fs_vector3 in_plane, const fs_inp_rows *rows,
                           fs_vector3 axes[3])
{
    axes[0] = fs_unit(first);
    const fs_vector3 normal = fs_cross(axes[0], fs_unit(in_plane));
    if (!(fs_length(normal) > 1e-8))
        return FS_REJECT(rows->error, rows->where,
                         "the points give no axes: they coincide, or lie on one line\n"
                         "Move one of them.");
    axes[2] = fs_unit(normal);
    axes[1] = fs_cross(axes[2], axes[0]);
    return FS_OK;
}

fs_vector3 fs_inp_turn(fs_vector3 vector, fs_vector3 axis, double degrees)
{
    const fs_vector3 along = fs_scale(fs_dot(vector, axis), axis);
    return fs_add_scaled(fs_add_scaled(along, cos(degrees * DEGREE), fs_subtract(vector, along)),
                         sin(degrees * DEGREE), fs_cross(axis, vector));
}

fs_status fs_inp_spend(fs_inp_assembly *assembly, size_t entries, fs_location where)
{
    enum { FREE_ENTRIES = 10000000, ENTRIES_FOR_EACH_ROW = 200 };
    const int64_t rows = (int64_t)assembly->tables[0].count + assembly->tables[1].count;
    assembly->spent += (int64_t)entries;
    if (assembly->spent <= FREE_ENTRIES + ENTRIES_FOR_EACH_ROW * rows)
        return FS_OK;
    return FS_REJECT(assembly->text.error, where,
                     "the deck's instances, sets and steps come to more than %d million entries "
                     "and %d for each node and element\nSplit it into several decks.",
                     FREE_ENTRIES / 1000000, ENTRIES_FOR_EACH_ROW);
}

// The instance is moved first, and then turned about the line from a to b.
static fs_status read_placement(const fs_inp_card *card, fs_inp_frame *frame, fs_error *error)
{
    fs_inp_rows rows = fs_inp_rows_of(card, error);
    if (!fs_inp_next_row(&rows))
        return FS_OK;
    fs_vector3 a, b;
    double degrees = 0;
    FS_TRY(fs_inp_take_vector(&rows, &a));
    if (!fs_inp_has_more(&rows)) {
        frame->origin = a;
        if (!fs_inp_next_row(&rows))
            return FS_OK;
        FS_TRY(fs_inp_take_vector(&rows, &a));
    }
    FS_TRY(fs_inp_take_vector(&rows, &b));
    FS_TRY(fs_inp_take_real(&rows, "the angle of rotation", &degrees));
    FS_TRY(fs_inp_end_row(&rows));
    const fs_vector3 axis = fs_unit(fs_subtract(b, a));
    if (!(fs_length(axis) > 0.5))
        return FS_REJECT(error, rows.where, "the axis has no length\nGive two different points.");
    frame->origin = fs_add(a, fs_inp_turn(fs_subtract(frame->origin, a), axis, degrees));
    for (int i = 0; i < 3; i++)
        frame->axes[i] = fs_inp_turn(frame->axes[i], axis, degrees);
    return FS_OK;
}

static fs_status add_scope(fs_inp_assembly *assembly, fs_inp_scope *scope)
{
    scope->number = (int)assembly->scopes.count;
    FS_APPEND(assembly->text.scratch, assembly->text.error, assembly->scopes, scope);
    return FS_OK;
}

static fs_status place(fs_inp_assembly *assembly, const fs_inp_card *card,
                       const fs_inp_scope *scope)
{
    FS_TRY(fs_inp_spend(assembly, 1 + card->block_count, card->where));
    FS_APPEND(assembly->text.scratch, assembly->text.error, assembly->cards,
              (fs_inp_placed){card, scope});
    return FS_OK;
}

// The card that closes a *PART or an *INSTANCE.
static fs_status find_end(const fs_inp_text *text, const fs_inp_card *opening,
                          const fs_inp_card **end)
{
    const fs_inp_card *last = text->cards.items + text->cards.count;
    for (*end = opening + 1;
         *end < last && !fs_inp_is_listed((*end)->keyword, "PART,INSTANCE,ENDPART,ENDINSTANCE");)
        ++*end;
    if (*end < last &&
        fs_inp_is((*end)->keyword, fs_inp_is(opening->keyword, "PART") ? "ENDPART" : "ENDINSTANCE"))
        return FS_OK;
    return FS_REJECT(text->error, opening->where, "%s has no *END %s\n" FS_TRUNCATED, opening->text,
                     opening->keyword);
}

// Places the cards between an opening one and its end.
static fs_status place_within(fs_inp_assembly *assembly, const fs_inp_card *opening,
                              const fs_inp_scope *scope)
{
    const fs_inp_card *end;
    FS_TRY(find_end(&assembly->text, opening, &end));
    for (const fs_inp_card *card = opening + 1; card < end; card++)
        FS_TRY(place(assembly, card, scope));
    return FS_OK;
}

static fs_status place_instance(fs_inp_assembly *assembly, const fs_inp_names *parts,
                                const fs_inp_scope *outside, const fs_inp_card *card)
{
    const fs_inp_text *text = &assembly->text;
    if (assembly->scopes.count == MOST_INSTANCES)
        return FS_REJECT(text->error, card->where,
                         "there are more than %d instances\nMerge some of them.", MOST_INSTANCES);
    const fs_inp_parameter *name = fs_inp_parameter_of(card, "NAME"), *part_name;
    fs_inp_scope *scope = FS_NEW(text->scratch, fs_inp_scope, 1);
    FS_TRY(fs_inp_define(assembly, &(fs_inp_placed){card, outside}, &assembly->instances, scope));
    FS_TRY(fs_inp_require(card, "PART", &part_name, text->error));
    const fs_inp_card *part = fs_inp_find_name(parts, part_name->word);
    if (!part)
        return fs_inp_reject_name(parts, "part", part_name->word, card->where, text->error);
    *scope = (fs_inp_scope){fs_format(text->scratch, "%s.", name->word),
                            fs_format(text->scratch, "%s.", name->value), FS_INP_GLOBAL};
    FS_CHECK_MEMORY(text->scratch, text->error);
    FS_TRY(read_placement(card, &scope->placement, text->error));
    FS_TRY(add_scope(assembly, scope));
    FS_TRY(place_within(assembly, part, scope));
    return place_within(assembly, card, scope);
}

static fs_status place_cards(fs_inp_assembly *assembly)
{
    const fs_inp_text *text = &assembly->text;
    fs_inp_scope *outside = FS_NEW(text->scratch, fs_inp_scope, 1);
    FS_CHECK_MEMORY(text->scratch, text->error);
    *outside = (fs_inp_scope){"", "", FS_INP_GLOBAL};
    fs_inp_names parts = {0};
    bool has_instances = false;
    for (size_t i = 0; i < text->cards.count; i++) {
        has_instances |= fs_inp_is(text->cards.items[i].keyword, "INSTANCE");
        if (fs_inp_is(text->cards.items[i].keyword, "PART"))
            FS_TRY(fs_inp_define(assembly, &(fs_inp_placed){&text->cards.items[i], outside}, &parts,
                                 &text->cards.items[i]));
    }
    // Without instances, the parts are the model, as CalculiX takes them.
    for (size_t i = 0; i < text->cards.count; i++) {
        const fs_inp_card *card = &text->cards.items[i], *end = card;
        if (fs_inp_is_listed(card->keyword, "PART,INSTANCE"))
            FS_TRY(find_end(text, card, &end));
        if (end == card)
            FS_TRY(place(assembly, card, outside));
        else if (fs_inp_is(card->keyword, "INSTANCE"))
            FS_TRY(place_instance(assembly, &parts, outside, card));
        else if (!has_instances)
            FS_TRY(place_within(assembly, card, outside));
        i += (size_t)(end - card);
    }
    return add_scope(assembly, outside);
}

fs_status fs_inp_outline(fs_inp_assembly *assembly, const fs_file *file)
{
    FS_TRY(fs_inp_cut_cards(&assembly->text, file));
    return place_cards(assembly);
}

fs_status fs_inp_assemble(fs_inp_assembly *assembly, const fs_file *file)
{
    FS_TRY(fs_inp_outline(assembly, file));
    if (assembly->text.preamble.file)
        fs_warn(assembly->warnings, assembly->text.preamble,
                "the text before the first keyword is passed over\n"
                "Start a comment with **, and a title with *HEADING.");
    for (size_t i = 0; i < assembly->cards.count; i++) {
        const fs_inp_card *card = assembly->cards.items[i].card;
        if (fs_inp_is_listed(card->keyword, "NGEN,NFILL,NCOPY,NMAP,ELGEN,ELCOPY,IMPORT,PARAMETER"))
            return FS_REJECT(assembly->text.error, card->where,
                             "%s is not supported\nWrite out the nodes, elements and values.",
                             card->text);
    }
    FS_TRY(fs_inp_read_nodes(assembly));
    FS_TRY(fs_inp_read_elements(assembly));
    return fs_inp_read_sets(assembly);
}
