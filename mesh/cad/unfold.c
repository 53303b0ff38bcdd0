#include "mesh/cad/unfold.h"

#include "mesh/label.h"
#include "mesh/measure.h"
#include "mesh/quality.h"
#include "mesh/select/marks.h"

// A node keeps this share of its bulge each time. Moving it may fold a neighbour in turn.
static const double KEPT_BULGE = 0.7;
enum { MOST_ROUNDS = 40 };

// An arc of length h that turns through a small angle bulges by that angle times h / 8.
fs_folds fs_measure_folds(const fs_mesh *mesh)
{
    fs_folds folds = {0};
    for (fs_index element = 0; element < mesh->element_count; element++) {
        if (fs_element_is_valid(mesh, element))
            continue;
        const fs_index *nodes = fs_element_nodes(mesh, element);
        double turn = 0, length = 0;
        const fs_element_type *type = fs_element_type_of(mesh, element);
        for (int edge = 0; edge < type->edge_count; edge++) {
            const fs_index a = nodes[type->edges[edge][0]], b = nodes[type->edges[edge][1]];
            const double chord = fs_length(fs_subtract(mesh->positions[a], mesh->positions[b])),
                         angle = 8 *
                                 fs_length(
                                     fs_edge_bulge(mesh, a, b, nodes[type->corner_count + edge])) /
                                 chord;
            length = angle > turn ? chord : length;
            turn = fmax(turn, angle);
        }
        folds.count++;
        folds.turn += (turn - folds.turn) / folds.count;
        folds.length += (length - folds.length) / folds.count;
    }
    return folds;
}

static void flatten_edges(fs_mesh *mesh, fs_index element)
{
    const fs_index *nodes = fs_element_nodes(mesh, element);
    const fs_element_type *type = fs_element_type_of(mesh, element);
    for (int edge = 0; edge < type->edge_count; edge++) {
        const fs_index middle = nodes[type->corner_count + edge];
        const fs_vector3 bulge =
            fs_edge_bulge(mesh, nodes[type->edges[edge][0]], nodes[type->edges[edge][1]], middle);
        mesh->positions[middle] = fs_add_scaled(mesh->positions[middle], KEPT_BULGE - 1, bulge);
    }
}

fs_status fs_unfold_elements(fs_mesh *mesh, fs_warnings *warnings, fs_error *error)
{
    FS_SCRATCH(scratch);
    bool *is_folded = FS_NEW(&scratch, bool, mesh->element_count);
    FS_CHECK_MEMORY(&scratch, error);
    for (int round = 0; round < MOST_ROUNDS; round++) {
#pragma omp parallel for
        for (fs_index element = 0; element < mesh->element_count; element++)
            is_folded[element] = !fs_element_is_valid(mesh, element);
        fs_index *folded, count;
        FS_TRY(fs_list_flags(&scratch, is_folded, mesh->element_count, &folded, &count, error));
        if (count == 0)
            break;
        if (round == 0)
            fs_warn(warnings, fs_mesh_location(mesh),
                    "curving folded %s, such as %s; their edges are drawn straighter\n"
                    "If the stress there matters, use a smaller mesh_size.",
                    fs_count_label(count, "element").text, fs_element_label(mesh, folded[0]).text);
        for (fs_index k = 0; k < count; k++)
            flatten_edges(mesh, folded[k]);
    }
    return FS_OK;
}
