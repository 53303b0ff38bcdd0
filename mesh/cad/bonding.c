// Open CASCADE's fuzzy booleans merge faces that lie within a distance of each other. They also
// collapse a wall that is thinner than that, and stumble where a gap is nearly that wide. So their
// work is checked, and done again over a shorter distance.
#include "mesh/cad/bonding.h"

#include "mesh/cad/gmsh.h"
#include "mesh/label.h"

#include <string.h>

// Exporters work to between a millionth and a hundredth of a millimetre. An overlap of that
// hundredth may be a press fit already, unless the part is large.
static const double WIDEST_GAP = 0.01, WIDEST_GAP_SHARE = 5e-4; // of the diagonal
static const double OVERLAP_PER_GAP = 0.2, LOST_SHARE = 1e-5;
static const double NO_SHIFT_SHARE = 1e-7;

fs_bond_reach fs_hairline_reach(const fs_cad_source *source, const fs_cad_survey *survey)
{
    const double lost = LOST_SHARE * survey->diagonal;
    if (!source->format->has_unit)
        return (fs_bond_reach){lost, lost};
    const double gap = fmin(WIDEST_GAP, WIDEST_GAP_SHARE * survey->diagonal);
    return (fs_bond_reach){gap, fmin(gap, fmax(OVERLAP_PER_GAP * gap, lost))};
}

#define COMPLAINT "the solids do not keep their shapes when they are bonded"

// Each solid must keep its tag, and have no face twice, as both sides of a collapsed wall are. Its
// volume may change by that of the layer across which its shared faces have moved.
#define FRAGMENTS                                                                                  \
    "before() = {};\n"                                                                             \
    "For i In {0 : #solids() - 1}\n"                                                               \
    "  before() += Abs(Mass Volume{solids(i)});\n"                                                 \
    "EndFor\n"                                                                                     \
    "Geometry.ToleranceBoolean = 1.001 * within;\n"                                                \
    "BooleanFragments{ Volume{:}; Delete; }{}\n"                                                   \
    "after() = Volume{:};\n"                                                                       \
    "sides() = Abs(Boundary{ Volume{:}; });\n"                                                     \
    "outer() = Abs(CombinedBoundary{ Volume{:}; });\n"                                             \
    "shared() = Unique(sides());\n"                                                                \
    "shared() -= outer();\n"                                                                       \
    "least_area = 1e300;\n"                                                                        \
    "For i In {0 : #shared() - 1}\n"                                                               \
    "  area = Mass Surface{shared(i)};\n"                                                          \
    "  bonded_area += area;\n"                                                                     \
    "  least_area = Min(least_area, area);\n"                                                      \
    "EndFor\n"                                                                                     \
    "is_sound = #after() == #solids() && #sides() == #outer() + 2 * #shared();\n"                  \
    "For i In {0 : #solids() - 1}\n"                                                               \
    "  If (is_sound)\n"                                                                            \
    "    own() = Abs(Boundary{ Volume{after(i)}; });\n"                                            \
    "    distinct() = Unique(own());\n"                                                            \
    "    now = Mass Volume{after(i)};\n"                                                           \
    "    is_sound = after(i) == solids(i) && #distinct() == #own() && Abs(now) > before(i) / 2 "   \
    "&&\n"                                                                                         \
    "               Abs(Abs(now) - before(i)) <= 1e-3 * before(i) + within * bonded_area;\n"       \
    "    shift = Max(shift, Abs(Abs(now) - before(i)) / least_area);\n"                            \
    "  EndIf\n"                                                                                    \
    "EndFor\n"

const char FS_BONDING_SCRIPT[] = FRAGMENTS "If (!is_sound)\n"
                                           "  Error(\"" COMPLAINT "\");\n"
                                           "EndIf\n";

bool fs_is_bonding_error(const fs_error *error)
{
    return strstr(error->message, COMPLAINT) != NULL;
}

