// Each tetrahedron is cut through the longest of its edges that are too long, and so are its
// halves. Whether an edge is too long, and which of two is longer, depends on their ends alone. So
// the two elements at a face cut it alike without knowing of each other, and all can be cut at
// once.
#include "mesh/refine/bisection.h"

#include "mesh/label.h"
#include "mesh/measure.h"
#include "mesh/refine/ancestry.h"
#include "mesh/refine/sizes.h"

#include <string.h>

enum { CORNERS = 4, EDGES = 6, NODES = 10 };

typedef struct {
    fs_vector3 position; // as if the parent were straight
    fs_vector3 stretch;
    double size;
    fs_index node;     // the coarse mesh's, or their count plus a slot of the table
    int parent_corner; // or -1
    float weights[CORNERS];
} vertex;

typedef struct {
    const fs_bisection *plan;
    // Finds the new node between two others. Without `keys`, the parts are only counted.
    _Atomic(uint64_t) *keys;
    uint64_t slot_count;
    // For each part.
    fs_index *nodes, *parents;
    float (*weights)[CORNERS][CORNERS];
    fs_vector3 *stretches; // for each corner of the fine mesh
} cutting;

// A node of the coarse mesh if both ends are the parent's corners, and otherwise -1.
static fs_index old_middle(const cutting *c, fs_index parent, const vertex *a, const vertex *b)
{
    if (a->parent_corner < 0 || b->parent_corner < 0)
        return -1;
    const int edge = fs_edge_between(fs_type(FS_TET10), a->parent_corner, b->parent_corner);
    return fs_element_nodes(c->plan->mesh, parent)[CORNERS + edge];
}

static fs_index middle_node(const cutting *c, fs_index parent, const vertex *a, const vertex *b)
{
    const fs_index old = old_middle(c, parent, a, b);
    if (old >= 0 || !c->keys)
        return old;
    const uint64_t key = (uint64_t)FS_MAX(a->node, b->node) << 32 | FS_MIN(a->node, b->node);
    for (uint64_t slot = fs_hash(key);; slot++) {
        slot &= c->slot_count - 1;
        uint64_t found = atomic_load_explicit(&c->keys[slot], memory_order_relaxed);
        if ((found == 0 && atomic_compare_exchange_strong(&c->keys[slot], &found, key)) ||
            found == key)
            return c->plan->mesh->node_count + (fs_index)slot;
    }
}

static bool must_part(const cutting *c, fs_index parent, const vertex *a, const vertex *b)
{
    const fs_index old = c->plan->must_part ? old_middle(c, parent, a, b) : -1;
    return old >= 0 && c->plan->must_part[old - c->plan->mesh->corner_count];
}

static fs_vector3 add_stretch(fs_vector3 sum, double factor, fs_vector3 stretch)
{
    return fs_add_scaled(sum, fs_dot(sum, stretch) < 0 ? -factor : factor, stretch);
}

static bool precedes(fs_vector3 a, fs_vector3 b)
{
    return a.x != b.x ? a.x < b.x : a.y != b.y ? a.y < b.y : a.z < b.z;
}

// Or -1. Their middles order edges of equal length.
static int edge_to_cut(const cutting *c, fs_index parent, const vertex v[CORNERS])
{
    int chosen = -1;
    double longest = 0;
    fs_vector3 chosen_sum = {0};
    for (int edge = 0; edge < EDGES; edge++) {
        const vertex *a = &v[fs_type(FS_TET10)->edges[edge][0]],
                     *b = &v[fs_type(FS_TET10)->edges[edge][1]];
        const fs_vector3 chord = fs_subtract(a->position, b->position),
                         sum = fs_add(a->position, b->position);
        const double square = fs_stretched_square(chord, a->stretch, b->stretch),
                     size = FS_MIN(a->size, b->size);
        if ((square > size * size || must_part(c, parent, a, b)) &&
            (square > longest || (square == longest && precedes(sum, chosen_sum)))) {
            chosen = edge;
            longest = square;
            chosen_sum = sum;
        }
    }
    return chosen;
}

static void keep_part(const cutting *c, fs_index parent, const vertex v[CORNERS], int64_t part)
{
    fs_index *nodes = c->nodes + NODES * part;
    c->parents[part] = parent;
    for (int a = 0; a < CORNERS; a++) {
        nodes[a] = v[a].node;
        memcpy(c->weights[part][a], v[a].weights, sizeof v->weights);
    }
    for (int edge = 0; edge < EDGES; edge++) {
        const int *ends = fs_type(FS_TET10)->edges[edge];
        nodes[CORNERS + edge] = middle_node(c, parent, &v[ends[0]], &v[ends[1]]);
    }
}

