// The reference element of a cell is divided into triangles or tetrahedra. These are halved until a
// switch is nearly linear in each, and then cut where it is 0. The formula is then smooth in every
// simplex. A switch also shows a patch that lies between all the points at which the formula is
// known.
#include "solver/loads/rough_cells.h"

#include "mesh/element/point_map.h"
#include "mesh/measure.h"
#include "solver/model/switches.h"

// The halvings for all cells together, and the bounds on each one's share. Cuts may take that
// share several times over.
enum { ALL_SPLITS = 200000, FEWEST_SPLITS = 16, MOST_SPLITS = 32768, CUTS_PER_HALVING = 4 };

enum { SMALLEST_THREADED = 1024 };

// A switch is linear enough if it bows by this share of its range: in a face, and in an element.
static const double STRAIGHT_FACE = 0.004, STRAIGHT_ELEMENT = 0.01;

// Within a simplex, it strays from its corners' values by at most this many times its bow.
static const double STRAY = 3;

// Beyond the first, exp and tanh have all but settled. One rule can follow them over the second.
static const double SETTLED = 12, GENTLE = 2;

// Shares of a simplex, and of a coordinate, that count as rounding.
static const double INSET = 1e-9, ROUNDING = 1e-12;

// A hexahedron is divided into the most simplices.
enum { SIMPLEX_CORNERS = 4, SIMPLEX_EDGES = 6, MOST_SIMPLICES = 6 };

// Those of a triangle come first.
static const int EDGES[SIMPLEX_EDGES][2] = {{0, 1}, {1, 2}, {2, 0}, {0, 3}, {1, 3}, {2, 3}};

typedef struct {
    fs_vector3 corners[SIMPLEX_CORNERS]; // in the cell's reference coordinates
    double weight;
    int next; // the first switch that may still cross it
} simplex;

typedef struct {
    int count;
    simplex parts[MOST_SIMPLICES];
} division;

typedef struct {
    fs_cells cells;
    int corner_count, edge_count, formula_count;
    const fs_formula *formulas;
    fs_switches switches;
    fs_sample_taker *take;
    void *context;
    int most_splits; // for a cell
    division divisions[FS_ELEMENT_TYPE_COUNT];
} sampling;

// What a thread needs.
typedef struct {
    const sampling *job;
    fs_vector3 position;    // at which the evaluators look
    fs_evaluator *of_texts; // the switches, then the formulas
    simplex *queue;         // halves wait their turn, so that a cell is refined evenly
    int queued, splits;
    fs_sample sample;
    const fs_element_type *shape; // that maps the cell
    fs_vector3 first_node, offsets[FS_MAX_NODES_PER_ELEMENT];
    bool is_curved;
    fs_point_map at_origin; // of the reference element, if the map is affine
    int undefined;          // 1 + the formula that has no value at `undefined_at`, or 0
    fs_vector3 undefined_at;
} sampler;

typedef enum { KEEP, HALVE, CUT } treatment;

// The corners, then the middles of the edges.
typedef struct {
    fs_vector3 at[SIMPLEX_CORNERS + SIMPLEX_EDGES];
} outline;

// Adds the simplex from the type's corner 0 to these others.
static void add_simplex(const fs_element_type *type, const int others[], int count, division *made)
{
    simplex *part = &made->parts[made->count++];
    fs_vector3 edges[3] = {[2] = fs_axis(2)};
    part->corners[0] = type->coordinates[0];
    for (int c = 0; c < count; c++) {
        part->corners[1 + c] = type->coordinates[others[c]];
        edges[c] = fs_subtract(part->corners[1 + c], part->corners[0]);
    }
    part->weight =
        fabs(fs_dot(edges[0], fs_cross(edges[1], edges[2]))) / (count == 2 ? 2 : 6) / type->measure;
}

// A fan from corner 0: over a face's other edges, or over a solid's other sides.
static division divide(const fs_element_type *type)
{
    division made = {0};
    for (int a = 2; type->side_count == 0 && a < type->corner_count; a++)
        add_simplex(type, (int[]){a - 1, a}, 2, &made);
    for (const fs_element_side *side = type->sides; side < type->sides + type->side_count; side++)
        for (int a = 2; !(side->corner_bits & 1) && a < side->corner_count; a++)
            add_simplex(type, (int[]){side->nodes[0], side->nodes[a - 1], side->nodes[a]}, 3,
                        &made);
    return made;
}

