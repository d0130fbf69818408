#include <numbers>

#include <opencv2/imgproc.hpp>

#include "samples/generator/paint.h"

namespace phyto::samples {
namespace {

// A blade's own coordinates: `along` runs from 0 at the base to 1 at the tip, and `across` from -1
// at one margin to 1 at the other.
class Blade {
 public:
  Blade(cv::Size canvas, cv::RNG& random)
      : centre_(cv::Point2d(canvas) / 2),
        length_(std::min(0.8 * std::max(canvas.width, canvas.height),
                         1.35 * std::min(canvas.width, canvas.height))),
        half_width_(random.uniform(0.2, 0.27)),
        taper_(random.uniform(0.65, 0.9)),
        bend_(random.uniform(-0.15, 0.15)),
        tooth_(random.uniform(0.0, 0.05)) {
    const double angle =
        random.uniform(-0.15, 0.15) - (canvas.height > canvas.width ? std::numbers::pi / 2 : 0);
    axis_ = {std::cos(angle), std::sin(angle)};
  }

  double length() const { return length_; }

  cv::Point2d at(double along, double across) const {
    const double width =
        half_width_ *
        std::pow(std::max(0.0, std::sin(std::numbers::pi * std::pow(std::max(0.0, along), taper_))),
                 0.9);
    const double side = (across * width) + (bend_ * (std::pow(along - 0.5, 2) - 0.1));
    return centre_ + ((axis_ * (along - 0.46) + cv::Point2d(-axis_.y, axis_.x) * side) * length_);
  }

  std::vector<cv::Point> outline() const {
    std::vector<cv::Point> points;
    for (int i = -400; i < 400; ++i) {
      const double along = std::abs(i) / 400.0;
      points.emplace_back(at(along, std::copysign(1 + (tooth_ * std::fmod(along * 26, 1.0)), i)));
    }
    return points;
  }

 private:
  cv::Point2d centre_;
  cv::Point2d axis_;
  double length_;
  double half_width_;
  double taper_;
  double bend_;
  double tooth_;
};

// A vein that leaves the midrib at `start`, curves towards the tip and thins out.
void draw_vein(cv::Mat1b& veins, const Blade& blade, double start, double reach, double side,
               double thickness) {
  constexpr int pieces = 24;
  const auto at = [&](int i) {
    const double t = static_cast<double>(i) / pieces;
    return cv::Point(blade.at(start + (reach * (side == 0 ? t : std::pow(t, 1.4))), side * t) * 16);
  };
  for (int i = 0; i < pieces; ++i) {
    const double fade = 1 - (0.7 * i / pieces);
    cv::line(veins, at(i), at(i + 1), 255 * fade,
             std::max(1, cvRound(thickness * blade.length() * fade)), cv::LINE_AA, 4);
  }
}

}  // namespace

PaintedLeaf paint_leaf(cv::Size size, cv::RNG& random) {
  const Blade blade(size, random);
  const double unit = blade.length() / 500;
  PaintedLeaf leaf{.blade = cv::Mat1b(size, uchar{0}), .lesions = cv::Mat1b(size, uchar{0})};
  cv::fillPoly(leaf.blade, std::vector{blade.outline()}, 255);
  cv::line(leaf.blade, blade.at(-0.08, 0), blade.at(0.03, 0), 255, std::max(2, cvRound(7 * unit)));

  cv::Mat1b veins(size, uchar{0});
  for (int i = 0; i < 16; ++i)
    draw_vein(veins, blade, 0.03 + (0.05 * i) + random.uniform(-0.01, 0.01), 0.16,
              i % 2 == 0 ? 0.93 : -0.93, 0.004);
  draw_vein(veins, blade, -0.08, 1.05, 0, 0.013);

  const cv::Vec3f green{random.uniform(36.0F, 56.0F), random.uniform(104.0F, 138.0F),
                        random.uniform(56.0F, 80.0F)};
  leaf.colour = cv::Mat3f(size, green);
  blend(leaf.colour, green + cv::Vec3f(0, 22, 26), 0.3 + 0.2 * noise(size, 70 * unit, random));
  // The zero crossings of noise make a net of fine veins.
  blend(leaf.colour, green * 1.25, 0.5 - 3 * cv::abs(noise(size, std::max(2.0, 9 * unit), random)));
  // The blade bulges between its veins, and light falls from the upper left.
  cv::Mat1f slope;
  cv::Sobel(soft(veins, 6 * unit), slope, CV_32F, 0, 1);
  shade(leaf.colour, 1 + 1.6 * unit * slope + 0.05 * noise(size, 130 * unit, random));
  blend(leaf.colour, {98, 178, 140}, 0.85 * soft(veins, 0.6));
  shade(leaf.colour, 0.8 + 0.2 * soft(leaf.blade, 6 * unit));
  return leaf;
}

}  // namespace phyto::samples
