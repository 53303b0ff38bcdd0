// *EQUATION, and *MPC.
#include "io/inp/reader.h"

typedef struct {
    fs_inp_reader *reader;
    const fs_inp_placed *placed;
    fs_entry *entry;
    fs_inp_rows rows;
} equation_job;

static fs_status add_equation(const equation_job *job, size_t count, fs_nodal_value **terms)
{
    fs_inp_reader *reader = job->reader;
    FS_TRY(fs_inp_spend(&reader->mesh, count, job->rows.where));
    *terms = FS_NEW(reader->kept, fs_nodal_value, count);
    FS_APPEND(reader->kept, reader->error, reader->equations,
              (fs_equation_entry){job->entry, {count, *terms}});
    FS_CHECK_MEMORY(reader->kept, reader->error);
    return FS_OK;
}

static fs_status reject_sizes(const equation_job *job)
{
    return FS_REJECT(job->reader->error, job->rows.where,
                     "the sets of one constraint differ in size\n"
                     "After the first, name single nodes or sets as large as it.");
}

// Sets stand for an equation for each member of the first; a single node is in all of them.
static fs_index member_for(const fs_inp_members *nodes, size_t equation)
{
    return fs_inp_member(nodes, nodes->count == 1 ? 0 : equation);
}

typedef struct {
    fs_inp_members nodes;
    int64_t freedom;
    double coefficient;
} term;

static fs_status read_term(equation_job *job, term *given)
{
    fs_inp_rows *rows = &job->rows;
    if (!fs_inp_has_more(rows))
        fs_inp_next_row(rows);
    FS_TRY(fs_inp_take_members(&job->reader->mesh, job->placed->scope, FS_INP_NODES, rows,
                               &given->nodes));
    FS_TRY(fs_inp_take_integer(rows, "a degree of freedom", 1, 6, &given->freedom));
    return fs_inp_take_real(rows, "a coefficient", &given->coefficient);
}

static fs_status read_equation(equation_job *job)
{
    FS_SCRATCH(scratch);
    FS_GROWING(term) given = {0};
    int64_t count;
    FS_TRY(fs_inp_take_integer(&job->rows, "the number of terms", 1, FS_MAX_NODES, &count));
    FS_TRY(fs_inp_end_row(&job->rows));
    do {
        term next;
        FS_TRY(read_term(job, &next));
        FS_APPEND(&scratch, job->reader->error, given, next);
        if (next.nodes.count != 1 && next.nodes.count != given.items[0].nodes.count)
            return reject_sizes(job);
    } while ((int64_t)given.count < count);
    for (size_t i = 0; i < given.items[0].nodes.count; i++) {
        fs_nodal_value *terms;
        FS_TRY(add_equation(job, given.count, &terms));
        for (size_t k = 0; k < given.count; k++)
            terms[k] = fs_inp_component(job->reader, member_for(&given.items[k].nodes, i),
                                        (int)given.items[k].freedom, given.items[k].coefficient);
    }
    return fs_inp_end_row(&job->rows);
}

fs_status fs_inp_read_equation(fs_inp_reader *reader, const fs_inp_placed *placed)
{
    equation_job job = {reader, placed, .rows = fs_inp_rows_of(placed->card, reader->error)};
    FS_TRY(fs_inp_entry_of(reader, placed, "NAME", &job.entry));
    while (fs_inp_next_row(&job.rows))
        FS_TRY(read_equation(&job));
    return FS_OK;
}

// direction . (u[node] - sum of weight * u[master]) = 0
static fs_status follow(const equation_job *job, fs_index node, fs_vector3 direction, size_t count,
                        const fs_index masters[], const double weights[])
{
    if (!(fs_length(direction) > 0.5))
        return FS_REJECT(job->reader->error, job->rows.where,
                         "the constraint's nodes span no line or plane\nName nodes further apart.");
    fs_nodal_value *terms;
    FS_TRY(add_equation(job, count + 1, &terms));
    job->reader->equations.items[job->reader->equations.count - 1].is_flat = count > 1;
    terms[0] = (fs_nodal_value){fs_inp_node_id(job->reader, node), direction, 1};
    for (size_t k = 0; k < count; k++)
        terms[k + 1] =
            (fs_nodal_value){fs_inp_node_id(job->reader, masters[k]), direction, -weights[k]};
    return FS_OK;
}

// The node farthest from a point, or from a line through it if `along` is a unit vector.
static fs_index farthest(const fs_vector3 x[], const fs_index nodes[], size_t count,
                         fs_vector3 from, fs_vector3 along)
{
    fs_index found = nodes[0];
    double largest = 0;
    for (size_t i = 0; i < count; i++) {
        const fs_vector3 offset = fs_subtract(x[nodes[i]], from);
        const double distance = fs_length(fs_add_scaled(offset, -fs_dot(offset, along), along));
        if (distance > largest) {
            largest = distance;
            found = nodes[i];
        }
    }
    return found;
}

