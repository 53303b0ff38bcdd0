// Each kind of support becomes prescribed directions at nodes, or springs.
#include "mesh/measure.h"
#include "mesh/round_surface.h"
#include "mesh/topology.h"
#include "solver/constraints/cut_couplings.h"
#include "solver/constraints/discrete.h"
#include "solver/constraints/elimination.h"
#include "solver/constraints/prescriptions.h"
#include "solver/constraints/springs.h"
#include "solver/constraints/support_normals.h"
#include "solver/constraints/symmetry.h"
#include "solver/model/building.h"
#include "solver/model/references.h"

// A direction runs along a face if the sine between it and the normal is above this.
static const double ALONG_FACE = 1e-3;

// The angles by which rounded coordinates, and at most a coarse mesh, may tilt a direction.
static const double LEAST_DOUBT = 1e-3, GREATEST_DOUBT = 0.25;

// As a share of the radius, how far the corners may lie from a fitted cylinder.
static const double GREATEST_MISFIT = 0.01;

typedef struct {
    fs_prescriptions prescribed;
    fs_normal_finder finder;
    fs_spring_list springs;
    fs_warnings *warnings;
    int *faced_by; // for each node of the mesh: 1 + the last support that has a face there
    int index;
    const fs_support_entry *support;
} support_job;

static bool is_elastic(const fs_support_entry *support)
{
    return support->kind == FS_SUPPORT_SPRING || support->kind == FS_SUPPORT_FOUNDATION;
}

// Whether the support holds the face rigidly in a direction along it.
static bool clamps(const fs_support_entry *support, const fs_mesh *mesh, fs_face face)
{
    if (is_elastic(support))
        return false;
    if (support->count > 1)
        return true;
    if (support->kind == FS_SUPPORT_CYLINDRICAL)
        return support->directions[0].x == 0;
    const fs_vector3 normal = fs_face_normal(mesh, face, fs_face_centre(mesh, face));
    return fs_length(fs_cross(support->directions[0], normal)) > ALONG_FACE * fs_length(normal);
}

// Stress stays bounded on a sliding face, and where the whole part is constrained, as in plane
// strain.
static void mark_singularities(support_job *job, const fs_support_entry *support,
                               const fs_selection *selection)
{
    fs_step *step = job->prescribed.step;
    const fs_mesh *mesh = step->model->mesh;
    if (selection->node_count == mesh->node_count || (is_elastic(support) && selection->face_count))
        return;

    bool has_clamp = false;
    for (fs_index i = 0, nodes[FS_MAX_FACE_NODES]; i < selection->face_count; i++) {
        const bool is_clamped = clamps(support, mesh, selection->faces[i]);
        has_clamp |= is_clamped;
        for (int a = 0, count = fs_face_nodes(mesh, selection->faces[i], nodes); a < count; a++) {
            job->faced_by[nodes[a]] = 1 + job->index;
            if (is_clamped)
                fs_mark_singularity(step->singularities, nodes[a], FS_AT_CLAMP);
        }
    }
    for (fs_index i = 0; i < selection->node_count; i++)
        if (job->faced_by[selection->nodes[i]] != 1 + job->index)
            fs_mark_singularity(step->singularities, selection->nodes[i],
                                has_clamp ? FS_AT_CLAMP : FS_AT_POINT_SUPPORT);
}

static fs_status fix_node(support_job *job, fs_index node, fs_error *error)
{
    const fs_support_entry *support = job->support;
    for (int k = 0; k < support->count; k++)
        FS_TRY(fs_prescribe_at(&job->prescribed, job->index,
                               (fs_prescription){node, support->directions[k], support->values[k]},
                               error));
    return FS_OK;
}

// Symmetry holds the nodes along the mirror's normal, and antisymmetry along the other two axes.
static fs_status fix_on_mirror(support_job *job, int mirror, const fs_index nodes[], int count,
                               fs_error *error)
{
    const fs_model *model = job->prescribed.step->model;
    const bool is_antisymmetric = model->family >> mirror & 1;
    for (int k = 0; k < 3; k++)
        for (int a = 0; a < count && (k != mirror) == is_antisymmetric; a++)
            FS_TRY(fs_prescribe_at(
                &job->prescribed, job->index,
                (fs_prescription){nodes[a], model->symmetry->axes[k], 0, LEAST_DOUBT}, error));
    return FS_OK;
}

