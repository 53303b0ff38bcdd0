#include "mesh/cad/attempt.h"

// Twelve quadratic edges around a circle miss its area by 0.016%.
static const double PER_CIRCLE = 12, ADAPTIVE_PER_CIRCLE = 20;
static const double LEAST_SHRINKING = 0.7; // where edges misfit a second time
enum { MOST_REFINEMENTS = 4 };

// With more, a first mesh is crowded with small features, and these get larger elements.
static const double MOST_FIRST_TRIANGLES = 6000;

// A face's elements take their size from its rim. A short curve is left to its curvature. Inside
// the solid, sizes then grow with the distance from the finer curves: left to itself, Gmsh would
// fill the whole section within a groove with small elements.
const char FS_ATTEMPT_SCRIPT[] =
    "finer() = {};\n"
    "For i In {0 : #misfits() - 2 : 2}\n"
    "  rim() = {misfits(i)};\n"
    "  If (misfits(i) < 0)\n"
    "    rim() = Abs(Boundary{ Surface{-misfits(i)}; });\n"
    "  EndIf\n"
    "  For k In {0 : #rim() - 1}\n"
    "    length = Mass Curve{rim(k)};\n"
    "    size = Min(misfits(i + 1), Mesh.MeshSizeMax);\n"
    "    If (Exists(size~{rim(k)}))\n"
    "      size = Min(size, size~{rim(k)});\n"
    "    EndIf\n"
    "    size~{rim(k)} = size;\n"
    "    If (length > 2 * size && (misfits(i) > 0 || length > Mesh.MinimumCirclePoints * size))\n"
    "      Transfinite Curve{rim(k)} = Ceil(length / size) + 1;\n"
    "      finer() += rim(k);\n"
    "    EndIf\n"
    "  EndFor\n"
    "EndFor\n"
    "If (most_triangles > 0)\n"
    "  Mesh 2;\n"
    "  If (Mesh.NbTriangles > most_triangles)\n"
    "    coarser = Min(2.5, 1.2 * Sqrt(Mesh.NbTriangles / most_triangles));\n"
    "    Mesh.MeshSizeMin *= coarser;\n"
    "    Mesh.MeshSizeFromCurvature = 8;\n"
    "    Mesh.MinimumCirclePoints = 8;\n"
    "    Mesh 1;\n"
    "  EndIf\n"
    "EndIf\n"
    "If (#finer() > 0)\n"
    "  Mesh 2;\n"
    "  curves() = Curve{:};\n"
    "  For k In {0 : #curves() - 1}\n"
    "    length = Mass Curve{curves(k)};\n"
    "    If (length > 0 && length < 2 * Mesh.MeshSizeMax)\n"
    "      finer() += curves(k);\n"
    "    EndIf\n"
    "  EndFor\n"
    "  Field[1] = Distance;\n"
    "  Field[1].CurvesList = {Unique(finer())};\n"
    "  Field[1].NumPointsPerCurve = 200;\n"
    "  Field[2] = MathEval;\n"
    "  Field[2].F = Sprintf(\"%.9f + 0.7 * F1\", Mesh.MeshSizeMin / 2);\n"
    "  Background Field = 2;\n"
    "  Mesh.MeshSizeExtendFromBoundary = 0;\n"
    "EndIf\n"
    "Mesh.ElementOrder = 2;\n"
    "Mesh 3;\n";

fs_attempt fs_first_attempt(const fs_cad_survey *survey, double size, double within,
                            fs_bond_reach hairline, bool is_first)
{
    return (fs_attempt){.within = within,
                        .sizing = {PER_CIRCLE, fmin(size / 5, survey->diagonal / 50)},
                        .survey = survey,
                        .size = size,
                        .hairline = hairline,
                        .is_first = is_first};
}

const char *fs_attempt_variables(fs_pool *pool, const fs_attempt *attempt)
{
    const char *misfits = "";
    for (int i = 0; misfits && i < attempt->misfits.count; i++) {
        const char *shorter = misfits;
        if (attempt->misfits.items[i].is_wrinkle)
            continue;
        misfits = fs_format(pool, "%s%s%d, %.6g", shorter, *shorter ? ", " : "",
                            attempt->misfits.items[i].site, attempt->misfits.items[i].size);
        fs_release(pool, *shorter ? shorter : NULL);
    }
    // An equilateral triangle has the area 0.43 h².
    const double plain_triangles = attempt->survey->area / (0.43 * attempt->size * attempt->size);
    const bool may_coarsen = attempt->is_first && attempt->sizing.per_circle == PER_CIRCLE;
    return fs_format(pool,
                     "misfits() = {%s};\n"
                     "most_triangles = %.0f;\n"
                     "within = %.12g;\n"
                     "Mesh.MeshSizeMin = %.12g;\n"
                     "Mesh.MeshSizeFromCurvature = %.0f;\n"
                     "Mesh.MinimumCirclePoints = %.0f;\n"
                     "%s",
                     misfits ? misfits : "",
                     may_coarsen ? fmax(MOST_FIRST_TRIANGLES, 3 * plain_triangles) : 0,
                     attempt->within, attempt->sizing.least_size, ceil(attempt->sizing.per_circle),
                     attempt->is_adaptive ? ADAPTIVE_PER_CIRCLE : PER_CIRCLE,
                     attempt->is_adaptive ? "Mesh.Algorithm = 1;\n" : "");
}

