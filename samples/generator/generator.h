#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include <opencv2/core.hpp>

/// Draws leaves whose masks, boxes and classes are known exactly. They are for trying Phyto and for
/// tests; scores on them say nothing about real photos.
namespace phyto::samples {

enum class Disease : std::uint8_t { healthy, rust, leaf_spot, blight };
inline constexpr std::array disease_names{"healthy", "rust", "leaf_spot", "blight"};

enum class Ground : std::uint8_t { paper, blue_cloth, black_cloth, soil };

struct Subject {
  std::uint64_t seed = 0;
  Disease disease = Disease::healthy;
  Ground ground = Ground::paper;
  int leaves = 1;  ///< Side by side, not touching.
  cv::Size size{640, 480};
};

struct Drawing {
  cv::Mat3b photo;
  cv::Mat1b tissue;             ///< 0 background, 1 healthy, 2 lesion.
  std::vector<cv::Rect> boxes;  ///< From left to right.

  double severity_pct() const {
    return 100.0 * cv::countNonZero(tissue == 2) / cv::countNonZero(tissue);
  }
};

Drawing draw(const Subject& subject);

/// Writes `count` photos with their labels and index.csv: those on plain ground under photos/, the
/// others under cluttered/. Of every six photos of a class, one is for validation and one for test.
void write_dataset(const std::filesystem::path& folder, int count, cv::Size size);

}  // namespace phyto::samples
