// The view is sampled on a coarse grid, which tells for each cell the group in front. A name
// goes in the middle of a large square that its group fills.
#include "view/face_names.h"

#include "view/annotation.h"
#include "view/lettering.h"

#include <stdlib.h>
#include <string.h>

enum { COLUMNS = 280, ROWS = 200, MOST_NAMES = 200, LEAST_SQUARE = 3, SIZE = 13 };

typedef struct {
    int group, square; // 1 + the group, or 0; and a side in cells, which is 0 beside the part
    float depth;
} cell;

typedef struct {
    int group, square, cell_count;
    fs_spot sum, at;
    double distance;
} site;

static void sample_triangle(cell cells[][COLUMNS], vec3 corners[3], int group)
{
    const float *a = corners[0], *b = corners[1], *c = corners[2];
    const float area = (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0]);
    vec3 box[2];
    glm_vec3_minv(corners[0], corners[1], box[0]);
    glm_vec3_minv(box[0], corners[2], box[0]);
    glm_vec3_maxv(corners[0], corners[1], box[1]);
    glm_vec3_maxv(box[1], corners[2], box[1]);
    for (int row = (int)glm_clamp(box[0][1], 0, ROWS); row < ROWS && (float)row <= box[1][1]; row++)
        for (int column = (int)glm_clamp(box[0][0], 0, COLUMNS);
             column < COLUMNS && (float)column <= box[1][0]; column++) {
            const float x = (float)column - a[0], y = (float)row - a[1];
            const float of_b = (x * (c[1] - a[1]) - y * (c[0] - a[0])) / area,
                        of_c = (y * (b[0] - a[0]) - x * (b[1] - a[1])) / area;
            const float depth = a[2] + of_b * (b[2] - a[2]) + of_c * (c[2] - a[2]);
            cell *own = &cells[row][column];
            if (of_b >= -1e-4F && of_c >= -1e-4F && of_b + of_c <= 1.0001F &&
                (!own->square || depth > own->depth))
                *own = (cell){group, 1, depth};
        }
}

static void sample_view(cell cells[][COLUMNS], const fs_figure *figure, fs_box stage)
{
    mat4 to_pixels, to_cells;
    fs_camera_projection(&figure->camera, to_pixels);
    glm_scale_make(to_cells, (vec3){(float)(COLUMNS / (stage.right - stage.left)),
                                    (float)(ROWS / (stage.bottom - stage.top)), 1});
    glm_translate(to_cells, (vec3){(float)-stage.left, (float)-stage.top, 0});
    glm_mat4_mul(to_cells, to_pixels, to_cells);
    for (fs_index patch = 0; patch < figure->patch_count; patch++) {
        vec3 nodes[6];
        fs_transform_patch(&figure->patches[patch], 0, to_cells, nodes);
        sample_triangle(cells, nodes, fs_group_of_face(figure->scene, figure->patch_faces[patch]));
    }
}

// The largest square of one group that has a cell as its lower right corner follows from those of
// three neighbours. Each group gets the side of its largest, and the sum of its cells' places.
static void measure_groups(cell cells[][COLUMNS], site sites[])
{
    for (int row = 1; row < ROWS; row++)
        for (int column = 1; column < COLUMNS; column++) {
            cell *own = &cells[row][column];
            if (!own->group)
                continue;
            int least = ROWS;
            for (int k = 1; k < 4; k++) {
                const cell *other = &cells[row - k / 2][column - k % 2];
                least = FS_MIN(least, other->group == own->group ? other->square : 0);
            }
            own->square = least + 1;
            site *s = &sites[own->group - 1];
            s->square = FS_MAX(s->square, own->square);
            s->sum = (fs_spot){s->sum.x + column, s->sum.y + row};
            s->cell_count++;
        }
}

// Of the squares that are nearly the largest, the one nearest to the group's centre.
static void choose_spots(cell cells[][COLUMNS], site sites[])
{
    for (int row = 1; row < ROWS; row++)
        for (int column = 1; column < COLUMNS; column++) {
            const cell *own = &cells[row][column];
            site *s = own->group ? &sites[own->group - 1] : NULL;
            if (!s || own->square < 0.8 * s->square)
                continue;
            const fs_spot at = {column - (own->square - 1) / 2.0, row - (own->square - 1) / 2.0};
            const double distance =
                hypot(at.x - s->sum.x / s->cell_count, at.y - s->sum.y / s->cell_count);
            if (!s->group || distance < s->distance)
                s->group = own->group, s->at = at, s->distance = distance;
        }
}

// The widest first.
static int compare_sites(const void *first, const void *second)
{
    const site *a = first, *b = second;
    return a->square != b->square ? b->square - a->square : a->group - b->group;
}

// Returns whether there was room beside the `count` names so far.
static bool write_name(const fs_canvas *canvas, fs_spot at, const char *name, fs_box boxes[],
                       int count)
{
    const double scale = fs_lettering_scale(canvas);
    const fs_pen pen = {SIZE * scale, FS_INK, FS_ALIGN_CENTRE, 200 * scale};
    const double half = fmin(fs_text_width(pen.size, name), pen.room) / 2 + 3 * scale;
    boxes[count] = (fs_box){at.x - half, at.y - 8 * scale, at.x + half, at.y + 9 * scale};
    for (int i = 0; i < count; i++)
        if (fs_boxes_overlap(boxes[i], boxes[count]))
            return false;
    fs_canvas_fill(canvas, boxes[count], FS_VEIL);
    fs_letter(canvas, at, pen, "%s", name);
    return true;
}

// "face 12" is written as 12 where the whole would cover other faces.
static const char *fitting_name(const char *name, double size, double room)
{
    const char *last = strrchr(name, ' ');
    const bool is_numbered = last && last[1] && !last[1 + strspn(last + 1, "0123456789")];
    return is_numbered && fs_text_width(size, name) > room ? last + 1 : name;
}

void fs_name_faces(const fs_canvas *canvas, const fs_figure *figure)
{
    FS_SCRATCH(scratch);
    const fs_mesh *mesh = figure->scene->skin->mesh;
    const fs_box stage = fs_stage_of(canvas);
    cell(*cells)[COLUMNS] = FS_NEW(&scratch, cell[COLUMNS], ROWS);
    site *sites = FS_NEW(&scratch, site, mesh->group_count);
    if (!cells || !sites)
        return;
    sample_view(cells, figure, stage);
    measure_groups(cells, sites);
    choose_spots(cells, sites);
    qsort(sites, mesh->group_count, sizeof *sites, compare_sites);
    const double width = (stage.right - stage.left) / COLUMNS,
                 height = (stage.bottom - stage.top) / ROWS,
                 size = SIZE * fs_lettering_scale(canvas);
    fs_box boxes[MOST_NAMES];
    int count = 0;
    for (const site *s = sites;
         s < sites + mesh->group_count && s->square >= LEAST_SQUARE && count < MOST_NAMES; s++)
        count += write_name(
            canvas, (fs_spot){stage.left + width * s->at.x, stage.top + height * s->at.y},
            fitting_name(mesh->groups[s->group - 1].name, size, 1.5 * width * s->square), boxes,
            count);
}