// Numbers the parts from `part` on, and returns the next number. Each level halves an edge, so the
// sizes bound the depth.
static int64_t cut(const cutting *c, fs_index parent, vertex v[CORNERS], int64_t part)
{
    const int edge = edge_to_cut(c, parent, v);
    if (edge < 0) {
        if (c->keys)
            keep_part(c, parent, v, part);
        return part + 1;
    }
    const int *ends = fs_type(FS_TET10)->edges[edge];
    const vertex *a = &v[ends[0]], *b = &v[ends[1]];
    vertex middle = {fs_scale(0.5, fs_add(a->position, b->position)),
                     fs_scale(0.5, add_stretch(a->stretch, 1, b->stretch)), (a->size + b->size) / 2,
                     middle_node(c, parent, a, b), -1};
    for (int k = 0; k < CORNERS; k++)
        middle.weights[k] = (a->weights[k] + b->weights[k]) / 2;
    for (int end = 0; end < 2; end++) {
        const vertex replaced = v[ends[end]];
        v[ends[end]] = middle;
        part = cut(c, parent, v, part);
        v[ends[end]] = replaced;
    }
    return part;
}

static int64_t cut_element(const cutting *c, fs_index element, int64_t part)
{
    const fs_index *nodes = fs_element_nodes(c->plan->mesh, element);
    vertex v[CORNERS];
    for (int a = 0; a < CORNERS; a++) {
        v[a] = (vertex){c->plan->mesh->positions[nodes[a]],
                        c->plan->stretches ? c->plan->stretches[nodes[a]] : (fs_vector3){0},
                        c->plan->sizes ? c->plan->sizes[nodes[a]] : INFINITY, nodes[a], a};
        v[a].weights[a] = 1;
    }
    return cut(c, element, v, part);
}

// `counts` is NULL, or gets each element's.
static int64_t count_parts(const fs_bisection *plan, int64_t counts[])
{
    int64_t sum = 0;
#pragma omp parallel for schedule(dynamic, 64) reduction(+ : sum)
    for (fs_index element = 0; element < plan->mesh->element_count; element++) {
        const int64_t count = cut_element(&(cutting){plan}, element, 0);
        sum += count;
        if (counts)
            counts[element] = count;
    }
    return sum;
}

int64_t fs_count_bisected_elements(const fs_bisection *plan)
{
    return count_parts(plan, NULL);
}

// Where a node first occurs.
typedef struct {
    fs_index part;
    fs_index old; // in the coarse mesh, or -1
    int place;
} first_use;

// Slots depend on which thread came first, and these numbers do not. `numbers` holds them plus one.
static void number_nodes(const cutting *c, int from, int to, fs_index numbers[], first_use uses[],
                         fs_mesh *fine)
{
    for (fs_index part = 0; part < fine->element_count; part++)
        for (int a = from; a < to; a++) {
            fs_index *node = &c->nodes[NODES * (size_t)part + a];
            if (numbers[*node] == 0) {
                uses[fine->node_count] =
                    (first_use){part, *node < c->plan->mesh->node_count ? *node : -1, a};
                numbers[*node] = ++fine->node_count;
            }
            *node = numbers[*node] - 1;
        }
}

static fs_vector3 position_in(const fs_mesh *mesh, fs_index element, const double weights[])
{
    const fs_index *nodes = fs_element_nodes(mesh, element);
    const fs_vector3 *x = mesh->positions;
    fs_vector3 offset = {0};
    for (int a = 1; a < CORNERS; a++)
        offset = fs_add_scaled(offset, weights[a], fs_subtract(x[nodes[a]], x[nodes[0]]));
    for (int edge = 0; mesh->curved[element] && edge < EDGES; edge++) {
        const int a = fs_type(FS_TET10)->edges[edge][0], b = fs_type(FS_TET10)->edges[edge][1];
        offset = fs_add_scaled(offset, 4 * weights[a] * weights[b],
                               fs_edge_bulge(mesh, nodes[a], nodes[b], nodes[CORNERS + edge]));
    }
    return fs_add(x[nodes[0]], offset);
}

static void place_node(const cutting *c, first_use use, fs_index node, fs_mesh *fine)
{
    const fs_mesh *mesh = c->plan->mesh;
    const fs_index parent = c->parents[use.part], *nodes = fs_element_nodes(fine, use.part);
    const int *ends = use.place < CORNERS ? (const int[]){use.place, use.place}
                                          : fs_type(FS_TET10)->edges[use.place - CORNERS];
    double weights[CORNERS];
    for (int k = 0; k < CORNERS; k++)
        weights[k] =
            ((double)c->weights[use.part][ends[0]][k] + c->weights[use.part][ends[1]][k]) / 2;
    fine->positions[node] =
        use.old >= 0 ? mesh->positions[use.old] : position_in(mesh, parent, weights);
    for (int end = 0; use.place >= CORNERS && end < 2; end++)
        fine->edge_ends[node - fine->corner_count][end] = nodes[ends[end]];
    for (int k = 0; use.place < CORNERS && k < CORNERS; k++) {
        const fs_first_place place = fs_first_place_of(mesh, fs_element_nodes(mesh, parent)[k]);
        fs_add_place(&fine->first_places[node], weights[k], &place);
        if (c->stretches && c->plan->stretches)
            c->stretches[node] = add_stretch(c->stretches[node], weights[k],
                                             c->plan->stretches[fs_element_nodes(mesh, parent)[k]]);
    }
}

