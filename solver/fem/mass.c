#include "solver/fem/mass.h"

#include "base/numeric/symmetric.h"
#include "base/simd.h"
#include "mesh/element/quadrature.h"
#include "mesh/measure.h"
#include "solver/fem/gather.h"
#include "solver/loads/carrier.h"
#include "solver/model/references.h"

#include <string.h>

// A straight element has one number, its mass. A curved one has the lower triangle of its matrix.
enum { NODES = FS_MAX_ELEMENT_NODES, TRIANGLE = NODES * (NODES + 1) / 2 };

static const int OPPOSITE_EDGES[6] = {5, 3, 4, 1, 2, 0};

FS_SPECIALISED size_t triangle_entry(int a, int b)
{
    return (size_t)(a > b ? a * (a + 1) / 2 + b : b * (b + 1) / 2 + a);
}

// The entries of a straight element's matrix, over its mass.
typedef struct {
    double corner, two_corners;
    double corner_on_edge, corner_off_edge;
    double edge, meeting_edges, opposite_edges;
} mass_pattern;

// At a Gauss point, a corner's shape function is 0.1 or -0.1, and an edge's is one of these.
#define NEAR_EDGE (4 * FS_GAUSS_NEAR * FS_GAUSS_FAR)
#define FAR_EDGE (4 * FS_GAUSS_FAR * FS_GAUSS_FAR)

static const mass_pattern EXACT_LINEAR = {2.0 / 20, 1.0 / 20},
                          SAMPLED_LINEAR = {1.0 / 16, 1.0 / 16};
static const mass_pattern EXACT_QUADRATIC = {6.0 / 420,  1.0 / 420,  -4.0 / 420, -6.0 / 420,
                                             32.0 / 420, 16.0 / 420, 8.0 / 420};
static const mass_pattern SAMPLED_QUADRATIC = {0.01,
                                               0,
                                               -FAR_EDGE / 20,
                                               -NEAR_EDGE / 20,
                                               0.08 - NEAR_EDGE *FAR_EDGE,
                                               0.04,
                                               NEAR_EDGE *FAR_EDGE};

FS_SPECIALISED void straight_inertia(int count, mass_pattern m, double mass, const fs_slot u[],
                                     fs_slot forces[])
{
    const fs_slot corners = u[0] + u[1] + u[2] + u[3];
    fs_slot edges = {0};
    FS_UNROLL
    for (int a = 4; a < count; a++)
        edges += u[a];
    FS_UNROLL
    for (int a = 0; a < 4; a++)
        forces[a] = (m.corner - m.two_corners) * u[a] +
                    (m.two_corners * corners + m.corner_off_edge * edges);
    FS_UNROLL
    for (int edge = 0; edge < count - 4; edge++) {
        const int a = FS_EDGE_CORNERS[edge][0], b = FS_EDGE_CORNERS[edge][1];
        const double touching = m.corner_on_edge - m.corner_off_edge;
        forces[a] += touching * u[4 + edge];
        forces[b] += touching * u[4 + edge];
        forces[4 + edge] = (m.meeting_edges * edges + m.corner_off_edge * corners) +
                           touching * (u[a] + u[b]) + (m.edge - m.meeting_edges) * u[4 + edge] +
                           (m.opposite_edges - m.meeting_edges) * u[4 + OPPOSITE_EDGES[edge]];
    }
    FS_UNROLL
    for (int a = 0; a < count; a++)
        forces[a] *= mass;
}

FS_SPECIALISED void curved_inertia(const double *triangle, const fs_slot u[NODES],
                                   fs_slot forces[NODES])
{
    FS_UNROLL
    for (int a = 0; a < NODES; a++) {
        forces[a] = triangle[triangle_entry(a, 0) * FS_BATCH] * u[0];
        FS_UNROLL
        for (int b = 1; b < NODES; b++)
            forces[a] += triangle[triangle_entry(a, b) * FS_BATCH] * u[b];
    }
}

FS_SPECIALISED void batch_inertia(int count, mass_pattern pattern, const double *data,
                                  int data_count, double values[][FS_BATCH][FS_SLOT],
                                  double results[][FS_BATCH][FS_SLOT])
{
    for (size_t lane = 0; lane < FS_BATCH; lane++) {
        fs_slot u[NODES], forces[NODES];
        FS_UNROLL
        for (int a = 0; a < count; a++)
            u[a] = *(fs_slot *)values[a][lane];
        if (count == NODES && data_count == TRIANGLE)
            curved_inertia(data + lane, u, forces);
        else
            straight_inertia(count, pattern, data[lane], u, forces);
        FS_UNROLL
        for (int a = 0; a < count; a++)
            *(fs_slot *)results[a][lane] = forces[a];
    }
}

#define MASS_KERNEL(name, count, pattern)                                                          \
    FS_SIMD_CLONES static void name(const double *data, int data_count,                            \
                                    double values[][FS_BATCH][FS_SLOT],                            \
                                    double results[][FS_BATCH][FS_SLOT])                           \
    {                                                                                              \
        batch_inertia(count, pattern, data, data_count, values, results);                          \
    }
MASS_KERNEL(exact_linear, 4, EXACT_LINEAR)
MASS_KERNEL(sampled_linear, 4, SAMPLED_LINEAR)
MASS_KERNEL(exact_quadratic, NODES, EXACT_QUADRATIC)
MASS_KERNEL(sampled_quadratic, NODES, SAMPLED_QUADRATIC)

