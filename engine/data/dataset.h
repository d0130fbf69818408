#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/io/files.h"

namespace phyto {

/// One photo of a data set and where its labels are. Empty means "not labelled".
struct Example {
  fs::path image;
  std::string split;  ///< "train", "val", "test" or empty.
  std::string group;  ///< Photos that may show the same leaf or site.
  std::string label;
  fs::path mask;
  fs::path leaf_mask;
  fs::path lesion_mask;
  fs::path boxes;
  std::optional<double> severity_pct;

  bool has_label() const { return !label.empty(); }
  bool outlines_leaves() const { return !mask.empty() || !leaf_mask.empty(); }
  bool outlines_lesions() const { return !mask.empty() || !lesion_mask.empty(); }
  bool locates_leaves() const { return outlines_leaves() || !boxes.empty(); }
};

using Examples = std::vector<Example>;

/// From an index file, a folder with `index.csv`, or class folders (also under train, val, test).
Examples read_dataset(const fs::path& path);

/// The split to score: `name`, or if that is empty "test", or all of a set that has no training
/// part. Sets `name` to the split used. "all" means every photo.
Examples scoring_split(const Examples& dataset, std::string& name);

struct TrainingSplit {
  Examples training;
  Examples validation;
};
/// Never holds a test photo. With no "val" split, about 15 % of each class's groups become one.
TrainingSplit training_split(const Examples& dataset, std::uint64_t seed);

}  // namespace phyto
