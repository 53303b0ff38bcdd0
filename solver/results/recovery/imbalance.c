#include "solver/results/recovery/imbalance.h"

#include "base/simd.h"
#include "mesh/element/map.h"
#include "solver/results/recovery/mean_square.h"

// The samples lie at plus and minus this value of s.
static const double SAMPLE = 0.7;

// A wedge's own field is only linear across its triangles, and shows this share of the imbalance in
// a thick cylinder.
static const double SEEN_BETWEEN_TRIANGLES = 0.4;

// The way through an element from one side, at s = -1, to the corners that the side lacks.
typedef struct {
    int sides[2]; // the second is -1 unless those corners form a side too
    fs_basis samples[2];
    fs_vector3 slope; // of s along the reference coordinates
    // A quadratic element is judged everywhere, by its own field, if that can vary along the way.
    // Other ways count where they meet the material's surface, and by the recovered field.
    bool takes_own_field;
    double seen;
} crossing;

typedef struct {
    int count;
    crossing items[FS_MAX_SIDES];
} crossings;

static fs_vector3 centre_of(const fs_element_type *type, unsigned corner_bits)
{
    fs_vector3 sum = {0};
    for (int a = 0; a < type->corner_count; a++)
        sum = fs_add_scaled(sum, corner_bits >> a & 1, type->coordinates[a]);
    return fs_scale(1.0 / __builtin_popcount(corner_bits), sum);
}

static void list_crossings(const fs_element_type *type, crossings *all)
{
    all->count = 0;
    for (int first = 0; first < type->side_count; first++) {
        const fs_element_side *side = &type->sides[first];
        const unsigned far = ((1U << type->corner_count) - 1) & ~side->corner_bits;
        int second = type->side_count - 1;
        while (second >= 0 && type->sides[second].corner_bits != far)
            second--;
        if (second >= 0 && second < first)
            continue;
        const fs_vector3 *x = type->coordinates, from = centre_of(type, side->corner_bits),
                         span = fs_subtract(centre_of(type, far), from),
                         normal = fs_cross(fs_subtract(x[side->nodes[1]], x[side->nodes[0]]),
                                           fs_subtract(x[side->nodes[2]], x[side->nodes[0]]));
        crossing *way = &all->items[all->count++];
        *way = (crossing){{first, second},
                          .slope = fs_scale(2 / fs_dot(normal, span), normal),
                          .takes_own_field = second >= 0 && fs_is_quadratic(type)};
        way->seen = way->takes_own_field && side->corner_count == 3 ? SEEN_BETWEEN_TRIANGLES : 1;
        for (int k = 0; k < 2; k++)
            type->evaluate(type, fs_add_scaled(from, 0.5 + (k - 0.5) * SAMPLE, span),
                           &way->samples[k]);
    }
}

// Elements come in blocks of one type, so the latest list is kept.
static const crossings *crossings_of(const fs_element_type *type)
{
    static _Thread_local const fs_element_type *latest;
    static _Thread_local crossings listed;
    if (type != latest)
        list_crossings(type, &listed);
    latest = type;
    return &listed;
}

// How many of its ends lie on the surface, or on another material.
static int count_free_ends(const fs_model *model, fs_index element, const crossing *way)
{
    int count = 0;
    for (int k = 0; k < 2 && way->sides[k] >= 0; k++) {
        const fs_index other = model->mesh->neighbours[element][way->sides[k]];
        count += other < 0 || model->element_materials[other] != model->element_materials[element];
    }
    return count;
}

typedef struct {
    fs_element_map map;
    fs_stress value;
    fs_vector3 divergence;
} sample;

FS_SPECIALISED sample sample_at(const fs_mesh *mesh, fs_index element, const fs_basis *basis,
                                const fs_stress at_nodes[])
{
    sample found = {fs_element_map_from(mesh, element, basis)};
    fs_stress slopes[3] = {{{0}}};
    for (int a = 0, count = fs_element_type_of(mesh, element)->node_count; a < count; a++) {
        fs_stress_accumulate(&found.value, basis->values[a], &at_nodes[a]);
        fs_stress_accumulate(&slopes[0], basis->slopes[a].x, &at_nodes[a]);
        fs_stress_accumulate(&slopes[1], basis->slopes[a].y, &at_nodes[a]);
        fs_stress_accumulate(&slopes[2], basis->slopes[a].z, &at_nodes[a]);
    }
    for (int i = 0; i < 3; i++)
        found.divergence =
            fs_add(found.divergence, fs_traction(&slopes[i], found.map.gradients[1 + i]));
    return found;
}

static fs_vector3 no_longer_than(double length, double least_share, fs_vector3 v)
{
    return fs_length(v) > length ? fs_scale(fmax(length / fs_length(v), least_share), v) : v;
}

