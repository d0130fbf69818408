#include "classical/threshold/histogram.h"

#include <numeric>

#include <opencv2/imgproc.hpp>

namespace phyto::classical {

Histogram Histogram::of(const cv::Mat1b& levels, const cv::Mat1b& mask) {
  cv::Mat1f counts;
  cv::calcHist(std::vector<cv::Mat>{levels}, {0}, mask, counts, {256}, {0, 256});
  Histogram histogram;
  std::copy_n(counts.ptr<float>(), histogram.counts.size(), histogram.counts.begin());
  return histogram;
}

double Histogram::total(int first, int last) const {
  return std::accumulate(counts.begin() + first, counts.begin() + last + 1, 0.0);
}

int Histogram::median(int first) const {
  double left = total(first) / 2;
  for (int level = first; level < 255; ++level) {
    left -= counts[level];
    if (left <= 0) return level;
  }
  return 255;
}

double Histogram::quantile(double share) const {
  double left = share * total();
  for (int level = 0; level < 256; ++level) {
    if (counts[level] > 0 && left <= counts[level]) return level - 0.5 + (left / counts[level]);
    left -= counts[level];
  }
  return 0;
}

int Histogram::otsu() const {
  const double all = total();
  double level_sum = 0;
  for (int level = 0; level < 256; ++level) level_sum += level * counts[level];
  double lower = 0;
  double lower_sum = 0;
  double best = 0;
  int first = 0;
  int last = 0;
  for (int level = 0; level < 255; ++level) {
    lower += counts[level];
    lower_sum += level * counts[level];
    if (lower == 0 || lower == all) continue;
    const double between =
        std::pow((lower_sum * all) - (level_sum * lower), 2) / (lower * (all - lower));
    if (between > best) first = level;
    if (between >= best) last = level;
    best = std::max(best, between);
  }
  return (first + last) / 2;
}

cv::Mat1b hue_degrees(const cv::Mat& bgr) { return Hsv(bgr).hue; }

Hsv::Hsv(const cv::Mat& bgr) : hue(bgr.size()), saturation(bgr.size()), value(bgr.size()) {
  static const cv::Mat1b degrees = [] {
    cv::Mat1b table(1, 256);
    for (int code = 0; code < 256; ++code)
      table(code) = code > 192 ? 0 : cv::saturate_cast<uchar>(code * 360 / 256.0);
    return table;
  }();
  cv::Mat hsv;
  cv::cvtColor(bgr, hsv, cv::COLOR_BGR2HSV_FULL);
  std::array<cv::Mat, 3> planes{hue, saturation, value};
  cv::split(hsv, planes.data());
  cv::LUT(hue, degrees, hue);
}

}  // namespace phyto::classical
