// The worst that several results have at each place, and which of them has it.
#pragma once

#include "solver/results/frame/frame.h"

// Takes a result into an envelope, which starts without fields. Of each field that has a governor
// it keeps the values of the result in which that governor is largest. The field GOVERNOR_case
// holds that result's number, counting from 1. The pool owns the envelope's fields.
fs_status fs_widen_envelope(fs_pool *pool, fs_result_frame *envelope, const fs_result_frame *result,
                            fs_error *error);
