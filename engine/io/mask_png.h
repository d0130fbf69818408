#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include <opencv2/core.hpp>

namespace phyto {

/// The values of a mask.
enum Tissue : uchar { background = 0, healthy = 1, lesion = 2, unlabelled = 255 };

/// The stored values of a palette or grey PNG: indices, not colours. Nothing for any other file.
std::optional<cv::Mat1b> png_indices(std::string_view content);

/// A palette PNG of `tissue` (0 to 2) enlarged to `size`, without holding the enlarged mask.
std::string to_mask_png(const cv::Mat1b& tissue, cv::Size size);

}  // namespace phyto
