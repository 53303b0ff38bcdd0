// The distributed load is continuous, and linear on each cell. There are two ways to read it from
// nodal loads:
// - As consistent loads, they do the same work as it does on every such displacement. So a uniform
//   or linear load that a preprocessor has integrated is found again exactly.
// - As samples, they are proportional to its values. That is what equal forces on all nodes mean.
//   Read as consistent, they would be several times too high at the rim and the corners.
#include "io/refined_deck/distributed_load.h"

#include "base/disjoint_sets.h"
#include "base/numeric/symmetric.h"

// Each leaves at most 4/5 of the error.
enum { SWEEPS = 160 };

// A consistent load on one corner's L gives that corner as many times its neighbours' force as it
// has faces, and is about five times as rough as those forces. Both factors lie beyond that.
static const double STANDS_OUT = 10, MUCH_ROUGHER = 10;

// A load that is linear to this share of its square needs no other reading.
static const double NEARLY_LINEAR = 1e-4;

// As a share of a matrix's trace: what a plane or a line is given in the directions that it lacks.
static const double LEAST_STIFFNESS = 1e-7;

// By Cramer's rule.
static fs_vector3 solve_stiffened(const fs_vector3 given_rows[3], fs_vector3 right)
{
    const double trace = given_rows[0].x + given_rows[1].y + given_rows[2].z;
    fs_vector3 rows[3], solution = {0};
    for (int k = 0; k < 3; k++)
        rows[k] = fs_add_scaled(fs_scale(1 / trace, given_rows[k]), LEAST_STIFFNESS, fs_axis(k));
    const double determinant = trace * fs_dot(rows[0], fs_cross(rows[1], rows[2]));
    for (int k = 0; k < 3; k++)
        solution = fs_add_scaled(solution, fs_component(right, k) / determinant,
                                 fs_cross(rows[(k + 1) % 3], rows[(k + 2) % 3]));
    return solution;
}

static const fs_loaded_cell *end_of_cells(const fs_load_reading *r)
{
    return r->layer->cells.items + r->layer->cells.count;
}

static bool takes(const fs_load_reading *r, fs_index node)
{
    return r->cover->takers[node] == r->layer;
}

static fs_index patch_at(const fs_load_reading *r, fs_index node)
{
    return r->patch_of[fs_first_place_of(r->lineage->first, node).corners[0]];
}

static fs_status find_patches(fs_pool *pool, fs_load_reading *r)
{
    const fs_mesh *mesh = r->lineage->first;
    fs_index *patch_of = r->patch_of = FS_NEW(pool, fs_index, mesh->corner_count);
    r->measures = FS_NEW(pool, double, mesh->corner_count);
    r->firsts = FS_NEW(pool, fs_vector3, mesh->corner_count);
    r->patches = FS_NEW(pool, fs_load_patch, r->layer->cells.count);
    FS_CHECK_MEMORY(pool, r->lineage->error);
    for (size_t i = 0; i < r->layer->shares.count; i++) {
        const fs_load_share *share = &r->layer->shares.items[i];
        r->measures[share->corner] += share->integral;
        r->firsts[share->corner] = fs_add_scaled(r->firsts[share->corner], share->integral,
                                                 r->lineage->fine->positions[share->node]);
    }
    for (fs_index corner = 0; corner < mesh->corner_count; corner++)
        patch_of[corner] = corner;
    for (const fs_loaded_cell *cell = r->layer->cells.items; cell < end_of_cells(r); cell++)
        for (int a = 1; a < cell->count; a++)
            fs_unite(patch_of, cell->corners[0], cell->corners[a]);
    for (fs_index corner = 0; corner < mesh->corner_count; corner++) {
        if (r->measures[corner] == 0)
            continue;
        patch_of[corner] =
            patch_of[corner] == corner ? r->patch_count++ : patch_of[patch_of[corner]];
        fs_load_patch *patch = &r->patches[patch_of[corner]];
        patch->measure += r->measures[corner];
        patch->centre = fs_add_scaled(patch->centre, r->measures[corner] / patch->measure,
                                      fs_subtract(mesh->positions[corner], patch->centre));
    }
    for (fs_index node = 0; node < mesh->node_count; node++)
        if (takes(r, node))
            r->patches[patch_at(r, node)].node_count++;
    return FS_OK;
}

