#pragma once

#include <map>
#include <optional>
#include <vector>

#include <opencv2/core.hpp>

#include "engine/io/files.h"

namespace phyto {

/// What a name in a label file stands for. `ignore` is neither learned nor scored; `skip` is as if
/// it had not been drawn.
enum class Role : std::uint8_t { leaf, lesion, background, ignore, skip };

/// The meanings of the names in a data set.
class Roles {
 public:
  Roles() = default;
  /// Each is "NAME=ROLE". The name `*` stands for all that have no other meaning.
  explicit Roles(const std::vector<std::string>& assignments);

  /// Without an assignment, only names that say what they are have one, such as "leaf".
  std::optional<Role> of(const std::string& name) const;
  const std::map<std::string, Role>& assigned() const { return assigned_; }

 private:
  std::map<std::string, Role> assigned_;
};

/// One thing drawn by a labelling tool.
struct Region {
  std::string name;
  int group = -1;  ///< Regions of one name and group are one object; -1 stands alone.
  std::vector<std::vector<cv::Point2d>>
      polygons;  ///< From the canvas's corner, not a pixel's centre.
  std::vector<cv::Rect> pixels;
  bool box_only = false;  ///< It says where an object is, but not its shape.
};

/// A photo's labels in any tool's format.
struct Outlines {
  fs::path file;
  bool is_mask = false;    ///< The file is a picture whose values or colours are the names.
  cv::Size2d canvas;       ///< The size that the regions refer to; empty if it is the photo's.
  bool fractions = false;  ///< The canvas is 1 x 1, whatever the photo's shape.
  std::vector<Region> regions;
};

}  // namespace phyto
