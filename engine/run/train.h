#pragma once

#include <nlohmann/json_fwd.hpp>

#include "engine/core/progress.h"
#include "engine/pipeline/learning_stage.h"
#include "engine/pipeline/pipeline.h"

namespace phyto {

struct TrainRequest {
  std::vector<fs::path> datasets;
  fs::path output;
  Budget budget;  ///< Seconds are for the whole training; steps are for each network.
  int seed = 0;
  bool overwrite = false;
  std::string pipeline_name;
  std::string device = "cpu";
};

/// Fits the learning stages in order and writes a model folder. The same request carries on from
/// where an interrupted one stopped. Returns the figures on the validation photos.
nlohmann::ordered_json train(Pipeline& pipeline, const TrainRequest& request,
                             const Progress& progress = no_progress);

}  // namespace phyto
