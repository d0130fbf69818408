#pragma once

#include <memory>

#include "engine/labels/outlines.h"

namespace phyto {

/// One photo of a data set and where its labels are. Empty means "not labelled".
struct Example {
  fs::path image;     ///< A photo, or a Labelme file with one inside.
  std::string split;  ///< "train", "val", "test" or empty.
  std::string group;  ///< Photos that may show the same leaf or site.
  std::string label;
  fs::path mask;
  fs::path leaf_mask;
  fs::path lesion_mask;
  fs::path boxes;
  std::optional<double> severity_pct;
  std::string name;  ///< The photo's path within its data set.

  /// Labels in another tool's format, and what their names turned out to mean.
  struct Drawn {
    std::shared_ptr<const Outlines> outlines;
    Roles roles;
    bool leaves = false;
    bool lesions = false;
    bool boxes = false;
  } drawn;

  bool has_label() const { return !label.empty(); }
  bool outlines_leaves() const { return !mask.empty() || !leaf_mask.empty() || drawn.leaves; }
  bool outlines_lesions() const { return !mask.empty() || !lesion_mask.empty() || drawn.lesions; }
  bool locates_leaves() const { return outlines_leaves() || !boxes.empty() || drawn.boxes; }
  bool is_labelled() const {
    return has_label() || locates_leaves() || outlines_lesions() || severity_pct;
  }
  /// A photo without a group is one of its own.
  std::string unit() const { return group.empty() ? image.string() : group; }

  /// The photo's file.
  std::string content() const;
  /// Changes with any of its labels.
  std::string label_checksum() const;
};

using Examples = std::vector<Example>;

}  // namespace phyto
