#include "mesh/split.h"

#include "base/disjoint_sets.h"
#include "mesh/incidence.h"
#include "mesh/read/growing.h"
#include "mesh/refine/patch.h"
#include "mesh/topology.h"

typedef struct {
    const fs_mesh *whole;
    fs_mesh *split;
    fs_pool *scratch;
    FS_GROWING(fs_index) origins; // of the added nodes
} splitting;

typedef struct {
    fs_index nodes[FS_MAX_FACE_CORNERS];
} member;

typedef FS_GROWING(member) members;

static fs_index *new_nodes(const splitting *job, fs_index element)
{
    return job->split->element_nodes + (size_t)element * (size_t)job->whole->nodes_per_element;
}

static int place_of(const fs_mesh *mesh, fs_index element, fs_index node)
{
    return fs_place_in_element(mesh, fs_element_nodes(mesh, element), node);
}

// What an element has in the place of one of its nodes.
static fs_index *copy_in(const splitting *job, fs_index element, fs_index node)
{
    return new_nodes(job, element) + place_of(job->whole, element, node);
}

static const fs_index *elements_at(const fs_mesh *mesh, fs_index node, fs_index *count)
{
    const fs_index *start = mesh->corner_elements.start + fs_node_corner(mesh, node);
    *count = start[1] - start[0];
    return mesh->corner_elements.items + start[0];
}

static fs_status double_node(splitting *job, fs_index element, fs_index node, fs_error *error)
{
    *copy_in(job, element, node) = job->whole->node_count + (fs_index)job->origins.count;
    FS_APPEND(job->scratch, error, job->origins, node);
    return FS_OK;
}

// `sets` has a place for each element.
static fs_status split_corner(splitting *job, fs_index corner, const bool is_cut[], fs_index sets[],
                              fs_error *error)
{
    const fs_mesh *mesh = job->whole;
    fs_index count;
    const fs_index *around = elements_at(mesh, corner, &count);
    for (fs_index k = 0; k < count; k++)
        sets[around[k]] = around[k];
    for (fs_index k = 0; k < count; k++)
        for (fs_face face = {around[k]};
             face.side < fs_element_type_of(mesh, around[k])->side_count; face.side++) {
            fs_face across[2];
            for (int i = is_cut[fs_face_key(face)] ? 0 : fs_opposite_faces(mesh, face, across);
                 i-- > 0;)
                if (place_of(mesh, across[i].element, corner) >= 0)
                    fs_unite(sets, face.element, across[i].element);
        }
    // The least element of a set stands for it, so it comes first.
    for (fs_index k = 1; k < count; k++) {
        const fs_index first = fs_root_of(sets, around[k]);
        if (first == around[k])
            FS_TRY(double_node(job, first, corner, error));
        else
            *copy_in(job, around[k], corner) = *copy_in(job, first, corner);
    }
    return FS_OK;
}

// Elements share the node if they share both ends of its edge.
static fs_status split_edge(splitting *job, fs_index middle, const fs_index ends[2],
                            fs_error *error)
{
    fs_index count;
    const fs_index *around = elements_at(job->whole, middle, &count);
    bool is_taken = false;
    for (fs_index k = 0; k < count; k++) {
        if (place_of(job->whole, around[k], middle) < 0)
            continue;
        fs_index alike = 0;
        while (place_of(job->whole, around[alike], middle) < 0 ||
               *copy_in(job, around[alike], ends[0]) != *copy_in(job, around[k], ends[0]) ||
               *copy_in(job, around[alike], ends[1]) != *copy_in(job, around[k], ends[1]))
            alike++;
        if (alike == k && is_taken)
            FS_TRY(double_node(job, around[k], middle, error));
        else
            *copy_in(job, around[k], middle) = *copy_in(job, around[alike], middle);
        is_taken = true;
    }
    return FS_OK;
}

static fs_status list_nodes(const splitting *job, fs_error *error)
{
    const fs_mesh *whole = job->whole;
    fs_mesh *split = job->split;
    split->node_count = whole->node_count + (fs_index)job->origins.count;
    split->largest_node_id = whole->largest_node_id;
    split->positions = FS_NEW(&split->pool, fs_vector3, split->node_count);
    split->node_ids = FS_NEW(&split->pool, int64_t, split->node_count);
    if (whole->cad_sites)
        split->cad_sites = FS_NEW(&split->pool, int32_t, split->node_count);
    FS_CHECK_MEMORY(&split->pool, error);
    for (fs_index node = 0; node < split->node_count; node++) {
        const fs_index origin =
            node < whole->node_count ? node : job->origins.items[node - whole->node_count];
        split->positions[node] = whole->positions[origin];
        split->node_ids[node] = node == origin ? whole->node_ids[node] : ++split->largest_node_id;
        if (whole->cad_sites && origin < whole->corner_count)
            split->cad_sites[node] = whole->cad_sites[origin];
    }
    return FS_OK;
}

// Appends the distinct copies of a node, an edge or a face. Places that hold -1 stay so.
static fs_status add_copies(const splitting *job, const fs_index nodes[], int width,
                            members *copies, fs_error *error)
{
    const size_t first = copies->count;
    fs_index count;
    const fs_index *around = elements_at(job->whole, nodes[0], &count);
    for (fs_index k = 0; k < count; k++) {
        member copy = {{0}};
        bool is_new = true;
        for (int a = 0; is_new && a < width; a++) {
            is_new = nodes[a] < 0 || place_of(job->whole, around[k], nodes[a]) >= 0;
            copy.nodes[a] = is_new && nodes[a] >= 0 ? *copy_in(job, around[k], nodes[a]) : -1;
        }
        for (size_t i = first; is_new && i < copies->count; i++)
            is_new = memcmp(&copies->items[i], &copy, sizeof copy) != 0;
        if (is_new)
            FS_APPEND(job->scratch, error, *copies, copy);
    }
    return FS_OK;
}