#define TRIAL_SCRIPT                                                                               \
    "solids() = Volume{:};\n"                                                                      \
    "within = %.12g;\n"                                                                            \
    "bonded_area = 0;\n"                                                                           \
    "shift = 0;\n" FRAGMENTS                                                                       \
    "Printf(\"%%g end\", is_sound && bonded_area > 0 && shift < %.6g) > \"result.txt\";\n"

static fs_status take_trial(void *context, const fs_file *result, bool is_reused, fs_error *error)
{
    (void)is_reused;
    double verdict;
    const char *at = result->bytes;
    if (!fs_gmsh_read_numbers(&at, &verdict, 1))
        return FS_REJECT(error, (fs_location){result->path}, "Gmsh cannot try the bonding");
    *(bool *)context = verdict != 0;
    return FS_OK;
}

fs_status fs_bonds_exactly(const fs_cad_source *source, const fs_cad_survey *survey, double within,
                           bool *is_exact, fs_error *error)
{
    FS_SCRATCH(scratch);
    const char *script =
        fs_format(&scratch, TRIAL_SCRIPT, within, NO_SHIFT_SHARE * survey->diagonal);
    FS_CHECK_MEMORY(&scratch, error);
    *is_exact = false;
    const fs_status status =
        fs_gmsh_run(&(fs_gmsh_task){source, script, ".txt", NULL, take_trial, is_exact}, error);
    return status == FS_BAD_INPUT ? FS_OK : status; // the booleans have failed
}

// Short steps find a distance between a real gap and the thinnest wall.
double fs_next_bonding_distance(double failed, fs_bond_reach hairline)
{
    if (failed > hairline.gap)
        return fmax(hairline.gap, (failed > 5 * hairline.gap ? 0.7 : 0.5) * failed);
    return failed > hairline.gap / 10 ? failed / 5 : 0;
}

// One cut of all solids tells whether any overlap. Only then are the pairs whose boxes do so
// intersected. A thin layer's depth is its volume over half its area.
#define OVERLAP_SCRIPT                                                                             \
    "solids() = Volume{:};\n"                                                                      \
    "Geometry.ToleranceBoolean = %.6g;\n"                                                          \
    "pairs() = {%s};\n"                                                                            \
    "pieces() = BooleanFragments{ Volume{solids()}; }{};\n"                                        \
    "volume = 0;\n"                                                                                \
    "For i In {0 : #pieces() - 1}\n"                                                               \
    "  volume += Abs(Mass Volume{pieces(i)});\n"                                                   \
    "EndFor\n"                                                                                     \
    "deepest() = {0, 0, 0, 0, 0, 0};\n"                                                            \
    "If (#pieces() != #solids() || volume < %.17g)\n"                                              \
    "  For i In {0 : #pairs() - 2 : 2}\n"                                                          \
    "    common() = BooleanIntersection{ Volume{solids(pairs(i))}; }"                              \
    "{ Volume{solids(pairs(i + 1))}; };\n"                                                         \
    "    For j In {0 : #common() - 1}\n"                                                           \
    "      faces() = Abs(Boundary{ Volume{common(j)}; });\n"                                       \
    "      area = 0;\n"                                                                            \
    "      For k In {0 : #faces() - 1}\n"                                                          \
    "        area += Mass Surface{faces(k)};\n"                                                    \
    "      EndFor\n"                                                                               \
    "      depth = Mass Volume{common(j)};\n"                                                      \
    "      depth = 2 * Abs(depth) / area;\n"                                                       \
    "      If (depth > deepest(2))\n"                                                              \
    "        points() = PointsOf{ Volume{common(j)}; };\n"                                         \
    "        at() = Point{points(0)};\n"                                                           \
    "        deepest() = {pairs(i), pairs(i + 1), depth, at()};\n"                                 \
    "      EndIf\n"                                                                                \
    "    EndFor\n"                                                                                 \
    "  EndFor\n"                                                                                   \
    "EndIf\n"                                                                                      \
    "Printf(\"%%.0f %%.0f %%.17g %%.17g %%.17g %%.17g end\", deepest()) > \"result.txt\";\n"

