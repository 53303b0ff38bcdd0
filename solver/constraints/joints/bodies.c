// Volume groups may nest and cross, and many only mark a place for a load. So they are sorted into
// a tree of regions under each connected component, from the largest down, and a region falls into
// bodies only where the groups within it fill it.
#include "solver/constraints/joints/bodies.h"

#include "mesh/measure.h"
#include "mesh/read/growing.h"

#include <stdlib.h>

// More materials than this describe a grading, and smaller groups than this on average do too.
enum { MOST_MATERIALS = 64, FEWEST_ELEMENTS = 5 };

enum { NONE = -1, SEVERAL = -2 };

typedef struct {
    fs_index parent, component;
    const fs_group *group; // that names it; or NULL
    fs_index size, filled, child_count;
    fs_index body; // the region that it counts for
    bool is_split;
    int material; // or NONE
    long solid;   // its number in a CAD file, or 0
    int64_t lowest_id;
} region;

typedef struct {
    const fs_mesh *mesh;
    const fs_bodies *components;
    fs_pool *pool;
    FS_GROWING(region) regions;   // the components come first, and a parent before its children
    fs_index *of_elements;        // the innermost
    fs_index *parents, *children; // work space for each component; NONE between groups
} region_tree;

static int compare_sizes(const void *left, const void *right)
{
    const fs_group *a = *(const fs_group *const *)left, *b = *(const fs_group *const *)right;
    return a->count != b->count ? b->count - a->count : (a > b) - (a < b);
}

static fs_status add_region(region_tree *tree, region made, fs_error *error)
{
    made.body = (fs_index)tree->regions.count;
    made.lowest_id = INT64_MAX;
    FS_APPEND(tree->pool, error, tree->regions, made);
    return FS_OK;
}

// In each component, the group becomes a region if it lies within one that is there already.
static fs_status nest_group(region_tree *tree, const fs_group *group, fs_error *error)
{
    const fs_index *components = tree->components->of_elements;
    for (fs_index k = 0; k < group->count; k++) {
        const fs_index own = tree->of_elements[group->members[k]];
        fs_index *parent = &tree->parents[components[group->members[k]]];
        *parent = *parent == NONE || *parent == own ? own : SEVERAL;
    }
    for (fs_index k = 0; k < group->count; k++) {
        const fs_index component = components[group->members[k]], parent = tree->parents[component];
        if (parent == SEVERAL)
            continue;
        if (tree->children[component] == NONE) {
            const fs_group *outer = tree->regions.items[parent].group;
            const fs_group *namer = outer && outer->count == group->count ? outer : group;
            tree->children[component] = (fs_index)tree->regions.count;
            tree->regions.items[parent].child_count++;
            FS_TRY(add_region(tree, (region){parent, component, namer, .material = NONE}, error));
        }
        tree->of_elements[group->members[k]] = tree->children[component];
        tree->regions.items[tree->children[component]].size++;
        tree->regions.items[parent].filled++;
    }
    for (fs_index k = 0; k < group->count; k++)
        tree->parents[components[group->members[k]]] =
            tree->children[components[group->members[k]]] = NONE;
    return FS_OK;
}

static fs_status nest_groups(region_tree *tree, fs_error *error)
{
    const fs_mesh *mesh = tree->mesh;
    const fs_group **groups = FS_NEW(tree->pool, const fs_group *, mesh->group_count);
    FS_CHECK_MEMORY(tree->pool, error);
    size_t count = 0;
    for (int i = 0; i < mesh->group_count; i++) {
        const fs_group *group = &mesh->groups[i];
        if (group->dimension == 3 && !group->is_alias && group->count < mesh->element_count)
            groups[count++] = group;
    }
    qsort((void *)groups, count, sizeof(const fs_group *), compare_sizes);
    for (size_t i = 0; i < count; i++)
        FS_TRY(nest_group(tree, groups[i], error));

    region *regions = tree->regions.items;
    for (region *own = regions; own < regions + tree->regions.count; own++) {
        if (own->parent != NONE && !regions[own->parent].is_split)
            own->body = regions[own->parent].body;
        else
            own->is_split =
                own->filled == own->size &&
                (own->child_count == 1 || own->size >= FEWEST_ELEMENTS * own->child_count);
    }
    for (fs_index element = 0; element < mesh->element_count; element++)
        tree->of_elements[element] = regions[tree->of_elements[element]].body;
    return FS_OK;
}

