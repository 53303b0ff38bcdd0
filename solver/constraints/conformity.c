// A hanging node follows the mean of its edge's ends, which makes the fields meet exactly.
//
// Across a split face they cannot meet. A uniform stress does no work on the jump [u] if the
// integral of [u] times the normal vanishes, and that is all that the patch test needs. The node on
// the triangles' diagonal sees to it for its own face. Without one, the condition would take from
// each face its twist, and lock the corners; so it holds for a patch of faces together.
//
// Even that has a price where the diagonals all run one way. The terms of inner nodes then cancel,
// and the condition forbids any twist between the far corners of the whole joint. Bending has such
// a twist, and would get a peak of stress there that grows as the mesh is refined. Without the
// condition any stress is up to 25% off at those corners, on a mesh of any size. So a large joint
// of that kind goes without, and raises a doubt.
#include "solver/constraints/conformity.h"

#include "base/numeric/symmetric.h"
#include "mesh/measure.h"
#include "mesh/nonconforming.h"
#include "mesh/topology.h"
#include "solver/constraints/joints/tied_faces.h"
#include "solver/constraints/mortar/gap.h"
#include "solver/model/building.h"
#include "solver/model/doubts.h"

// Eliminating a relation costs the square of its length.
enum { MOST_FACES_IN_PATCH = 64, MOST_TERMS = 2 * FS_MAX_FACE_NODES * MOST_FACES_IN_PATCH };

// As a share of a face's area: what rounded coordinates leave of a condition that repeats another.
static const double NO_CONDITION = 1e-5;

// Likewise; each corner of a lone square has 1/12.
static const double NOTABLE_JUMP = 0.04;

// How far a unit curvature may force a node out of place, over a face's area: n by n faces with
// parallel diagonals give 0.35 n^2.
static const double MOST_DISTORTION = 15;

typedef struct {
    const fs_mesh *mesh;
    fs_equations *equations;
    const fs_entry *entry;
    fs_warnings *warnings;
    fs_weighted_sum sum; // work space, which is left empty
    fs_vector3 *jumps;   // for each node of that: what it adds to the integral of [u] n
} joiner;

static fs_relation relation_at(const joiner *job, fs_index node)
{
    return (fs_relation){"tie", job->entry, node, .joins_elements = true};
}

// A node off the chord makes a gap, over which the turning of a face at that edge is carried.
static fs_status add_relation(joiner *job, fs_index node, fs_face beside, fs_error *error)
{
    fs_pool *pool = job->equations->pool;
    const fs_tie_face face = fs_tie_face_of(job->mesh, beside, 0, 0);
    const fs_overlap whole = {.master = &face, .area = face.area};
    fs_relation relation = relation_at(job, node);
    fs_prune_sum(&job->sum);
    fs_bridge_gap(pool, job->mesh, (const fs_overlap *[]){&whole}, 1, INFINITY, &job->sum,
                  &relation);
    fs_store_sum(pool, &job->sum, &relation);
    job->sum.count = 0;
    FS_CHECK_MEMORY(pool, error);
    return fs_add_relation(job->equations, relation, error);
}

static fs_face face_at_edge(const fs_mesh *mesh, const fs_index ends[2])
{
    for (fs_index k = mesh->corner_elements.start[ends[0]];; k++) {
        const fs_index element = mesh->corner_elements.items[k];
        const fs_element_type *type = fs_element_type_of(mesh, element);
        const int a = fs_corner_position(mesh, element, ends[0]),
                  b = fs_corner_position(mesh, element, ends[1]);
        for (int side = 0; b >= 0 && side < type->side_count; side++)
            if (type->sides[side].corner_bits >> a & type->sides[side].corner_bits >> b & 1)
                return (fs_face){element, side};
    }
}

static fs_status join_hanging_nodes(joiner *job, fs_error *error)
{
    const fs_mesh *mesh = job->mesh;
    for (fs_index node = mesh->corner_count; node < mesh->node_count; node++) {
        if (!fs_is_hanging_node(mesh, node))
            continue;
        const fs_index *ends = mesh->edge_ends[node - mesh->corner_count];
        fs_add_weight(&job->sum, ends[0], 0.5);
        fs_add_weight(&job->sum, ends[1], 0.5);
        FS_TRY(add_relation(job, node, face_at_edge(mesh, ends), error));
    }
    return FS_OK;
}