static fs_status find_spread_shares(const fs_load_reading *r, const double sum[], double shares[])
{
    FS_SCRATCH(scratch);
    double *beside = FS_NEW(&scratch, double, r->lineage->first->node_count);
    FS_CHECK_MEMORY(&scratch, r->lineage->error);
    for (const fs_loaded_cell *cell = r->layer->cells.items; cell < end_of_cells(r); cell++) {
        const fs_cell_nodes own = fs_nodes_of_cell(r->lineage, cell);
        for (int i = 0; i < own.count; i++)
            for (int k = 0; k < own.count; k++)
                if (k != i)
                    beside[own.nodes[i]] = fmax(beside[own.nodes[i]], fabs(sum[own.nodes[k]]));
    }
    for (fs_index node = 0; node < r->lineage->first->node_count; node++)
        if (takes(r, node))
            shares[node] =
                fabs(sum[node]) > STANDS_OUT * beside[node] ? beside[node] / fabs(sum[node]) : 1;
    return FS_OK;
}

// Jacobi's method with the lumped measures.
static fs_status read_as_consistent(const fs_load_reading *r, const double given[],
                                    double intensities[])
{
    FS_SCRATCH(scratch);
    const fs_mesh *mesh = r->lineage->first;
    double *works = FS_NEW(&scratch, double, mesh->corner_count),
           *residuals = FS_NEW(&scratch, double, mesh->corner_count);
    FS_CHECK_MEMORY(&scratch, r->lineage->error);
    for (fs_index node = 0; node < mesh->node_count; node++) {
        if (!takes(r, node))
            continue;
        const fs_first_place place = fs_first_place_of(mesh, node);
        for (int a = 0; a < place.count; a++)
            works[place.corners[a]] += place.weights[a] * given[node];
    }
    for (int sweep = 0; sweep < SWEEPS; sweep++) {
        memcpy(residuals, works, (size_t)mesh->corner_count * sizeof *works);
        for (const fs_loaded_cell *cell = r->layer->cells.items; cell < end_of_cells(r); cell++)
            for (int a = 0; a < cell->count; a++)
                for (int b = 0; b < cell->count; b++)
                    residuals[cell->corners[a]] -=
                        cell->overlaps[a][b] * intensities[cell->corners[b]];
        for (fs_index corner = 0; corner < mesh->corner_count; corner++)
            if (r->measures[corner] > 0)
                intensities[corner] += residuals[corner] / r->measures[corner];
    }
    return FS_OK;
}

static double read_as_sample(const fs_load_reading *r, const double given[], fs_index node)
{
    const fs_load_patch *patch = &r->patches[patch_at(r, node)];
    return takes(r, node) ? given[node] * patch->node_count / patch->measure : 0;
}

// Sums over a load's rises along edges, to fit a gradient to them.
typedef struct {
    double squares;
    fs_vector3 products, runs[3];
} rises;

static void add_rise(rises *sums, double weight, fs_vector3 run, double rise)
{
    sums->squares += weight * rise * rise;
    sums->products = fs_add_scaled(sums->products, weight * rise, run);
    fs_add_dyad(sums->runs, weight, run, run);
}

// What no linear load explains.
static double roughness_of(const rises *sums)
{
    return sums->squares - fs_dot(sums->products, solve_stiffened(sums->runs, sums->products));
}

typedef struct {
    rises consistent, sampled;
    double size; // the squares of the consistent load at the same edges
} evidence;

static void weigh_edge(const fs_load_reading *r, const double given[], const double consistent[],
                       fs_index from, fs_index to, evidence *sums)
{
    const fs_vector3 *x = r->lineage->first->positions;
    add_rise(&sums->consistent, 1, fs_subtract(x[to], x[from]), consistent[to] - consistent[from]);
    sums->size += fabs(consistent[from] * consistent[to]);
    const fs_index middle = fs_given_middle(r->lineage, from, to);
    const fs_index path[] = {from, middle < 0 ? to : middle, to};
    for (int k = 0, steps = middle < 0 ? 1 : 2; k < steps; k++)
        add_rise(&sums->sampled, steps, fs_subtract(x[path[k + 1]], x[path[k]]),
                 read_as_sample(r, given, path[k + 1]) - read_as_sample(r, given, path[k]));
}

