// *ELEMENT. An element may span lines, so a card's data are one run of fields: each element's id,
// then its nodes.
#include "mesh/label.h"
#include "mesh/read/inp/batches.h"

#include <inttypes.h>

#define SOLID(node_count, type_id) node_count, FS_SOLID_SHAPE(type_id), FS_INP_SOLID

static const fs_inp_type TYPES[] = {
    {"C3D4,C3D4T,DC3D4", SOLID(4, FS_TET4)},
    {"C3D4H", SOLID(4, FS_TET4), FS_INP_HYBRID},
    {"C3D10,DC3D10", SOLID(10, FS_TET10)},
    {"C3D10T", SOLID(10, FS_TET10), FS_INP_LINEAR_TEMPERATURE},
    {"C3D10H,C3D10HS,C3D10I,C3D10MH,C3D10MHT", SOLID(10, FS_TET10), FS_INP_HYBRID},
    {"C3D10M,C3D10MT", SOLID(10, FS_TET10), FS_INP_MODIFIED},
    {"C3D8,C3D8T,DC3D8", SOLID(8, FS_HEX8)},
    {"C3D8H,C3D8HT", SOLID(8, FS_HEX8), FS_INP_HYBRID},
    {"C3D8R,C3D8RT,DC3D8R", SOLID(8, FS_HEX8_REDUCED)},
    {"C3D8RH,C3D8RHT", SOLID(8, FS_HEX8_REDUCED), FS_INP_HYBRID},
    {"C3D8I", SOLID(8, FS_HEX8_INCOMPATIBLE)},
    {"C3D8IH", SOLID(8, FS_HEX8_INCOMPATIBLE), FS_INP_HYBRID},
    {"C3D20,DC3D20", SOLID(20, FS_HEX20)},
    {"C3D20T", SOLID(20, FS_HEX20), FS_INP_LINEAR_TEMPERATURE},
    {"C3D20H,C3D20HT", SOLID(20, FS_HEX20), FS_INP_HYBRID},
    {"C3D20R", SOLID(20, FS_HEX20_REDUCED)},
    {"C3D20RT", SOLID(20, FS_HEX20_REDUCED), FS_INP_LINEAR_TEMPERATURE},
    {"C3D20RH,C3D20RHT", SOLID(20, FS_HEX20_REDUCED), FS_INP_HYBRID},
    {"C3D6,C3D6T,DC3D6", SOLID(6, FS_WEDGE6_REDUCED)},
    {"C3D6H,C3D6HT", SOLID(6, FS_WEDGE6_REDUCED), FS_INP_HYBRID},
    {"C3D15,DC3D15", SOLID(15, FS_WEDGE15)},
    {"C3D15H", SOLID(15, FS_WEDGE15), FS_INP_HYBRID},
    {"C3D5,DC3D5", SOLID(5, FS_PYRAMID5)},
    {"C3D5H", SOLID(5, FS_PYRAMID5), FS_INP_HYBRID},
    {"C3D13,DC3D13", SOLID(13, FS_PYRAMID13)},
    {"C3D13H", SOLID(13, FS_PYRAMID13), FS_INP_HYBRID},
    {"C3D27,C3D27R", SOLID(27, FS_HEX20), FS_INP_WITH_INNER_NODES},
    {"CPS3,CPE3,S3,S3R,STRI3,M3D3,R3D3,SFM3D3", 3, FS_TRIANGLE, FS_INP_MARKER},
    {"CPS6,CPE6,S6,STRI65,M3D6,SFM3D6", 6, FS_TRIANGLE, FS_INP_MARKER},
    {"CPS4,CPS4R,CPE4,CPE4R,S4,S4R,M3D4,M3D4R,R3D4,SFM3D4,SFM3D4R", 4, FS_QUADRANGLE,
     FS_INP_MARKER},
    {"CPS8,CPS8R,CPE8,CPE8R,S8,S8R,M3D8,M3D8R,SFM3D8,SFM3D8R", 8, FS_QUADRANGLE, FS_INP_MARKER},
    {"M3D9,M3D9R,S9R5", 9, FS_QUADRANGLE, FS_INP_MARKER},
    {"T3D2,T2D2,B31,B31R,B31H", 2, FS_LINE, FS_INP_MARKER},
    {"T3D3,T2D3,B32,B32R,B32H", 3, FS_LINE, FS_INP_MARKER},
    {"SPRINGA", 2, FS_POINT, FS_INP_AXIAL_SPRING},
    {"SPRING1", 1, FS_POINT, FS_INP_SPRING},
    {"SPRING2", 2, FS_POINT, FS_INP_SPRING},
    {"MASS", 1, FS_POINT, FS_INP_MASS},
    {"GAPUNI", 2, FS_POINT, FS_INP_GAP},
    {"DCOUP3D", 1, FS_POINT, FS_INP_COUPLING_POINT},
};

