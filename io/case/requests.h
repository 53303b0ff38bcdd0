// The keys `fields`, `cylindrical`, `sections` and `paths` of a case file.
#pragma once

#include "io/case/settings.h"
#include "solver/model/request_entries.h"

fs_status fs_read_requests(const fs_settings *from, fs_setting *root, fs_request_entries *requests);
