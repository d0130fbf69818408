// harris-ears: takes dense clusters of corners for wheat ears. Needs the image, gives the leaves.

#include <opencv2/imgproc.hpp>

#include "classical/operations/operations.h"
#include "classical/stages.h"

namespace phyto::classical {
namespace {

class HarrisEars : public Stage {
 public:
  explicit HarrisEars(const StageSetup& setup)
      : options_(setup.options), operations_(operations_for(setup)) {}

  void run(Scene& scene) const override {
    const Raster image = scene.image_within(options_.integer("size"));
    cv::Mat grey;
    cv::cvtColor(image.pixels, grey, cv::COLOR_BGR2GRAY);
    // Ears stand above the canopy, in the light; the shade between plants is as rough as they are.
    cv::Mat lit;
    cv::threshold(grey, lit, 0, 255, cv::THRESH_OTSU);

    const cv::Mat1f response = operations_.harris_response(grey);
    cv::Mat1f strongest;
    cv::dilate(response, strongest, cv::Mat());
    const cv::Mat corners = (response == strongest) & (response > options_.number("min_response"));

    const double radius = options_.number("radius");
    cv::Mat1f density;
    corners.convertTo(density, CV_32F, 1000 / 255.0);
    cv::GaussianBlur(density, density, {}, radius / 2);
    cv::GaussianBlur(lit, lit, {}, radius / 4);
    const cv::Mat ears = (density > options_.number("min_density")) & (lit > 127);
    scene.leaves = Leaves::from_mask(image.with(ears), 2 * radius * radius);
  }

  std::map<std::string, std::string> facts() const override {
    return {{"device", operations_.device}};
  }

 private:
  Options options_;
  const ImageOperations& operations_;
};

}  // namespace

void add_harris_ears(Registry& registry) {
  registry.add_stage<HarrisEars>(
      {.name = "harris-ears",
       .summary = "Takes bright, dense clusters of Harris corners for wheat ears.",
       .needs = {Slot::image},
       .gives = {Slot::leaves},
       .options = {
           {"size", 2048, "The longer side at which it works, in pixels.", {{16, 20000}}},
           {"radius", 20.0, "About half an ear's width at that size, in pixels.", {{2, 200}}},
           {"min_response", 1e-5, "The weakest Harris response that is a corner.", {{0, 1}}},
           {"min_density", 8.0, "The corners per 1,000 pixels that make an ear.", {{0, 250}}}}});
}

}  // namespace phyto::classical