static fs_point_map map_at(const sampler *s, fs_vector3 coordinates)
{
    fs_point_map map = s->at_origin;
    if (s->is_curved) {
        fs_basis basis;
        s->shape->evaluate(s->shape, coordinates, &basis);
        map = fs_map_offsets(s->shape->node_count, s->offsets, &basis);
    }
    for (int i = 0; i < 3 && !s->is_curved; i++)
        map.position = fs_add_scaled(map.position, fs_component(coordinates, i), map.tangents[i]);
    map.position = fs_add(s->first_node, map.position);
    return map;
}

// Returns the simplices of the cell.
static const division *enter_cell(sampler *s, fs_index cell)
{
    const fs_cells *cells = &s->job->cells;
    const fs_mesh *mesh = cells->mesh;
    const fs_element_type *type = fs_cell_type(cells, cell);
    const fs_index element = fs_cell_element(cells, cell), *nodes = fs_element_nodes(mesh, element);
    const int *places = cells->faces ? fs_side_of(mesh, cells->faces[cell])->nodes : NULL;
    s->sample = (fs_sample){cell, true, type};
    s->is_curved = mesh->curved[element];
    s->shape = fs_has_curved_edges(mesh, element) ? type : fs_type(type->linear);
    s->first_node = mesh->positions[nodes[places ? places[0] : 0]];
    for (int a = 1; a < s->shape->node_count; a++)
        s->offsets[a] = fs_subtract(mesh->positions[nodes[places ? places[a] : a]], s->first_node);
    if (!s->is_curved) {
        const fs_quadrature_point *at = s->shape->gauss.points;
        s->at_origin = fs_map_offsets(s->shape->node_count, s->offsets, &at->basis);
        for (int i = 0; i < 3; i++)
            s->at_origin.position = fs_add_scaled(
                s->at_origin.position, -fs_component(at->coordinates, i), s->at_origin.tangents[i]);
    }
    return &s->job->divisions[type->id];
}

static fs_vector3 coordinates_in(const sampler *s, const simplex *part, const double shares[])
{
    fs_vector3 sum = {0};
    for (int c = 0; c < s->job->corner_count; c++)
        sum = fs_add_scaled(sum, shares[c], part->corners[c]);
    return sum;
}

// It lies a little inside, clear of the jumps along the simplex's sides.
static outline outline_of(const sampler *s, const simplex *part)
{
    const int corner_count = s->job->corner_count;
    outline made = {0};
    for (int k = 0; k < corner_count + s->job->edge_count; k++) {
        double shares[SIMPLEX_CORNERS] = {INSET, INSET, INSET, INSET};
        for (int end = 0; end < 2; end++)
            shares[k < corner_count ? k : EDGES[k - corner_count][end]] +=
                (1 - corner_count * INSET) / 2;
        made.at[k] = map_at(s, coordinates_in(s, part, shares)).position;
    }
    return made;
}

static double value_at(sampler *s, int text, fs_vector3 position)
{
    s->position = position;
    return fs_evaluate(s->of_texts[text]);
}

// A switch without a value belongs to a branch that is not taken.
static treatment judge(sampler *s, const outline *points, int which, double values[SIMPLEX_CORNERS])
{
    const sampling *job = s->job;
    double low = INFINITY, high = -INFINITY, bow = 0, sum = 0;
    for (int c = 0; c < job->corner_count; c++) {
        sum += values[c] = value_at(s, which, points->at[c]);
        low = FS_MIN(low, values[c]);
        high = FS_MAX(high, values[c]);
    }
    for (int e = 0; e < job->edge_count; e++) {
        const double middle = value_at(s, which, points->at[job->corner_count + e]);
        bow = FS_MAX(bow, fabs(middle - (values[EDGES[e][0]] + values[EDGES[e][1]]) / 2));
        sum += middle;
    }
    const bool is_gradual = job->switches.items[which].is_gradual;
    const double reach = STRAY * bow + (is_gradual ? SETTLED : 0);
    if (!isfinite(sum) || low >= reach || high <= -reach)
        return KEEP;
    if (is_gradual)
        return high - low + STRAY * bow > GENTLE ? HALVE : KEEP;
    const fs_vector3 nudged = fs_add_scaled(points->at[0], ROUNDING * fs_length(points->at[0]),
                                            (fs_vector3){1, M_E, M_PI});
    if (high - low + bow <= fabs(value_at(s, which, nudged) - values[0]))
        return KEEP;
    return bow > (job->cells.faces ? STRAIGHT_FACE : STRAIGHT_ELEMENT) * (high - low) ? HALVE : CUT;
}