// Materials divide the components that no group names.
static fs_status divide_by_materials(region_tree *tree, const fs_model *model, fs_error *error)
{
    if (model->material_count == 1 || model->material_count > MOST_MATERIALS)
        return FS_OK;
    const size_t count = (size_t)model->material_count;
    fs_index *made = FS_NEW(tree->pool, fs_index, count * (size_t)tree->components->count);
    FS_CHECK_MEMORY(tree->pool, error);
    for (fs_index element = 0; element < tree->mesh->element_count; element++) {
        const fs_index component = tree->of_elements[element];
        const int material = model->element_materials[element];
        if (component >= tree->components->count)
            continue;
        fs_index *own = &made[count * (size_t)component + (size_t)material];
        if (*own == 0) {
            *own = (fs_index)tree->regions.count;
            FS_TRY(add_region(tree, (region){component, component, .material = material}, error));
        }
        tree->of_elements[element] = *own;
    }
    return FS_OK;
}

// Regions without elements come last.
static int compare_regions(const void *left, const void *right)
{
    const region *a = left, *b = right;
    if ((a->lowest_id == INT64_MAX) != (b->lowest_id == INT64_MAX))
        return a->lowest_id == INT64_MAX ? 1 : -1;
    if (a->solid != b->solid)
        return a->solid < b->solid ? -1 : 1;
    return (a->lowest_id > b->lowest_id) - (a->lowest_id < b->lowest_id);
}

static void number_solids(const region_tree *tree)
{
    static const char PREFIX[] = "solid ";
    const fs_mesh *mesh = tree->mesh;
    for (int i = 0; i < mesh->group_count; i++) {
        const fs_group *group = &mesh->groups[i];
        if (group->dimension == 3 && group->count > 0 &&
            strncmp(group->name, PREFIX, strlen(PREFIX)) == 0)
            tree->regions.items[tree->of_elements[group->members[0]]].solid =
                strtol(group->name + strlen(PREFIX), NULL, 10);
    }
}

static void measure_bodies(const fs_mesh *mesh, fs_named_bodies *bodies)
{
    for (fs_index element = 0; element < mesh->element_count; element++) {
        fs_named_body *body = &bodies->items[bodies->of_elements[element]];
        body->volume += fabs(fs_corner_volume(mesh, element));
        for (int a = 0; a < fs_element_type_of(mesh, element)->corner_count; a++) {
            const fs_vector3 x = mesh->positions[fs_element_nodes(mesh, element)[a]],
                             low = body->lower, high = body->upper;
            body->lower = (fs_vector3){FS_MIN(low.x, x.x), FS_MIN(low.y, x.y), FS_MIN(low.z, x.z)};
            body->upper =
                (fs_vector3){FS_MAX(high.x, x.x), FS_MAX(high.y, x.y), FS_MAX(high.z, x.z)};
        }
    }
}

static fs_status list_bodies(fs_pool *pool, region_tree *tree, const fs_model *model,
                             fs_named_bodies *bodies, fs_error *error)
{
    const fs_mesh *mesh = tree->mesh;
    region *regions = tree->regions.items;
    for (fs_index element = 0; element < mesh->element_count; element++) {
        region *own = &regions[tree->of_elements[element]];
        bodies->count += own->lowest_id == INT64_MAX;
        own->lowest_id = FS_MIN(own->lowest_id, mesh->element_ids[element]);
    }
    fs_index *numbers = FS_NEW(tree->pool, fs_index, tree->regions.count);
    bodies->items = FS_NEW(pool, fs_named_body, bodies->count);
    FS_CHECK_MEMORY(tree->pool, error);
    FS_CHECK_MEMORY(pool, error);
    number_solids(tree);
    qsort(regions, tree->regions.count, sizeof *regions, compare_regions);
    for (fs_index i = 0; i < bodies->count; i++) {
        const region *own = &regions[i];
        const char *name = own->group              ? own->group->name
                           : own->material != NONE ? model->materials[own->material].name
                                                   : fs_format(pool, "body %d", i + 1);
        bodies->items[i] = (fs_named_body){name, own->component, 0, mesh->upper, mesh->lower};
        numbers[own->body] = i;
    }
    FS_CHECK_MEMORY(pool, error);
    for (fs_index element = 0; element < mesh->element_count; element++)
        tree->of_elements[element] = numbers[tree->of_elements[element]];
    measure_bodies(mesh, bodies);
    return fs_number_equal_names(pool, &bodies->items->name, bodies->count, sizeof *bodies->items,
                                 error);
}