static void add_jump(joiner *job, fs_index node, fs_vector3 share)
{
    const bool is_new = job->sum.places[node] == 0;
    fs_add_weight(&job->sum, node, 0);
    fs_vector3 *jump = &job->jumps[job->sum.places[node] - 1];
    *jump = is_new ? share : fs_add(*jump, share);
}

// All three faces count along the quadrilateral's mean normal, against which the triangles look.
static void add_split_face(joiner *job, const fs_split_face *split)
{
    const fs_mesh *mesh = job->mesh;
    const fs_vector3 normal = fs_tie_face_of(mesh, split->quadrilateral, 0, 0).normal;
    for (int i = 0; i < 3; i++) {
        const fs_face face = i < 2 ? split->triangles[i] : split->quadrilateral;
        fs_index nodes[FS_MAX_FACE_NODES];
        double areas[FS_MAX_FACE_NODES];
        fs_vector3 normals[FS_MAX_FACE_NODES];
        fs_face_nodes(mesh, face, nodes);
        for (int a = fs_face_node_shares(mesh, face, areas, normals); a-- > 0;) {
            const fs_vector3 share = fs_scale(fs_dot(normals[a], normal), normal);
            if (!fs_is_hanging_node(mesh, nodes[a])) {
                add_jump(job, nodes[a], share);
                continue;
            }
            for (int end = 0; end < 2; end++)
                add_jump(job, mesh->edge_ends[nodes[a] - mesh->corner_count][end],
                         fs_scale(0.5, share));
        }
    }
}

// The node on the diagonal, if it is free to follow; or else -1.
static fs_index diagonal_node(const fs_mesh *mesh, const fs_split_face *split)
{
    fs_index nodes[2][FS_MAX_FACE_NODES];
    const int counts[2] = {fs_face_nodes(mesh, split->triangles[0], nodes[0]),
                           fs_face_nodes(mesh, split->triangles[1], nodes[1])};
    for (int a = 0; a < counts[0]; a++)
        for (int b = 0; b < counts[1] && nodes[0][a] >= mesh->corner_count; b++)
            if (nodes[0][a] == nodes[1][b])
                return fs_is_hanging_node(mesh, nodes[0][a]) ? -1 : nodes[0][a];
    return -1;
}

static void clear_sum(fs_weighted_sum *sum)
{
    while (sum->count > 0)
        sum->places[sum->masters[--sum->count]] = 0;
}

// Gauss's elimination turns the components of the jumps into up to three relations. The first has
// the given follower, unless that is -1.
static fs_status impose_jumps(joiner *job, fs_face beside, fs_index follower, fs_error *error)
{
    const fs_index count = job->sum.count;
    fs_index nodes[MOST_TERMS], pivot = follower < 0 ? -1 : job->sum.places[follower] - 1;
    fs_vector3 *jumps = job->jumps;
    memcpy(nodes, job->sum.masters, (size_t)count * sizeof *nodes);
    clear_sum(&job->sum);

    const double least = NO_CONDITION * fs_face_area(job->mesh, beside);
    for (int made = 0; made < 3; made++, pivot = -1) {
        for (fs_index i = 0, is_open = pivot < 0; is_open && i < count; i++)
            if (pivot < 0 || fs_length(jumps[i]) > fs_length(jumps[pivot]))
                pivot = i;
        const fs_vector3 own = jumps[pivot];
        if (fs_length(own) <= least)
            break;
        for (fs_index i = 0; i < count; i++) {
            const double ratio = fs_dot(jumps[i], own) / fs_dot(own, own);
            jumps[i] = fs_add_scaled(jumps[i], -ratio, own);
            if (i != pivot)
                fs_add_weight(&job->sum, nodes[i], -ratio);
        }
        FS_TRY(add_relation(job, nodes[pivot], beside, error));
    }
    return FS_OK;
}