static fs_status fix_normals(support_job *job, const fs_selection *selection,
                             const fs_face_normals normals[], fs_error *error)
{
    const fs_model *model = job->prescribed.step->model;
    const fs_mesh *mesh = model->mesh;
    const fs_support_entry *support = job->support;
    for (fs_index i = 0, nodes[FS_MAX_FACE_NODES]; i < selection->face_count; i++) {
        const int count = fs_face_nodes(mesh, selection->faces[i], nodes);
        if (support->kind == FS_SUPPORT_SYMMETRY && !normals[i].is_flat)
            return FS_REJECT(
                error, support->entry.where,
                "support \"%s\" is a plane of symmetry, but the surface with %s is not "
                "flat\nSelect only the cut, or use kind = \"sliding\".",
                support->entry.name, fs_node_label(mesh, nodes[0]).text);
        const int mirror =
            support->kind == FS_SUPPORT_SYMMETRY
                ? fs_mirror_of_face(model, mesh->positions[nodes[0]], normals[i].at_nodes[0])
                : -1;
        if (mirror >= 0) {
            FS_TRY(fix_on_mirror(job, mirror, nodes, count, error));
            continue;
        }
        const double doubt = fmin(LEAST_DOUBT + 3 * normals[i].doubt, GREATEST_DOUBT);
        for (int a = 0; a < count; a++)
            FS_TRY(fs_prescribe_at(
                &job->prescribed, job->index,
                (fs_prescription){nodes[a], normals[i].at_nodes[a], support->values[0], doubt,
                                  normals[i].is_flat ? NULL : &normals[i].curvatures[a]},
                error));
    }
    return FS_OK;
}

// On the axis every direction across it is both radial and tangential.
static fs_status fix_on_axis(support_job *job, fs_index node, fs_vector3 axis, double value,
                             fs_error *error)
{
    const fs_entry *entry = &job->support->entry;
    if (value != 0)
        return FS_REJECT(error, entry->where,
                         "support \"%s\" moves %s across its axis, but that node lies on the axis\n"
                         "Select only nodes off the axis.",
                         entry->name, fs_node_label(job->prescribed.step->model->mesh, node).text);
    for (int k = 0; k < 3; k++) {
        const fs_vector3 across = fs_cross(axis, fs_axis(k));
        if (fs_length(across) > 0.5)
            FS_TRY(fs_prescribe_at(&job->prescribed, job->index,
                                   (fs_prescription){node, fs_unit(across), 0, LEAST_DOUBT},
                                   error));
    }
    return FS_OK;
}

static fs_status fix_cylindrically(support_job *job, const fs_selection *selection, fs_error *error)
{
    const fs_mesh *mesh = job->prescribed.step->model->mesh;
    const fs_support_entry *support = job->support;
    fs_round_surface cylinder = {support->on_axis, support->axis};
    if (fs_length(support->axis) == 0 && selection->face_count > 0)
        cylinder = fs_fit_cylinder(mesh, selection->faces, selection->face_count);
    if (fs_length(cylinder.axis) == 0 ||
        !(cylinder.misfit / cylinder.radius <= GREATEST_MISFIT || cylinder.misfit == 0))
        return FS_REJECT(
            error, support->entry.where,
            "the selection of support \"%s\" is not one cylinder\nSelect only the wall "
            "of a bore or a shaft, or give the `axis` and a point `at` on it.",
            support->entry.name);
    const double on_axis = 1e-6 * fs_length(fs_subtract(mesh->upper, mesh->lower));
    for (fs_index i = 0; i < selection->node_count; i++) {
        const fs_index node = selection->nodes[i];
        const fs_vector3 radius = fs_radius_to(&cylinder, mesh->positions[node]);
        for (int k = 0; k < support->count; k++) {
            const fs_vector3 local = support->directions[k];
            if (local.z == 0 && fs_length(radius) <= on_axis) {
                FS_TRY(fix_on_axis(job, node, cylinder.axis, support->values[k], error));
                continue;
            }
            const fs_vector3 direction = local.z != 0   ? cylinder.axis
                                         : local.x != 0 ? radius
                                                        : fs_cross(cylinder.axis, radius);
            const bool turns = local.y != 0 && support->values[k] != 0;
            const fs_curvature curvature =
                fs_round_curvature(fs_unit(radius), cylinder.axis, !turns / fs_length(radius));
            FS_TRY(fs_prescribe_at(&job->prescribed, job->index,
                                   (fs_prescription){node, fs_unit(direction), support->values[k],
                                                     LEAST_DOUBT,
                                                     local.x != 0 || turns ? &curvature : NULL,
                                                     fs_scale(turns, radius)},
                                   error));
        }
    }
    return FS_OK;
}

