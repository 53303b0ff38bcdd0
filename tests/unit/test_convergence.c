// A manufactured solution on the unit cube: u = A sin(k.x), held on the whole surface and driven by
// the body force -div stress = ((lambda + mu) (A.k) k + mu (k.k) A) sin(k.x).
#include "mesh/element/tetrahedron.h"
#include "solver/results/results.h"
#include "tests/unit/support/meshes.h"
#include "tests/unit/support/models.h"
#include "tests/unit/support/testing.h"

static const fs_material MATERIAL = {"solid", .young = 1000, .poisson = 0.3};
static const fs_vector3 AMPLITUDE = {0.01, -0.02, 0.015}, WAVE = {2, -1.5, 1};

static fs_vector3 exact_displacement(fs_vector3 x)
{
    return fs_scale(sin(fs_dot(WAVE, x)), AMPLITUDE);
}

static fs_vector3 body_force(fs_vector3 x)
{
    const double lambda = fs_lame_lambda(&MATERIAL), mu = fs_lame_mu(&MATERIAL);
    const fs_vector3 peak = fs_add_scaled(fs_scale((lambda + mu) * fs_dot(AMPLITUDE, WAVE), WAVE),
                                          mu * fs_dot(WAVE, WAVE), AMPLITUDE);
    return fs_scale(sin(fs_dot(WAVE, x)), peak);
}

// strain : stress, from the gradients of the displacement's components.
static double energy_density(const fs_vector3 gradients[3])
{
    double trace = 0, squares = 0;
    for (int i = 0; i < 3; i++) {
        trace += fs_component(gradients[i], i);
        for (int j = 0; j < 3; j++)
            squares += pow((fs_component(gradients[i], j) + fs_component(gradients[j], i)) / 2, 2);
    }
    return fs_lame_lambda(&MATERIAL) * trace * trace + 2 * fs_lame_mu(&MATERIAL) * squares;
}

enum { RULE_POINTS = 64 };

typedef struct {
    fs_vector3 position;
    double volume, shapes[FS_MAX_ELEMENT_NODES];
    fs_vector3 gradients[FS_MAX_ELEMENT_NODES];
} sample;

// The 4 x 4 x 4 Gauss-Legendre rule on a cube that is collapsed onto the tetrahedron.
static sample sample_element(const fs_mesh *mesh, fs_index element, int index)
{
    static const double PLACES[4] = {0.0694318442029737, 0.3300094782075719, 0.6699905217924281,
                                     0.9305681557970263};
    static const double WEIGHTS[4] = {0.1739274225687269, 0.3260725774312731, 0.3260725774312731,
                                      0.1739274225687269};
    double point[4] = {1}, weight = 6;
    for (int axis = 1; axis < 4; axis++, index /= 4) {
        weight *= point[0] * WEIGHTS[index % 4];
        point[axis] = point[0] * PLACES[index % 4];
        point[0] -= point[axis];
    }
    const fs_element_map map = fs_element_map_at(mesh, element, point);
    sample at = {.volume = weight * map.volume};
    fs_shape_values(mesh->nodes_per_element, point, at.shapes);
    fs_shape_gradients(mesh->nodes_per_element, point, &map, at.gradients);
    for (int a = 0; a < 4; a++)
        at.position = fs_add_scaled(at.position, point[a],
                                    mesh->positions[fs_element_nodes(mesh, element)[a]]);
    return at;
}

static void fix_and_load(fs_step *step)
{
    const fs_mesh *mesh = step->model->mesh;
    for (fs_index node = 0; node < mesh->node_count; node++) {
        const fs_vector3 x = mesh->positions[node];
        if (fabs(x.x * (1 - x.x) * x.y * (1 - x.y) * x.z * (1 - x.z)) < 1e-12)
            fix_node(step, node, exact_displacement(x));
    }
    for (fs_index element = 0; element < mesh->element_count; element++)
        for (int q = 0; q < RULE_POINTS; q++) {
            const sample at = sample_element(mesh, element, q);
            const fs_vector3 density = body_force(at.position);
            for (int a = 0; a < mesh->nodes_per_element; a++) {
                fs_vector3 *force = &step->load_case.forces[fs_element_nodes(mesh, element)[a]];
                *force = fs_add_scaled(*force, at.volume * at.shapes[a], density);
            }
        }
}

