#pragma once

#include <nlohmann/json_fwd.hpp>

#include "engine/data/truth.h"
#include "engine/measure/grading.h"
#include "engine/measure/result.h"
#include "engine/metrics/agreement.h"
#include "engine/metrics/counts.h"

namespace phyto {

/// What a pipeline was found to give; only that is scored.
struct Abilities {
  bool label = false;
  bool leaves = false;
  bool lesions = false;
};

/// One photo's result against its labels, at the labels' own resolution.
struct PhotoScore {
  std::string true_label;
  std::string label;
  std::optional<Estimate> severity;
  /// Pixels, where they are labelled. "Not lesion" is the other class when only lesions count.
  std::optional<Counts> background, leaf, healthy, lesion, not_lesion;
  /// Against labelled boxes: the leaves found, and for comparison one box around the whole frame.
  std::optional<Counts> boxes, area, frame_boxes, frame_area;
};

/// A photo that failed is scored with an empty `Result`: no label, no leaf, and severity 0.
PhotoScore score_photo(const Truth& truth, const Result& result, cv::Size photo);

/// The pooled figures, by the names that `phyto eval` prints.
nlohmann::ordered_json summarize(const std::vector<PhotoScore>& scores, const Abilities& abilities,
                                 const GradingScale& scale);

}  // namespace phyto
