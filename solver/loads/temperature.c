// The rise in temperature is kept at the Gauss points, so it may jump from element to element.
#include "mesh/label.h"
#include "solver/loads/kinds.h"
#include "solver/loads/point_values.h"
#include "solver/loads/solved_temperatures.h"
#include "solver/model/steps.h"

enum { SMALLEST_THREADED = 1024 };

static fs_status check_elements(const fs_description *description, const fs_load_entry *load,
                                const fs_selection *selection, const fs_model *model,
                                const fs_load_entry *setters[], fs_error *error)
{
    for (fs_index i = 0; i < selection->element_count; i++) {
        const fs_index element = selection->elements[i];
        const fs_material_entry *material =
            &description->materials[model->element_materials[element]];
        if (!material->has_expansion)
            return FS_REJECT(error, load->entry.where,
                             "load \"%s\" changes the temperature of material \"%s\" (%s:%ld), "
                             "which has no expansion\nGive that material an `expansion`.",
                             load->entry.name, material->entry.name, material->entry.where.file,
                             material->entry.where.line);
        if (load->kind != FS_LOAD_TEMPERATURE)
            continue;
        if (setters[element])
            return FS_REJECT(
                error, load->entry.where,
                "loads \"%s\" and \"%s\" both give the temperature of %s\n"
                "Keep their selections apart, or use `temperature_change`, which adds.",
                setters[element]->entry.name, load->entry.name,
                fs_element_label(model->mesh, element).text);
        setters[element] = load;
    }
    return FS_OK;
}

// A 4-node tetrahedron has one strain, so it takes the mean: any variation would be false stress.
static void add_element_rises(const fs_element_type *type, const double values[], double reference,
                              double rises[])
{
    double mean = 0;
    for (int q = 0; q < type->gauss.count; q++)
        mean += type->gauss.points[q].weight * values[q];
    for (int q = 0; q < type->gauss.count; q++)
        rises[q] += (type->id == FS_TET4 ? mean : values[q]) - reference;
}

static fs_status add_rises(const fs_load_entry *load, const fs_selection *selection,
                           fs_model *model, fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_cells cells = {model->mesh, selection->element_count, .elements = selection->elements};
    const size_t stride = (size_t)fs_most_gauss_points(model->mesh);
    double *values = FS_NEW(&scratch, double, stride *(size_t)cells.count);
    FS_CHECK_MEMORY(&scratch, error);
    FS_TRY(fs_evaluate_at_gauss_points(cells, &load->values[0], values, error));
#pragma omp parallel for if (cells.count > SMALLEST_THREADED)
    for (fs_index i = 0; i < cells.count; i++)
        add_element_rises(fs_cell_type(&cells, i), values + stride * (size_t)i,
                          load->reference_temperature,
                          model->load_case.temperature_rises + stride * (size_t)cells.elements[i]);
    return FS_OK;
}

fs_status fs_begin_temperature_rises(fs_model *model, fs_error *error)
{
    if (!model->load_case.temperature_rises)
        model->load_case.temperature_rises =
            FS_NEW(&model->pool, double, fs_gauss_value_count(model->mesh));
    FS_CHECK_MEMORY(&model->pool, error);
    return FS_OK;
}

fs_status fs_apply_temperature(const fs_description *description, const fs_load_entry *load,
                               const fs_load_entry *setters[], fs_model *model,
                               fs_warnings *warnings, fs_error *error)
{
    FS_SCRATCH(scratch);
    FS_TRY(fs_begin_temperature_rises(model, error));
    fs_selection selection;
    FS_TRY(fs_select_entry(&scratch, model, "load", &load->entry, FS_SELECT_ELEMENTS, &selection,
                           warnings, error));
    FS_TRY(check_elements(description, load, &selection, model, setters, error));
    return add_rises(load, &selection, model, error);
}

fs_status fs_add_solved_temperatures(const fs_description *description, const double temperatures[],
                                     fs_model *model, fs_warnings *warnings, fs_error *error)
{
    for (int i = 0; i < description->load_count; i++) {
        FS_SCRATCH(scratch);
        const fs_load_entry *load = &description->loads[i];
        fs_selection selection = {.element_count = model->mesh->element_count};
        if (!load->takes_solved_field)
            continue;
        if (load->entry.region.place_count > 0)
            FS_TRY(fs_select(&scratch, model->mesh, &load->entry.region, FS_SELECT_ELEMENTS,
                             &selection, warnings, error));
        FS_TRY(fs_add_nodal_rises(temperatures, &load->temperatures, &selection, model, error));
    }
    return FS_OK;
}
