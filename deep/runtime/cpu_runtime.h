#pragma once

#include "deep/graph/backend.h"

namespace phyto::deep {

/// Runs graphs on oneDNN in 32-bit floats, so that analysing photos never loads LibTorch.
Runtime cpu_runtime();

}  // namespace phyto::deep
