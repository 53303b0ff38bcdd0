// The elements that a section cuts, its area and its centroid.
#include "mesh/label.h"
#include "mesh/select/marks.h"
#include "solver/model/find_requests.h"

// A selection without a list stands for every element.
static fs_status find_cut_elements(fs_pool *pool, const fs_mesh *mesh, const fs_selection *within,
                                   fs_section *section, fs_error *error)
{
    FS_SCRATCH(scratch);
    bool *is_cut = FS_NEW(&scratch, bool, within->element_count);
    FS_CHECK_MEMORY(&scratch, error);
#pragma omp parallel for
    for (fs_index i = 0; i < within->element_count; i++)
        is_cut[i] = fs_is_cut(mesh, &section->plane, within->elements ? within->elements[i] : i);
    FS_TRY(fs_list_flags(pool, is_cut, within->element_count, &section->elements,
                         &section->element_count, error));
    for (fs_index i = 0; within->elements && i < section->element_count; i++)
        section->elements[i] = within->elements[section->elements[i]];
    return FS_OK;
}

static fs_status measure(const fs_mesh *mesh, fs_section *section, fs_error *error)
{
    FS_SCRATCH(scratch);
    fs_region_measure *areas = FS_NEW(&scratch, fs_region_measure, section->element_count);
    FS_CHECK_MEMORY(&scratch, error);
#pragma omp parallel for schedule(dynamic, 16)
    for (fs_index i = 0; i < section->element_count; i++)
        areas[i] = fs_cut_area(mesh, &section->plane, section->elements[i]);
    fs_vector3 moment = {0};
    section->area = 0;
    for (fs_index i = 0; i < section->element_count; i++) {
        section->area += areas[i].size;
        moment = fs_add(moment, areas[i].moment);
    }
    if (section->area > 0)
        section->centroid = fs_add_scaled(section->plane.point, 1 / section->area, moment);
    return FS_OK;
}

static fs_status mark_nodes(fs_pool *pool, const fs_mesh *mesh, const fs_selection *within,
                            fs_section *section, fs_error *error)
{
    section->node_bits = FS_NEW(pool, uint8_t, mesh->node_count / 8 + 1);
    FS_CHECK_MEMORY(pool, error);
    for (fs_index i = 0; i < within->element_count; i++)
        for (int a = 0; a < fs_element_type_of(mesh, within->elements[i])->node_count; a++) {
            const fs_index node = fs_element_nodes(mesh, within->elements[i])[a];
            section->node_bits[node / 8] |= (uint8_t)(1 << node % 8);
        }
    return FS_OK;
}

fs_status fs_place_section(fs_pool *pool, const fs_mesh *mesh, const fs_section_entry *entry,
                           fs_section *section, fs_warnings *warnings, fs_error *error)
{
    FS_SCRATCH(scratch);
    const bool is_limited = entry->region.place_count > 0;
    fs_selection within = {.element_count = mesh->element_count};
    if (is_limited)
        FS_TRY(fs_select(&scratch, mesh, &entry->region, FS_SELECT_ELEMENTS, &within, warnings,
                         error));

    const double tolerance = fs_default_tolerance(mesh);
    for (int side = 1; side >= -1; side -= 2) {
        *section =
            (fs_section){.name = entry->name,
                         .normal = entry->normal,
                         .plane = {entry->position, fs_scale(side, entry->normal), tolerance},
                         .mesh = mesh};
        FS_TRY(find_cut_elements(pool, mesh, &within, section, error));
        FS_TRY(measure(mesh, section, error));
        if (section->area > tolerance * tolerance)
            return is_limited ? mark_nodes(pool, mesh, &within, section, error) : FS_OK;
    }
    return FS_REJECT(error, entry->where,
                     "section \"%s\" through %s cuts %s\n"
                     "Check its `at` and `normal`; the part reaches from %s to %s.",
                     entry->name, fs_position_label(entry->position).text,
                     is_limited ? "none of the elements in its `on`" : "no element",
                     fs_position_label(mesh->lower).text, fs_position_label(mesh->upper).text);
}
