#pragma once

#include <set>

#include "engine/measure/grading.h"
#include "engine/metrics/scores.h"

namespace phyto {

/// Scores by address, so that a resample costs no copies.
using Scores = std::vector<const PhotoScore*>;
Scores all_of(const std::vector<PhotoScore>& scores);

/// What is scored and how. It is settled on all photos, and then holds for any part of them.
struct Scoring {
  /// Only what the method gave for some photo is scored. `classes` may add absent ones. A method
  /// that `names_diseases` is scored on that even if it never did.
  Scoring(const Scores& scores, GradingScale grading, std::set<std::string> classes = {},
          bool names_diseases = false);

  /// The pooled figures, by the names that `phyto eval` prints.
  nlohmann::ordered_json figures(const Scores& scores) const;
  /// The same, and the tables by class, grade and band of severity.
  nlohmann::ordered_json details(const Scores& scores) const;

  GradingScale scale;
  std::vector<std::string> class_names;
  bool label = false;
  bool leaves = false;
  bool lesions = false;
  bool severity = false;
  /// A missing severity is scored as 0 or this, whichever is farther from the truth.
  double greatest_severity = 0;
};

}  // namespace phyto
