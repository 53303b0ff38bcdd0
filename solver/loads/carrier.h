#pragma once

#include "solver/fem/distribution.h"
