#pragma once

#include <nlohmann/json_fwd.hpp>

#include "engine/core/progress.h"
#include "engine/data/dataset.h"
#include "engine/pipeline/pipeline.h"

namespace phyto {

/// Every figure that the labels and the pipeline allow, by name. A photo that fails counts against
/// the pipeline and is listed under "failures". A label that cannot be read is an Error.
nlohmann::ordered_json evaluate(const Pipeline& pipeline, const Examples& examples,
                                const Progress& progress = no_progress);

}  // namespace phyto
