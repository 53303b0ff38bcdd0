// Elements add their blocks to the lower triangle, which is then mirrored. They go in chunks, and
// chunks that share a row differ in colour. The colours take turns, so no two threads write one
// block, and the sums are the same for any number of threads.
#include "solver/fem/assembly.h"

#include "solver/fem/element_blocks.h"

#include <omp.h>
#include <string.h>

enum { CHUNK = 16 * FS_BATCH, COLOURS = 64 };

typedef struct {
    const fs_element_term *term;
    fs_index first, end;
} chunk;

typedef struct {
    const fs_terms *terms;
    const fs_mesh *mesh;
    const fs_interpolation *p; // or NULL
    const bool *chosen;        // or NULL
    fs_index chunk_count;
    chunk *chunks;
    fs_lists element_rows; // for all of the mesh's elements; empty for those that are left out
    fs_block_matrix *matrix;
    uint8_t *row_marks; // for each thread
} assembly;

static size_t marks_stride(const assembly *job)
{
    return (size_t)job->matrix->column_count + 64;
}

static uint8_t *own_marks(const assembly *job)
{
    return job->row_marks + omp_get_thread_num() * marks_stride(job);
}

static fs_status cut_chunks(fs_pool *pool, assembly *job, fs_error *error)
{
    const fs_terms *terms = job->terms;
    job->chunks = FS_NEW(pool, chunk, job->mesh->element_count / CHUNK + terms->count);
    FS_CHECK_MEMORY(pool, error);
    for (const fs_element_term *term = terms->terms; term < terms->terms + terms->count; term++) {
        const fs_index end = term->block.first + term->block.count;
        for (fs_index first = term->block.first; first < end; first += CHUNK)
            job->chunks[job->chunk_count++] = (chunk){term, first, FS_MIN(first + CHUNK, end)};
    }
    return FS_OK;
}

static fs_status list_rows(fs_pool *pool, assembly *job, fs_error *error)
{
    fs_lists *rows = &job->element_rows;
    const fs_index count = job->mesh->element_count;
    *rows = (fs_lists){count, FS_NEW(pool, fs_index, count + 1)};
    FS_CHECK_MEMORY(pool, error);
    for (int pass = 0; pass < 2; pass++) {
        if (pass == 1)
            FS_TRY(fs_lists_allocate_items(pool, rows, error));
#pragma omp parallel for schedule(static, 4)
        for (fs_index c = 0; c < job->chunk_count; c++)
            for (fs_index e = job->chunks[c].first; e < job->chunks[c].end; e++) {
                fs_index found[FS_MOST_FUNCTIONS + 1];
                if (job->chosen && !job->chosen[e])
                    continue;
                const int length = fs_list_functions(job->mesh, job->p, e, own_marks(job), found);
                if (pass == 0)
                    rows->start[e + 1] = length;
                else
                    memcpy(rows->items + rows->start[e], found, length * sizeof *found);
            }
    }
    return FS_OK;
}

// Each chunk takes the first colour that none of its rows has yet. Those that find none get the
// colour COLOURS, and go one by one.
static fs_status colour_chunks(fs_pool *pool, const assembly *job, fs_lists *by_colour,
                               fs_error *error)
{
    const fs_lists *rows = &job->element_rows,
                   colours = {job->chunk_count, .items = FS_NEW(pool, fs_index, job->chunk_count),
                              .length = 1};
    uint64_t *at_rows = FS_NEW(pool, uint64_t, job->matrix->column_count);
    FS_CHECK_MEMORY(pool, error);
    for (fs_index c = 0; c < job->chunk_count; c++) {
        const fs_index *first = rows->items + rows->start[job->chunks[c].first],
                       *end = rows->items + rows->start[job->chunks[c].end];
        uint64_t taken = 0;
        for (const fs_index *row = first; row < end; row++)
            taken |= at_rows[*row];
        colours.items[c] = ~taken ? __builtin_ctzll(~taken) : COLOURS;
        for (const fs_index *row = first; row < end; row++)
            at_rows[*row] |= ~taken & (taken + 1);
    }
    return fs_lists_transpose(pool, &colours, COLOURS + 1, by_colour, NULL, error);
}

static void add_chunk(const assembly *job, const chunk *own, double *room)
{
    const fs_lists *rows = &job->element_rows;
    for (fs_index first = own->first; first < own->end; first += FS_BATCH) {
        bool is_probed = false;
        for (fs_index e = first; e < FS_MIN(first + FS_BATCH, own->end); e++) {
            const fs_element_functions functions = {e, rows->start[e + 1] - rows->start[e],
                                                    rows->items + rows->start[e], job->p,
                                                    own_marks(job)};
            if (functions.count == 0)
                continue;
            if (job->p && own->term->varies) {
                if (fs_add_pointwise_blocks(own->term, functions, job->matrix))
                    continue;
            } else if (job->p && !fs_needs_own_modes(job->p, e)) {
                fs_add_integrated_blocks(own->term, functions, job->matrix);
                continue;
            }
            if (!is_probed)
                fs_probe_batch(own->term, job->terms->width, first, room);
            is_probed = true;
            fs_add_probed_blocks(job->mesh, functions, e - first, room, job->matrix);
        }
    }
}

static fs_status add_elements(const assembly *job, fs_error *error)
{
    FS_SCRATCH(scratch);
    const size_t order = (size_t)job->mesh->nodes_per_element * job->terms->width,
                 stride = order * order * FS_BATCH;
    double *room = FS_NEW(&scratch, double, omp_get_max_threads() * stride);
    fs_lists by_colour;
    FS_TRY(colour_chunks(&scratch, job, &by_colour, error));
    for (int colour = 0; colour <= COLOURS; colour++) {
        const fs_index first = by_colour.start[colour], end = by_colour.start[colour + 1];
#pragma omp parallel for schedule(dynamic) if (colour < COLOURS && end > first + 1)
        for (fs_index k = first; k < end; k++)
            add_chunk(job, &job->chunks[by_colour.items[k]], room + omp_get_thread_num() * stride);
    }
    return FS_OK;
}

fs_status fs_assemble_coarsely(fs_pool *pool, const fs_terms *terms, const fs_interpolation *p,
                               const bool *chosen, fs_block_matrix *matrix, fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_model *model = terms->step->model;
    const fs_index count = p ? p->weights.column_count : fs_model_node_count(model);
    *matrix = (fs_block_matrix){.column_count = count, terms->width, terms->width};
    assembly job = {terms, model->mesh, p, chosen, .matrix = matrix};
    job.row_marks = FS_NEW(&scratch, uint8_t, omp_get_max_threads() * marks_stride(&job));
    fs_lists row_elements;
    FS_TRY(cut_chunks(&scratch, &job, error));
    FS_TRY(list_rows(&scratch, &job, error));
    FS_TRY(fs_lists_transpose(&scratch, &job.element_rows, count, &row_elements, NULL, error));
    FS_TRY(
        fs_lists_compose(pool, &row_elements, &job.element_rows, count, &matrix->pattern, error));
    FS_TRY(fs_block_matrix_allocate(pool, matrix, error));
    FS_TRY(add_elements(&job, error));
    fs_block_matrix_mirror(matrix);
    return FS_OK;
}

fs_status fs_assemble(fs_pool *pool, const fs_terms *terms, const bool *chosen,
                      fs_block_matrix *matrix, fs_error *error)
{
    return fs_assemble_coarsely(pool, terms, NULL, chosen, matrix, error);
}
