#include "solver/loads/point_values.h"

#include "mesh/element/map.h"
#include "mesh/element/projection.h"

#include <string.h>

enum { SMALLEST_THREADED = 1024 };

// A rough cell gathers its moments in the place of its values.
typedef struct {
    fs_projection *projections; // by type; one without a type takes the mean
    size_t stride;
    double *values;
    bool *is_rough;
} fitting;

static void add_moments(void *context, const fs_sample *sample)
{
    const fitting *job = context;
    const fs_element_type *fit = job->projections[sample->type->id].type;
    double *moments = job->values + job->stride * (size_t)sample->cell;
    if (sample->is_first) {
        memset(moments, 0, job->stride * sizeof *moments);
        job->is_rough[sample->cell] = true;
    }
    const double work = sample->weight * sample->values[0];
    if (!fit) {
        moments[0] += work;
        return;
    }
    fs_basis basis;
    fit->evaluate(fit, sample->coordinates, &basis);
    for (int a = 0; a < fit->node_count; a++)
        moments[a] += work * basis.values[a];
}

// By the richest functions of the shape that the rule's points can tell apart.
static void choose_fit(const fs_element_type *type, fs_quadrature rule, fs_projection *projection)
{
    const fs_element_type *fit = fs_type(type->quadratic);
    fit = fit->node_count <= rule.count ? fit : fs_type(type->linear);
    if (fit->node_count <= rule.count)
        fs_make_projection(fit, rule, projection);
}

static fs_status fit_rough_cells(fs_cells cells, const fs_formula *formula, size_t stride,
                                 double values[], fs_error *error)
{
    if (!formula->text)
        return FS_OK;
    FS_SCRATCH(scratch);
    fitting job = {FS_NEW(&scratch, fs_projection, FS_ELEMENT_TYPE_COUNT), stride, values,
                   FS_NEW(&scratch, bool, cells.count)};
    FS_CHECK_MEMORY(&scratch, error);
    for (int id = FS_SOLID_TYPE_COUNT; cells.faces && id < FS_ELEMENT_TYPE_COUNT; id++)
        choose_fit(fs_type(id), fs_type(id)->precise, &job.projections[id]);
    for (int b = 0; !cells.faces && b < cells.mesh->block_count; b++) {
        const fs_element_type *type = cells.mesh->blocks[b].type;
        choose_fit(type, type->gauss, &job.projections[type->id]);
    }
    FS_TRY(fs_sample_rough_cells(cells, 1, formula, add_moments, &job, error));
    for (fs_index i = 0; i < cells.count; i++) {
        if (!job.is_rough[i])
            continue;
        const fs_projection *projection = &job.projections[fs_cell_type(&cells, i)->id];
        double moments[FS_MAX_RULE_POINTS], *own = values + stride * (size_t)i;
        memcpy(moments, own, stride * sizeof *own);
        for (size_t q = 0; q < stride; q++)
            own[q] = moments[0];
        if (projection->type)
            fs_project(projection, moments, own);
    }
    return FS_OK;
}

fs_status fs_evaluate_on_faces(const fs_mesh *mesh, const fs_formula *formula,
                               const fs_face_points *points, double values[], fs_error *error)
{
    FS_TRY(fs_evaluate_formula(formula, points->count, points->positions, values, error));
    const fs_cells faces = {mesh, points->selection->face_count, points->selection->faces};
    return fit_rough_cells(faces, formula, points->stride, values, error);
}

fs_status fs_evaluate_at_gauss_points(fs_cells elements, const fs_formula *formula, double values[],
                                      fs_error *error)
{
    FS_SCRATCH(scratch);
    const size_t stride = (size_t)fs_most_gauss_points(elements.mesh),
                 count = stride * (size_t)elements.count;
    fs_vector3 *positions = FS_NEW(&scratch, fs_vector3, count);
    FS_CHECK_MEMORY(&scratch, error);
#pragma omp parallel for if (elements.count > SMALLEST_THREADED)
    for (fs_index i = 0; i < elements.count; i++) {
        const fs_quadrature rule = fs_cell_type(&elements, i)->gauss;
        fs_vector3 *own = positions + stride * (size_t)i;
        for (int q = 0; q < (int)stride; q++)
            own[q] = q < rule.count
                         ? fs_element_position(elements.mesh, fs_cell_element(&elements, i),
                                               rule.points[q].basis.values)
                         : own[0];
    }
    FS_TRY(fs_evaluate_formula(formula, count, positions, values, error));
    return fit_rough_cells(elements, formula, stride, values, error);
}