// The traction t solves dt/ds = -(half the depth) * divergence.
FS_SIMD_CLONES static fs_imbalance find_imbalance(const fs_model *model, fs_index element,
                                                  const crossing *way, const fs_stress at_nodes[],
                                                  bool is_stress)
{
    const fs_mesh *mesh = model->mesh;
    const sample first = sample_at(mesh, element, &way->samples[0], at_nodes),
                 second = sample_at(mesh, element, &way->samples[1], at_nodes);
    const fs_vector3 gradient = fs_scale(0.5, fs_add(fs_spatial_gradient(&first.map, way->slope),
                                                     fs_spatial_gradient(&second.map, way->slope)));
    const double half_depth = 1 / fs_length(gradient);
    fs_imbalance found = {fs_scale(half_depth, gradient),
                          .quadratic = fs_scale(half_depth / (6 * SAMPLE * way->seen),
                                                fs_subtract(first.divergence, second.divergence))};
    if (!way->takes_own_field)
        found.linear = fs_scale(-half_depth / 2, fs_add(first.divergence, second.divergence));
    if (!is_stress) {
        found.linear.y = found.linear.z = found.quadratic.y = found.quadratic.z = 0;
        return found;
    }
    // The mean shear is left out: on a plane of symmetry the recovered field has a false one.
    found.linear = fs_scale(fs_dot(found.linear, found.normal), found.normal);
    if (count_free_ends(model, element, way) == 2)
        return found;
    // What is out of balance across a slender element, as beside a clamp, settles within its
    // thickness. Along it, the error is no more than the change of stress suggests.
    double steepest = 0;
    for (int i = 1; i <= 3; i++)
        steepest = fmax(steepest, fs_length(first.map.gradients[i]));
    fs_stress change = second.value;
    fs_stress_accumulate(&change, -1, &first.value);
    const double most = sqrt(fs_contract(&change, &change)) / (2 * SAMPLE),
                 stoutness = fmin(1 / (steepest * half_depth), 1);
    found.linear = no_longer_than(most, stoutness, found.linear);
    found.quadratic = no_longer_than(most, stoutness, found.quadratic);
    return found;
}

int fs_find_imbalances(const fs_model *model, fs_index element, int width, const double own[],
                       const double recovered[], const fs_index places[], fs_imbalance found[])
{
    const fs_element_type *type = fs_element_type_of(model->mesh, element);
    if (fs_is_tetrahedron(type))
        return 0;
    const crossings *all = crossings_of(type);
    const bool is_stress = width == FS_STRESS_COMPONENTS;
    int count = 0;
    for (const crossing *way = all->items; way < all->items + all->count; way++) {
        if (!way->takes_own_field && count_free_ends(model, element, way) == 0)
            continue;
        fs_stress at_nodes[FS_MAX_NODES_PER_ELEMENT]; // a heat flux stands in the first row
        for (int a = 0; a < type->node_count; a++) {
            const double *v = way->takes_own_field ? own + (size_t)width * (size_t)a
                                                   : recovered + (size_t)width * (size_t)places[a];
            at_nodes[a] =
                is_stress ? *(const fs_stress *)v : (fs_stress){{v[0], 0, 0, v[1], 0, v[2]}};
        }
        found[count++] = find_imbalance(model, element, way, at_nodes, is_stress);
    }
    return count;
}

static bool needs_recovered_field(const fs_model *model, fs_index element)
{
    const crossings *all = crossings_of(fs_element_type_of(model->mesh, element));
    for (const crossing *way = all->items; way < all->items + all->count; way++)
        if (!way->takes_own_field && count_free_ends(model, element, way) > 0)
            return true;
    return false;
}

fs_status fs_recover_for_imbalances(fs_pool *pool, fs_element_field field,
                                    const fs_stress_points *points, const double **recovered,
                                    fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_mesh *mesh = field.step->model->mesh;
    bool *corners = FS_NEW(&scratch, bool, mesh->corner_count), is_needed = false;
    FS_CHECK_MEMORY(&scratch, error);
    for (const fs_element_block *b = mesh->blocks; b < mesh->blocks + mesh->block_count; b++) {
        if (fs_is_tetrahedron(b->type))
            continue;
        for (fs_index element = b->first; element < b->first + b->count; element++)
            if (needs_recovered_field(field.step->model, element))
                for (int a = 0; a < b->type->corner_count; a++)
                    is_needed = corners[fs_element_nodes(mesh, element)[a]] = true;
    }
    double *values = is_needed ? FS_NEW(pool, double, (size_t)field.width * points->count) : NULL;
    FS_CHECK_MEMORY(pool, error);
    *recovered = values;
    return is_needed ? fs_average_at_points(field, points, corners, values, error) : FS_OK;
}

// The Legendre polynomials have the mean squares 1/3 and 1/5.
double fs_mean_square_of_imbalances(int count, const fs_imbalance found[],
                                    fs_compliance_roots roots)
{
    double sum = 0;
    for (int i = 0; i < count; i++)
        for (int degree = 1; degree <= 2; degree++) {
            const fs_stress stress = fs_stress_of_traction(
                degree == 1 ? found[i].linear : found[i].quadratic, found[i].normal);
            const fs_stress coordinates = fs_energy_coordinates(&stress, roots);
            sum += fs_squared_length(&coordinates) / (2 * degree + 1);
        }
    return sum;
}
