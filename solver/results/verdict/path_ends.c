#include "solver/results/verdict/path_ends.h"

fs_path_end_words fs_words_for_path_end(fs_path_end_kind end)
{
    static const fs_path_end_words WORDS[] = {
        [FS_LOAD_REACHED] = {"load_reached", "the loads are reached", ""},
        [FS_AT_MAXIMUM] = {"maximum", "the load that the part bears has a maximum",
                           "Strengthen the part there, or lower the loads. To follow it past the "
                           "maximum, move a support instead of applying a force."},
        [FS_ON_PLATEAU] = {"plateau", "the part flows under a load that no longer rises",
                           "Strengthen the part there, or lower the loads. If the material hardens "
                           "further, add points to `plastic`: it is level after its last one."},
        [FS_YIELDED_THROUGH] = {"plastic_section", "a whole section has 5% of plastic strain",
                                "Strengthen the part there, or lower the loads."},
        [FS_AT_BIFURCATION] = {"bifurcation", "the part buckles, and is unstable under more load",
                               "Stiffen the part there, or give the case an `imperfection` to "
                               "follow the buckling. In a deck, add a small side load instead."},
        [FS_LOST_CONVERGENCE] = {"lost_convergence",
                                 "no equilibrium is found under more load, however small the step",
                                 "Look there for elements that are crushed or turn inside out. "
                                 "Spread a load or support over more area, round a sharp corner, "
                                 "or mesh it anew."},
        [FS_LIFTED_OFF] = {"lift_off", "lifts off",
                           "Contact cannot pull. Bolt or support the body, or add the load that "
                           "holds it down, such as its weight."},
        [FS_SLID_AWAY] = {"sliding", "slides away",
                          "Give the contact its `friction`, press it harder, or support the body "
                          "in that direction."},
        [FS_NO_COLLAPSE] = {"no_collapse", "the part deforms very far and still bears more",
                            "A collapse needs a material with `plastic`, or a part that buckles or "
                            "snaps. Otherwise solve the case as a static one, and limit its stress "
                            "or displacement."}};
    return WORDS[end];
}
