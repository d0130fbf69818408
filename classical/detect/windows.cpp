#include "classical/detect/windows.h"

#include <opencv2/imgproc.hpp>

#include "engine/scene/raster.h"

namespace phyto::classical {
namespace {
constexpr int with_ring = window_cells + 2;
}

std::vector<cv::Rect2d> windows_of(int grid) {
  const double cell = 1.0 / grid;
  std::vector<cv::Rect2d> windows;
  for (int y = 0; y + window_cells <= grid; ++y) {
    for (int x = 0; x + window_cells <= grid; ++x)
      windows.emplace_back(x * cell, y * cell, window_cells * cell, window_cells * cell);
  }
  return windows;
}

int window_feature_count(int features_per_cell) {
  return with_ring * with_ring * features_per_cell;
}

cv::Mat1f window_features(const cv::Mat& cells) {
  cv::Mat padded;
  cv::copyMakeBorder(cells, padded, 1, 1, 1, 1, cv::BORDER_CONSTANT);
  const int across = cells.cols - window_cells + 1;
  cv::Mat1f rows(across * (cells.rows - window_cells + 1), window_feature_count(cells.channels()));
  for (int i = 0; i < rows.rows; ++i) {
    padded(cv::Rect(i % across, i / across, with_ring, with_ring))
        .copyTo(cv::Mat(with_ring, with_ring, cells.type(), rows[i]));
  }
  return rows;
}

cv::Mat1f score_map(const std::vector<int>& grids, const std::vector<cv::Mat1f>& scores,
                    cv::Size size) {
  cv::Mat1f map(size, 0.0F);
  for (std::size_t i = 0; i < grids.size(); ++i) {
    const int across = grids[i] - window_cells + 1;
    cv::Mat1f sums(grids[i], grids[i], 0.0F);
    cv::Mat1f counts = sums.clone();
    for (int k = 0; k < scores[i].rows; ++k) {
      const cv::Rect window(k % across, k / across, window_cells, window_cells);
      sums(window) += scores[i](k);
      counts(window) += 1;
    }
    map += resized(sums / counts, size);
  }
  return map / static_cast<double>(grids.size());
}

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
