#pragma once

#include "engine/labels/outlines.h"

namespace phyto {

/// A picture of labels. Its names are palette indices or grey levels, as "2", or colours, as
/// "#00b000". Black and index 0 are "background" unless they are assigned.
struct NamedMask {
  cv::Mat1b codes;
  std::map<int, std::string> names;  ///< Of the codes that occur.
};

/// In a JPEG or smoothed mask, each pixel takes the nearest of the colours that are assigned in
/// `roles` or fill some area. Throws Error, naming the file.
NamedMask read_mask(const fs::path& file, const Roles& roles = {});

}  // namespace phyto
