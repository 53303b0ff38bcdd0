#include "solver/analysis/modes/shapes.h"

#include "base/numeric/host_vector.h"
#include "solver/constraints/symmetry.h"
#include "solver/loads/free_body.h"

// A smaller share of the total mass says nothing about a mode's direction.
static const double NEGLIGIBLE_MASS = 1e-6;

static size_t unknowns_of(const fs_model *model)
{
    return 3 * (size_t)fs_model_node_count(model);
}

fs_status fs_take_modes(fs_pool *pool, const fs_mode_request *request, const fs_eigenpairs *pairs,
                        fs_modes *modes, fs_error *error)
{
    const bool is_preloaded =
        request->preload_count > 0 || (request->own && request->analysis->kind == FS_MODAL);
    if (pairs->is_unstable && !is_preloaded) {
        fs_error_set(error, request->where,
                     "the modes were lost in rounding\nAsk for fewer, or ease very slender or soft "
                     "members.");
        return FS_NO_ANSWER;
    }
    if (pairs->is_unstable) {
        fs_error_set(error, request->where,
                     "the preload buckles the part, so it has no stable state to start from\n"
                     "Lower the preload. With analysis = \"buckling\" you get the factor that the "
                     "part bears.");
        return FS_NO_ANSWER;
    }
    modes->count = pairs->count;
    modes->solve = pairs->solve;
    modes->solve.device = fs_format(pool, "%s", pairs->solve.device);
    modes->items = FS_NEW(pool, fs_mode, pairs->count);
    FS_CHECK_MEMORY(pool, error);
    for (int i = 0; i < pairs->count; i++)
        modes->items[i] = (fs_mode){i + 1, .stiffness = 1, .family = request->step->model->family,
                                    .shape = pairs->vectors[i]};
    return FS_OK;
}

void fs_scale_mode(const fs_model *model, double factor, fs_mode *mode)
{
    fs_combine(unknowns_of(model), &mode->shape->x, factor, &mode->shape->x, 0, &mode->shape->x);
    mode->stiffness *= factor * factor;
    for (int d = 0; d < FS_MODE_DIRECTIONS; d++)
        mode->participation[d] *= factor;
}

static void turn_pairs(size_t size, double cosine, double sine, double *a, double *b)
{
#pragma omp parallel for if (size > FS_MODE_DIRECTIONS)
    for (size_t i = 0; i < size; i++) {
        const double first = a[i];
        a[i] = cosine * first + sine * b[i];
        b[i] = cosine * b[i] - sine * first;
    }
}

// A Givens rotation, after which the second mode has no part in the direction.
static void pass_on_direction(const fs_model *model, int direction, fs_mode *first, fs_mode *second)
{
    const double a = first->participation[direction], b = second->participation[direction];
    if (b == 0)
        return;
    const double cosine = a / hypot(a, b), sine = b / hypot(a, b);
    turn_pairs(unknowns_of(model), cosine, sine, &first->shape->x, &second->shape->x);
    turn_pairs(FS_MODE_DIRECTIONS, cosine, sine, first->participation, second->participation);
}

int fs_first_direction(const fs_modes *modes, const fs_mode *mode)
{
    int d = 0;
    while (d < FS_MODE_DIRECTIONS &&
           pow(mode->participation[d], 2) <= NEGLIGIBLE_MASS * modes->total_mass[d])
        d++;
    return d;
}

static void align(const fs_model *model, const double total_mass[], fs_mode *first, fs_mode *end)
{
    for (int d = 0; d < FS_MODE_DIRECTIONS && first + 1 < end; d++) {
        double mass = 0;
        for (const fs_mode *mode = first; mode < end; mode++)
            mass += mode->participation[d] * mode->participation[d];
        if (mass <= NEGLIGIBLE_MASS * total_mass[d])
            continue;
        for (fs_mode *mode = first + 1; mode < end; mode++)
            pass_on_direction(model, d, first, mode);
        first++;
    }
}

fs_status fs_find_participations(const fs_mass *mass, fs_modes *modes, fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_step *step = mass->step;
    const fs_model *model = step->model;
    const fs_index node_count = fs_model_node_count(model);
    const size_t size = unknowns_of(model);
    fs_vector3 *motion = FS_NEW(&scratch, fs_vector3, node_count);
    double *momentum = FS_NEW(&scratch, double, size);
    FS_CHECK_MEMORY(&scratch, error);
    const double copies = fs_family_count(model);
    for (int i = 0; copies > 1 && i < modes->count; i++)
        fs_scale_mode(model, 1 / sqrt(copies), &modes->items[i]);
    for (int d = 0; d < FS_MODE_DIRECTIONS; d++) {
        const fs_body_motion unit =
            fs_share_of_motion(model, (fs_body_motion){fs_axis(d), fs_axis(d - 3)});
#pragma omp parallel for
        for (fs_index node = 0; node < node_count; node++)
            motion[node] = fs_motion_of_node(model, unit, (fs_vector3){0}, node);
        fs_mass_multiply(mass, &motion->x, momentum);
        modes->total_mass[d] = copies * fs_sum_of_products(size, &motion->x, momentum);
        for (fs_mode *mode = modes->items; mode < modes->items + modes->count; mode++)
            mode->participation[d] = copies * fs_sum_of_products(size, &mode->shape->x, momentum);
    }

    const double same = 1 + FS_MIN(step->solver_tolerance, 1e-6) / 2;
    for (int first = 0, end = 0; first < modes->count; first = end) {
        while (++end < modes->count && modes->items[end].value <= same * modes->items[first].value)
            continue;
        align(model, modes->total_mass, modes->items + first, modes->items + end);
    }
    return FS_OK;
}

// That of the largest component. A symmetric part has several, and then the first one counts.
static double sign_of(const fs_mesh *mesh, const double *shape)
{
    const double large = 0.99 * fs_largest_magnitude(3 * (size_t)mesh->node_count, shape);
    while (fabs(*shape) < large)
        shape++;
    return *shape < 0 ? -1 : 1;
}

static fs_vector3 shape_at(const fs_mesh *mesh, const fs_vector3 shape[], const fs_mesh_point *at)
{
    const fs_element_type *type = fs_element_type_of(mesh, at->element);
    fs_basis basis;
    fs_basis_at(type, at->point, &basis);
    fs_vector3 value = {0};
    for (int a = 0; a < type->node_count; a++)
        value =
            fs_add_scaled(value, basis.values[a], shape[fs_element_nodes(mesh, at->element)[a]]);
    return value;
}

fs_status fs_finish_shapes(fs_pool *pool, const fs_model *model, fs_modes *modes, fs_error *error)
{
    for (fs_mode *mode = modes->items; mode < modes->items + modes->count; mode++) {
        if (sign_of(model->mesh, &mode->shape->x) < 0)
            fs_scale_mode(model, -1, mode);
        mode->probes = FS_NEW(pool, fs_vector3, model->probe_count);
        FS_CHECK_MEMORY(pool, error);
        for (int i = 0; i < model->probe_count; i++)
            mode->probes[i] = shape_at(model->mesh, mode->shape, &model->probes[i].found);
    }
    return FS_OK;
}
