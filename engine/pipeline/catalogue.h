#pragma once

#include <optional>

#include "engine/pipeline/pipeline.h"

namespace phyto {

inline constexpr std::string_view default_pipeline = "severity";

/// Where a PIPELINE argument leads.
struct PipelineSource {
  std::string name;  ///< As the user gave it.
  fs::path file;
  std::optional<fs::path> model;  ///< The folder of its weights, if it is trained.
};

std::vector<std::string> built_in_pipelines();
/// From a built-in name, a TOML file or a model folder. A built-in name wins over a path.
PipelineSource find_pipeline(const std::string& name);

struct PipelineSettings {
  std::vector<std::string> overrides;  ///< Each "stage.option=value".
  std::string device = "cpu";
  std::vector<std::string> drops;  ///< These two come first; see `PipelineSpec::rearrange`.
  std::vector<std::string> swaps;
  std::vector<std::string> first_stages;  ///< Put before all others.
};

/// Ready to analyse photos. Throws Error if it has stages to train and no weights.
Pipeline open_trained(const PipelineSource& source, Registry& registry,
                      const PipelineSettings& settings = {});
/// Without any weights, to be trained.
Pipeline open_untrained(const PipelineSource& source, Registry& registry,
                        const PipelineSettings& settings = {});

}  // namespace phyto
