// The keywords that are supported, with their parameters. Anything else is refused.
#include "io/case/refusals.h"
#include "io/inp/reader.h"

typedef enum { ANYWHERE, OUTSIDE_STEPS, IN_STEP } placing;

typedef struct fs_inp_keyword {
    const char *names;
    placing place;
    fs_inp_round round;
    fs_inp_card_reader *read; // NULL if it has no effect, or is read with another
    const char *parameters;   // "NAME" takes any value, "OP=NEW" only that; NULL takes all
} keyword;

#define LOAD "OP=NEW,OP=MOD,AMPLITUDE,TIMEDELAY,"
#define SYMMETRY "TYPE=ISO,TYPE=ISOTROPIC,TYPE=ORTHO,TYPE=ORTHOTROPIC,TYPE=ANISO,TYPE=ANISOTROPIC,"
#define SOLVER "SOLVER,DIRECT,TIMERESET,DELTMX,MXDEM,"
#define OVERCLOSURE "PRESSURE-OVERCLOSURE="
#define BEHAVIOR                                                                                   \
    OVERCLOSURE "HARD," OVERCLOSURE "LINEAR," OVERCLOSURE "EXPONENTIAL," OVERCLOSURE               \
                "TABULAR," OVERCLOSURE "TIED,DIRECT,PENALTY,AUGMENTEDLAGRANGE"
#define FRICTION "SLIPTOLERANCE,ELASTICSLIP,LAGRANGE"

