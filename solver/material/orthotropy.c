// In the material's axes the compliance is U' U, with U upper triangular. If T turns a stress into
// those axes, then R = U T, and the stiffness is G G' with G = T^-1 U^-1.
#include "solver/material/orthotropy.h"

#include "base/numeric/block.h"

// Of a pivot over its diagonal entry, and of the sine between the axes.
static const double LEAST_PIVOT = 1e-12, LEAST_SINE = 1e-6;

static const int PAIRS[6][2] = {{0, 0}, {1, 1}, {2, 2}, {0, 1}, {1, 2}, {0, 2}};

// Reads the upper triangle.
static bool factorise(double matrix[6][6], double u[6][6])
{
    for (int i = 0; i < 6; i++)
        for (int j = i; j < 6; j++) {
            double rest = matrix[i][j];
            for (int k = 0; k < i; k++)
                rest -= u[k][i] * u[k][j];
            if (j == i && !(rest > LEAST_PIVOT * matrix[i][i]))
                return false;
            u[i][j] = j == i ? sqrt(rest) : rest / u[i][i];
        }
    return true;
}

static bool factorise_compliance(const fs_orthotropy *constants, double u[6][6])
{
    const fs_vector3 e = constants->young, nu = constants->poisson, g = constants->shear;
    double compliance[6][6] = {{1 / e.x, -nu.x / e.x, -nu.y / e.x},
                               {0, 1 / e.y, -nu.z / e.y},
                               {[2] = 1 / e.z},
                               {[3] = 1 / g.x},
                               {[4] = 1 / g.z},
                               {[5] = 1 / g.y}};
    for (int k = 0; k < 36; k++)
        compliance[k / 6][k % 6] += constants->couplings[k / 6][k % 6];
    return factorise(compliance, u);
}

static void invert_triangle(double u[6][6], double inverse[6][6])
{
    for (int j = 0; j < 6; j++)
        for (int i = j; i >= 0; i--) {
            double rest = i == j;
            for (int k = i + 1; k <= j; k++)
                rest -= u[i][k] * inverse[k][j];
            inverse[i][j] = rest / u[i][i];
        }
}

bool fs_take_stiffness(double stiffness[6][6], fs_orthotropy *constants)
{
    double root[6][6] = {{0}}, inverse[6][6] = {{0}}, c[6][6] = {{0}};
    if (!factorise(stiffness, root))
        return false;
    invert_triangle(root, inverse);
    for (int i = 0; i < 6; i++)
        for (int j = i; j < 6; j++) {
            for (int k = j; k < 6; k++)
                c[i][j] += inverse[i][k] * inverse[j][k];
            constants->couplings[i][j] = j > i && j >= 3 ? c[i][j] : 0;
        }
    constants->young = (fs_vector3){1 / c[0][0], 1 / c[1][1], 1 / c[2][2]};
    constants->poisson = (fs_vector3){-c[0][1] / c[0][0], -c[0][2] / c[0][0], -c[1][2] / c[1][1]};
    constants->shear = (fs_vector3){1 / c[3][3], 1 / c[5][5], 1 / c[4][4]};
    return true;
}

// The matrix of s -> Q s Q' for a symmetric tensor, where Q has these rows.
static void tensor_rotation(const fs_vector3 rows[3], double t[6][6])
{
    for (int i = 0; i < 6; i++)
        for (int j = 0; j < 6; j++) {
            const fs_vector3 a = rows[PAIRS[i][0]], b = rows[PAIRS[i][1]];
            const int k = PAIRS[j][0], l = PAIRS[j][1];
            t[i][j] = fs_component(a, k) * fs_component(b, l) +
                      (k == l ? 0 : fs_component(a, l) * fs_component(b, k));
        }
}

static void rotation_into_model(const fs_vector3 axes[3], double t[6][6])
{
    tensor_rotation((fs_vector3[]){{axes[0].x, axes[1].x, axes[2].x},
                                   {axes[0].y, axes[1].y, axes[2].y},
                                   {axes[0].z, axes[1].z, axes[2].z}},
                    t);
}

fs_stress fs_turn_tensor(const fs_stress *tensor, const fs_vector3 axes[3])
{
    double back[6][6];
    fs_stress turned;
    rotation_into_model(axes, back);
    fs_block_multiply(6, 6, 1, (double *)back, tensor->values, turned.values);
    return turned;
}

