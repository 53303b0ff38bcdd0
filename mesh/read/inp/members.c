// What the words of a deck refer to.
#include "mesh/read/inp/batches.h"

static const char *const KINDS[FS_INP_SET_KINDS][2] = {
    {"node", "node set"}, {"element", "element set"}, {"surface", "surface"}};

fs_inp_word fs_inp_scoped_name(const fs_inp_scope *scope, const char *word)
{
    fs_inp_word name;
    snprintf(name.text, sizeof name.text, "%.100s%.150s", scope->prefix, word);
    return name;
}

fs_status fs_inp_define(fs_inp_assembly *assembly, const fs_inp_placed *placed, fs_inp_names *names,
                        void *named)
{
    const fs_inp_text *text = &assembly->text;
    const fs_inp_parameter *name;
    FS_TRY(fs_inp_require(placed->card, "NAME", &name, text->error));
    const fs_inp_word key = fs_inp_scoped_name(placed->scope, name->word);
    if (fs_inp_find_name(names, key.text))
        return FS_REJECT(text->error, placed->card->where, "\"%s\" is defined twice\nRename one.",
                         name->value);
    return fs_inp_add_name(text->scratch, names, key.text, named, text->error);
}

// CalculiX passes over parts and instances, so a deck for it names a lone instance's sets plainly.
void *fs_inp_find_scoped(const fs_inp_assembly *assembly, const fs_inp_scope *scope,
                         const fs_inp_names *names, const char *word)
{
    static const char ASSEMBLY[] = "ASSEMBLY.";
    void *named = fs_inp_find_name(names, fs_inp_scoped_name(scope, word).text);
    if (!named)
        named = fs_inp_find_name(names, word);
    if (!named && strncmp(word, ASSEMBLY, strlen(ASSEMBLY)) == 0)
        named = fs_inp_find_name(names, word + strlen(ASSEMBLY));
    if (!named && assembly->scopes.count == 2)
        named = fs_inp_find_name(names, fs_inp_scoped_name(assembly->scopes.items[0], word).text);
    return named;
}

// Whether the word is "7" or "INSTANCE.7". If so, it gives the id and its scope.
static bool split_label(const fs_inp_assembly *assembly, const char *word,
                        const fs_inp_scope **scope, int64_t *id)
{
    const char *dot = strrchr(word, '.');
    const char *end = fs_parse_integer(dot ? dot + 1 : word, id);
    if (dot)
        *scope =
            fs_inp_find_name(&assembly->instances, fs_inp_word_of(word, (size_t)(dot - word)).text);
    return *scope && end && *end == '\0';
}

fs_index fs_inp_find_labelled(const fs_inp_assembly *assembly, const fs_inp_scope *scope,
                              fs_inp_kind kind, const char *word)
{
    int64_t id;
    return split_label(assembly, word, &scope, &id) ? fs_inp_find_row(assembly, scope, kind, id)
                                                    : -1;
}

static fs_status find_set(fs_inp_assembly *assembly, const fs_inp_scope *scope, fs_inp_kind kind,
                          const char *word, fs_location where, fs_inp_members *members)
{
    const fs_inp_set *set = fs_inp_find_scoped(assembly, scope, &assembly->set_names[kind], word);
    if (!set)
        return fs_inp_reject_name(&assembly->set_names[kind], KINDS[kind][1], word, where,
                                  assembly->text.error);
    *members = (fs_inp_members){set, set->members.count};
    return fs_inp_spend(assembly, members->count, where);
}

fs_status fs_inp_find_members(fs_inp_assembly *assembly, const fs_inp_scope *scope,
                              fs_inp_kind kind, const char *word, fs_location where,
                              fs_inp_members *members)
{
    const fs_inp_scope *owner = scope;
    int64_t id;
    if (kind == FS_INP_SURFACES || !split_label(assembly, word, &owner, &id))
        return find_set(assembly, scope, kind, word, where, members);
    *members = (fs_inp_members){.count = 1, .single = fs_inp_find_row(assembly, owner, kind, id)};
    if (members->single >= 0)
        return FS_OK;
    return FS_REJECT(assembly->text.error, where,
                     "the deck defines no %s %s\nCheck the number, and its instance if it has one.",
                     KINDS[kind][0], word);
}

fs_status fs_inp_take_members(fs_inp_assembly *assembly, const fs_inp_scope *scope,
                              fs_inp_kind kind, fs_inp_rows *rows, fs_inp_members *members)
{
    const fs_inp_rows before = *rows;
    const fs_inp_word word = fs_inp_take_word(rows);
    if (!*word.text)
        return fs_inp_reject_field(&before,
                                   kind == FS_INP_SURFACES ? "a surface" : "an id or a set");
    return fs_inp_find_members(assembly, scope, kind, word.text, rows->where, members);
}

fs_status fs_inp_named_members(fs_inp_assembly *assembly, const fs_inp_placed *placed,
                               const char *parameter, fs_inp_kind kind, fs_inp_members *members)
{
    const fs_inp_parameter *name;
    FS_TRY(fs_inp_require(placed->card, parameter, &name, assembly->text.error));
    return (strstr(parameter, "SET") ? find_set : fs_inp_find_members)(
        assembly, placed->scope, kind, name->word, placed->card->where, members);
}

fs_status fs_inp_face_of(const fs_inp_assembly *assembly, fs_index element, const char *label,
                         fs_location where, fs_index *face)
{
    static const int TETRAHEDRON_SIDES[] = {3, 2, 0, 1}; // the other shapes' are in Abaqus's order
    if (assembly->types[element]->role != FS_INP_SOLID)
        return FS_REJECT(assembly->text.error, where,
                         "\"%s\" is no face of a solid element\nName only solid elements here.",
                         label);
    const fs_element_type *type = fs_inp_solid_type(assembly, element);
    const char *digit = label + strcspn(label, "0123456789");
    const int number = *digit - '1';
    if (number < 0 || number >= type->side_count || digit[1])
        return FS_REJECT(assembly->text.error, where,
                         "\"%s\" is no face of a %s\nName one of its faces 1 to %d.", label,
                         type->name, type->side_count);
    *face = (fs_index)fs_face_key(
        (fs_face){element, fs_is_tetrahedron(type) ? TETRAHEDRON_SIDES[number] : number});
    return FS_OK;
}

const fs_element_side *fs_inp_face_nodes(const fs_inp_assembly *assembly, fs_index face,
                                         fs_index nodes[FS_MAX_FACE_NODES])
{
    const fs_face named = fs_face_with_key(face);
    const fs_element_side *side = &fs_inp_solid_type(assembly, named.element)->sides[named.side];
    for (int a = 0; a < side->node_count; a++)
        nodes[a] = fs_inp_element_nodes(assembly, named.element)[side->nodes[a]];
    return side;
}
