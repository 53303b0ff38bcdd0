// The faces or elements in which a formula is rough join into features, such as the rim of a patch.
// The mesh shows a feature if it has enough cells, and the formula's extremes fill a fair part of
// them.
#include "solver/analysis/refinement/formula_demands.h"

#include "base/disjoint_sets.h"
#include "mesh/topology.h"
#include "solver/loads/rough_cells.h"

// For faces, then elements. A jump at random through the cells fills 0.2 and 0.15 of them.
static const double FEWEST_CELLS[2] = {30, 200}, LEAST_FILLING[2] = {0.1, 0.07};

// Shares of the formula's greatest range in a cell, and of the model's diagonal.
static const double LEAST_RANGE = 0.05, LEAST_WIDTH = 1e-5;

typedef struct {
    double size, integral, least, most;
} cell_values;

typedef struct {
    double cell_count, extent, filled; // the last two are weighted by each cell's range
} feature;

static void take_sample(void *context, const fs_sample *sample)
{
    cell_values *cell = (cell_values *)context + sample->cell;
    const double value = sample->values[0];
    if (sample->is_first)
        *cell = (cell_values){.least = value, value};
    *cell = (cell_values){cell->size + sample->size, cell->integral + sample->size * value,
                          fmin(cell->least, value), fmax(cell->most, value)};
}

static int corners_of(const fs_cells *cells, fs_index cell, fs_index corners[4])
{
    if (cells->faces)
        return fs_face_corners(cells->mesh, cells->faces[cell], corners);
    for (int a = 0; a < 4; a++)
        corners[a] = fs_element_nodes(cells->mesh, fs_cell_element(cells, cell))[a];
    return 4;
}

static void demand_feature(fs_demands *demands, const fs_cells *cells, const feature *own,
                           fs_index corner)
{
    const int kind = cells->faces == NULL;
    const double diagonal = fs_length(fs_subtract(cells->mesh->upper, cells->mesh->lower)),
                 factor = fmin(pow(own->cell_count / FEWEST_CELLS[kind], kind ? 0.5 : 1),
                               own->filled / own->extent / LEAST_FILLING[kind]);
    if (factor >= 1 || demands->widths[corner] < LEAST_WIDTH * diagonal)
        return;
    fs_demand_size(demands, corner, 0.7 * factor);
    demands->hides_loads = true;
}

static fs_status demand_cells(fs_demands *demands, fs_cells cells, const fs_formula *formula,
                              fs_error *error)
{
    FS_SCRATCH(scratch);
    cell_values *values = FS_NEW(&scratch, cell_values, cells.count);
    feature *features = FS_NEW(&scratch, feature, cells.mesh->corner_count);
    fs_index *parents = FS_NEW(&scratch, fs_index, cells.mesh->corner_count), corners[4];
    FS_CHECK_MEMORY(&scratch, error);
    FS_TRY(fs_sample_rough_cells(cells, 1, formula, take_sample, values, error));
    double least_range = 0;
    for (fs_index cell = 0; cell < cells.count; cell++)
        least_range = fmax(least_range, LEAST_RANGE * (values[cell].most - values[cell].least));
    for (fs_index corner = 0; corner < cells.mesh->corner_count; corner++)
        parents[corner] = corner;

    enum { JOIN, SUM, DEMAND };
    for (int step = JOIN; step <= DEMAND; step++)
        for (fs_index cell = 0; cell < cells.count; cell++) {
            const cell_values *v = &values[cell];
            if (!(v->most - v->least > least_range))
                continue;
            const int count = corners_of(&cells, cell, corners);
            feature *own = &features[fs_root_of(parents, *corners)];
            if (step == SUM)
                *own = (feature){own->cell_count + 1, own->extent + v->size * (v->most - v->least),
                                 own->filled + fmin(v->integral - v->size * v->least,
                                                    v->size * v->most - v->integral)};
            for (int a = 0; a < count; a++)
                if (step == JOIN)
                    fs_unite(parents, *corners, corners[a]);
                else if (step == DEMAND)
                    demand_feature(demands, &cells, own, corners[a]);
        }
    return FS_OK;
}

static fs_status demand_entry(fs_demands *demands, const fs_entry *entry, bool takes_elements,
                              const fs_formula *formula, fs_error *error)
{
    if (!formula->text)
        return FS_OK;
    FS_SCRATCH(scratch);
    fs_selection found = {.element_count = demands->mesh->element_count};
    fs_warnings repeated = {0};
    const fs_status status =
        entry->region.place_count == 0
            ? FS_OK
            : fs_select(&scratch, demands->mesh, &entry->region,
                        takes_elements ? FS_SELECT_ELEMENTS : FS_SELECT_NODES_EDGES_FACES, &found,
                        &repeated, error);
    fs_pool_release(&repeated.pool);
    FS_TRY(status);
    return demand_cells(
        demands,
        takes_elements ? (fs_cells){demands->mesh, found.element_count, .elements = found.elements}
                       : (fs_cells){demands->mesh, found.face_count, found.faces},
        formula, error);
}

fs_status fs_demand_for_formulas(fs_demands *demands, const fs_description *description,
                                 fs_error *error)
{
    for (int i = 0; i < description->load_count; i++) {
        const fs_load_entry *load = &description->loads[i];
        for (int k = 0; k < 3; k++)
            FS_TRY(demand_entry(demands, &load->entry,
                                load->kind == FS_LOAD_TEMPERATURE ||
                                    load->kind == FS_LOAD_TEMPERATURE_CHANGE,
                                &load->values[k], error));
    }
    for (int i = 0; i < description->thermal_count; i++) {
        const fs_thermal_entry *thermal = &description->thermal[i];
        const bool is_source = thermal->kind == FS_THERMAL_SOURCE;
        FS_TRY(demand_entry(demands, &thermal->entry, is_source, &thermal->value, error));
        FS_TRY(demand_entry(demands, &thermal->entry, is_source, &thermal->ambient, error));
    }
    return FS_OK;
}