typedef struct {
    double displacement; // in the L2 norm
    double energy;       // relative, as is the estimate
    double estimate;
} errors;

static errors true_errors(const fs_mesh *mesh, const fs_vector3 displacements[])
{
    double misfit_squares = 0, error_energy = 0, exact_energy = 0;
    for (fs_index element = 0; element < mesh->element_count; element++)
        for (int q = 0; q < RULE_POINTS; q++) {
            const sample at = sample_element(mesh, element, q);
            const fs_vector3 slope = fs_scale(cos(fs_dot(WAVE, at.position)), WAVE);
            fs_vector3 misfit = exact_displacement(at.position), gradients[3];
            for (int i = 0; i < 3; i++)
                gradients[i] = fs_scale(fs_component(AMPLITUDE, i), slope);
            exact_energy += at.volume * energy_density(gradients);
            for (int a = 0; a < mesh->nodes_per_element; a++) {
                const fs_vector3 u = displacements[fs_element_nodes(mesh, element)[a]];
                misfit = fs_add_scaled(misfit, -at.shapes[a], u);
                for (int i = 0; i < 3; i++)
                    gradients[i] =
                        fs_add_scaled(gradients[i], -fs_component(u, i), at.gradients[a]);
            }
            misfit_squares += at.volume * fs_dot(misfit, misfit);
            error_energy += at.volume * energy_density(gradients);
        }
    return (errors){sqrt(misfit_squares), sqrt(error_energy / exact_energy), 0};
}

static errors solve_on(int cells, int order, fs_device *device)
{
    fs_mesh mesh = {0};
    fs_step step;
    make_box(&mesh, (box_shape){{cells, cells, cells}, {1, 1, 1}, 0.1, 5}, order);
    make_model(&step, &mesh, MATERIAL);
    step.solver_tolerance = 1e-8;
    fix_and_load(&step);

    fs_progress progress = {0};
    fs_warnings warnings = {0};
    fs_state equilibrium;
    fs_results results;
    assert_ok(solve_once((fs_solver){FS_SOLVER_ITERATIVE, device, &progress, &warnings}, &step.pool,
                         &step, &equilibrium));
    assert_ok(fs_recover_results(&step.pool, &step, &equilibrium, &results, &test_error));
    errors found = true_errors(&mesh, equilibrium.displacements);
    found.estimate = results.mesh_error;
    fs_pool_release(&warnings.pool);
    fs_pool_release(&step.pool);
    fs_pool_release(&mesh.pool);
    return found;
}

// tests/system/verification.py reads these lines for its table.
static void compare(fs_backend_choice choice, int order, const char *quantity, double value,
                    double reference, double share)
{
    print_message("%s|%d|%s|%g|%g\n", choice == FS_BACKEND_GL ? "gl" : "cpu", order, quantity,
                  reference, value);
    assert_near(value, reference, share * reference);
}

static void check_rates(fs_backend_choice choice)
{
    fs_device *device = NULL;
    assert_ok(fs_device_open_for_solvers(choice, &device, &test_error));
    for (int order = 1; order <= 2; order++) {
        const errors coarse = solve_on(5, order, device), fine = solve_on(10, order, device);
        compare(choice, order, "rate of the displacement error",
                log2(coarse.displacement / fine.displacement), order + 1, 0.05);
        compare(choice, order, "rate of the energy error", log2(coarse.energy / fine.energy), order,
                0.05);
        // Averaging leaves the bias that neighbouring quadratic elements share, so there the
        // estimate gives the error's size, not its digits.
        compare(choice, order, "estimated over true error", fine.estimate / fine.energy, 1,
                order == 1 ? 0.1 : 0.3);
    }
    fs_device_close(device);
}

static void errors_fall_at_the_theoretical_rate_on_the_cpu(void **state)
{
    (void)state;
    check_rates(FS_BACKEND_CPU);
}

static void errors_fall_at_the_theoretical_rate_on_gl(void **state)
{
    (void)state;
    check_rates(FS_BACKEND_GL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(errors_fall_at_the_theoretical_rate_on_the_cpu),
        cmocka_unit_test(errors_fall_at_the_theoretical_rate_on_gl),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