// Any nodes that span the line or the plane give the same constraint, so far-flung ones lead.
static fs_status keep_flat(const equation_job *job, const fs_index nodes[], size_t count,
                           bool is_plane)
{
    const fs_vector3 *x = job->reader->mesh.positions;
    fs_index masters[3];
    masters[0] = farthest(x, nodes, count, x[nodes[0]], (fs_vector3){0});
    const fs_vector3 origin = x[masters[0]];
    masters[1] = farthest(x, nodes, count, origin, (fs_vector3){0});
    const fs_vector3 a = fs_subtract(x[masters[1]], origin);
    masters[2] = is_plane ? farthest(x, nodes, count, origin, fs_unit(a)) : masters[1];
    const fs_vector3 b = is_plane ? fs_subtract(x[masters[2]], origin)
                                  : fs_cross(a, fs_axis(fabs(fs_unit(a).x) < 0.5 ? 0 : 1)),
                     normal = fs_cross(a, b);
    for (size_t i = 0; i < count; i++) {
        if (nodes[i] == masters[0] || nodes[i] == masters[1] || nodes[i] == masters[2])
            continue;
        const fs_vector3 offset = fs_subtract(x[nodes[i]], origin);
        const double s = fs_dot(fs_cross(offset, b), normal) / fs_dot(normal, normal),
                     t = is_plane * fs_dot(fs_cross(a, offset), normal) / fs_dot(normal, normal),
                     weights[3] = {1 - s - t, s, t};
        FS_TRY(follow(job, nodes[i], fs_unit(normal), is_plane ? 3 : 2, masters, weights));
        if (!is_plane)
            FS_TRY(follow(job, nodes[i], fs_unit(b), 2, masters, weights));
    }
    return FS_OK;
}

// The nodes may go on in the rows that follow.
static fs_status read_flat(equation_job *job, bool is_plane)
{
    FS_SCRATCH(scratch);
    FS_GROWING(fs_index) all = {0};
    for (;;) {
        fs_inp_members nodes;
        FS_TRY(fs_inp_take_members(&job->reader->mesh, job->placed->scope, FS_INP_NODES, &job->rows,
                                   &nodes));
        for (size_t i = 0; i < nodes.count; i++)
            FS_APPEND(&scratch, job->reader->error, all, fs_inp_member(&nodes, i));
        fs_inp_rows next = job->rows;
        if (fs_inp_has_more(&next))
            continue;
        if (!fs_inp_next_row(&next) ||
            fs_inp_is_listed(fs_inp_take_word(&(fs_inp_rows[]){next}[0]).text,
                             "PLANE,STRAIGHT,BEAM,LINK,PIN,TIE,MEANROT,DIST"))
            return all.items ? keep_flat(job, all.items, all.count, is_plane) : FS_OK;
        job->rows = next;
    }
}

// Abaqus's BEAM is rigid, and CalculiX's only keeps its length.
static fs_status join_pair(const equation_job *job, const char *type, fs_index node,
                           fs_index master)
{
    static const double ONE = 1;
    fs_inp_reader *reader = job->reader;
    const fs_vector3 *x = reader->mesh.positions;
    if (fs_inp_is(type, "LINK") || (fs_inp_is(type, "BEAM") && !reader->is_for_abaqus)) {
        FS_TRY(follow(job, node, fs_unit(fs_subtract(x[node], x[master])), 1, &master, &ONE));
        reader->equations.items[reader->equations.count - 1].is_rod = true;
        return FS_OK;
    }
    if (fs_inp_is(type, "BEAM")) {
        fs_coupling_member *member = FS_NEW(reader->kept, fs_coupling_member, 1);
        FS_CHECK_MEMORY(reader->kept, reader->error);
        *member = (fs_coupling_member){fs_inp_node_id(reader, node), FS_ALL_COMPONENTS};
        FS_APPEND(
            reader->kept, reader->error, reader->couplings,
            (fs_coupling_entry){*job->entry, true, {fs_inp_node_id(reader, master)}, 1, member});
        return FS_OK;
    }
    for (int axis = 0; axis < 3; axis++)
        FS_TRY(follow(job, node, fs_axis(axis), 1, &master, &ONE));
    return FS_OK;
}

static fs_status read_pairs(equation_job *job, const char *type)
{
    fs_inp_members sides[2];
    for (int side = 0; side < 2; side++)
        FS_TRY(fs_inp_take_members(&job->reader->mesh, job->placed->scope, FS_INP_NODES, &job->rows,
                                   &sides[side]));
    if (sides[1].count != 1 && sides[1].count != sides[0].count)
        return reject_sizes(job);
    for (size_t i = 0; i < sides[0].count; i++)
        FS_TRY(join_pair(job, type, fs_inp_member(&sides[0], i), member_for(&sides[1], i)));
    return fs_inp_end_row(&job->rows);
}

fs_status fs_inp_read_mpc(fs_inp_reader *reader, const fs_inp_placed *placed)
{
    equation_job job = {reader, placed, .rows = fs_inp_rows_of(placed->card, reader->error)};
    FS_TRY(fs_inp_entry_of(reader, placed, "NAME", &job.entry));
    while (fs_inp_next_row(&job.rows)) {
        const fs_inp_word type = fs_inp_take_word(&job.rows);
        if (fs_inp_is_listed(type.text, "PLANE,STRAIGHT"))
            FS_TRY(read_flat(&job, fs_inp_is(type.text, "PLANE")));
        else if (fs_inp_is_listed(type.text, "BEAM,LINK,PIN,TIE"))
            FS_TRY(read_pairs(&job, type.text));
        else
            return FS_REJECT(reader->error, job.rows.where,
                             "*MPC of type %s is not supported\nThose that are: PLANE, STRAIGHT, "
                             "BEAM, LINK, PIN and TIE. An *EQUATION can state others.",
                             type.text);
    }
    return FS_OK;
}
