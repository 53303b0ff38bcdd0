#include "io/refined_deck/requests.h"

#include "io/refined_deck/fields.h"
#include "io/refined_deck/id_lists.h"
#include "mesh/read/growing.h"

#include <stdlib.h>

// Of anything that starts with an id.
static int compare_ids(const void *first, const void *second)
{
    const int64_t a = *(const int64_t *)first, b = *(const int64_t *)second;
    return (a > b) - (a < b);
}

static fs_status carry_request(const fs_lineage *lineage, fs_output_request *request)
{
    FS_TRY(request->card == FS_ELEMENT_PRINT
               ? fs_carry_elements(lineage, &request->id_count, &request->ids, NULL)
               : fs_carry_nodes(lineage, &request->id_count, &request->ids));
    if (request->id_count > 0)
        qsort((int64_t *)request->ids, request->id_count, sizeof *request->ids, compare_ids);
    return fs_carry_faces(lineage, &request->face_count, &request->faces, NULL);
}

static fs_status carry_node_axes(const fs_lineage *lineage, fs_deck_requests *requests)
{
    FS_SCRATCH(scratch);
    FS_GROWING(fs_node_axes) list = {0};
    bool *has_axes = FS_NEW(&scratch, bool, lineage->first->node_count);
    const fs_vector3 **axes = FS_NEW(&scratch, const fs_vector3 *, lineage->first->node_count);
    FS_CHECK_MEMORY(&scratch, lineage->error);
    for (size_t i = 0; i < requests->node_axes_count; i++) {
        const fs_index node = fs_given_node(lineage, requests->node_axes[i].node);
        FS_APPEND(lineage->pool, lineage->error, list, requests->node_axes[i]);
        if (node >= 0) {
            has_axes[node] = true;
            axes[node] = requests->node_axes[i].axes;
        }
    }
    for (fs_index node = 0; node < lineage->fine->node_count; node++) {
        if (!fs_lies_among(lineage, node, has_axes))
            continue;
        const fs_parents parents = fs_parents_of(lineage, node);
        fs_node_axes own = {lineage->fine->node_ids[node]};
        fs_interpolate_axes(&parents, axes, own.axes);
        FS_APPEND(lineage->pool, lineage->error, list, own);
    }
    if (list.items)
        qsort(list.items, list.count, sizeof *list.items, compare_ids);
    requests->node_axes_count = list.count;
    requests->node_axes = list.items;
    return FS_OK;
}

// The copies are numbered anew, after the refined mesh's nodes.
static fs_status carry_split_nodes(const fs_lineage *lineage, fs_deck_requests *requests)
{
    FS_SCRATCH(scratch);
    FS_GROWING(fs_split_node) list = {0};
    const fs_split_node *given = requests->split_nodes;
    for (size_t first = 0, next = 0; first < requests->split_node_count; first = next) {
        FS_GROWING(int64_t) of_bolt = {0};
        for (; next < requests->split_node_count && given[next].bolt == given[first].bolt; next++)
            FS_APPEND(&scratch, lineage->error, of_bolt, given[next].node);
        const int64_t *ids = of_bolt.items;
        FS_TRY(fs_carry_nodes(lineage, &of_bolt.count, &ids));
        for (size_t i = 0; i < of_bolt.count; i++) {
            const fs_split_node split = {ids[i],
                                         lineage->fine->largest_node_id + 1 + (int64_t)list.count,
                                         given[first].bolt, given[first].copy_is_ahead};
            FS_APPEND(lineage->pool, lineage->error, list, split);
        }
    }
    requests->split_node_count = list.count;
    requests->split_nodes = list.items;
    return FS_OK;
}

fs_status fs_carry_requests(const fs_lineage *lineage, int step_count, fs_deck_requests *requests)
{
    if (!requests->steps)
        return FS_OK;
    fs_step_requests *steps = FS_COPY(lineage, requests->steps, step_count);
    FS_CHECK_MEMORY(lineage->pool, lineage->error);
    requests->steps = steps;
    for (fs_step_requests *step = steps; step < steps + step_count; step++) {
        fs_output_request *own = FS_COPY(lineage, step->requests, step->request_count);
        FS_CHECK_MEMORY(lineage->pool, lineage->error);
        step->requests = own;
        for (int i = 0; i < step->request_count; i++)
            FS_TRY(carry_request(lineage, &own[i]));
    }
    FS_TRY(carry_node_axes(lineage, requests));
    return carry_split_nodes(lineage, requests);
}
