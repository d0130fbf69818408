#include "deep/training/augment.h"

#include <numbers>

#include <opencv2/imgproc.hpp>

namespace phyto::deep {
namespace {

cv::Mat warped(const cv::Mat& source, const View& view, int interpolation) {
  cv::Mat result;
  cv::warpAffine(source, result, view.transform, {view.side, view.side}, interpolation,
                 cv::BORDER_REFLECT);
  return result;
}

}  // namespace

cv::Mat View::of_picture(const cv::Mat& picture) const {
  return warped(picture, *this, cv::INTER_LINEAR);
}
cv::Mat View::of_mask(const cv::Mat& mask) const { return warped(mask, *this, cv::INTER_NEAREST); }

std::vector<Option> Augmentation::options() {
  return {{"rotation", 0.0, "Turn examples by up to this many degrees.", {{0, 180}}},
          {"quarter_turns", false, "Also turn them by random quarter turns."},
          {"flips", "none", "Mirror half of them.", {}, {"none", "horizontal", "vertical", "both"}},
          {"shift", 0.0, "Move them by up to this share of their side.", {{0, 0.5}}},
          {"zoom", 0.0, "Scale them by 1 plus or minus up to this.", {{0, 0.9}}},
          {"brightness", 0.0, "Multiply the photo by 1 plus or minus up to this.", {{0, 0.9}}},
          {"blur", 0.0, "Blur half of them by a Gaussian of up to this many pixels.", {{0, 16}}},
          {"colour", 0.0, "Multiply each channel by 1 plus or minus up to this.", {{0, 0.9}}}};
}

Augmentation Augmentation::from(const Options& options) {
  return {options.number("rotation"), options.flag("quarter_turns"), options.text("flips"),
          options.number("shift"),    options.number("zoom"),        options.number("brightness"),
          options.number("colour"),   options.number("blur")};
}

View Augmentation::view(cv::Point2d centre, int side, cv::RNG& random) const {
  double degrees = random.uniform(-rotation, rotation);
  if (quarter_turns) degrees += 90 * random.uniform(0, 4);
  const double angle = degrees * std::numbers::pi / 180;
  const double scale = 1 + random.uniform(-zoom, zoom);
  const auto mirror = [&](const char* axis) {
    return (flips == axis || flips == "both") && random.uniform(0, 2) == 1 ? -scale : scale;
  };
  const cv::Matx22d turn =
      cv::Matx22d{mirror("horizontal"), 0, 0, mirror("vertical")} *
      cv::Matx22d(std::cos(angle), -std::sin(angle), std::sin(angle), std::cos(angle));
  // Whole pixels, so that an example that is only moved stays as sharp as photos will be.
  const auto moved = [&] { return std::round(side * random.uniform(-shift, shift)); };
  const cv::Vec2d from{centre.x - 0.5 + moved(), centre.y - 0.5 + moved()};
  const cv::Vec2d offset = cv::Vec2d::all((side - 1) / 2.0) - turn * from;
  return {{turn(0, 0), turn(0, 1), offset[0], turn(1, 0), turn(1, 1), offset[1]}, side};
}

cv::Mat Augmentation::tinted(const cv::Mat& picture, double gain, cv::RNG& random) const {
  const auto factor = [&] { return gain * (1 + random.uniform(-colour, colour)); };
  cv::Mat result;
  cv::transform(picture, result, cv::Matx33d::diag({factor(), factor(), factor()}));
  if (blur > 0 && random.uniform(0, 2) == 1)
    cv::GaussianBlur(result, result, {}, random.uniform(0.01, blur));
  return result;
}

cv::Point2d centre_inside(cv::Point2d wanted, cv::Size size, int side) {
  const auto along = [&](double place, int length) {
    const double corner = std::clamp<double>(place - (side / 2.0), std::min(0, length - side),
                                             std::max(0, length - side));
    return std::round(corner) + (side / 2.0);
  };
  return {along(wanted.x, size.width), along(wanted.y, size.height)};
}

cv::Point2d random_centre(cv::Size size, int side, cv::RNG& random, double step) {
  // Drawn a little beyond the edges and pulled back, or the margins would hardly ever be seen.
  const auto along = [&](int length) {
    const double corner = random.uniform(-side / 4.0, std::max(0, length - side) + (side / 4.0));
    return (std::round(corner / step) * step) + (side / 2.0);
  };
  return centre_inside({along(size.width), along(size.height)}, size, side);
}

}  // namespace phyto::deep