static double density_of(const fs_model *model, fs_index element)
{
    return model->materials[model->element_materials[element]].density;
}

// An element may fold between its Gauss points; its mass stays positive there.
static void integrate_element(const fs_model *model, fs_index element, double density,
                              bool is_sampled, double *triangle)
{
    double sums[TRIANGLE] = {0};
    for (int q = 0; q < (is_sampled ? FS_GAUSS_POINTS : FS_VOLUME_RULE_POINTS); q++) {
        double point[4], shapes[NODES];
        const double weight = is_sampled ? 1.0 / FS_GAUSS_POINTS : fs_volume_rule(q, point);
        if (is_sampled)
            memcpy(point, FS_GAUSS_COORDINATES[q], sizeof point);
        const double volume =
            weight * fmax(fs_element_map_at(model->mesh, element, point).volume, 0);
        fs_shape_values(NODES, point, shapes);
        for (int a = 0; a < NODES; a++)
            for (int b = 0; b <= a; b++)
                sums[triangle_entry(a, b)] += volume * shapes[a] * shapes[b];
    }
    for (size_t k = 0; k < TRIANGLE; k++)
        triangle[k * FS_BATCH] += density * sums[k];
}

fs_status fs_mass_create(fs_pool *pool, const fs_element_layout *layout, const fs_selection *part,
                         fs_mass *mass, fs_error *error)
{
    mass->model = layout->model;
    const fs_mesh *mesh = layout->model->mesh;
    static fs_double_kernel *const KERNELS[2][2] = {{exact_linear, exact_quadratic},
                                                    {sampled_linear, sampled_quadratic}};
    FS_TRY(fs_element_matrix_create(pool, layout, 1, TRIANGLE,
                                    KERNELS[layout->samples_mass][mesh->nodes_per_element == NODES],
                                    &mass->elements, error));
    fs_mass_add(mass, layout, part, 1, false);
    return FS_OK;
}

void fs_mass_add(fs_mass *mass, const fs_element_layout *layout, const fs_selection *part,
                 double factor, bool is_per_volume)
{
    const fs_model *model = mass->model;
    const fs_mesh *mesh = model->mesh;
    const fs_index count = part ? part->element_count : mesh->element_count;
#pragma omp parallel for schedule(static, FS_ELEMENTS_PER_TURN)
    for (fs_index i = 0; i < count; i++) {
        const fs_index element = part ? part->elements[i] : i;
        double *numbers = fs_element_numbers(&mass->elements, element);
        const double density = is_per_volume ? factor : factor * density_of(model, element);
        if (fs_element_data_count(&mass->elements.pieces, element) == TRIANGLE)
            integrate_element(model, element, density, layout->samples_mass, numbers);
        else
            *numbers += density * fs_corner_volume(mesh, element);
    }
}

void fs_add_point_mass_forces(const fs_model *model, const fs_vector3 gradients[],
                              const fs_vector3 displacements[], fs_vector3 forces[])
{
    for (int i = 0; i < model->point_mass_count; i++) {
        const fs_point_mass *point = &model->point_masses[i];
        const fs_vector3 motion =
            fs_carried_displacement(model, &point->carrier, point->position, displacements);
        fs_carry(model, &point->carrier, point->position,
                 fs_scale(point->mass,
                          gradients ? fs_rows_times(gradients + 3 * (size_t)i, motion) : motion),
                 (fs_vector3){0}, forces);
    }
}

void fs_mass_multiply(const fs_mass *mass, const double *x, double *y)
{
    fs_pieces_multiply(&mass->elements.pieces, x, y);
    fs_add_point_mass_forces(mass->model, NULL, (const fs_vector3 *)x, (fs_vector3 *)y);
}

// In proportion to the diagonal of the element's matrix; the mass goes into x.
static bool lump_element(const void *context, fs_index element, fs_vector3 masses[])
{
    const fs_model *model = context;
    const int count = model->mesh->nodes_per_element;
    const double mass = density_of(model, element) * fabs(fs_corner_volume(model->mesh, element));
    for (int a = 0; a < count; a++)
        masses[a].x = mass * (count == 4 ? 1.0 / 4 : a < 4 ? 1.0 / 36 : 4.0 / 27);
    return true;
}

static void lump_point_mass(const fs_model *model, const fs_point_mass *point, fs_vector3 masses[])
{
    const fs_carrier *carrier = &point->carrier;
    for (fs_index i = 0; i < carrier->share_count; i++)
        masses[carrier->shares[i].node].x += point->mass * carrier->shares[i].weight;
    if (carrier->reference >= 0)
        masses[fs_reference_node(model, carrier->reference)].x += point->mass;
}

fs_status fs_lumped_mass(fs_pool *pool, const fs_model *model, fs_block_matrix *lumped,
                         fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_index count = fs_model_node_count(model);
    fs_vector3 *masses = FS_NEW(&scratch, fs_vector3, count);
    FS_CHECK_MEMORY(&scratch, error);
    FS_TRY(fs_block_matrix_identity(pool, count, 3, lumped, error));
    fs_gather_element_forces(model->mesh, lump_element, model, masses);
    for (int i = 0; i < model->point_mass_count; i++)
        lump_point_mass(model, &model->point_masses[i], masses);
    const double where_massless = 1e-6 * model->mass / count;
#pragma omp parallel for
    for (fs_index node = 0; node < count; node++)
        for (size_t i = 0; i < 3; i++)
            fs_block(lumped, node)[4 * i] = masses[node].x > 0 ? masses[node].x : where_massless;
    return FS_OK;
}