// One that is listed twice is read in another round inside a step.
// clang-format off
static const keyword KEYWORDS[] = {
    {"NODE", OUTSIDE_STEPS, .parameters = "NSET,SYSTEM,INPUT"},
    {"ELEMENT", OUTSIDE_STEPS, .parameters = "TYPE,ELSET,INPUT"},
    {"NSET,ELSET", .parameters = "NSET,ELSET,GENERATE,GEN,INSTANCE,INTERNAL,UNSORTED"},
    {"SURFACE", .parameters = "NAME,TYPE,INTERNAL,TRIM"},
    {"HEADING,PREPRINT,ASSEMBLY,ENDASSEMBLY,SYSTEM,PHYSICALCONSTANTS,CONTROLS,SOLVERCONTROLS,"
     "SECTIONCONTROLS"},

    {"MATERIAL", OUTSIDE_STEPS, FS_INP_DEFINITIONS, fs_inp_read_material, "NAME"},
    {"ELASTIC", OUTSIDE_STEPS, FS_INP_DEFINITIONS, fs_inp_read_elastic,
     SYMMETRY "TYPE=ENGINEERINGCONSTANTS,MODULI"},
    {"PLASTIC", OUTSIDE_STEPS, FS_INP_DEFINITIONS, fs_inp_read_plastic,
     "HARDENING=ISOTROPIC,HARDENING=KINEMATIC,HARDENING=COMBINED"},
    {"CYCLICHARDENING", OUTSIDE_STEPS, FS_INP_DEFINITIONS, fs_inp_read_cyclic_hardening, ""},
    {"DEFORMATIONPLASTICITY", OUTSIDE_STEPS, FS_INP_DEFINITIONS, fs_inp_read_deformation_plasticity,
     ""},
    {"HYPERELASTIC", OUTSIDE_STEPS, FS_INP_DEFINITIONS, fs_inp_read_hyperelastic,
     "NEOHOOKE,MOONEY-RIVLIN,POLYNOMIAL,REDUCEDPOLYNOMIAL,YEOH,OGDEN,ARRUDA-BOYCE,N,MODULI"},
    {"HYPERFOAM", OUTSIDE_STEPS, FS_INP_DEFINITIONS, fs_inp_read_hyperelastic, "N,MODULI"},
    {"DENSITY", OUTSIDE_STEPS, FS_INP_DEFINITIONS, fs_inp_read_density, ""},
    {"EXPANSION", OUTSIDE_STEPS, FS_INP_DEFINITIONS, fs_inp_read_expansion, SYMMETRY "ZERO"},
    {"CONDUCTIVITY", OUTSIDE_STEPS, FS_INP_DEFINITIONS, fs_inp_read_conductivity, SYMMETRY},
    {"SPECIFICHEAT,DAMPING", OUTSIDE_STEPS},
    {"SURFACEINTERACTION", OUTSIDE_STEPS, FS_INP_DEFINITIONS, fs_inp_read_interaction, "NAME"},
    {"GAP", OUTSIDE_STEPS, FS_INP_DEFINITIONS, fs_inp_read_gap, "ELSET"},
    {"SURFACEBEHAVIOR", OUTSIDE_STEPS, FS_INP_DEFINITIONS, fs_inp_read_surface_behavior, BEHAVIOR},
    {"FRICTION", OUTSIDE_STEPS, FS_INP_DEFINITIONS, fs_inp_read_friction, FRICTION},
    {"GAPCONDUCTANCE", OUTSIDE_STEPS, FS_INP_DEFINITIONS, fs_inp_read_gap_conductance, "PRESSURE"},
    {"CONTACTDAMPING,GAPHEATGENERATION,CONTACTCONTROLS"},
    {"ORIENTATION", OUTSIDE_STEPS, FS_INP_DEFINITIONS, fs_inp_read_orientation,
     "NAME,SYSTEM=R,SYSTEM=RECTANGULAR,SYSTEM=C,SYSTEM=CYLINDRICAL,DEFINITION=COORDINATES"},
    {"TRANSFORM", OUTSIDE_STEPS, FS_INP_DEFINITIONS, fs_inp_read_transform, "NSET,TYPE=R,TYPE=C"},
    {"AMPLITUDE", ANYWHERE, FS_INP_DEFINITIONS, fs_inp_read_amplitude,
     "NAME,INPUT,TIME=TOTALTIME,TIME=STEPTIME,SHIFTX,SHIFTY,SMOOTH,VALUE=RELATIVE,"
     "DEFINITION=TABULAR,DEFINITION=SMOOTHSTEP"},
    {"TIMEPOINTS", ANYWHERE, FS_INP_DEFINITIONS, fs_inp_read_time_points,
     "NAME,GENERATE,TIME=TOTALTIME,TIME=STEPTIME"},

    {"RIGIDBODY", OUTSIDE_STEPS, FS_INP_REFERENCE_NODES, fs_inp_read_rigid_body,
     "NSET,ELSET,PINNSET,TIENSET,REFNODE,ROTNODE,POSITION=INPUT"},
    {"PRE-TENSIONSECTION", OUTSIDE_STEPS, FS_INP_REFERENCE_NODES, fs_inp_read_pretension,
     "SURFACE,NODE"},
    {"SOLIDSECTION", OUTSIDE_STEPS, FS_INP_MODEL, fs_inp_read_section,
     "ELSET,MATERIAL,ORIENTATION,CONTROLS,STACKDIRECTION"},
    {"COUPLING", OUTSIDE_STEPS, FS_INP_MODEL, fs_inp_read_coupling,
     "CONSTRAINTNAME,REFNODE,SURFACE,ORIENTATION"},
    {"KINEMATIC", OUTSIDE_STEPS, .parameters = ""},
    {"DISTRIBUTING", OUTSIDE_STEPS,
     .parameters = "WEIGHTINGMETHOD=UNIFORM,COUPLING=CONTINUUM,ROTATIONALCOUPLING"},
    {"KINEMATICCOUPLING", OUTSIDE_STEPS, FS_INP_MODEL, fs_inp_read_kinematic_coupling,
     "REFNODE,ORIENTATION"},
    {"DISTRIBUTINGCOUPLING", OUTSIDE_STEPS, FS_INP_MODEL, fs_inp_read_distributing_coupling,
     "ELSET"},
    {"TIE", OUTSIDE_STEPS, FS_INP_MODEL, fs_inp_read_tie,
     "NAME,POSITIONTOLERANCE,ADJUST,TYPE,NOROTATION,NOTHICKNESS,CONSTRAINTRATIO"},
    {"CONTACTPAIR", OUTSIDE_STEPS, FS_INP_MODEL, fs_inp_read_contact_pair,
     "INTERACTION,TYPE=NODETOSURFACE,TYPE=SURFACETOSURFACE,TYPE=MORTAR,TYPE=LINMORTAR,"
     "TYPE=PGLINMORTAR,TYPE=MASSLESS,SMALLSLIDING,ADJUST,TIED,TRACKING,NOTHICKNESS,SMOOTH,"
     "EXTENSIONZONE,HCRIT,SUPPLEMENTARYCONSTRAINTS"},
    {"CLEARANCE", OUTSIDE_STEPS, FS_INP_CLEARANCES, fs_inp_read_clearance,
     "MASTER,SLAVE,MAIN,SECONDARY,VALUE"},
    {"EQUATION", OUTSIDE_STEPS, FS_INP_MODEL, fs_inp_read_equation, "INPUT"},
    {"MPC", OUTSIDE_STEPS, FS_INP_MODEL, fs_inp_read_mpc, "INPUT"},
    {"SPRING", OUTSIDE_STEPS, FS_INP_MODEL, fs_inp_read_spring, "ELSET,ORIENTATION"},
    {"MASS", OUTSIDE_STEPS, FS_INP_MODEL, fs_inp_read_mass, "ELSET,ALPHA,COMPOSITE,TYPE=ISOTROPIC"},
    {"INITIALCONDITIONS", ANYWHERE, FS_INP_MODEL, fs_inp_read_initial_conditions,
     "TYPE=TEMPERATURE,INPUT"},

    {"STEP", OUTSIDE_STEPS, FS_INP_HISTORY, fs_inp_begin_step,
     "NAME,PERTURBATION,NLGEOM,INC,INCF,AMPLITUDE,EXTRAPOLATION,UNSYMM,SOLVER,CONVERTSDI"},
    {"ENDSTEP", IN_STEP, FS_INP_HISTORY, fs_inp_end_step, ""},
    {"LOADCASE", IN_STEP, FS_INP_HISTORY, fs_inp_begin_load_case, "NAME"},
    {"ENDLOADCASE", IN_STEP, FS_INP_HISTORY, fs_inp_end_load_case, ""},
    {"STATIC,NOANALYSIS", IN_STEP, .parameters = SOLVER},
    {FS_INP_CONDUCTING, IN_STEP, .parameters = SOLVER "STEADYSTATE,CREEP=NONE,END=PERIOD"},
    {"FREQUENCY,BUCKLE", IN_STEP,
     .parameters = SOLVER "EIGENSOLVER,NORMALIZATION,ACOUSTICCOUPLING,SIM,STORAGE,GLOBAL,CYCMPC,"
                          "DAMPINGPROJECTION"},
    {"MODELCHANGE", IN_STEP, FS_INP_HISTORY, fs_inp_read_model_change,
     "TYPE=ELEMENT,TYPE=CONTACTPAIR,REMOVE,ADD"},
    {"CHANGEFRICTION,CHANGESURFACEBEHAVIOR", IN_STEP, FS_INP_HISTORY, fs_inp_name_interaction,
     "INTERACTION"},
    {"SURFACEBEHAVIOR", IN_STEP, FS_INP_HISTORY, fs_inp_read_surface_behavior, BEHAVIOR},
    {"FRICTION", IN_STEP, FS_INP_HISTORY, fs_inp_read_friction, FRICTION},
    {"INERTIARELIEF", IN_STEP, FS_INP_HISTORY, fs_inp_read_inertia_relief, ""},
    {"BOUNDARY", ANYWHERE, FS_INP_HISTORY, fs_inp_read_boundary,
     LOAD "TYPE=DISPLACEMENT,FIXED,LOADCASE=1,LOADCASE=2"},
    {"CLOAD,CFLUX", IN_STEP, FS_INP_HISTORY, fs_inp_read_nodal_load, LOAD "FOLLOWER,REAL"},
    {"DLOAD,DSLOAD,DFLUX,DSFLUX,FILM,SFILM", IN_STEP, FS_INP_HISTORY, fs_inp_read_distributed,
     LOAD "FOLLOWER,CONSTANTRESULTANT,REAL"},
    {"TEMPERATURE", IN_STEP, FS_INP_HISTORY, fs_inp_read_temperature, LOAD "INPUT"},

    {"NODEFILE,ELFILE,NODEPRINT,ELPRINT,NODEOUTPUT,ELEMENTOUTPUT", ANYWHERE, FS_INP_HISTORY,
     fs_inp_read_request},
    {"RESTART", ANYWHERE, FS_INP_HISTORY, fs_inp_skip_request,
     "WRITE,FREQUENCY,OVERLAY,NUMBERINTERVAL,TIMEMARKS"},
    {"SECTIONPRINT", ANYWHERE, FS_INP_HISTORY, fs_inp_read_section_print},
    {"CONTACTFILE,CONTACTOUTPUT,CONTACTPRINT", ANYWHERE, FS_INP_HISTORY,
     fs_inp_read_contact_request},
    {"OUTPUT", ANYWHERE, FS_INP_HISTORY, fs_inp_read_output},
    {"PRINT,MONITOR,FILEFORMAT,SECTIONFILE,FACEPRINT,ENERGYOUTPUT,ENERGYPRINT,"
     "ENERGYFILE,INTEGRATEDOUTPUT,INTEGRATEDOUTPUTSECTION,"
     "MODALOUTPUT,MODALPRINT,MODALFILE", ANYWHERE, FS_INP_HISTORY, fs_inp_skip_request},
    {"REFINEMESH", ANYWHERE, FS_INP_HISTORY, fs_inp_read_refinement},
};
// clang-format on

