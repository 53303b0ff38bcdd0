// Probes are found in the mesh, or on its surface if they lie just outside.
#include "mesh/label.h"
#include "mesh/tetrahedron.h"
#include "solver/model/steps.h"

// A chord across 60 degrees of a curved surface lies 0.13 of its length below it. The second
// bound, a share of the part's diagonal, keeps a very coarse mesh from reaching far.
static const double REACH_IN_EDGES = 0.15, REACH_IN_DIAGONALS = 0.03;

// A probe this share of the diagonal away is on the surface, as for places.
static const double ON_SURFACE = 1e-6;

static double longest_edge(const fs_mesh *mesh, fs_index element)
{
    const fs_index *nodes = fs_element_nodes(mesh, element);
    double longest = 0;
    for (int edge = 0; edge < 6; edge++) {
        const int *ends = FS_EDGE_CORNERS[edge];
        longest = fmax(longest, fs_length(fs_subtract(mesh->positions[nodes[ends[0]]],
                                                      mesh->positions[nodes[ends[1]]])));
    }
    return longest;
}

static fs_status place(const fs_probe_entry *entry, const fs_mesh *mesh, fs_probe *probe,
                       fs_warnings *warnings, fs_error *error)
{
    const fs_vector3 at = entry->position, lower = mesh->lower, upper = mesh->upper;
    const fs_mesh_point found = fs_mesh_locate(mesh, at);
    *probe = (fs_probe){.name = entry->name, .position = at, .found = found};

    const double diagonal = fs_length(fs_subtract(upper, lower));
    if (found.distance <= ON_SURFACE * diagonal)
        return FS_OK;
    if (found.distance >
        fmin(REACH_IN_EDGES * longest_edge(mesh, found.element), REACH_IN_DIAGONALS * diagonal))
        return FS_REJECT(error, entry->where,
                         "probe \"%s\" at %s is %.3g outside the part\n"
                         "Move it into the part, which reaches from %s to %s.",
                         entry->name, fs_position_label(at).text, found.distance,
                         fs_position_label(lower).text, fs_position_label(upper).text);
    fs_warn(warnings, entry->where,
            "probe \"%s\" is %.3g outside the mesh and snaps to the nearest point of its surface",
            entry->name, found.distance);
    return FS_OK;
}

fs_status fs_place_probes(const fs_description *description, fs_model *model, fs_warnings *warnings,
                          fs_error *error)
{
    model->probe_count = description->probe_count;
    model->probes = FS_NEW(&model->pool, fs_probe, model->probe_count);
    FS_CHECK_MEMORY(&model->pool, error);
    for (int i = 0; i < model->probe_count; i++)
        FS_TRY(place(&description->probes[i], model->mesh, &model->probes[i], warnings, error));
    return FS_OK;
}
