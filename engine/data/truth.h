#pragma once

#include "engine/data/dataset.h"
#include "engine/scene/leaves.h"

namespace phyto {

/// A photo's labels. Unset or empty means "not labelled".
struct Truth {
  /// The values of the `leaf` and `lesion` masks.
  enum Answer : uchar { no = 0, yes = 1, unknown = 255 };

  std::string label;
  std::optional<Raster> leaf;  ///< Lesions included.
  std::optional<Raster> lesion;
  std::optional<std::vector<cv::Rect2d>> boxes;  ///< Of leaves, in the photo's pixels.
  std::optional<double> severity_pct;            ///< As given, or else from the masks.

  /// For an upright photo of this size. Throws Error, naming the file, if a label cannot be used.
  static Truth read(const Example& example, cv::Size photo);

  /// The labelled leaves: from outlines if there are any, else from boxes.
  std::optional<Leaves> leaves(cv::Size photo) const;
};

}  // namespace phyto
