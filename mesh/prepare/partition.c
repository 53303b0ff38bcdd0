// Partitions the elements with METIS. METIS is serial, so it sees only a small graph, whose
// vertices are clusters: runs of elements along the curve.
#include "mesh/prepare/steps.h"

#include <metis.h>
#include <string.h>

enum { MOST_PARTS = 64, SMALLEST_PART = 2048, CLUSTERS_PER_PART = 16 };
enum { MOST_CLUSTERS = MOST_PARTS * CLUSTERS_PER_PART };

typedef struct {
    const fs_mesh *mesh;
    const fs_index *order;
    fs_index count, size; // the mean size
    fs_index start[MOST_CLUSTERS + 1];
} clustering;

typedef struct {
    fs_lists links;
    fs_index *weights; // for each link
} cluster_graph;

// Each cut moves by up to half a cluster, to where the curve leaves the largest cell of the octree.
// Clusters are then made of few whole cells, and parts have flat borders.
static void cut_curve(clustering *clusters, const uint64_t *ranks)
{
    const fs_index *order = clusters->order, size = clusters->size;
#pragma omp parallel for
    for (fs_index cluster = 1; cluster < clusters->count; cluster++) {
        const fs_index first = cluster * size - size / 2;
        uint64_t largest = 0;
        fs_index cut = first;
        for (fs_index i = first; i < first + size; i++) {
            const uint64_t change = ranks[order[i]] ^ ranks[order[i - 1]];
            if (change > largest) {
                largest = change;
                cut = i;
            }
        }
        clusters->start[cluster] = cut;
    }
    clusters->start[clusters->count] = clusters->mesh->element_count;
}

static fs_index cluster_at(const clustering *clusters, fs_index place)
{
    const fs_index nearest_cut =
        FS_MIN((place + clusters->size / 2) / clusters->size, clusters->count);
    return place < clusters->start[nearest_cut] ? nearest_cut - 1 : nearest_cut;
}

// A corner belongs to the first cluster that uses it. Counts how often this cluster uses the
// corners of each earlier one, and returns how many of those it meets.
static fs_index count_shared_corners(const clustering *clusters, const fs_index *owners,
                                     fs_index cluster, fs_index *uses)
{
    for (fs_index i = clusters->start[cluster], end = clusters->start[cluster + 1]; i < end; i++)
        for (int a = fs_element_type_of(clusters->mesh, clusters->order[i])->corner_count; a-- > 0;)
            uses[owners[fs_element_nodes(clusters->mesh, clusters->order[i])[a]]]++;
    fs_index met = 0;
    for (fs_index other = 0; other < cluster; other++)
        met += uses[other] > 0;
    return met;
}

static fs_status link_to_earlier_clusters(fs_pool *pool, const clustering *clusters,
                                          cluster_graph *graph, fs_error *error)
{
    const fs_index count = clusters->count;
    fs_index *owners = FS_NEW(pool, fs_index, clusters->mesh->node_count);
    fs_index *uses = FS_NEW(pool, fs_index, count * (count + 1) / 2); // a lower triangle
    fs_lists *links = &graph->links;
    *links = (fs_lists){count, .start = FS_NEW(pool, fs_index, count + 1)};
    FS_CHECK_MEMORY(pool, error);
    fs_find_first_uses(clusters->mesh, clusters->order, owners);
#pragma omp parallel for
    for (fs_index node = 0; node < clusters->mesh->node_count; node++)
        owners[node] = cluster_at(clusters, owners[node]);
#pragma omp parallel for
    for (fs_index cluster = 0; cluster < count; cluster++)
        links->start[cluster + 1] =
            count_shared_corners(clusters, owners, cluster, &uses[cluster * (cluster + 1) / 2]);

    FS_TRY(fs_lists_allocate_items(pool, links, error));
    graph->weights = FS_NEW(pool, fs_index, links->start[count]);
    FS_CHECK_MEMORY(pool, error);
#pragma omp parallel for
    for (fs_index cluster = 0; cluster < count; cluster++) {
        const fs_index *row = &uses[cluster * (cluster + 1) / 2];
        for (fs_index other = 0, at = links->start[cluster]; other < cluster; other++)
            if (row[other] > 0) {
                links->items[at] = other;
                graph->weights[at++] = row[other];
            }
    }
    return FS_OK;
}