static fs_status support_listed(support_job *job, fs_error *error)
{
    FS_SCRATCH(scratch);
    fs_step *step = job->prescribed.step;
    const fs_model *model = step->model;
    fs_support_entry first_node = *job->support; // its directions stand for those of all
    const fs_nodal_values listed = job->support->listed;
    for (const fs_nodal_value *given = listed.items; given < listed.items + listed.count; given++) {
        const fs_index node = fs_find_deck_node(model, given->node, given->is_rotation);
        if (node < 0)
            continue;
        if (given->node == listed.items->node && !given->is_rotation && first_node.count < 3)
            first_node.directions[first_node.count++] = given->direction;
        const fs_curvature curvature =
            fs_round_curvature(given->direction, given->straight, given->curvature);
        FS_TRY(fs_prescribe_at(
            &job->prescribed, job->index,
            (fs_prescription){node, given->direction, given->value * fs_node_unit(model, node),
                              .curvature = given->curvature != 0 ? &curvature : NULL},
            error));
    }
    fs_selection selection;
    FS_TRY(fs_select_valued_nodes(&scratch, model, step->selections, "support",
                                  &job->support->entry, listed, &selection, job->warnings, error));
    mark_singularities(job, &first_node, &selection);
    return FS_OK;
}

// They count as one more support.
static fs_status support_by_listed_springs(support_job *job, const fs_discrete_parts *parts,
                                           fs_error *error)
{
    fs_step *step = job->prescribed.step;
    step->support_names[step->support_count++] = "springs";
    return fs_add_listed_springs(job->prescribed.pool, parts, step->model, job->index,
                                 &job->springs, error);
}

static fs_status support_reference(support_job *job, int reference, fs_error *error)
{
    const fs_model *model = job->prescribed.step->model;
    const fs_support_entry *support = job->support;
    const fs_reference_point *point = &model->references[reference];
    if (support->kind != FS_SUPPORT_FIXED && support->kind != FS_SUPPORT_SPRING)
        return FS_REJECT(error, support->entry.where,
                         "support \"%s\" is of a kind that needs a surface, but \"%s\" is a "
                         "reference point\nUse `fix` and `fix_rotation`, or kind = \"spring\".",
                         support->entry.name, point->name);
    if (support->kind == FS_SUPPORT_SPRING)
        return fs_add_reference_springs(job->prescribed.pool, model, support, job->index, reference,
                                        &job->springs, error);
    const fs_index node = fs_reference_node(model, reference);
    for (int axis = 0; axis < 3; axis++)
        if (support->fixes_rotation[axis])
            FS_TRY(fs_prescribe_at(
                &job->prescribed, job->index,
                (fs_prescription){node + 1, fs_axis(axis),
                                  point->length * fs_component(support->turn, axis)},
                error));
    return fix_node(job, node, error);
}

// `normals` are those of a foundation, which has a spring for each face.
static fs_status support_by_springs(support_job *job, const fs_selection *selection,
                                    const fs_face_normals normals[], fs_error *error)
{
    const fs_index first = (fs_index)job->springs.count;
    FS_TRY(fs_add_springs(job->prescribed.pool, job->prescribed.step->model->mesh, job->support,
                          job->index, selection, normals, &job->springs, error));
    for (fs_index i = 0; normals && i < selection->face_count; i++) {
        const fs_spring *bed = &job->springs.items[first + i];
        for (int a = 0; !normals[i].is_flat && a < bed->node_count; a++)
            FS_APPEND(job->prescribed.pool, error, job->prescribed.curved_supports,
                      (fs_curved_support){bed->nodes[a], normals[i].curvatures[a],
                                          .spring = first + i, a});
    }
    return FS_OK;
}

