#pragma once

#include "engine/data/example.h"
#include "engine/scene/scene.h"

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
  std::optional<Leaves> drawn_leaves;            ///< Where each was outlined on its own.

  std::optional<Raster> drawn_ground;  ///< Where background was drawn, rather than left over.

  /// For an upright photo of this size, which was stored in that EXIF `orientation`. Throws Error,
  /// naming the file, if a label cannot be used.
  static Truth read(const Example& example, cv::Size photo, int orientation = 1);
  static Truth read(const Example& example, const Photo& photo);

  /// The labelled leaves: from outlines if there are any, else from boxes.
  std::optional<Leaves> leaves(cv::Size photo) const;
  /// The scene that a faultless pipeline would give.
  Scene as_scene(const Photo& photo) const;
};

}  // namespace phyto
