#include "classical/detect/windows.h"

#include <algorithm>

namespace phyto::classical {
namespace {

cv::Mat1f neighbourhoods(const cv::Mat& cells, int inner, int ring) {
  cv::Mat padded;
  cv::copyMakeBorder(cells, padded, ring, ring, ring, ring, cv::BORDER_CONSTANT);
  const int side = inner + (2 * ring);
  const int across = cells.cols - inner + 1;
  cv::Mat1f rows(across * (cells.rows - inner + 1), side * side * cells.channels());
  for (int i = 0; i < rows.rows; ++i) {
    padded(cv::Rect(i % across, i / across, side, side))
        .copyTo(cv::Mat(side, side, cells.type(), rows[i]));
  }
  return rows;
}

}  // namespace

std::vector<cv::Rect2d> windows_of(int grid) {
  const double cell = 1.0 / grid;
  std::vector<cv::Rect2d> windows;
  for (int y = 0; y + window_cells <= grid; ++y) {
    for (int x = 0; x + window_cells <= grid; ++x)
      windows.emplace_back(x * cell, y * cell, window_cells * cell, window_cells * cell);
  }
  return windows;
}

cv::Mat1f window_features(const cv::Mat& cells) { return neighbourhoods(cells, window_cells, 1); }
cv::Mat1f region_features(const cv::Mat& cells) { return neighbourhoods(cells, 1, 2); }

std::vector<cv::Rect2d> suppress_overlaps(std::vector<Detection> detections, double threshold) {
  std::ranges::stable_sort(detections, std::greater(), &Detection::score);
  std::vector<cv::Rect2d> kept;
  for (const Detection& next : detections) {
    if (!kept.empty() && next.score < threshold) break;
    const auto overlaps = [&](const cv::Rect2d& box) {
      return (box & next.box).area() >= 0.4 * std::min(box.area(), next.box.area());
    };
    if (std::ranges::none_of(kept, overlaps)) kept.push_back(next.box);
  }
  return kept;
}

}  // namespace phyto::classical