static bool is_in_place(const keyword *known, bool is_in_step)
{
    return known->place == ANYWHERE || (known->place == IN_STEP) == is_in_step;
}

static const keyword *find_keyword(const fs_inp_card *card, bool is_in_step)
{
    const keyword *found = NULL;
    for (size_t i = 0; i < sizeof KEYWORDS / sizeof *KEYWORDS; i++) {
        if (!fs_inp_is_listed(card->keyword, KEYWORDS[i].names))
            continue;
        found = &KEYWORDS[i];
        if (is_in_place(found, is_in_step))
            break;
    }
    return found;
}

#define REMEDY                                                                                     \
    "\nOnly statics, frequencies, buckling and steady heat are solved. Check the "                 \
    "spelling, or remove it if the model can do without."

static void refuse(const fs_inp_card *card, const char *parameter, fs_refusals *refusals,
                   fs_error *error)
{
    char name[FS_INP_LONGEST_WORD];
    snprintf(name, sizeof name, "%s%s%s", card->text, *parameter ? " with " : "", parameter);
    fs_error_set(error, card->where, "%s is not supported" REMEDY, name);
    fs_note_refusal(refusals, name, card->where, error);
}

static void check_parameters(const fs_inp_card *card, const keyword *known, fs_refusals *refusals,
                             fs_error *error)
{
    for (int i = 0; i < card->parameter_count && known->parameters; i++) {
        const fs_inp_parameter *given = &card->parameters[i];
        if (!fs_inp_is_listed(given->name, known->parameters) &&
            !fs_inp_is_listed(fs_inp_word_of(given->text, strlen(given->text)).text,
                              known->parameters))
            refuse(card, given->text, refusals, error);
    }
}

