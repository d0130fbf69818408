#include "engine/data/truth.h"

#include <iterator>
#include <sstream>

#include <fmt/format.h>

#include "engine/core/error.h"
#include "engine/io/mask_png.h"
#include "engine/measure/measure.h"

namespace phyto {
namespace {

Raster read_mask(const fs::path& path, cv::Size photo) {
  const cv::Mat1b mask = read_mask_png(path);
  if (std::abs(std::log(mask.size().aspectRatio() / photo.aspectRatio())) > 0.02) {
    throw Error(
        fmt::format("the mask {} is {} x {}, which does not fit its upright photo of {} x {}",
                    path.string(), mask.cols, mask.rows, photo.width, photo.height));
  }
  return {mask, cv::Rect({}, photo)};
}

Raster answers(const Raster& tissue, Tissue from) {
  cv::Mat1b result = (tissue.pixels >= static_cast<int>(from)) & static_cast<int>(Truth::yes);
  return tissue.with(
      result.setTo(Truth::unknown, tissue.pixels == static_cast<int>(Tissue::unlabelled)));
}

void read_tissue(Truth& truth, const fs::path& path, cv::Size photo) {
  const Raster tissue = read_mask(path, photo);
  const cv::Mat ignored = tissue.pixels == static_cast<int>(Tissue::unlabelled);
  if (cv::hasNonZero((tissue.pixels > static_cast<int>(Tissue::lesion)) & ~ignored)) {
    throw Error("the mask " + path.string() +
                " has values other than 0 (background), 1 (healthy), 2 (lesion) and 255 (ignore)");
  }
  if (cv::hasNonZero(ignored) && !cv::hasNonZero(tissue.pixels & ~ignored)) {
    throw Error(
        "the mask " + path.string() +
        " holds only 0 and 255; list it under leaf_mask or lesion_mask to say which it marks");
  }
  truth.leaf = answers(tissue, Tissue::healthy);
  truth.lesion = answers(tissue, Tissue::lesion);
}

// Halfway to the greatest value parts 0/1, 0/255 and smoothed masks alike.
Raster read_binary(const fs::path& path, cv::Size photo) {
  const Raster mask = read_mask(path, photo);
  const double greatest = cv::norm(mask.pixels, cv::NORM_INF);
  return mask.with((mask.pixels > (greatest > 127 ? 127 : 0)) & static_cast<int>(Truth::yes));
}

std::vector<cv::Rect2d> read_boxes(const fs::path& path, cv::Size photo) {
  std::vector<cv::Rect2d> boxes;
  const std::string content = read_file(path);
  std::istringstream lines{std::string(without_byte_order_mark(content))};
  int number = 0;
  for (std::string line; std::getline(lines, line);) {
    ++number;
    std::istringstream cells(line);
    const std::vector<double> v(std::istream_iterator<double>(cells), {});
    if (v.empty() && cells.eof()) continue;
    if (v.size() != 5 ||
        !std::all_of(v.begin() + 1, v.end(), [](double x) { return x >= 0 && x <= 1.01; })) {
      throw Error(
          fmt::format("{}, line {}: a YOLO box is a class, then centre x, centre y, width and "
                      "height from 0 to 1",
                      path.string(), number));
    }
    const cv::Rect2d box((v[1] - (v[3] / 2)) * photo.width, (v[2] - (v[4] / 2)) * photo.height,
                         v[3] * photo.width, v[4] * photo.height);
    if (const cv::Rect2d inside = box & cv::Rect2d(cv::Rect({}, photo)); !inside.empty())
      boxes.push_back(inside);
  }
  return boxes;
}

double share_marked(const Raster& mask) {
  return cv::countNonZero(mask.pixels == static_cast<int>(Truth::yes)) /
         static_cast<double>(mask.pixels.total());
}

}  // namespace

Truth Truth::read(const Example& example, cv::Size photo) {
  Truth truth{.label = example.label, .severity_pct = example.severity_pct};
  if (!example.mask.empty()) read_tissue(truth, example.mask, photo);
  if (!truth.lesion && !example.lesion_mask.empty())
    truth.lesion = read_binary(example.lesion_mask, photo);
  if (!truth.leaf && !example.leaf_mask.empty()) {
    truth.leaf = read_binary(example.leaf_mask, photo);
    if (truth.lesion) truth.leaf->pixels.setTo(yes, truth.lesion->labels_on(*truth.leaf));
  }
  if (!example.boxes.empty()) truth.boxes = read_boxes(example.boxes, photo);
  if (!truth.severity_pct && truth.leaf && truth.lesion) {
    const auto area = [&](const Raster& mask) {
      return std::round(share_marked(mask) * photo.area());
    };
    if (const double leaf = area(*truth.leaf); leaf > 0)
      truth.severity_pct = phyto::severity_pct(area(*truth.lesion), leaf);
  }
  return truth;
}

std::optional<Leaves> Truth::leaves(cv::Size photo) const {
  if (leaf) return Leaves::from_mask(leaf->with(leaf->pixels == static_cast<int>(yes)), 0, 0.01);
  if (boxes)
    return Leaves::from_boxes(*boxes, box_mask(*boxes, cv::Rect({}, photo), fitted(photo, 320)));
  return std::nullopt;
}

}  // namespace phyto
