// Which files and options go with which command.
#pragma once

#include "app/options.h"

// `name` is the command as it was typed.
fs_status fs_check_usage(const fs_options *options, const char *name, fs_error *error);
