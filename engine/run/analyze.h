#pragma once

#include "engine/core/progress.h"
#include "engine/pipeline/pipeline.h"

namespace phyto {

struct AnalyzeRequest {
  std::vector<fs::path> inputs;
  fs::path output;
  bool pictures = true;
  bool overwrite = false;
  std::string pipeline_name;
  std::string device = "cpu";
};

struct AnalyzeSummary {
  std::map<std::string, int> statuses;  ///< Photos by status, reused ones included.
  int reused = 0;
  std::vector<std::string> failures;  ///< "photo: cause", sorted.
  double seconds = 0;
};

/// Analyses the new and changed photos in parallel, one in memory per thread, then writes the
/// tables from the records. A photo that fails becomes an error row.
AnalyzeSummary analyze(const Pipeline& pipeline, const AnalyzeRequest& request,
                       const Progress& progress = no_progress);

}  // namespace phyto
