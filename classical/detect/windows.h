#pragma once

#include <array>
#include <vector>

#include <opencv2/core.hpp>

namespace phyto::classical {

/// A scan cuts the image into this many cells along each side, coarse to fine. A window is four
/// cells wide, so it spans from the whole image down to a quarter of it.
inline constexpr std::array scan_grids{4, 5, 6, 8, 11, 16};
inline constexpr int window_cells = 4;

/// The windows of one grid in reading order, a cell apart, as fractions of the image.
std::vector<cv::Rect2d> windows_of(int grid);

/// One row for each window of a grid of cell features. A row also holds the ring of cells around
/// its window, which is where a leaf's edge lies; cells beyond the image are zero.
cv::Mat1f window_features(const cv::Mat& cells);
/// One row for each cell, holding the 5 x 5 cells around it.
cv::Mat1f region_features(const cv::Mat& cells);

struct Detection {
  cv::Rect2d box;
  double score = 0;
};
/// The best detection, then each next one of at least `threshold` that shares under 40 % of the
/// smaller box with every one kept.
std::vector<cv::Rect2d> suppress_overlaps(std::vector<Detection> detections, double threshold);

}  // namespace phyto::classical
