#include "solver/analysis/refinement/guessed_surface.h"

#include "mesh/refine/ancestry.h"
#include "solver/model/doubts.h"

// A wave of amplitude a and length l changes the stress by 4 pi a / l. One spans two facets.
static const double STRESS_BY_WAVINESS = 2 * M_PI;

// The mean over the guessed patches at the corners of the first mesh around a node.
static double waviness_at(const fs_mesh *mesh, fs_index node)
{
    const fs_first_place place = fs_first_place_of(mesh, node);
    const fs_lists *around = &mesh->first->corner_patches;
    double sum = 0, weight = 0;
    for (int a = 0; a < place.count; a++)
        for (fs_index k = around->start[place.corners[a]]; k < around->start[place.corners[a] + 1];
             k++) {
            const fs_surface_patch *patch = &mesh->first->patches[around->items[k]];
            sum += place.weights[a] * patch->waviness;
            weight += place.weights[a] * patch->is_guessed;
        }
    return weight > 0 && fs_patch_at(mesh->first, &place, (double[3]){0}) ? sum / weight : 0;
}

fs_status fs_question_surface(const fs_stress_question *question, fs_results *results,
                              fs_error *error)
{
    const fs_mesh *mesh = question->demands->mesh;
    for (fs_hot_spot *spot = results->hot_spots;
         spot < results->hot_spots + results->hot_spot_count; spot++) {
        if (spot->peak.singularity != FS_SMOOTH)
            continue;
        const double share = STRESS_BY_WAVINESS * waviness_at(mesh, spot->peak.node);
        spot->error = hypot(spot->error, share);
        if (share <= question->demands->accuracy)
            return FS_OK;
        return fs_raise_doubt(
            question->warnings,
            (fs_doubt){
                "guessed_surface", question->result, FS_OF_STRESS, mesh->positions[spot->peak.node],
                "Let `mesh` name the CAD file, or mesh that face finer, with 10-node elements."},
            error,
            "the mesh shows the surface under the peak stress too coarsely, which may change it by "
            "%.1f%%",
            100 * share);
    }
    return FS_OK;
}
