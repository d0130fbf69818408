#pragma once

#include <functional>

#include <opencv2/core.hpp>

#include "engine/core/tensor.h"

namespace phyto::deep {

/// A network's output for one picture.
using Forward = std::function<Tensor(const cv::Mat& picture)>;

struct Tiling {
  int side = 0;  ///< 0 takes the picture in one piece.
  int step = 0;
  int side_multiple = 1;
};

/// Mirrored out on the right and below, to sides that are multiples of `multiple`.
cv::Mat padded(const cv::Mat& picture, int multiple);

/// One plane of logits for each class. Tiles are averaged with weights that fall to nothing at
/// their edges, so no seam shows, and only one is in memory at a time.
std::vector<cv::Mat1f> logit_planes(const cv::Mat& picture, const Tiling& tiling,
                                    const Forward& forward);

/// The class with the greatest logit at each pixel, after interpolating the planes to `size`.
cv::Mat1b best_classes(const std::vector<cv::Mat1f>& planes, cv::Size size);

}  // namespace phyto::deep
