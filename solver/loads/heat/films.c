// A film takes in h (ambient - T): H_ab is the integral of h N_a N_b, and q_a that of h N_a times
// the ambient.
#include "solver/loads/heat/films.h"

#include "mesh/topology.h"
#include "solver/loads/heat/building.h"

// Adds what a face gives the row of its node `own`.
static void add_face(fs_thermal_model *model, const fs_film_face *film, const fs_index nodes[],
                     int own)
{
    const fs_index row = nodes[own];
    model->inflows[row] += film->inflows[own];
    for (int a = 0; a < fs_side_of(model->part.mesh, film->face)->node_count; a++) {
        const double entry = film->conductances[own][a];
        model->inflows[row] += entry * (film->ambient - model->datums[row]);
        model->film_matrix.values[fs_block_position(&model->film_matrix.pattern, row, nodes[a])] +=
            entry;
    }
}

fs_status fs_assemble_films(fs_thermal_model *model, fs_error *error)
{
    if (model->film_count == 0)
        return FS_OK;
    FS_SCRATCH(scratch);
    const fs_mesh *mesh = model->part.mesh;
    const fs_lists face_nodes = {
        model->film_count, FS_NEW(&scratch, fs_index, model->film_count + 1),
        FS_NEW(&scratch, fs_index, FS_MAX_FACE_NODES * (size_t)model->film_count)};
    FS_CHECK_MEMORY(&scratch, error);
    fs_index *start = face_nodes.start;
    for (fs_index i = 0; i < model->film_count; i++)
        start[i + 1] =
            start[i] + fs_face_nodes(mesh, model->films[i].face, face_nodes.items + start[i]);

    fs_lists node_faces;
    fs_index *places = NULL;
    fs_block_matrix *matrix = &model->film_matrix;
    *matrix = (fs_block_matrix){.column_count = mesh->node_count, .height = 1, .width = 1};
    FS_TRY(
        fs_lists_transpose(&scratch, &face_nodes, mesh->node_count, &node_faces, &places, error));
    FS_TRY(fs_lists_compose(&model->step.pool, &node_faces, &face_nodes, mesh->node_count,
                            &matrix->pattern, error));
    FS_TRY(fs_block_matrix_allocate(&model->step.pool, matrix, error));
#pragma omp parallel for schedule(dynamic, 1024)
    for (fs_index row = 0; row < mesh->node_count; row++)
        for (fs_index k = node_faces.start[row]; k < node_faces.start[row + 1]; k++) {
            const fs_index film = node_faces.items[k];
            add_face(model, &model->films[film], face_nodes.items + start[film],
                     places[k] - start[film]);
        }
    return FS_OK;
}

void fs_add_film_flows(const fs_thermal_model *model, const double *rises, fs_heat_flow flows[])
{
    for (fs_index i = 0; i < model->film_count; i++) {
        const fs_film_face *film = &model->films[i];
        fs_index nodes[FS_MAX_FACE_NODES];
        const int count = fs_face_nodes(model->part.mesh, film->face, nodes);
        double flow = 0;
        for (int a = 0; a < count; a++) {
            const double drop = film->ambient - model->datums[nodes[0]] - rises[nodes[a]];
            flow += film->inflows[a];
            for (int b = 0; b < count; b++)
                flow += film->conductances[a][b] * drop;
        }
        flows[film->flow].value += flow;
    }
}
