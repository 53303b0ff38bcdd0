#include "solver/fem/interpolation.h"

typedef struct {
    const fs_mesh *mesh;
    bool is_linear; // so the weights must reproduce linear fields
    bool is_second_level;
    fs_index mesh_nodes; // on the finer level; those of reference points follow
    fs_coarse_nodes coarse;
    bool *may_extrapolate; // for each mid-edge node
    bool *is_kept;         // for each corner; more than the coarse nodes, which alone are sources
} interpolator;

// With the nodes' own numbers. A corner that no stencil serves is kept from now on.
static void find_stencil(const interpolator *job, fs_index node, fs_stencil *s)
{
    const fs_mesh *mesh = job->mesh;
    if (node >= mesh->corner_count && node < job->mesh_nodes) {
        fs_mid_edge_stencil(mesh, node, job->may_extrapolate[node], s);
        return;
    }
    if (node < mesh->corner_count && !job->is_kept[node]) {
        if (fs_corner_stencil(mesh, &job->coarse, node, job->is_linear, s))
            return;
        job->is_kept[node] = true;
    }
    const bool is_rotation =
        !job->is_second_level && node >= mesh->node_count && (node - mesh->node_count) % 2 == 1;
    s->count = 1 + is_rotation;
    s->corners[0] = node;
    s->weights[0] = 1;
    s->corners[1] = node - 1;
    s->weights[1] = -1;
}

static fs_status choose_sources(fs_pool *pool, const fs_terms *terms, const bool *is_special,
                                interpolator *job, fs_error *error)
{
    const fs_mesh *mesh = job->mesh;
    job->may_extrapolate = FS_NEW(pool, bool, mesh->node_count);
    job->is_kept = FS_NEW(pool, bool, mesh->corner_count);
    FS_CHECK_MEMORY(pool, error);
    bool is_coarsened = job->is_second_level;
    for (const fs_element_block *b = mesh->blocks; b < mesh->blocks + mesh->block_count; b++) {
        is_coarsened |= fs_is_coarsened(b->type);
        const bool extrapolates = job->is_linear && !job->is_second_level;
        for (fs_index e = b->first; e < b->first + b->count && extrapolates; e++)
            for (int a = b->type->corner_count; a < b->type->node_count && mesh->curved[e]; a++) {
                const fs_index node = fs_element_nodes(mesh, e)[a];
                job->may_extrapolate[node] = !is_special[node];
            }
    }
    if (is_coarsened)
        FS_TRY(fs_choose_coarse_nodes(pool, terms, job->is_second_level, &job->coarse, error));
    for (fs_index corner = 0; corner < mesh->corner_count; corner++)
        job->is_kept[corner] = !is_coarsened || job->coarse.is_kept[corner] || is_special[corner];
    return FS_OK;
}

static fs_status number_coarse_nodes(fs_pool *pool, const interpolator *job, fs_interpolation *p,
                                     fs_error *error)
{
    const fs_mesh *mesh = job->mesh;
    const fs_index count = p->weights.pattern.count;
    p->coarse_numbers = FS_NEW(pool, fs_index, count);
    p->nodes = FS_NEW(pool, fs_index, mesh->corner_count + count - job->mesh_nodes);
    FS_CHECK_MEMORY(pool, error);
    for (fs_index node = 0; node < count; node++) {
        const bool is_coarse =
            node < mesh->corner_count ? job->is_kept[node] : node >= job->mesh_nodes;
        p->coarse_numbers[node] = is_coarse ? p->weights.column_count : -1;
        if (is_coarse)
            p->nodes[p->weights.column_count++] = node;
    }
    return FS_OK;
}

static fs_status make_rules(fs_pool *pool, const fs_mesh *mesh, fs_interpolation *p,
                            fs_error *error)
{
    for (const fs_element_block *b = mesh->blocks; b < mesh->blocks + mesh->block_count; b++) {
        const fs_quadrature *linear = &fs_type(b->type->linear)->gauss;
        fs_quadrature_point *points = FS_NEW(pool, fs_quadrature_point, linear->count);
        FS_CHECK_MEMORY(pool, error);
        // Every other point of a cube's is exact to degree 2, and leaves no hourglass mode.
        const bool takes_half = fs_is_coarsened(b->type) && b->type->linear == FS_HEX8_INCOMPATIBLE;
        int count = 0;
        for (int q = 0; q < linear->count; q++) {
            const fs_vector3 at = linear->points[q].coordinates;
            if (takes_half && at.x * at.y * at.z < 0)
                continue;
            points[count] = linear->points[q];
            points[count].weight *= 1 + takes_half;
            b->type->evaluate(b->type, at, &points[count++].basis);
        }
        p->rules[b->type->id] = (fs_quadrature){count, points};
    }
    return FS_OK;
}

static void store_row(const fs_stencil *s, fs_index node, fs_interpolation *p)
{
    for (int a = 0; a < s->count; a++) {
        fs_index position = p->weights.pattern.start[node];
        for (int b = 0; b < s->count; b++)
            position += s->corners[b] < s->corners[a];
        p->weights.pattern.items[position] = p->coarse_numbers[s->corners[a]];
        p->weights.values[position] = s->weights[a];
    }
}

static fs_status interpolate(fs_pool *pool, const fs_terms *terms, bool is_second_level,
                             const bool *is_special, fs_interpolation *p, fs_error *error)
{
    const fs_mesh *mesh = terms->step->model->mesh;
    interpolator job = {mesh, terms->width > 1, is_second_level,
                        is_second_level ? mesh->corner_count : mesh->node_count};
    const fs_index count = job.mesh_nodes + 2 * terms->step->model->reference_count;
    *p = (fs_interpolation){{{count, FS_NEW(pool, fs_index, count + 1)}, 0, 1, 1}};
    FS_TRY(choose_sources(pool, terms, is_special, &job, error));
    p->is_stretched = job.coarse.is_stretched;
    for (int pass = 0; pass < 2; pass++) {
        if (pass == 1) {
            FS_TRY(number_coarse_nodes(pool, &job, p, error));
            FS_TRY(fs_lists_allocate_items(pool, &p->weights.pattern, error));
            FS_TRY(fs_block_matrix_allocate(pool, &p->weights, error));
        }
#pragma omp parallel for schedule(static, 1024)
        for (fs_index node = 0; node < count; node++) {
            fs_stencil s;
            find_stencil(&job, node, &s);
            if (pass == 0)
                p->weights.pattern.start[node + 1] = s.count;
            else
                store_row(&s, node, p);
        }
    }
    return FS_OK;
}

fs_status fs_interpolation_create(fs_pool *pool, const fs_terms *terms, const bool *is_special,
                                  fs_interpolation *p, fs_error *error)
{
    FS_TRY(interpolate(pool, terms, false, is_special, p, error));
    return make_rules(pool, terms->step->model->mesh, p, error);
}

fs_status fs_second_interpolation_create(fs_pool *pool, const fs_terms *terms,
                                         const bool *is_special, fs_interpolation *p,
                                         fs_error *error)
{
    return interpolate(pool, terms, true, is_special, p, error);
}
