#include "solver/constraints/prescriptions.h"

#include "solver/model/constrained_node.h"
#include "solver/model/mirrors.h"
#include "solver/model/references.h"

// Directions are the same if the sine between them is below this; values, if they differ by less
// than this share of their size.
static const double SAME_DIRECTION = 1e-6, SAME_VALUE = 1e-9;

// The angle by which the axes of a guessed mirror may be off.
static const double GUESSED_AXIS = 1e-3;

// One step of Gram-Schmidt: what the constrained directions leave of d.u = value becomes a new one.
// Returns the support that has already settled d.u at another value, or -1.
static int prescribe_direction(fs_prescribed_node *node, fs_prescription given, int support,
                               double *settled)
{
    fs_constrained_node *constrained = &node->constrained;
    double size = fabs(given.value), moved = size, largest_cosine = 0;
    int rival = -1;
    *settled = 0;
    for (int k = 0; k < constrained->count; k++) {
        const double cosine = fs_dot(given.direction, constrained->directions[k]);
        *settled += cosine * constrained->values[k];
        size += fabs(cosine * constrained->values[k]);
        moved += fabs(constrained->values[k]);
        if (fabs(cosine) > largest_cosine) {
            largest_cosine = fabs(cosine);
            rival = constrained->supports[k];
        }
    }
    node->doubt = FS_MAX(node->doubt, given.doubt);
    const fs_vector3 remainder = fs_free_part(constrained, given.direction);
    const double sine = fs_length(remainder);
    if (sine < FS_MAX(SAME_DIRECTION, node->doubt))
        return fabs(given.value - *settled) > SAME_VALUE * size + node->doubt * moved ? rival : -1;
    fs_constrain(constrained, fs_scale(1 / sine, remainder), (given.value - *settled) / sine,
                 support);
    return -1;
}

// The node has gained a direction, and its curved supports' dual normals must be square to that
// one's.
static fs_status update_curved_supports(fs_prescriptions *prescribed, fs_prescribed_node *node,
                                        fs_prescription given, fs_error *error)
{
    const int last = node->constrained.count - 1;
    const fs_vector3 gained = node->constrained.directions[last],
                     dual = fs_scale(1 / fs_dot(gained, given.direction), gained);
    for (int k = 0; k < last; k++)
        if (node->curved_supports[k] > 0) {
            fs_vector3 *earlier =
                &prescribed->curved_supports.items[node->curved_supports[k] - 1].dual_normal;
            *earlier = fs_add_scaled(*earlier, -fs_dot(*earlier, given.direction), dual);
        }
    if (!given.curvature)
        return FS_OK;
    FS_APPEND(prescribed->pool, error, prescribed->curved_supports,
              (fs_curved_support){given.node, *given.curvature, dual, FS_RIGID_SUPPORT,
                                  .normal = given.direction, given.radius});
    node->curved_supports[last] = (fs_index)prescribed->curved_supports.count;
    return FS_OK;
}

static fs_status prescribe(fs_prescriptions *prescribed, int support, fs_prescription given,
                           fs_error *error)
{
    if (prescribed->numbers[given.node] == 0) {
        FS_APPEND(prescribed->pool, error, prescribed->nodes, (fs_prescribed_node){{given.node}});
        prescribed->numbers[given.node] = (fs_index)prescribed->nodes.count;
    }
    double settled;
    fs_prescribed_node *node = &prescribed->nodes.items[prescribed->numbers[given.node] - 1];
    const int earlier_count = node->constrained.count,
              rival = prescribe_direction(node, given, support, &settled);
    if (rival < 0)
        return node->constrained.count > earlier_count
                   ? update_curved_supports(prescribed, node, given, error)
                   : FS_OK;
    const fs_model *model = prescribed->step->model;
    const fs_entry *first = &prescribed->description->supports[rival].entry,
                   *second = &prescribed->description->supports[support].entry;
    const bool turns = fs_is_rotation_node(model, given.node);
    const double unit = fs_node_unit(model, given.node);
    return FS_REJECT(error, second->where,
                     "supports \"%s\" (%s:%ld) and \"%s\" %s %s by different amounts %s "
                     "%s: %.10g and %.10g\n"
                     "Keep their selections apart, or free that direction in one.",
                     first->name, first->where.file, first->where.line, second->name,
                     turns ? "turn" : "move", fs_model_node_label(model, given.node).text,
                     turns ? "about" : "along", fs_position_label(given.direction).text,
                     settled / unit, given.value / unit);
}

fs_status fs_prescribe_at(fs_prescriptions *prescribed, int support, fs_prescription given,
                          fs_error *error)
{
    const fs_model *model = prescribed->step->model;
    const int mirror = fs_guessed_mirror(model, support, given.node, given.direction);
    if (mirror < 0 || !(model->family >> mirror & 1))
        return prescribe(prescribed, support, given, error);
    for (int k = 1; k < 3; k++) { // antisymmetry holds the other two axes
        const fs_vector3 axis = model->symmetry->axes[(mirror + k) % 3];
        FS_TRY(prescribe(prescribed, support, (fs_prescription){given.node, axis, 0, GUESSED_AXIS},
                         error));
    }
    return FS_OK;
}

fs_status fs_list_constrained_nodes(const fs_prescriptions *prescribed, fs_error *error)
{
    fs_step *step = prescribed->step;
    step->constrained_count = 0;
    step->constrained = FS_NEW(&step->pool, fs_constrained_node, prescribed->nodes.count);
    fs_curved_support *curved_supports =
        FS_NEW(&step->pool, fs_curved_support, prescribed->curved_supports.count);
    FS_CHECK_MEMORY(&step->pool, error);
    step->curved_supports = curved_supports;
    step->curved_support_count = (fs_index)prescribed->curved_supports.count;
    for (fs_index i = 0; i < step->curved_support_count; i++)
        curved_supports[i] = prescribed->curved_supports.items[i];
    for (fs_index node = 0, end = fs_model_node_count(step->model); node < end; node++)
        if (prescribed->numbers[node] != 0)
            step->constrained[step->constrained_count++] =
                prescribed->nodes.items[prescribed->numbers[node] - 1].constrained;
    return FS_OK;
}
