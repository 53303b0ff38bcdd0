// fesolve-ccx: the command line and the messages that CalculiX's front ends rely on.
#pragma once

#include "app/session.h"

bool fs_is_called_as_calculix(const char *program);

// In the place of fs_session_run.
fs_status fs_run_as_calculix(fs_session *session, int count, char *arguments[]);