typedef struct {
    fs_split_faces faces;
    fs_lists corners, at_corners;
    bool *is_done;
    const uint16_t *materials;
} patch_search;

// Lists the faces that are connected to patch[0] and lie on its material, and returns their number.
static fs_index grow_patch(const patch_search *search, fs_index most, fs_index patch[])
{
    const fs_lists *corners = &search->corners, *at = &search->at_corners;
    const uint16_t material =
        search->materials[search->faces.items[patch[0]].quadrilateral.element];
    fs_index count = 1;
    search->is_done[patch[0]] = true;
    for (fs_index k = 0; k < FS_MAX_FACE_CORNERS * count; k++) {
        const fs_index corner =
            corners->items[FS_MAX_FACE_CORNERS * patch[k / FS_MAX_FACE_CORNERS] +
                           k % FS_MAX_FACE_CORNERS];
        for (fs_index m = at->start[corner]; m < at->start[corner + 1] && count < most; m++) {
            const fs_index other = at->items[m];
            if (search->is_done[other] ||
                search->materials[search->faces.items[other].quadrilateral.element] != material)
                continue;
            search->is_done[other] = true;
            patch[count++] = other;
        }
    }
    return count;
}

// The largest move of a node in the least change that makes a quadratic field meet the condition.
static double forced_distortion(const joiner *job)
{
    const fs_vector3 *x = job->mesh->positions;
    fs_vector3 moments[3][3] = {{{0}}};
    double largest = 0, squares = 0, violation = 0;
    for (fs_index i = 0; i < job->sum.count; i++) {
        const fs_vector3 r = fs_subtract(x[job->sum.masters[i]], x[job->sum.masters[0]]);
        for (int k = 0; k < 3; k++)
            fs_add_dyad(moments[k], fs_component(job->jumps[i], k), r, r);
        largest = fmax(largest, fs_length(job->jumps[i]));
        squares += fs_dot(job->jumps[i], job->jumps[i]);
    }
    for (int k = 0; k < 9; k++)
        violation += fs_dot(moments[k / 3][k % 3], moments[k / 3][k % 3]);
    return squares > 0 ? sqrt(violation) * largest / squares : 0;
}

// It points to the node whose jump counts most.
static fs_status doubt_untied_joint(const joiner *job, fs_index face_count, fs_error *error)
{
    fs_index worst = 0;
    for (fs_index k = 1; k < job->sum.count; k++)
        if (fs_length(job->jumps[k]) > fs_length(job->jumps[worst]))
            worst = k;
    return fs_raise_doubt(
        job->warnings,
        (fs_doubt){"nonconforming_mesh", FS_ALL_RESULTS, FS_OF_STATICS | 1 << FS_TEMPERATURE,
                   job->mesh->positions[job->sum.masters[worst]],
                   "Use quadratic elements, or put pyramids between the quadrilaterals and the "
                   "tetrahedra."},
        error,
        "%d quadrilateral faces of linear elements meet two triangles each, and are joined only at "
        "their corners: results near the rim of that surface may be 25%% off",
        face_count);
}

// Looks at each whole joint, and leaves those to be done that can bear the condition. Either way,
// stress is not to be trusted at the nodes whose terms do not cancel.
static fs_status choose_joints(joiner *job, fs_model *model, const patch_search *search,
                               fs_index joint[], bool is_left_out[], fs_error *error)
{
    const fs_split_faces faces = search->faces;
    for (fs_index i = 0; i < faces.count; i++) {
        if (search->is_done[i])
            continue;
        joint[0] = i;
        const fs_index count = grow_patch(search, faces.count, joint);
        double area = 0;
        for (fs_index k = 0; k < count; k++) {
            add_split_face(job, &faces.items[joint[k]]);
            area += fs_face_area(job->mesh, faces.items[joint[k]].quadrilateral) / count;
        }
        const bool distorts = forced_distortion(job) > MOST_DISTORTION * area;
        for (fs_index k = 0; k < count; k++)
            is_left_out[joint[k]] = distorts;
        for (fs_index k = 0; k < job->sum.count; k++)
            if (fs_length(job->jumps[k]) > NOTABLE_JUMP * area)
                fs_mark_singularity(model->singularities, job->sum.masters[k], FS_AT_TIE_RIM);
        if (distorts)
            FS_TRY(doubt_untied_joint(job, count, error));
        clear_sum(&job->sum);
    }
    return FS_OK;
}