bool fs_may_refine_attempt(const fs_attempt *attempt, fs_index element_count)
{
    return !attempt->accepts_misfits && attempt->refinement_count < MOST_REFINEMENTS &&
           4.0 * element_count < FS_MOST_CAD_ELEMENTS;
}

fs_status fs_refine_attempt(fs_pool *pool, fs_attempt *attempt, fs_misfits misfits, fs_error *error)
{
    const fs_misfits earlier = attempt->misfits;
    fs_misfit *all = FS_NEW(pool, fs_misfit, earlier.count + misfits.count);
    FS_CHECK_MEMORY(pool, error);
    for (int i = 0; i < earlier.count + misfits.count; i++)
        all[i] = i < earlier.count ? earlier.items[i] : misfits.items[i - earlier.count];
    for (fs_misfit *again = all + earlier.count; again < all + earlier.count + misfits.count;
         again++)
        for (int i = 0; i < earlier.count; i++)
            if (all[i].site == again->site && !all[i].is_wrinkle)
                again->size = fmin(again->size, LEAST_SHRINKING * all[i].size);
    double least_size = attempt->sizing.least_size;
    for (int i = 0; i < misfits.count; i++)
        if (misfits.items[i].is_wrinkle)
            least_size = fmin(least_size, attempt->sizing.least_size / 5);
    attempt->sizing.least_size = least_size;
    attempt->misfits = (fs_misfits){earlier.count + misfits.count, all};
    attempt->refinement_count++;
    return FS_OK;
}

// Half of the middle one of a solid's three widths, which is the radius of a tube or a dome.
static double likely_radius(const fs_cad_survey *survey)
{
    double radius = 0;
    for (const fs_cad_solid *s = survey->solids; s < survey->solids + survey->solid_count; s++) {
        const double x = s->upper[0] - s->lower[0], y = s->upper[1] - s->lower[1],
                     z = s->upper[2] - s->lower[2];
        radius = fmax(radius, fmax(fmin(x, y), fmin(fmax(x, y), z)) / 2);
    }
    return radius;
}

// The facets of the two sides of a wall of radius R cut each other unless it is thicker than
// h² / 8R. Without a mesh to measure, the part is taken for a shell of even thickness t.
static bool suit_shell(fs_attempt *attempt, double radius, double squared_size_per_rt)
{
    const fs_cad_survey *survey = attempt->survey;
    const double thickness = 2 * survey->volume / survey->area;
    const double size = sqrt(squared_size_per_rt * radius * thickness),
                 per_circle = 2 * M_PI * radius / size;
    if (attempt->accepts_misfits ||
        per_circle <= fmax(attempt->sizing.per_circle, ADAPTIVE_PER_CIRCLE) ||
        fs_cad_element_estimate(survey, size) > FS_MOST_CAD_ELEMENTS)
        return false;
    attempt->sizing = (fs_curve_sizing){per_circle, fmin(attempt->sizing.least_size, size / 5)};
    attempt->is_adaptive = false;
    return true;
}

bool fs_vary_attempt(fs_attempt *attempt, bool has_bonding_failed)
{
    const fs_attempt first = fs_first_attempt(attempt->survey, attempt->size, attempt->within,
                                              attempt->hairline, attempt->is_first);
    if (!has_bonding_failed && attempt->is_first &&
        suit_shell(attempt, likely_radius(attempt->survey), 4))
        return true;
    if (!has_bonding_failed && !attempt->is_adaptive) {
        // Where facets of faces that nearly touch cut each other, finer ones of MeshAdapt seldom
        // do.
        attempt->is_adaptive = true;
        attempt->sizing.per_circle = fmax(attempt->sizing.per_circle, ADAPTIVE_PER_CIRCLE);
        attempt->sizing.least_size = fmin(attempt->sizing.least_size, first.sizing.least_size / 4);
        return true;
    }
    if (attempt->refinement_count > 0) {
        *attempt = first;
        attempt->accepts_misfits = true;
        return true;
    }
    if (!has_bonding_failed && suit_shell(attempt, attempt->survey->diagonal / 3, 2))
        return true;
    *attempt = first;
    attempt->within = fs_next_bonding_distance(first.within, first.hairline);
    return first.within > 0;
}