// Groups can divide a single component only if those that lack some elements are enough to fill it.
static bool is_one_body(const fs_model *model, const fs_bodies *components, const char **name)
{
    const fs_mesh *mesh = model->mesh;
    int64_t grouped = 0;
    for (int g = mesh->group_count; g-- > 0;) {
        const fs_group *group = &mesh->groups[g];
        if (group->dimension == 3 && !group->is_alias && group->count == mesh->element_count)
            *name = group->name;
        else if (group->dimension == 3 && !group->is_alias)
            grouped += group->count;
    }
    return components->count == 1 && grouped < mesh->element_count && model->material_count == 1;
}

fs_status fs_find_named_bodies(fs_pool *pool, const fs_model *model, fs_named_bodies *bodies,
                               fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_mesh *mesh = model->mesh;
    const char *name = "body 1";
    *bodies = (fs_named_bodies){0};
    FS_TRY(fs_mesh_find_bodies(pool, mesh, &bodies->components, error));
    const fs_bodies *components = &bodies->components;
    if (is_one_body(model, components, &name)) {
        *bodies = (fs_named_bodies){1, FS_NEW(pool, fs_named_body, 1), components->of_elements,
                                    *components};
        FS_CHECK_MEMORY(pool, error);
        bodies->items->name = name;
        return FS_OK;
    }
    bodies->of_elements = FS_NEW(pool, fs_index, mesh->element_count);
    region_tree tree = {mesh,
                        components,
                        &scratch,
                        .of_elements = bodies->of_elements,
                        .parents = FS_NEW(&scratch, fs_index, components->count),
                        .children = FS_NEW(&scratch, fs_index, components->count)};
    fs_index *sizes = FS_NEW(&scratch, fs_index, components->count);
    FS_CHECK_MEMORY(pool, error);
    FS_CHECK_MEMORY(&scratch, error);
    for (fs_index element = 0; element < mesh->element_count; element++) {
        tree.of_elements[element] = components->of_elements[element];
        sizes[components->of_elements[element]]++;
    }
    for (fs_index component = 0; component < components->count; component++) {
        tree.parents[component] = tree.children[component] = NONE;
        FS_TRY(add_region(
            &tree, (region){NONE, component, .size = sizes[component], .material = NONE}, error));
    }
    FS_TRY(nest_groups(&tree, error));
    FS_TRY(divide_by_materials(&tree, model, error));
    return list_bodies(pool, &tree, model, bodies, error);
}

static int compare_names(const void *left, const void *right)
{
    const char **a = *(const char **const *)left, **b = *(const char **const *)right;
    const int order = strcmp(*a, *b);
    return order != 0 ? order : (a > b) - (a < b);
}

fs_status fs_number_equal_names(fs_pool *pool, const char **names, fs_index count, size_t stride,
                                fs_error *error)
{
    FS_SCRATCH(scratch);
    const char ***sorted = FS_NEW(&scratch, const char **, count);
    FS_CHECK_MEMORY(&scratch, error);
    for (fs_index i = 0; i < count; i++)
        sorted[i] = (const char **)((char *)names + stride * (size_t)i);
    // A numbered name may meet one that was given so.
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        qsort((void *)sorted, (size_t)count, sizeof *sorted, compare_names);
        for (fs_index first = 0, end = 0; first < count; first = end) {
            while (end < count && strcmp(*sorted[first], *sorted[end]) == 0)
                end++;
            for (fs_index i = first; end - first > 1 && i < end; i++)
                *sorted[i] = fs_format(pool, "%s (%d)", *sorted[i], i - first + 1);
            FS_CHECK_MEMORY(pool, error);
            has_changed |= end - first > 1;
        }
    }
    return FS_OK;
}