void fs_turn_anisotropy(const fs_orthotropy *constants, const fs_vector3 axes[3],
                        fs_anisotropy *law)
{
    double u[6][6] = {{0}}, there[6][6], back[6][6], inverse[6][6] = {{0}}, g[6][6];
    *law = (fs_anisotropy){0};
    factorise_compliance(constants, u);
    tensor_rotation(axes, there);
    rotation_into_model(axes, back);
    invert_triangle(u, inverse);
    fs_block_multiply(6, 6, 6, (double *)u, (double *)there, (double *)law->compliance_root);
    fs_block_multiply(6, 6, 6, (double *)back, (double *)inverse, (double *)g);
    for (int i = 0; i < 3; i++)
        law->axes[i] = axes[i];
    for (int i = 0; i < 6; i++) {
        law->expansion[i] =
            fs_dot((fs_vector3){back[i][0], back[i][1], back[i][2]}, constants->expansion) +
            fs_dot((fs_vector3){back[i][3], back[i][4], back[i][5]}, constants->shear_expansion) /
                2;
        for (int j = 0; j < 6; j++)
            for (int k = 0; k < 6; k++) {
                law->stiffness[i][j] += g[i][k] * g[j][k];
                law->compliance[i][j] += law->compliance_root[k][i] * law->compliance_root[k][j];
            }
    }
}

void fs_rotate_axes(fs_axes_rotation rotation, fs_vector3 axes[3])
{
    if (rotation.degrees == 0)
        return;
    const int i = (rotation.axis + 1) % 3, j = (rotation.axis + 2) % 3;
    const double angle = rotation.degrees * M_PI / 180;
    const fs_vector3 first = axes[i], second = axes[j];
    axes[i] = fs_add_scaled(fs_scale(cos(angle), first), sin(angle), second);
    axes[j] = fs_add_scaled(fs_scale(cos(angle), second), -sin(angle), first);
}

void fs_material_axes(const fs_orthotropy *constants, fs_vector3 position, fs_vector3 axes[3])
{
    const fs_vector3 *given = constants->axes;
    if (!constants->is_cylindrical) {
        axes[0] = fs_unit(given[0]);
        axes[2] = fs_unit(fs_cross(axes[0], fs_unit(given[1])));
        axes[1] = fs_cross(axes[2], axes[0]);
        return;
    }
    axes[2] = fs_unit(fs_subtract(given[1], given[0]));
    const fs_vector3 arm = fs_subtract(position, given[0]);
    fs_vector3 around = fs_cross(axes[2], arm);
    if (!(fs_length(around) > LEAST_PIVOT * fs_length(arm))) // on the line, any radius serves
        around = fs_cross(axes[2], fs_axis(fabs(axes[2].x) > 0.7));
    axes[0] = fs_unit(fs_cross(around, axes[2]));
    axes[1] = fs_cross(axes[2], axes[0]);
    fs_rotate_axes(constants->rotation, axes);
}

bool fs_tensor_root(const fs_stress *tensor, fs_vector3 rows[3])
{
    const double *t = tensor->values;
    double matrix[6][6] = {{t[0], t[3], t[5]}, {0, t[1], t[4]}, {[2] = t[2]},
                           {[3] = 1},          {[4] = 1},       {[5] = 1}},
           u[6][6] = {{0}};
    const bool is_definite = factorise(matrix, u);
    for (int i = 0; i < 3; i++)
        rows[i] = (fs_vector3){u[i][0], u[i][1], u[i][2]};
    return is_definite;
}

static fs_status check_elasticity(const fs_orthotropy *constants, const char *name,
                                  fs_location where, fs_error *error)
{
    for (int i = 0; i < 3; i++)
        if (fs_component(constants->young, i) <= 0 || fs_component(constants->shear, i) <= 0)
            return FS_REJECT(error, where,
                             "material \"%s\" has a modulus that is not above 0\n"
                             "Give three positive numbers each for `young` and `shear`.",
                             name);
    double u[6][6] = {{0}};
    if (!factorise_compliance(constants, u))
        return FS_REJECT(
            error, where,
            "the Poisson's ratios of material \"%s\" are too large for its moduli: it would "
            "deform without resistance\nGive poisson = (nu12, nu13, nu23), where nu12 is the "
            "contraction along 2 under a pull along 1; nu21 = nu12 * E2 / E1.",
            name);
    return FS_OK;
}

fs_status fs_check_orthotropy(const fs_orthotropy *constants, const char *name, fs_location where,
                              fs_error *error)
{
    if (!constants->only_conducts)
        FS_TRY(check_elasticity(constants, name, where, error));
    fs_vector3 root[3];
    if (fs_contract(&constants->conductivity, &constants->conductivity) != 0 &&
        !fs_tensor_root(&constants->conductivity, root))
        return FS_REJECT(error, where,
                         "the conductivity of material \"%s\" is not above 0 in every direction\n"
                         "Give a positive number for each of its three axes.",
                         name);
    const fs_vector3 *axes = constants->axes;
    if (constants->is_cylindrical && !(fs_length(fs_subtract(axes[1], axes[0])) > 0))
        return FS_REJECT(error, where,
                         "the cylindrical `orientation` of material \"%s\" has no axis\n"
                         "Give it an axis whose length is not zero.",
                         name);
    if (!constants->is_cylindrical &&
        !(fs_length(fs_cross(fs_unit(axes[0]), fs_unit(axes[1]))) > LEAST_SINE))
        return FS_REJECT(error, where,
                         "the `orientation` of material \"%s\" spans no plane\n"
                         "Give two directions that are neither zero nor parallel.",
                         name);
    return FS_OK;
}