// A row that ends in a comma goes on in the next.
static int64_t count_unknown_elements(const fs_inp_card *card)
{
    int64_t count = 0;
    bool goes_on = false;
    for (fs_inp_rows rows = fs_inp_rows_of(card, NULL); fs_inp_next_row(&rows);) {
        const char *last = rows.row_end - 1;
        while (fs_ends_word(*last))
            last--;
        count += !goes_on;
        goes_on = *last == ',';
    }
    return count;
}

static fs_status reject_type(const fs_inp_card *card, const char *name, int64_t count,
                             fs_error *error)
{
    return FS_REJECT(error, card->where,
                     "the deck has %s of type %s, which cannot be solved\nMesh the volume with "
                     "solid elements such as C3D4, C3D10, C3D8I, C3D20R, C3D6 or C3D15.",
                     fs_count_label(count, "element").text, name);
}

static fs_status find_type(const fs_inp_assembly *assembly, const fs_inp_card *card,
                           const fs_inp_type **type)
{
    const fs_inp_parameter *name;
    FS_TRY(fs_inp_require(card, "TYPE", &name, assembly->text.error));
    for (*type = TYPES; *type < TYPES + sizeof TYPES / sizeof *TYPES; ++*type)
        if (fs_inp_is_listed(name->word, (*type)->names))
            return FS_OK;
    int64_t count = 0;
    for (size_t i = 0; i < assembly->cards.count; i++) {
        const fs_inp_card *other = assembly->cards.items[i].card;
        if (fs_inp_is(other->keyword, "ELEMENT") &&
            fs_inp_is(fs_inp_option(other, "TYPE"), name->word))
            count += count_unknown_elements(other);
    }
    return reject_type(card, name->word, count, assembly->text.error);
}

static int is_in_field(char c)
{
    return c != ',' && !fs_ends_word(c);
}

// Runs of characters between commas and blanks. Springs and masses may name their nodes by
// instance, with blanks, and are counted field by field.
static int64_t count_fields(const fs_inp_batch *batch)
{
    const fs_inp_type *type = batch->layout;
    int64_t count = 0;
    if (type->shape == FS_POINT) {
        for (fs_inp_rows rows = fs_inp_rows_in(batch->block, 1, NULL); fs_inp_next_row(&rows);)
            for (; fs_inp_has_more(&rows); count++)
                fs_inp_take_word(&rows);
        return count;
    }
    const char *text = batch->block->start;
    const ptrdiff_t length = batch->block->end - text;
#pragma omp simd reduction(+ : count)
    for (ptrdiff_t i = 1; i < length; i++)
        count += is_in_field(text[i]) > is_in_field(text[i - 1]);
    return count + is_in_field(text[0]);
}

static fs_status take_node(const fs_inp_assembly *assembly, const fs_inp_batch *batch,
                           fs_inp_rows *rows, fs_index *node)
{
    const fs_inp_scope *scope = batch->placed->scope;
    if (((const fs_inp_type *)batch->layout)->shape == FS_POINT) {
        const fs_inp_rows before = *rows;
        *node = fs_inp_find_labelled(assembly, scope, FS_INP_NODES, fs_inp_take_word(rows).text);
        return *node >= 0 ? FS_OK : fs_inp_reject_field(&before, "a node of the deck");
    }
    int64_t id;
    FS_TRY(fs_inp_take_integer(rows, "a node id", 0, FS_MAX_ID, &id));
    *node = fs_inp_find_row(assembly, scope, FS_INP_NODES, id);
    if (*node >= 0)
        return FS_OK;
    return FS_REJECT(rows->error, rows->where,
                     "the element uses node %" PRId64 ", which the deck does not define\n"
                     "Save the whole mesh again, or include the file with its nodes.",
                     id);
}