static void sample_simplex(sampler *s, const simplex *part)
{
    const sampling *job = s->job;
    const bool is_face = job->cells.faces;
    const fs_quadrature rule = fs_type(is_face ? FS_TRI3 : FS_TET4)->precise;
    for (const fs_quadrature_point *at = rule.points; at < rule.points + rule.count; at++) {
        s->sample.coordinates = coordinates_in(s, part, at->point);
        const fs_point_map map = map_at(s, s->sample.coordinates);
        const fs_vector3 position = map.position,
                         normal = fs_cross(map.tangents[0], map.tangents[1]);
        s->sample.weight = part->weight * at->weight;
        s->sample.size = s->sample.weight * s->sample.type->measure *
                         (is_face ? fs_length(normal) : fs_dot(normal, map.tangents[2]));
        for (int i = 0; i < job->formula_count; i++) {
            s->sample.values[i] = job->formulas[i].text
                                      ? value_at(s, job->switches.count + i, position)
                                      : job->formulas[i].value;
            if (!isfinite(s->sample.values[i]) && !s->undefined) {
                s->undefined = 1 + i;
                s->undefined_at = position;
            }
        }
        job->take(job->context, &s->sample);
        s->sample.is_first = false;
    }
}

// What is left when a corner moves that share of the way to another.
static simplex shortened(simplex part, int corner, int towards, double share)
{
    part.corners[corner] = fs_add_scaled(part.corners[corner], share,
                                         fs_subtract(part.corners[towards], part.corners[corner]));
    part.weight *= 1 - share;
    return part;
}

static void halve(sampler *s, const simplex *part, const outline *points)
{
    const int *ends = EDGES[0];
    double longest = 0;
    for (int e = 0; e < s->job->edge_count; e++) {
        const double length =
            fs_length(fs_subtract(points->at[EDGES[e][0]], points->at[EDGES[e][1]]));
        ends = length > longest ? EDGES[e] : ends;
        longest = FS_MAX(longest, length);
    }
    s->splits++;
    for (int end = 0; end < 2; end++)
        s->queue[s->queued++] = shortened(*part, ends[end], ends[1 - end], 0.5);
}

static void visit(sampler *s, simplex part);

static void cut(sampler *s, const simplex *part, const double values[SIMPLEX_CORNERS])
{
    for (int e = 0; e < s->job->edge_count; e++) {
        const int *ends = EDGES[e];
        if (values[ends[0]] * values[ends[1]] >= 0)
            continue;
        s->splits++;
        for (int end = 0; end < 2; end++) {
            const int from = ends[end], to = ends[1 - end];
            const simplex side =
                shortened(*part, from, to, values[from] / (values[from] - values[to]));
            double left[SIMPLEX_CORNERS] = {values[0], values[1], values[2], values[3]};
            left[from] = 0;
            cut(s, &side, left);
        }
        return;
    }
    visit(s, *part);
}

static void visit(sampler *s, simplex part)
{
    const sampling *job = s->job;
    const outline points = part.next < job->switches.count ? outline_of(s, &part) : (outline){0};
    for (; part.next < job->switches.count && s->splits < CUTS_PER_HALVING * job->most_splits;
         part.next++) {
        double values[SIMPLEX_CORNERS] = {0};
        const treatment needed = judge(s, &points, part.next, values);
        if (needed == HALVE && s->splits < job->most_splits) {
            halve(s, &part, &points);
            return;
        }
        if (needed != KEEP) {
            part.next++;
            cut(s, &part, values);
            return;
        }
    }
    sample_simplex(s, &part);
}

// A quick test for a cell of many simplices: at its corners and its centre, each switch keeps
// further from 0 than it varies.
static bool is_clear_of_switches(sampler *s)
{
    const int count = s->shape->corner_count;
    fs_vector3 points[FS_MAX_CORNERS + 1] = {s->first_node};
    points[count] = s->first_node;
    for (int a = 1; a < count; a++) {
        points[a] = fs_add(s->first_node, s->offsets[a]);
        points[count] = fs_add_scaled(points[count], 1.0 / count, s->offsets[a]);
    }
    for (int which = 0; which < s->job->switches.count; which++) {
        double low = INFINITY, high = -INFINITY, sum = 0;
        for (int a = 0; a <= count; a++) {
            const double value = value_at(s, which, points[a]);
            low = FS_MIN(low, value);
            high = FS_MAX(high, value);
            sum += value;
        }
        const double reach =
            STRAY * (high - low) + (s->job->switches.items[which].is_gradual ? SETTLED : 0);
        if (!isfinite(sum) || high == low || (low <= reach && high >= -reach))
            return false;
    }
    return true;
}