static fs_status join_split_faces(joiner *job, fs_model *model, fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_split_faces faces = model->joints->split_faces;
    patch_search search = {faces,
                           {faces.count, NULL,
                            FS_NEW(&scratch, fs_index, FS_MAX_FACE_CORNERS * (size_t)faces.count),
                            FS_MAX_FACE_CORNERS},
                           .is_done = FS_NEW(&scratch, bool, faces.count),
                           .materials = model->element_materials};
    fs_index *patch = FS_NEW(&scratch, fs_index, faces.count);
    bool *is_left_out = FS_NEW(&scratch, bool, faces.count);
    FS_CHECK_MEMORY(&scratch, error);
    for (fs_index i = 0; i < faces.count; i++) {
        const fs_split_face *split = &faces.items[i];
        fs_face_corners(job->mesh, split->quadrilateral,
                        search.corners.items + FS_MAX_FACE_CORNERS * (size_t)i);
        const fs_index node = diagonal_node(job->mesh, split);
        search.is_done[i] = is_left_out[i] = node >= 0;
        if (node < 0)
            continue;
        add_split_face(job, split);
        FS_TRY(impose_jumps(job, split->quadrilateral, node, error));
    }
    FS_TRY(fs_lists_transpose(&scratch, &search.corners, job->mesh->corner_count,
                              &search.at_corners, NULL, error));
    FS_TRY(choose_joints(job, model, &search, patch, is_left_out, error));
    search.is_done = is_left_out;
    for (fs_index i = 0; i < faces.count; i++) {
        patch[0] = i;
        if (search.is_done[i])
            continue;
        for (fs_index k = grow_patch(&search, MOST_FACES_IN_PATCH, patch); k-- > 0;)
            add_split_face(job, &faces.items[patch[k]]);
        FS_TRY(impose_jumps(job, faces.items[i].quadrilateral, -1, error));
    }
    return FS_OK;
}

static fs_status cover_split_faces(fs_model *model, fs_error *error)
{
    FS_TRY(fs_allocate_covers(model, error));
    const fs_split_faces faces = model->joints->split_faces;
    double *covered = model->joints->covered;
    for (const fs_split_face *split = faces.items; split < faces.items + faces.count; split++) {
        covered[fs_face_key(split->quadrilateral)] = 1;
        for (int i = 0; i < 2; i++)
            covered[fs_face_key(split->triangles[i])] = 1;
    }
    return FS_OK;
}

fs_status fs_join_nonconforming(fs_model *model, fs_equations *equations, fs_warnings *warnings,
                                fs_error *error)
{
    const fs_mesh *mesh = model->mesh;
    const bool has_split_faces = model->joints->split_faces.count > 0;
    if (!has_split_faces && !fs_mixes_orders(mesh))
        return FS_OK;
    FS_SCRATCH(scratch);
    fs_entry *entry = FS_NEW(equations->pool, fs_entry, 1);
    const size_t room = (size_t)mesh->node_count;
    joiner job = {mesh,
                  equations,
                  entry,
                  warnings,
                  {0, FS_NEW(&scratch, fs_index, room), FS_NEW(&scratch, fs_index, room),
                   FS_NEW(&scratch, double, room)},
                  FS_NEW(&scratch, fs_vector3, room)};
    FS_CHECK_MEMORY(equations->pool, error);
    FS_CHECK_MEMORY(&scratch, error);
    *entry = (fs_entry){{mesh->path}, "between unlike elements"};
    FS_TRY(join_hanging_nodes(&job, error));
    if (!has_split_faces)
        return FS_OK;
    FS_TRY(join_split_faces(&job, model, error));
    return cover_split_faces(model, error);
}
