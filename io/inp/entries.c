// The names and the regions of entries.
#include "io/inp/reader.h"

fs_status fs_inp_entry_of(fs_inp_reader *reader, const fs_inp_placed *placed, const char *parameter,
                          fs_entry **entry)
{
    const fs_inp_card *card = placed->card;
    const fs_inp_parameter *given = fs_inp_parameter_of(card, parameter);
    const char *name =
        given ? fs_format(reader->scratch, "%s%s", placed->scope->written_prefix, given->value)
              : fs_format(reader->scratch, "%s at line %ld", card->text, card->where.line);
    FS_CHECK_MEMORY(reader->scratch, reader->error);
    *entry = FS_NEW(reader->kept, fs_entry, 1);
    name = fs_name_as_utf8(reader->kept, name, strlen(name));
    FS_CHECK_MEMORY(reader->kept, reader->error);
    **entry = (fs_entry){card->where, name};
    return FS_OK;
}

fs_face_id fs_inp_face_id(const fs_inp_reader *reader, fs_index face)
{
    fs_index nodes[FS_MAX_FACE_NODES];
    const int count = fs_inp_face_nodes(&reader->mesh, face, nodes)->corner_count;
    fs_face_id id = {reader->mesh.tables[FS_INP_ELEMENTS].ids[fs_face_with_key(face).element]};
    for (int a = 0; a < FS_MAX_FACE_CORNERS; a++)
        id.corners[a] = fs_inp_node_id(reader, nodes[a % count]);
    return id;
}

fs_status fs_inp_region_of(fs_inp_reader *reader, fs_inp_kind kind, const fs_index rows[],
                           size_t count, fs_location where, fs_region *region)
{
    const bool has_faces = kind == FS_INP_SURFACES;
    FS_TRY(fs_inp_spend(&reader->mesh, count, where));
    fs_place *place = FS_NEW(reader->kept, fs_place, 1);
    fs_id_lists *lists = FS_NEW(reader->kept, fs_id_lists, 1);
    int64_t *ids = FS_NEW(reader->kept, int64_t, has_faces ? 0 : count);
    fs_face_id *faces = FS_NEW(reader->kept, fs_face_id, has_faces ? count : 0);
    FS_CHECK_MEMORY(reader->kept, reader->error);
    for (size_t i = 0; i < count; i++)
        if (has_faces)
            faces[i] = fs_inp_face_id(reader, rows[i]);
        else
            ids[i] = reader->mesh.tables[kind].ids[rows[i]];
    *lists = (fs_id_lists){kind == FS_INP_NODES ? count : 0,
                           kind == FS_INP_ELEMENTS ? count : 0,
                           has_faces ? count : 0,
                           ids,
                           ids,
                           faces};
    *place = (fs_place){where, .ids = lists};
    *region = (fs_region){1, place};
    return FS_OK;
}

fs_status fs_inp_region_of_set(fs_inp_reader *reader, const fs_inp_set *set, fs_location where,
                               fs_region *region)
{
    const fs_inp_kind kind =
        set->kind == FS_INP_SURFACES && !set->has_faces ? FS_INP_NODES : set->kind;
    return fs_inp_region_of(reader, kind, set->members.items, set->members.count, where, region);
}

fs_status fs_inp_named_node(fs_inp_reader *reader, const fs_inp_placed *placed,
                            const char *parameter, fs_index *node)
{
    fs_inp_members nodes;
    FS_TRY(fs_inp_named_members(&reader->mesh, placed, parameter, FS_INP_NODES, &nodes));
    if (nodes.count != 1)
        return FS_REJECT(reader->error, placed->card->where,
                         "set \"%s\" has %zu nodes, but one is needed here\nName a single node.",
                         nodes.set->name, nodes.count);
    *node = fs_inp_member(&nodes, 0);
    return FS_OK;
}
