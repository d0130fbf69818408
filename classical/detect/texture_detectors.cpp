// steerable-hog-svm, hog-svm and lbp-svm: one scanning detector with three kinds of texture.
// Each needs the image and gives the leaves.

#include "classical/detect/window_detector.h"
#include "classical/features/texture.h"
#include "classical/operations/operations.h"
#include "classical/stages.h"

namespace phyto::classical {
namespace {

using Texture = WindowDetector::Texture;

Texture hog(const ImageOperations& on, Steering steering) {
  return {[&on, steering](const cv::Mat1b& grey, cv::Size cells) {
            return on.oriented_gradients(grey, steering, cells);
          },
          normalize_blocks, on.device};
}

Texture steerable_hog(const StageSetup& setup) {
  return hog(operations_for(setup), {setup.options.number("sigma"), setup.options.number("angle")});
}

Texture plain_hog(const StageSetup& setup) { return hog(operations_for(setup), {}); }

Texture binary_patterns(const StageSetup& /*setup*/) {
  return {[](const cv::Mat1b& grey, cv::Size cells) {
            return pattern_histograms(local_binary_patterns(grey), cells);
          },
          [](const cv::Mat& histograms) {
            cv::Mat roots;
            cv::sqrt(histograms, roots);
            return roots;
          }};
}

template <Texture (*texture)(const StageSetup&)>
struct Detector : WindowDetector {
  explicit Detector(const StageSetup& setup) : WindowDetector(setup.options, texture(setup)) {}
};

StageInfo detector(std::string name, const std::string& features,
                   std::vector<Option> options = {}) {
  return {std::move(name),
          "Finds leaves by scanning with SVMs on " + features + ".",
          {Slot::image},
          {Slot::leaves},
          std::move(options) + WindowDetector::options()};
}

}  // namespace

void add_window_detectors(Registry& registry) {
  registry.add_stage<Detector<steerable_hog>>(detector(
      "steerable-hog-svm", "HOG of steerable-filter responses",
      {{"sigma",
        1.0,
        "The width of the Gaussian whose derivative is steered; 0 gives plain differences.",
        {{0, 16}}},
       {"angle",
        45.0,
        "The direction of the first response, in degrees; the second is perpendicular.",
        {{-180, 180}}}}));
  registry.add_stage<Detector<plain_hog>>(detector("hog-svm", "plain HOG"));
  registry.add_stage<Detector<binary_patterns>>(detector("lbp-svm", "local binary patterns"));
}

}  // namespace phyto::classical