static fs_status make_nodes(const cutting *c, fs_index most_nodes, fs_mesh *fine, fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_mesh *mesh = c->plan->mesh;
    fs_index *numbers = FS_NEW(&scratch, fs_index, mesh->node_count + c->slot_count);
    first_use *uses = FS_NEW(&scratch, first_use, most_nodes);
    FS_CHECK_MEMORY(&scratch, error);
    number_nodes(c, 0, CORNERS, numbers, uses, fine);
    fine->corner_count = fine->node_count;
    number_nodes(c, CORNERS, NODES, numbers, uses, fine);

    fine->positions = FS_NEW(&fine->pool, fs_vector3, fine->node_count);
    fine->node_ids = FS_NEW(&fine->pool, int64_t, fine->node_count);
    fine->first_places = FS_NEW(&fine->pool, fs_first_place, fine->corner_count);
    fine->edge_ends = FS_NEW(&fine->pool, fs_index[2], fine->node_count - fine->corner_count);
    FS_CHECK_MEMORY(&fine->pool, error);
#pragma omp parallel for
    for (fs_index node = 0; node < fine->node_count; node++)
        place_node(c, uses[node], node, fine);
    fine->largest_node_id = mesh->largest_node_id;
    for (fs_index node = 0; node < fine->node_count; node++)
        fine->node_ids[node] =
            uses[node].old >= 0 ? mesh->node_ids[uses[node].old] : ++fine->largest_node_id;
    return FS_OK;
}

static void name_elements(const cutting *c, fs_mesh *fine)
{
    const fs_mesh *mesh = c->plan->mesh;
    int64_t largest = fs_find_id_range(mesh->element_ids, mesh->element_count).largest;
    for (fs_index part = 0; part < fine->element_count; part++) {
        const fs_index parent = c->parents[part];
        fine->first_elements[part] = mesh->first ? mesh->first_elements[parent] : parent;
        fine->element_ids[part] =
            part > 0 && c->parents[part - 1] == parent ? ++largest : mesh->element_ids[parent];
    }
}

fs_status fs_bisect(const fs_bisection *plan, fs_mesh *fine, fs_vector3 **stretches,
                    fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_mesh *mesh = plan->mesh;
    int64_t *starts = FS_NEW(&scratch, int64_t, mesh->element_count + 1);
    FS_CHECK_MEMORY(&scratch, error);
    const int64_t count = count_parts(plan, starts + 1);
    if (count > FS_MAX_ELEMENTS)
        return FS_REJECT(error, fs_mesh_location(mesh),
                         "the refined mesh would have more than %d elements", FS_MAX_ELEMENTS);
    for (fs_index element = 0; element < mesh->element_count; element++)
        starts[element + 1] += starts[element];

    // A cut makes at most four nodes, so the table, with over 4 * cuts slots, never fills.
    const fs_index cuts = (fs_index)count - mesh->element_count;
    cutting c = {plan, .slot_count = fs_hash_slot_count(2 * cuts + 1)};
    c.keys = FS_NEW(&scratch, _Atomic(uint64_t), c.slot_count);
    c.parents = FS_NEW(&scratch, fs_index, count);
    c.weights = FS_NEW(&scratch, float[CORNERS][CORNERS], count);
    c.nodes = fine->element_nodes = FS_NEW(&fine->pool, fs_index, NODES * count);
    fine->element_ids = FS_NEW(&fine->pool, int64_t, count);
    fine->first_elements = FS_NEW(&fine->pool, fs_index, count);
    FS_CHECK_MEMORY(&scratch, error);
    FS_CHECK_MEMORY(&fine->pool, error);
    fine->element_count = (fs_index)count;
    fine->element_type = FS_TET10;
    fine->nodes_per_element = NODES;
#pragma omp parallel for schedule(dynamic, 64)
    for (fs_index element = 0; element < mesh->element_count; element++)
        cut_element(&c, element, starts[element]);
    name_elements(&c, fine);
    if (stretches)
        c.stretches = *stretches = FS_NEW(&fine->pool, fs_vector3, mesh->corner_count + cuts);
    FS_CHECK_MEMORY(&fine->pool, error);
    return make_nodes(&c, mesh->node_count + 4 * cuts, fine, error);
}