static bool is_rough(sampler *s, fs_index cell)
{
    const division *whole = enter_cell(s, cell);
    if (whole->count > 2 && is_clear_of_switches(s))
        return false;
    for (int i = 0; i < whole->count; i++) {
        const outline points = outline_of(s, &whole->parts[i]);
        double values[SIMPLEX_CORNERS];
        for (int which = 0; which < s->job->switches.count; which++)
            if (judge(s, &points, which, values) != KEEP)
                return true;
    }
    return false;
}

static void sample_cell(sampler *s, fs_index cell)
{
    const division *whole = enter_cell(s, cell);
    for (s->queued = 0; s->queued < whole->count; s->queued++)
        s->queue[s->queued] = whole->parts[s->queued];
    s->splits = s->undefined = 0;
    for (int i = 0; i < s->queued; i++)
        visit(s, s->queue[i]);
}

static bool open_sampler(fs_pool *pool, sampler *s)
{
    const sampling *job = s->job;
    s->of_texts = FS_NEW(pool, fs_evaluator, job->switches.count + job->formula_count);
    s->queue = FS_NEW(pool, simplex, 2 * job->most_splits + MOST_SIMPLICES);
    if (fs_pool_failed(pool)) {
        s->of_texts = NULL;
        return false;
    }
    for (int i = 0; i < job->switches.count; i++)
        s->of_texts[i] = fs_open_evaluator(job->switches.items[i].text, &s->position);
    for (int i = 0; i < job->formula_count; i++)
        s->of_texts[job->switches.count + i] =
            fs_open_evaluator(job->formulas[i].text, &s->position);
    return true;
}

static void close_sampler(sampler *s)
{
    for (int i = 0; s->of_texts && i < s->job->switches.count + s->job->formula_count; i++)
        fs_close_evaluator(s->of_texts[i]);
}

static fs_status mark_rough(const sampling *job, bool marks[], fs_error *error)
{
    bool has_memory = true;
#pragma omp parallel if (job->cells.count > SMALLEST_THREADED) reduction(& : has_memory)
    {
        FS_SCRATCH(own);
        sampler s = {job};
        has_memory = open_sampler(&own, &s);
#pragma omp for
        for (fs_index i = 0; i < job->cells.count; i++)
            marks[i] = has_memory && is_rough(&s, i);
        close_sampler(&s);
    }
    return has_memory ? FS_OK : FS_OUT_OF_MEMORY(error);
}

static fs_status sample_cells(const sampling *job, const fs_index cells[], fs_index count,
                              fs_error *error)
{
    bool has_memory = true;
    sampler failed = {.sample.cell = job->cells.count};
#pragma omp parallel reduction(& : has_memory)
    {
        FS_SCRATCH(own);
        sampler s = {job};
        has_memory = open_sampler(&own, &s);
#pragma omp for schedule(dynamic)
        for (fs_index i = 0; i < count; i++) {
            if (has_memory)
                sample_cell(&s, cells[i]);
            if (s.undefined) {
#pragma omp critical(undefined_sample)
                failed = s.sample.cell < failed.sample.cell ? s : failed;
            }
        }
        close_sampler(&s);
    }
    if (!has_memory)
        return FS_OUT_OF_MEMORY(error);
    return failed.undefined ? fs_reject_undefined(&job->formulas[failed.undefined - 1],
                                                  failed.undefined_at, error)
                            : FS_OK;
}

fs_status fs_sample_rough_cells(fs_cells cells, int count, const fs_formula formulas[],
                                fs_sample_taker *take, void *context, fs_error *error)
{
    FS_SCRATCH(scratch);
    sampling job = {cells,  cells.faces ? 3 : 4, cells.faces ? 3 : 6, count, formulas, {0}, take,
                    context};
    const char *texts[FS_MOST_SAMPLED_FORMULAS];
    for (int i = 0; i < count; i++)
        texts[i] = formulas[i].text;
    FS_TRY(fs_find_switches(&scratch, count, texts, &job.switches, error));
    if (job.switches.count == 0)
        return FS_OK;
    for (int id = 0; id < FS_ELEMENT_TYPE_COUNT; id++)
        job.divisions[id] = divide(fs_type(id));
    bool *marks = FS_NEW(&scratch, bool, cells.count);
    fs_index *rough = FS_NEW(&scratch, fs_index, cells.count), rough_count = 0;
    FS_CHECK_MEMORY(&scratch, error);
    FS_TRY(mark_rough(&job, marks, error));
    for (fs_index i = 0; i < cells.count; i++)
        if (marks[i])
            rough[rough_count++] = i;
    if (rough_count == 0)
        return FS_OK;
    job.most_splits = FS_MIN(FS_MAX(ALL_SPLITS / rough_count, FEWEST_SPLITS), MOST_SPLITS);
    return sample_cells(&job, rough, rough_count, error);
}