static fs_status support_selection(support_job *job, fs_error *error)
{
    FS_SCRATCH(scratch);
    fs_step *step = job->prescribed.step;
    const fs_support_entry *support = job->support;
    const bool slides = support->kind == FS_SUPPORT_SLIDING || support->kind == FS_SUPPORT_SYMMETRY;
    fs_selection selection;
    fs_face_normals *normals = NULL;
    FS_TRY(fs_select_entry(&scratch, step->model, step->selections, "support", &support->entry,
                           FS_SELECT_NODES_EDGES_FACES, &selection, job->warnings, error));
    if (support->names_rotation)
        return FS_REJECT(error, support->entry.where,
                         "support \"%s\" restrains a rotation, but nodes of the mesh have none\n"
                         "Join them to a reference point in `couplings`, and support that.",
                         support->entry.name);
    if (support->kind == FS_SUPPORT_COMPRESSION) // it is one of the step's contacts
        return FS_OK;
    if (slides || support->kind == FS_SUPPORT_FOUNDATION)
        FS_TRY(fs_find_support_normals(&scratch, &job->finder, support, &selection, &normals,
                                       job->warnings, error));
    if (slides)
        return fix_normals(job, &selection, normals, error);
    mark_singularities(job, support, &selection);
    if (is_elastic(support))
        return support_by_springs(job, &selection, normals, error);
    if (support->kind == FS_SUPPORT_CYLINDRICAL)
        return fix_cylindrically(job, &selection, error);
    for (fs_index i = 0; i < selection.node_count; i++)
        FS_TRY(fix_node(job, selection.nodes[i], error));
    return FS_OK;
}

static fs_status apply_support(support_job *job, int index, fs_error *error)
{
    fs_step *step = job->prescribed.step;
    job->index = index;
    job->support = &job->prescribed.description->supports[index];
    step->support_names[index] = job->support->entry.name;
    const int reference = fs_named_reference(step->model, &job->support->entry);
    return job->support->kind == FS_SUPPORT_LISTED ? support_listed(job, error)
           : reference >= 0                        ? support_reference(job, reference, error)
                                                   : support_selection(job, error);
}

// The normal of a curved support lies in a mirror only within its error. It is seen to repeat the
// two directions that antisymmetry holds only if both are there before it.
static bool goes_first(const fs_model *model, const fs_description *description, int support)
{
    return model->family != 0 && (description->supports[support].kind == FS_SUPPORT_SYMMETRY ||
                                  fs_is_mirror_support(model, support));
}

fs_status fs_apply_supports(const fs_description *description, fs_step *step, fs_warnings *warnings,
                            fs_error *error)
{
    const fs_model *model = step->model;
    FS_SCRATCH(scratch);

    step->support_count = description->support_count;
    step->support_names = FS_NEW(&step->pool, const char *, step->support_count + 1);
    support_job job = {
        {&scratch, description, step, FS_NEW(&scratch, fs_index, fs_model_node_count(model))},
        {&scratch, description, model},
        .warnings = warnings,
        .faced_by = FS_NEW(&scratch, int, model->mesh->node_count)};
    FS_CHECK_MEMORY(&step->pool, error);
    FS_CHECK_MEMORY(&scratch, error);

    for (int pass = 0; pass < 2; pass++)
        for (int i = 0; i < description->support_count; i++)
            if (goes_first(model, description, i) == (pass == 0))
                FS_TRY(apply_support(&job, i, error));
    FS_TRY(fs_fix_cut_couplings(&job.prescribed, error));
    job.index = description->support_count;
    if (description->discrete.spring_count > 0)
        FS_TRY(support_by_listed_springs(&job, &description->discrete, error));
    FS_TRY(fs_fix_unused_directions(&job.prescribed, &job.springs, error));
    FS_TRY(fs_list_constrained_nodes(&job.prescribed, error));
    FS_TRY(fs_assemble_springs(&job.springs, step, error));
    return fs_eliminate_relations(description, step, error);
}