fs_status fs_read_nodal_loads(fs_pool *pool, const fs_lineage *lineage, const fs_cover *cover,
                              const fs_load_layer *layer, int axis, const double sum[],
                              double spread_shares[], fs_load_reading *reading)
{
    FS_SCRATCH(scratch);
    const fs_mesh *mesh = lineage->first;
    *reading = (fs_load_reading){lineage, cover, layer, axis};
    FS_TRY(find_patches(pool, reading));
    FS_TRY(find_spread_shares(reading, sum, spread_shares));
    double *given = FS_NEW(&scratch, double, mesh->node_count),
           *consistent = FS_NEW(&scratch, double, mesh->corner_count);
    evidence *sums = FS_NEW(&scratch, evidence, reading->patch_count);
    FS_CHECK_MEMORY(&scratch, lineage->error);
    for (fs_index node = 0; node < mesh->node_count; node++)
        given[node] = spread_shares[node] * sum[node];
    FS_TRY(read_as_consistent(reading, given, consistent));
    for (const fs_loaded_cell *cell = layer->cells.items; cell < end_of_cells(reading); cell++)
        for (int a = 0; a < cell->count; a++)
            for (int b = 0; b < a; b++)
                weigh_edge(reading, given, consistent, cell->corners[a], cell->corners[b],
                           &sums[reading->patch_of[cell->corners[a]]]);
    for (fs_index p = 0; p < reading->patch_count; p++)
        reading->patches[p].is_sampled =
            roughness_of(&sums[p].consistent) >
            MUCH_ROUGHER * roughness_of(&sums[p].sampled) + NEARLY_LINEAR * sums[p].size;
    return FS_OK;
}

// What a patch's distributed load lacks of its nodal loads. A load c + w x r makes up for that,
// with r from the centre, as a distributing coupling would.
typedef struct {
    double force;
    fs_vector3 moment;
    fs_vector3 inertia[3]; // gives the moment of w x r
} shortfall;

static void find_shortfalls(const fs_load_reading *r, const double given[],
                            const double intensities[], shortfall lacks[])
{
    const fs_mesh *mesh = r->lineage->first;
    const fs_vector3 along = fs_axis(r->axis);
    for (fs_index node = 0; node < mesh->node_count; node++) {
        const bool is_corner = node < mesh->corner_count && r->measures[node] > 0;
        if (!is_corner && !takes(r, node))
            continue;
        const fs_index p = patch_at(r, node);
        const fs_vector3 arm = fs_subtract(mesh->positions[node], r->patches[p].centre);
        if (takes(r, node)) {
            lacks[p].force += given[node];
            lacks[p].moment = fs_add_scaled(lacks[p].moment, given[node], fs_cross(arm, along));
        }
        if (!is_corner)
            continue;
        const fs_vector3 first =
            fs_add_scaled(r->firsts[node], -r->measures[node], r->patches[p].centre);
        lacks[p].force -= intensities[node] * r->measures[node];
        lacks[p].moment =
            fs_add_scaled(lacks[p].moment, -intensities[node], fs_cross(first, along));
        fs_add_dyad(lacks[p].inertia, -1, arm, first);
        for (int k = 0; k < 3; k++)
            lacks[p].inertia[k] =
                fs_add_scaled(lacks[p].inertia[k], fs_dot(arm, first), fs_axis(k));
    }
}

fs_status fs_spread_nodal_loads(const fs_load_reading *r, const double given[], bool keeps_moment,
                                fs_vector3 spread[])
{
    FS_SCRATCH(scratch);
    const fs_mesh *mesh = r->lineage->first;
    double *intensities = FS_NEW(&scratch, double, mesh->corner_count);
    shortfall *lacks = FS_NEW(&scratch, shortfall, r->patch_count),
              *after = FS_NEW(&scratch, shortfall, r->patch_count);
    fs_vector3 *turns = FS_NEW(&scratch, fs_vector3, r->patch_count);
    FS_CHECK_MEMORY(&scratch, r->lineage->error);
    FS_TRY(read_as_consistent(r, given, intensities));
    for (fs_index corner = 0; corner < mesh->corner_count; corner++)
        if (r->measures[corner] > 0 && r->patches[r->patch_of[corner]].is_sampled)
            intensities[corner] = read_as_sample(r, given, corner);

    find_shortfalls(r, given, intensities, lacks);
    for (fs_index corner = 0; corner < mesh->corner_count; corner++)
        if (r->measures[corner] > 0)
            intensities[corner] +=
                lacks[r->patch_of[corner]].force / r->patches[r->patch_of[corner]].measure;
    find_shortfalls(r, given, intensities, after);
    for (fs_index p = 0; keeps_moment && p < r->patch_count; p++)
        turns[p] = solve_stiffened(after[p].inertia, after[p].moment);

    for (size_t i = 0; i < r->layer->shares.count; i++) {
        const fs_load_share *share = &r->layer->shares.items[i];
        const fs_index p = r->patch_of[share->corner];
        const fs_vector3 arm = fs_subtract(mesh->positions[share->corner], r->patches[p].centre);
        spread[share->node] = fs_add_scaled(
            spread[share->node], share->integral,
            fs_add_scaled(fs_cross(turns[p], arm), intensities[share->corner], fs_axis(r->axis)));
    }
    return FS_OK;
}
