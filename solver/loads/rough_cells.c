// A cell is halved until a switch is nearly linear in each piece, and the pieces are cut where it
// is 0. The formula is then smooth in every piece. A switch also shows a patch that lies between
// all the points at which the formula is known.
#include "solver/loads/rough_cells.h"

#include "mesh/element/quadrature.h"
#include "mesh/measure.h"
#include "solver/model/switches.h"

// The halvings for all cells together, and the bounds on each one's share. Cuts may take that
// share several times over.
enum { ALL_SPLITS = 200000, FEWEST_SPLITS = 16, MOST_SPLITS = 32768, CUTS_PER_HALVING = 4 };

enum { SMALLEST_THREADED = 1024 };

// A switch is linear enough if it bows by this share of its range: in a face, and in an element.
static const double STRAIGHT_FACE = 0.004, STRAIGHT_ELEMENT = 0.01;

// Within a piece, it strays from its corners' values by at most this many times its bow.
static const double STRAY = 3;

// Beyond the first, exp and tanh have all but settled. One rule can follow them over the second.
static const double SETTLED = 12, GENTLE = 2;

// Shares of a piece, and of a coordinate, that count as rounding.
static const double INSET = 1e-9, ROUNDING = 1e-12;

// Those of a triangle come first.
static const int EDGES[6][2] = {{0, 1}, {1, 2}, {2, 0}, {0, 3}, {1, 3}, {2, 3}};

typedef struct {
    double corners[4][4]; // barycentric in the cell
    double weight;
    int next; // the first switch that may still cross it
} piece;

typedef struct {
    fs_cells cells;
    int corner_count, edge_count, formula_count;
    const fs_formula *formulas;
    fs_switches switches;
    fs_sample_taker *take;
    void *context;
    int most_splits; // for a cell
} sampling;

// What a thread needs.
typedef struct {
    const sampling *job;
    fs_vector3 position;    // at which the evaluators look
    fs_evaluator *of_texts; // the switches, then the formulas
    piece *queue;           // halves wait their turn, so that a cell is refined evenly
    int queued, splits;
    fs_sample sample;
    int undefined; // 1 + the formula that has no value at `undefined_at`, or 0
    fs_vector3 undefined_at;
} sampler;

typedef enum { KEEP, HALVE, CUT } treatment;

// The corners, then the middles of the edges.
typedef struct {
    fs_vector3 at[10];
} outline;

static fs_vector3 position_in(const sampler *s, const piece *part, const double shares[4],
                              double point[4])
{
    const fs_cells *cells = &s->job->cells;
    for (int i = 0; i < 4; i++) {
        point[i] = 0;
        for (int c = 0; c < s->job->corner_count; c++)
            point[i] += shares[c] * part->corners[c][i];
    }
    if (cells->faces) {
        const fs_face face = cells->faces[s->sample.cell];
        const fs_index first =
            fs_element_nodes(cells->mesh, face.element)[FS_FACE_NODES[face.side][0]];
        fs_vector3 tangents[2];
        return fs_add(cells->mesh->positions[first],
                      fs_face_map_at(cells->mesh, face, point, tangents));
    }
    double shapes[FS_MAX_ELEMENT_NODES];
    fs_shape_values(cells->mesh->nodes_per_element, point, shapes);
    return fs_element_position(cells->mesh, cells->elements[s->sample.cell], shapes);
}

// It lies a little inside, clear of the jumps along the piece's sides.
static outline outline_of(const sampler *s, const piece *part)
{
    const int corner_count = s->job->corner_count;
    outline made = {0};
    for (int k = 0; k < corner_count + s->job->edge_count; k++) {
        double shares[4] = {INSET, INSET, INSET, INSET}, point[4];
        for (int end = 0; end < 2; end++)
            shares[k < corner_count ? k : EDGES[k - corner_count][end]] +=
                (1 - corner_count * INSET) / 2;
        made.at[k] = position_in(s, part, shares, point);
    }
    return made;
}

static double value_at(sampler *s, int text, fs_vector3 position)
{
    s->position = position;
    return fs_evaluate(s->of_texts[text]);
}

// A switch without a value belongs to a branch that is not taken.
static treatment judge(sampler *s, const outline *points, int which, double values[4])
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

static void sample_piece(sampler *s, const piece *part)
{
    const sampling *job = s->job;
    const bool is_face = job->cells.faces;
    for (int q = 0; q < (is_face ? FS_FACE_RULE_POINTS : FS_VOLUME_RULE_POINTS); q++) {
        double shares[4] = {0};
        s->sample.weight =
            part->weight * (is_face ? fs_face_rule(q, shares) : fs_volume_rule(q, shares));
        const fs_vector3 position = position_in(s, part, shares, s->sample.point);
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
static piece shortened(piece part, int corner, int towards, double share)
{
    for (int i = 0; i < 4; i++)
        part.corners[corner][i] += share * (part.corners[towards][i] - part.corners[corner][i]);
    part.weight *= 1 - share;
    return part;
}

static void halve(sampler *s, const piece *part, const outline *points)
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

static void visit(sampler *s, piece part);

static void cut(sampler *s, const piece *part, const double values[4])
{
    for (int e = 0; e < s->job->edge_count; e++) {
        const int *ends = EDGES[e];
        if (values[ends[0]] * values[ends[1]] >= 0)
            continue;
        s->splits++;
        for (int end = 0; end < 2; end++) {
            const int from = ends[end], to = ends[1 - end];
            const piece side =
                shortened(*part, from, to, values[from] / (values[from] - values[to]));
            double left[4] = {values[0], values[1], values[2], values[3]};
            left[from] = 0;
            cut(s, &side, left);
        }
        return;
    }
    visit(s, *part);
}

static void visit(sampler *s, piece part)
{
    const sampling *job = s->job;
    const outline points = part.next < job->switches.count ? outline_of(s, &part) : (outline){0};
    for (; part.next < job->switches.count && s->splits < CUTS_PER_HALVING * job->most_splits;
         part.next++) {
        double values[4] = {0};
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
    sample_piece(s, &part);
}

static const piece WHOLE = {{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}, {0, 0, 0, 1}}, 1, 0};

static bool is_rough(sampler *s, fs_index cell)
{
    s->sample.cell = cell;
    const outline points = outline_of(s, &WHOLE);
    double values[4];
    for (int which = 0; which < s->job->switches.count; which++)
        if (judge(s, &points, which, values) != KEEP)
            return true;
    return false;
}

static void sample_cell(sampler *s, fs_index cell)
{
    s->sample = (fs_sample){cell, true};
    s->queue[0] = WHOLE;
    s->queued = 1;
    s->splits = s->undefined = 0;
    for (int i = 0; i < s->queued; i++)
        visit(s, s->queue[i]);
}

static bool open_sampler(fs_pool *pool, sampler *s)
{
    const sampling *job = s->job;
    s->of_texts = FS_NEW(pool, fs_evaluator, job->switches.count + job->formula_count);
    s->queue = FS_NEW(pool, piece, 2 * job->most_splits + 1);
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
