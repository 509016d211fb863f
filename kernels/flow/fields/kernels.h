// The bodies of FIELD_KERNELS, for each back end to compile.
#pragma once

#include "flow/fields/eddies.h"
#include "flow/fields/rings.h"
#include "flow/fields/tracers.h"
#include "flow/fields/velocity.h"
#include "flow/fields/wave_spectrum.h"
#include "flow/fields/waves.h"