static fs_status link_clusters(fs_pool *pool, const clustering *clusters, cluster_graph *graph,
                               fs_error *error)
{
    cluster_graph earlier;
    fs_lists later;
    fs_index *mirrored;
    FS_TRY(link_to_earlier_clusters(pool, clusters, &earlier, error));
    FS_TRY(fs_lists_transpose(pool, &earlier.links, clusters->count, &later, &mirrored, error));
    const fs_index link_count = 2 * later.start[clusters->count];
    *graph = (cluster_graph){{clusters->count, .start = FS_NEW(pool, fs_index, clusters->count + 1),
                              .items = FS_NEW(pool, fs_index, link_count)},
                             FS_NEW(pool, fs_index, link_count)};
    FS_CHECK_MEMORY(pool, error);
    for (fs_index cluster = 0, at = 0; cluster < clusters->count; cluster++) {
        for (fs_index k = earlier.links.start[cluster]; k < earlier.links.start[cluster + 1]; k++) {
            graph->links.items[at] = earlier.links.items[k];
            graph->weights[at++] = earlier.weights[k];
        }
        for (fs_index k = later.start[cluster]; k < later.start[cluster + 1]; k++) {
            graph->links.items[at] = later.items[k];
            graph->weights[at++] = earlier.weights[mirrored[k]];
        }
        graph->links.start[cluster + 1] = at;
    }
    return FS_OK;
}

// METIS may be built with indices of 32 or of 64 bits. NULL if memory runs out.
static idx_t *copy_for_metis(fs_pool *pool, const fs_index *values, fs_index count)
{
    idx_t *copy = FS_NEW(pool, idx_t, count);
    for (fs_index i = 0; copy && i < count; i++)
        copy[i] = values[i];
    return copy;
}

// Recursive bisection numbers the parts so that each half, quarter and so on is compact too.
static fs_status partition(const clustering *clusters, const cluster_graph *graph, idx_t part_count,
                           fs_index *parts, fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_index link_count = graph->links.start[clusters->count];
    idx_t *start = copy_for_metis(&scratch, graph->links.start, clusters->count + 1);
    idx_t *neighbours = copy_for_metis(&scratch, graph->links.items, link_count);
    idx_t *weights = copy_for_metis(&scratch, graph->weights, link_count);
    FS_CHECK_MEMORY(&scratch, error);
    idx_t sizes[MOST_CLUSTERS], found[MOST_CLUSTERS];
    for (fs_index cluster = 0; cluster < clusters->count; cluster++)
        sizes[cluster] = clusters->start[cluster + 1] - clusters->start[cluster];
    idx_t options[METIS_NOPTIONS], count = clusters->count, constraint_count = 1, cut = 0;
    METIS_SetDefaultOptions(options);
    options[METIS_OPTION_SEED] = 1;
    const int status =
        METIS_PartGraphRecursive(&count, &constraint_count, start, neighbours, sizes, NULL, weights,
                                 &part_count, NULL, NULL, options, &cut, found);
    if (status == METIS_ERROR_MEMORY)
        return FS_OUT_OF_MEMORY(error);
    if (status != METIS_OK)
        return FS_FAIL(error, FS_MACHINE_FAILED, "METIS failed to partition the mesh (code %d)",
                       status);
    for (fs_index cluster = 0; cluster < clusters->count; cluster++)
        parts[cluster] = (fs_index)found[cluster];
    return FS_OK;
}

fs_status fs_order_by_parts(fs_pool *pool, const fs_mesh *mesh, const fs_curve_order *curve,
                            fs_index **order, fs_error *error)
{
    *order = curve->order;
    fs_index part_count = MOST_PARTS;
    while (part_count * SMALLEST_PART > mesh->element_count)
        part_count /= 2;
    if (part_count < 2)
        return FS_OK;
    const fs_index size = (mesh->element_count - 1) / (part_count * CLUSTERS_PER_PART) + 1;
    clustering clusters = {mesh, curve->order, mesh->element_count / size, .size = size};
    cut_curve(&clusters, curve->ranks);

    FS_SCRATCH(scratch);
    cluster_graph graph;
    fs_index parts[MOST_CLUSTERS];
    fs_lists part_clusters;
    FS_TRY(link_clusters(&scratch, &clusters, &graph, error));
    FS_TRY(partition(&clusters, &graph, part_count, parts, error));
    FS_TRY(fs_lists_transpose(&scratch, &(fs_lists){clusters.count, .items = parts, .length = 1},
                              part_count, &part_clusters, NULL, error));

    fs_index *next = *order = FS_NEW(pool, fs_index, mesh->element_count);
    FS_CHECK_MEMORY(pool, error);
    for (fs_index k = 0; k < clusters.count; k++) {
        const fs_index start = clusters.start[part_clusters.items[k]];
        const fs_index length = clusters.start[part_clusters.items[k] + 1] - start;
        memcpy(next, clusters.order + start, (size_t)length * sizeof *next);
        next += length;
    }
    return FS_OK;
}
