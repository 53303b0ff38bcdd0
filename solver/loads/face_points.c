#include "solver/loads/face_points.h"

#include "mesh/element/quadrature.h"
#include "mesh/measure.h"
#include "mesh/topology.h"
#include "solver/constraints/joints/shared_nodes.h"
#include "solver/loads/rough_cells.h"

enum { SMALLEST_THREADED = 1024 };

fs_status fs_find_face_points(fs_pool *pool, const fs_mesh *mesh, const fs_selection *selection,
                              fs_face_points *points, fs_error *error)
{
    const size_t count = FS_FACE_RULE_POINTS * (size_t)selection->face_count;
    *points = (fs_face_points){selection, count, FS_NEW(pool, fs_vector3, count),
                               FS_NEW(pool, fs_vector3, count), FS_NEW(pool, fs_vector3, count)};
    FS_CHECK_MEMORY(pool, error);
#pragma omp parallel for if (selection->face_count > SMALLEST_THREADED)
    for (fs_index i = 0; i < selection->face_count; i++) {
        fs_index nodes[6];
        fs_face_nodes(mesh, selection->faces[i], nodes);
        for (int q = 0; q < FS_FACE_RULE_POINTS; q++) {
            const size_t k = FS_FACE_RULE_POINTS * (size_t)i + q;
            double point[3];
            fs_vector3 tangents[2];
            const double weight =
                fs_face_rule(q, point) * fs_exposed_share(selection, selection->faces[i]);
            points->positions[k] =
                fs_add(mesh->positions[nodes[0]],
                       fs_face_map_at(mesh, selection->faces[i], point, tangents));
            points->areas[k] = fs_scale(weight / 2, fs_cross(tangents[0], tangents[1]));
        }
    }
    return FS_OK;
}

typedef struct {
    double duals[FS_FACE_RULE_POINTS]
                [6]; // the functions that are dual to the shapes, at each point
    double *values;
} projection;

static void project_sample(void *context, const fs_sample *sample)
{
    const projection *job = context;
    double *values = job->values + FS_FACE_RULE_POINTS * (size_t)sample->cell;
    for (int q = 0; sample->is_first && q < FS_FACE_RULE_POINTS; q++)
        values[q] = 0;
    for (int a = 0; a < 6; a++) {
        const double work =
            sample->weight * sample->values[0] * fs_face_shape_value(6, a, sample->point);
        for (int q = 0; q < FS_FACE_RULE_POINTS; q++)
            values[q] += job->duals[q][a] * work;
    }
}

fs_status fs_evaluate_on_faces(const fs_mesh *mesh, const fs_formula *formula,
                               const fs_face_points *points, double values[], fs_error *error)
{
    // Of the means of N_a N_b over a triangle.
    static const double INVERSE[6][6] = {{36, 6, 6, -1.5, 6, -1.5},
                                         {6, 36, 6, -1.5, -1.5, 6},
                                         {6, 6, 36, 6, -1.5, -1.5},
                                         {-1.5, -1.5, 6, 9.75, -3.375, -3.375},
                                         {6, -1.5, -1.5, -3.375, 9.75, -3.375},
                                         {-1.5, 6, -1.5, -3.375, -3.375, 9.75}};
    FS_TRY(fs_evaluate_formula(formula, points->count, points->positions, values, error));
    projection job = {.values = values};
    for (int q = 0; q < FS_FACE_RULE_POINTS; q++) {
        double point[3];
        fs_face_rule(q, point);
        for (int a = 0; a < 6; a++)
            for (int b = 0; b < 6; b++)
                job.duals[q][a] += INVERSE[a][b] * fs_face_shape_value(6, b, point);
    }
    const fs_cells faces = {mesh, points->selection->face_count, points->selection->faces};
    return fs_sample_rough_cells(faces, 1, formula, project_sample, &job, error);
}

void fs_apply_face_points(const fs_face_points *points, fs_model *model)
{
    fs_vector3 *forces = model->load_case.forces;
    for (fs_index i = 0; i < points->selection->face_count; i++) {
        fs_index nodes[6];
        const int count = fs_face_nodes(model->mesh, points->selection->faces[i], nodes);
        for (int q = 0; q < FS_FACE_RULE_POINTS; q++) {
            const fs_vector3 force = points->forces[FS_FACE_RULE_POINTS * (size_t)i + q];
            double point[3];
            fs_face_rule(q, point);
            for (int a = 0; a < count; a++) {
                const fs_vector3 share = fs_scale(fs_face_shape_value(count, a, point), force);
                forces[nodes[a]] = fs_add(forces[nodes[a]], share);
                fs_count_load_in_joints(model, points->selection->faces[i].element, nodes[a],
                                        share);
            }
        }
    }
}
