// Temperatures at nodes, taken to the Gauss points. A thermal strain that varies in a way that the
// element's own strain cannot would leave stress in a free body, so some types smooth it.
#include "mesh/label.h"
#include "solver/loads/kinds.h"

#include <string.h>

enum { SMALLEST_THREADED = 4096 };

// For each Gauss point, the weight of each node.
typedef double point_weights[FS_MAX_RULE_POINTS][FS_MAX_NODES_PER_ELEMENT];

typedef struct {
    point_weights plain, linear; // the latter between the corners
} type_weights;

typedef struct {
    type_weights *types[FS_SOLID_TYPE_COUNT];
    bool *is_linear; // for each element, or NULL
} interpolation;

void fs_spread_temperatures(const fs_mesh *mesh, const fs_temperature_field *field, double values[])
{
#pragma omp parallel for
    for (fs_index node = 0; node < mesh->node_count; node++)
        values[node] = field->elsewhere;
    for (size_t i = 0; i < field->count; i++) {
        const fs_index node = fs_id_map_find(&mesh->node_map, field->items[i].node);
        if (node >= 0)
            values[node] = field->items[i].value;
    }
}

// A linear element without incompatible modes takes the mean; a wedge that over each cross-section.
static void weigh_mean(const fs_element_type *type, const fs_quadrature_point *at, double weights[])
{
    double sum = 0;
    for (int q = 0; q < type->gauss.count; q++) {
        const fs_quadrature_point *other = &type->gauss.points[q];
        if (type->linear == FS_WEDGE6 && other->coordinates.z != at->coordinates.z)
            continue;
        sum += other->weight;
        for (int a = 0; a < type->node_count; a++)
            weights[a] += other->weight * other->basis.values[a];
    }
    for (int a = 0; a < type->node_count; a++)
        weights[a] /= sum;
}

// A 20-node hexahedron takes the trilinear field through its 2 x 2 x 2 points, as in CalculiX.
static void weigh_trilinear(const fs_quadrature_point *at, double weights[])
{
    const fs_element_type *reduced = fs_type(FS_HEX20_REDUCED);
    for (int corner = 0; corner < reduced->corner_count; corner++)
        for (int q = 0; q < reduced->gauss.count; q++)
            for (int a = 0; a < reduced->node_count; a++)
                weights[a] += at->point[corner] * reduced->extrapolation[corner][q] *
                              reduced->gauss.points[q].basis.values[a];
}

static void weigh_type(const fs_element_type *type, type_weights *weights)
{
    for (int q = 0; q < type->gauss.count; q++) {
        const fs_quadrature_point *at = &type->gauss.points[q];
        if (!fs_is_quadratic(type) && type->id != FS_HEX8_INCOMPATIBLE)
            weigh_mean(type, at, weights->plain[q]);
        else if (type->id == FS_HEX20)
            weigh_trilinear(at, weights->plain[q]);
        else
            memcpy(weights->plain[q], at->basis.values, sizeof at->basis.values);
        memcpy(weights->linear[q], at->point, sizeof at->point);
    }
}

static fs_status find_interpolation(fs_pool *pool, const fs_mesh *mesh,
                                    const fs_temperature_field *field, interpolation *found,
                                    fs_error *error)
{
    *found = (interpolation){
        .is_linear = field->linear_count > 0 ? FS_NEW(pool, bool, mesh->element_count) : NULL};
    type_weights *weights = FS_NEW(pool, type_weights, mesh->block_count);
    FS_CHECK_MEMORY(pool, error);
    for (int b = 0; b < mesh->block_count; b++) {
        found->types[mesh->blocks[b].type->id] = &weights[b];
        weigh_type(mesh->blocks[b].type, &weights[b]);
    }
    for (size_t i = 0; i < field->linear_count; i++) {
        const fs_index element = fs_id_map_find(&mesh->element_map, field->linear[i]);
        if (element >= 0)
            found->is_linear[element] = true;
    }
    return FS_OK;
}

// Differences from the first node keep a uniform temperature exact.
static void add_to_element(const interpolation *used, const double temperatures[], double reference,
                           fs_index element, fs_model *model)
{
    const fs_mesh *mesh = model->mesh;
    const fs_element_type *type = fs_element_type_of(mesh, element);
    const fs_index *nodes = fs_element_nodes(mesh, element);
    const bool is_linear = used->is_linear && used->is_linear[element];
    double *rises =
        model->load_case.temperature_rises + fs_most_gauss_points(mesh) * (size_t)element;
    for (int q = 0; q < type->gauss.count; q++) {
        const double *weights =
            is_linear ? used->types[type->id]->linear[q] : used->types[type->id]->plain[q];
        rises[q] += temperatures[nodes[0]] - reference;
        for (int a = 1; a < type->node_count; a++)
            rises[q] += weights[a] * (temperatures[nodes[a]] - temperatures[nodes[0]]);
    }
}

fs_status fs_add_nodal_rises(const double temperatures[], const fs_temperature_field *field,
                             const fs_selection *selection, fs_model *model, fs_error *error)
{
    FS_SCRATCH(scratch);
    interpolation used;
    FS_TRY(find_interpolation(&scratch, model->mesh, field, &used, error));
#pragma omp parallel for if (selection->element_count > SMALLEST_THREADED)
    for (fs_index i = 0; i < selection->element_count; i++)
        add_to_element(&used, temperatures, 0, selection->elements ? selection->elements[i] : i,
                       model);
    return FS_OK;
}

static bool expands(const fs_material_entry *material)
{
    return material->has_expansion && (material->orthotropy || material->expansion != 0);
}

fs_status fs_apply_nodal_temperatures(const fs_description *description, const fs_load_entry *load,
                                      fs_model *model, fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_mesh *mesh = model->mesh;
    double *actual = FS_NEW(&scratch, double, mesh->node_count),
           *rises = FS_NEW(&scratch, double, mesh->node_count);
    FS_CHECK_MEMORY(&scratch, error);
    FS_TRY(fs_begin_temperature_rises(model, error));
    fs_spread_temperatures(mesh, &load->temperatures, actual);
    if (load->stress_free)
        fs_spread_temperatures(mesh, load->stress_free, rises);
    for (fs_index node = 0; node < mesh->node_count; node++)
        rises[node] = actual[node] - rises[node];

    interpolation used;
    FS_TRY(find_interpolation(&scratch, mesh, &load->temperatures, &used, error));
    fs_index lacking = mesh->node_count;
#pragma omp parallel for reduction(min : lacking)
    for (fs_index element = 0; element < mesh->element_count; element++) {
        const fs_material_entry *material =
            &description->materials[model->element_materials[element]];
        if (!expands(material))
            continue;
        const fs_index *nodes = fs_element_nodes(mesh, element);
        for (int a = 0; a < fs_element_type_of(mesh, element)->node_count; a++)
            lacking = isnan(rises[nodes[a]]) ? FS_MIN(lacking, nodes[a]) : lacking;
        add_to_element(&used, rises, load->stress_free ? 0 : material->reference_temperature,
                       element, model);
    }
    if (lacking == mesh->node_count)
        return FS_OK;
    return FS_REJECT(error, load->entry.where,
                     "%s has no %stemperature, and its material expands\nGive every node one.",
                     fs_node_label(mesh, lacking).text, isnan(actual[lacking]) ? "" : "initial ");
}