static fs_status parse_fields(fs_inp_assembly *assembly, const fs_inp_batch *batch, fs_error *error)
{
    const fs_inp_type *type = batch->layout;
    const fs_inp_table *table = &assembly->tables[FS_INP_ELEMENTS];
    int64_t element = batch->placed->first + batch->first / (type->node_count + 1);
    int slot = (int)(batch->first % (type->node_count + 1));
    fs_inp_rows rows = fs_inp_rows_in(batch->block, 1, error);
    while (fs_inp_next_row(&rows)) {
        if (slot == 0) {
            FS_TRY(fs_inp_take_integer(&rows, "an element id", 0, FS_MAX_ID, &table->ids[element]));
            table->places[element] = rows.where;
            assembly->types[element] = type;
            slot++;
        }
        for (; slot <= type->node_count && fs_inp_has_more(&rows); slot++)
            FS_TRY(take_node(assembly, batch, &rows,
                             &fs_inp_element_nodes(assembly, (fs_index)element)[slot - 1]));
        if (fs_inp_has_more(&rows))
            return FS_REJECT(error, rows.where,
                             "this line has too many fields, or the one before too few: the "
                             "element's type has %d nodes\nCorrect the line, or the TYPE.",
                             type->node_count);
        element += slot > type->node_count;
        slot %= type->node_count + 1;
    }
    if (slot > 0 && fs_inp_ends_card(batch))
        return FS_REJECT(error, rows.where,
                         "the last element has %d of its %d nodes\n" FS_TRUNCATED, slot - 1,
                         type->node_count);
    return FS_OK;
}

static fs_status check_ids(const fs_inp_assembly *assembly)
{
    const fs_inp_table *table = &assembly->tables[FS_INP_ELEMENTS];
    for (fs_index row = 0; table->map.has_repeats && row < table->count; row++) {
        const fs_index first = fs_id_map_find(&table->map, table->ids[row]);
        if (first != row)
            return FS_REJECT(assembly->text.error, table->places[row],
                             "element %" PRId64 " is defined already, at %s:%ld\n"
                             "Give each element an id of its own.",
                             table->ids[row] % table->stride, table->places[first].file,
                             table->places[first].line);
    }
    return FS_OK;
}

fs_status fs_inp_read_elements(fs_inp_assembly *assembly)
{
    fs_inp_batches queue = {FS_INP_ELEMENTS, count_fields, parse_fields};
    for (size_t i = 0; i < assembly->cards.count; i++) {
        fs_inp_placed *placed = &assembly->cards.items[i];
        const fs_inp_type *type;
        if (!fs_inp_is(placed->card->keyword, "ELEMENT") || placed->card->block_count == 0)
            continue;
        FS_TRY(find_type(assembly, placed->card, &type));
        assembly->nodes_per_element = FS_MAX(assembly->nodes_per_element, type->node_count);
        FS_TRY(fs_inp_queue_card(assembly, &queue, placed, type));
    }
    fs_inp_count_batches(&queue);
    for (size_t i = 0; i < queue.batches.count; i++) {
        const fs_inp_batch *batch = &queue.batches.items[i];
        const int node_count = ((const fs_inp_type *)batch->layout)->node_count;
        if (fs_inp_ends_card(batch))
            FS_TRY(
                fs_inp_claim_rows(assembly, FS_INP_ELEMENTS, batch->placed,
                                  (batch->first + batch->count + node_count) / (node_count + 1)));
    }
    const fs_index count = assembly->tables[FS_INP_ELEMENTS].count;
    assembly->types = FS_NEW(assembly->text.scratch, const fs_inp_type *, count);
    assembly->element_nodes = FS_NEW(assembly->text.scratch, fs_index,
                                     (size_t)count * (size_t)assembly->nodes_per_element);
    FS_TRY(fs_inp_parse_batches(assembly, &queue));
    return check_ids(assembly);
}

static fs_status reject_structure(const fs_inp_assembly *assembly, fs_index element, int64_t count)
{
    const fs_inp_placed *placed = assembly->cards.items;
    while (!fs_inp_is(placed->card->keyword, "ELEMENT") || element >= placed->first + placed->count)
        placed++;
    return reject_type(placed->card, fs_inp_option(placed->card, "TYPE"), count,
                       assembly->text.error);
}

fs_status fs_inp_refuse_structures(fs_inp_assembly *assembly)
{
    for (size_t i = 0; i < assembly->cards.count; i++) {
        const fs_inp_placed *placed = &assembly->cards.items[i];
        fs_inp_members section;
        if (!strstr(placed->card->keyword, "SECTION") || !fs_inp_option(placed->card, "ELSET"))
            continue;
        FS_TRY(fs_inp_named_members(assembly, placed, "ELSET", FS_INP_ELEMENTS, &section));
        fs_index first = -1, count = 0;
        for (size_t k = 0; k < section.count; k++) {
            const fs_inp_type *type = assembly->types[fs_inp_member(&section, k)];
            first = first < 0 && type->role == FS_INP_MARKER ? fs_inp_member(&section, k) : first;
            count += first >= 0 && type == assembly->types[first];
        }
        if (first >= 0)
            return reject_structure(assembly, first, count);
    }
    return FS_OK;
}
