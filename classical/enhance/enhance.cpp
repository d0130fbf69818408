#include "classical/enhance/enhance.h"

#include <array>
#include <numeric>
#include <span>

#include <opencv2/imgproc.hpp>

#include "classical/operations/pixel_formulas.h"

namespace phyto::classical {
namespace {

template <class Change>
cv::Mat on_luminance(const cv::Mat& bgr, const Change& change) {
  cv::Mat colour;
  cv::Mat1b luminance;
  cv::cvtColor(bgr, colour, cv::COLOR_BGR2YCrCb);
  cv::extractChannel(colour, luminance, 0);
  change(luminance);
  cv::insertChannel(luminance, colour, 0);
  cv::cvtColor(colour, colour, cv::COLOR_YCrCb2BGR);
  return colour;
}

}  // namespace

double ColourEnhancement::gain(const cv::Scalar& channel_means) const {
  const double sum = cv::sum(channel_means)[0];
  return sum > 0 && sum < dark_below ? 1 + (brightening / sum) : 1;
}

cv::Mat enhance_colour(const cv::Mat& bgr, const ColourEnhancement& settings) {
  cv::Mat3b result;
  bgr.convertTo(result, CV_8U, settings.gain(cv::mean(bgr)));
  for (cv::Vec3b& pixel : std::span(result[0], result.total()))
    strengthen_green(pixel.val, settings.green_above);
  return result;
}

std::pair<double, double> stretching(const cv::Mat1i& counts, double clip_pct) {
  std::array<int, 256> up_to{};
  std::partial_sum(counts.begin(), counts.end(), up_to.begin());
  const double clipped = up_to.back() * clip_pct / 100;
  const auto low = static_cast<double>(std::ranges::upper_bound(up_to, clipped) - up_to.begin());
  const auto high =
      static_cast<double>(std::ranges::lower_bound(up_to, up_to.back() - clipped) - up_to.begin());
  if (high <= low) return {1, 0};
  return {255 / (high - low), -255 * low / (high - low)};
}

cv::Mat stretch_luminance(const cv::Mat& bgr, double clip_pct) {
  return on_luminance(bgr, [&](cv::Mat1b& luminance) {
    cv::Mat1i counts(1, 256, 0);
    for (const uchar level : std::span(luminance[0], luminance.total())) ++counts[0][level];
    const auto [factor, offset] = stretching(counts, clip_pct);
    luminance.convertTo(luminance, CV_8U, factor, offset);
  });
}

cv::Mat equalize_luminance(const cv::Mat& bgr) {
  return on_luminance(bgr, [](cv::Mat1b& luminance) { cv::equalizeHist(luminance, luminance); });
}

cv::Mat equalize_luminance_locally(const cv::Mat& bgr, double clip_limit, int tiles) {
  return on_luminance(bgr, [&](cv::Mat1b& luminance) {
    cv::createCLAHE(clip_limit, {tiles, tiles})->apply(luminance, luminance);
  });
}

}  // namespace phyto::classical