static bool boxes_overlap(const fs_cad_solid *a, const fs_cad_solid *b, double negligible)
{
    for (int axis = 0; axis < 3; axis++)
        if (fmin(a->upper[axis], b->upper[axis]) - fmax(a->lower[axis], b->lower[axis]) <=
            negligible)
            return false;
    return true;
}

// "0, 1, 0, 2" for two pairs. Returns the length, and writes the text if there is room.
static size_t list_pairs(const fs_cad_survey *survey, double negligible, char *text, size_t room)
{
    size_t length = 0;
    for (int a = 0; a < survey->solid_count; a++)
        for (int b = a + 1; b < survey->solid_count; b++)
            if (boxes_overlap(&survey->solids[a], &survey->solids[b], negligible))
                length += (size_t)snprintf(text ? text + length : NULL, text ? room - length : 0,
                                           "%s%d, %d", length > 0 ? ", " : "", a, b);
    return length;
}

typedef struct {
    int solid_count;
    fs_overlap *deepest;
} overlap_search;

static fs_status take_overlap(void *context, const fs_file *result, bool is_reused, fs_error *error)
{
    (void)is_reused;
    const overlap_search *search = context;
    double n[6];
    const char *at = result->bytes;
    if (!fs_gmsh_read_numbers(&at, n, 6) || !(fmin(n[0], n[1]) >= 0) ||
        fmax(n[0], n[1]) >= search->solid_count)
        return FS_REJECT(error, (fs_location){result->path}, "Gmsh cannot measure the overlaps");
    *search->deepest = (fs_overlap){{(int)n[0], (int)n[1]}, n[2], {n[3], n[4], n[5]}};
    return FS_OK;
}

fs_status fs_find_deepest_overlap(const fs_cad_source *source, const fs_cad_survey *survey,
                                  double negligible, fs_overlap *deepest, fs_error *error)
{
    FS_SCRATCH(scratch);
    *deepest = (fs_overlap){0};
    const size_t room = list_pairs(survey, negligible, NULL, 0) + 1;
    if (room == 1)
        return FS_OK;
    char *pairs = FS_NEW(&scratch, char, room);
    FS_CHECK_MEMORY(&scratch, error);
    list_pairs(survey, negligible, pairs, room);
    // A solid within another adds no piece, but its volume is counted once.
    double smallest = INFINITY;
    for (int i = 0; i < survey->solid_count; i++)
        smallest = fmin(smallest, survey->solids[i].volume);
    const char *script =
        fs_format(&scratch, OVERLAP_SCRIPT, negligible, pairs, survey->volume - smallest / 2);
    FS_CHECK_MEMORY(&scratch, error);
    overlap_search search = {survey->solid_count, deepest};
    const fs_status status =
        fs_gmsh_run(&(fs_gmsh_task){source, script, ".txt", NULL, take_overlap, &search}, error);
    // Where the booleans fail, the check of the bonded solids has the last word.
    return status == FS_BAD_INPUT ? FS_OK : status;
}

fs_status fs_refuse_overlap(const fs_cad_source *source, const fs_solid_name names[],
                            const fs_overlap *overlap, double millimetres, fs_error *error)
{
    const double depth = overlap->depth / millimetres;
    return FS_REJECT(
        error, (fs_location){source->file.path},
        "\"%s\" and \"%s\" overlap by about %.2g at %s, and cannot be bonded\n"
        "If this is a press fit, add contacts = ( { between = (\"%s\", \"%s\"); } ) with its "
        "`friction`. If they are only meant to touch, trim or unite them in the CAD "
        "program, or close a thin overlap, free of stress, with bond_within = %.2g;",
        names[overlap->solids[0]].own, names[overlap->solids[1]].own, depth,
        fs_position_label(fs_scale(1 / millimetres, overlap->position)).text,
        names[overlap->solids[0]].own, names[overlap->solids[1]].own, 2 * depth);
}