static fs_status carry_group(const splitting *job, const fs_group *given, fs_group *group,
                             fs_error *error)
{
    const int width = fs_group_width(given);
    members copies = {0};
    for (size_t k = 0; given->dimension < 3 && k < (size_t)given->count; k++)
        FS_TRY(add_copies(job, given->members + k * width, width, &copies, error));
    *group = *given;
    group->count = given->dimension < 3 ? (fs_index)copies.count : given->count;
    group->members = FS_NEW(&job->split->pool, fs_index, (size_t)group->count * width);
    FS_CHECK_MEMORY(&job->split->pool, error);
    for (size_t k = 0; k < (size_t)group->count * width; k++)
        group->members[k] =
            copies.items ? copies.items[k / width].nodes[k % width] : given->members[k];
    return FS_OK;
}

static fs_status carry_patches(const splitting *job, fs_error *error)
{
    const fs_mesh *whole = job->whole;
    fs_mesh *split = job->split;
    fs_id_map ids;
    FS_TRY(fs_id_map_build(job->scratch, whole->node_ids, whole->corner_count, &ids, error));
    split->patches = FS_NEW(&split->pool, fs_surface_patch, 2 * (size_t)whole->patch_count);
    FS_CHECK_MEMORY(&split->pool, error);
    members copies = {0};
    for (fs_index k = 0; k < whole->patch_count; k++) {
        fs_index corners[3];
        for (int a = 0; a < 3; a++)
            corners[a] = fs_id_map_find(&ids, whole->patches[k].corner_ids[a]);
        FS_TRY(add_copies(job, corners, 3, &copies, error));
        for (; (size_t)split->patch_count < copies.count; split->patch_count++) {
            fs_surface_patch *patch = &split->patches[split->patch_count];
            *patch = whole->patches[k];
            for (int a = 0; a < 3; a++)
                patch->corner_ids[a] = split->node_ids[copies.items[split->patch_count].nodes[a]];
        }
    }
    return FS_OK;
}

static void *duplicate(fs_pool *pool, const void *items, size_t count, size_t size)
{
    void *copy = items ? fs_allocate(pool, count, size) : NULL;
    return copy ? memcpy(copy, items, count * size) : NULL;
}

static fs_status copy_elements(const fs_mesh *whole, fs_mesh *split, fs_error *error)
{
    const size_t count = (size_t)whole->element_count;
    *split = (fs_mesh){.path = whole->path,
                       .format = whole->format,
                       .has_few_digits = whole->has_few_digits,
                       .lacks_masses = whole->lacks_masses,
                       .is_of_cad_file = whole->is_of_cad_file,
                       .element_count = whole->element_count,
                       .element_type = whole->element_type,
                       .nodes_per_element = whole->nodes_per_element,
                       .group_count = whole->group_count};
    fs_pool *pool = &split->pool;
    split->element_types = duplicate(pool, whole->element_types, count, sizeof(uint8_t));
    split->element_nodes =
        duplicate(pool, whole->element_nodes, count * whole->nodes_per_element, sizeof(fs_index));
    split->element_ids = duplicate(pool, whole->element_ids, count, sizeof(int64_t));
    split->material_numbers = duplicate(pool, whole->material_numbers, count, sizeof(int32_t));
    split->groups = FS_NEW(pool, fs_group, whole->group_count);
    FS_CHECK_MEMORY(pool, error);
    return FS_OK;
}

fs_status fs_split_mesh(const fs_mesh *whole, fs_mesh_cuts cuts, fs_mesh *split, fs_error *error)
{
    FS_SCRATCH(scratch);
    splitting job = {whole, split, &scratch};
    fs_index *sets = FS_NEW(&scratch, fs_index, whole->element_count);
    FS_CHECK_MEMORY(&scratch, error);
    FS_TRY(copy_elements(whole, split, error));
    for (fs_index corner = 0; corner < whole->corner_count; corner++)
        if (cuts.is_loose[corner])
            FS_TRY(split_corner(&job, corner, cuts.is_cut, sets, error));
    for (fs_index middle = whole->corner_count; middle < whole->node_count; middle++) {
        const fs_index *ends = whole->edge_ends[middle - whole->corner_count];
        if (cuts.is_loose[ends[0]] || cuts.is_loose[ends[1]])
            FS_TRY(split_edge(&job, middle, ends, error));
    }
    FS_TRY(list_nodes(&job, error));
    for (int g = 0; g < whole->group_count; g++)
        FS_TRY(carry_group(&job, &whole->groups[g], &split->groups[g], error));
    return whole->patches ? carry_patches(&job, error) : FS_OK;
}

bool fs_meet_in_crack(const fs_mesh *mesh, fs_face face, fs_face next)
{
    fs_index own[FS_MAX_FACE_CORNERS], others[FS_MAX_FACE_CORNERS];
    const int count = fs_face_corners(mesh, face, own);
    int alike = 0;
    for (int b = fs_face_corners(mesh, next, others); b-- > 0;)
        for (int a = 0; a < count; a++) {
            const fs_vector3 apart =
                fs_subtract(mesh->positions[own[a]], mesh->positions[others[b]]);
            alike += fs_dot(apart, apart) == 0;
        }
    return alike >= 3;
}