// Front ends open a step with cards that only drop earlier loads, of kinds that it may not have.
static bool is_empty_load(const fs_inp_card *card)
{
    return card->block_count == 0 && fs_inp_option(card, "OP");
}

static fs_status check_place(const fs_inp_placed *placed, const keyword *known, bool is_in_step,
                             fs_error *error)
{
    const fs_inp_card *card = placed->card;
    if (!is_in_place(known, is_in_step))
        return FS_REJECT(error, card->where, "%s stands %s a step\n%s", card->text,
                         is_in_step ? "inside" : "outside",
                         is_in_step ? "Move it, or close the step with *END STEP."
                                    : "Put it between *STEP and *END STEP.");
    return FS_OK;
}

static fs_status identify_cards(fs_inp_reader *reader, fs_refusals *refusals)
{
    const keyword **known = FS_NEW(reader->scratch, const keyword *, reader->mesh.cards.count);
    FS_CHECK_MEMORY(reader->scratch, reader->error);
    bool is_in_step = false;
    for (size_t i = 0; i < reader->mesh.cards.count; i++) {
        const fs_inp_placed *placed = &reader->mesh.cards.items[i];
        const fs_inp_card *card = placed->card;
        known[i] = find_keyword(card, is_in_step);
        if (!known[i] && !is_empty_load(card))
            refuse(card, "", refusals, reader->error);
        if (!known[i])
            continue;
        check_parameters(card, known[i], refusals, reader->error);
        FS_TRY(check_place(placed, known[i], is_in_step, reader->error));
        if (fs_inp_is_listed(card->keyword, "KINEMATIC,DISTRIBUTING") &&
            (i == 0 || !fs_inp_is(placed[-1].card->keyword, "COUPLING")))
            return FS_REJECT(reader->error, card->where,
                             "%s belongs to no coupling\nPut it right after a *COUPLING.",
                             card->text);
        is_in_step ^= fs_inp_is_listed(card->keyword, "STEP,ENDSTEP");
    }
    reader->keywords = known;
    return FS_OK;
}

fs_status fs_inp_check_keywords(fs_inp_reader *reader)
{
    fs_refusals refusals = {0};
    return fs_report_refusals(&refusals, identify_cards(reader, &refusals), reader->error);
}

fs_status fs_inp_read_round(fs_inp_reader *reader, fs_inp_round round)
{
    for (size_t i = 0; i < reader->mesh.cards.count; i++) {
        const keyword *known = reader->keywords[i];
        if (!known || !known->read || known->round != round)
            continue;
        if (!reader->input->is_outline ||
            fs_inp_is_listed(known->names, "STEP,ENDSTEP,LOADCASE,ENDLOADCASE,REFINEMESH"))
            FS_TRY(known->read(reader, &reader->mesh.cards.items[i]));
    }
    return FS_OK;
}
