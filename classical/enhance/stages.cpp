// The stages that prepare the working image. Each needs the image and gives it.

#include "classical/stages.h"

#include "classical/operations/operations.h"

namespace phyto::classical {
namespace {

class Resize : public Stage {
 public:
  explicit Resize(const StageSetup& setup) : size_(setup.options.integer("size")) {}
  void run(Scene& scene) const override { scene.working = scene.image_within(size_); }

 private:
  int size_;
};

template <cv::Mat (*change)(const ImageOperations&, const cv::Mat&, const Options&)>
class Filter : public Stage {
 public:
  explicit Filter(const StageSetup& setup)
      : options_(setup.options), operations_(operations_for(setup)) {}
  void run(Scene& scene) const override {
    const Raster image = scene.image();
    scene.working = image.with(change(operations_, image.pixels, options_));
  }
  std::map<std::string, std::string> facts() const override {
    return {{"device", operations_.device}};
  }

 private:
  Options options_;
  const ImageOperations& operations_;
};

cv::Mat enhance(const ImageOperations& on, const cv::Mat& bgr, const Options& options) {
  return on.enhance_colour(bgr, {options.number("dark_below"), options.number("brightening"),
                                 options.number("green_above")});
}

cv::Mat stretch(const ImageOperations& on, const cv::Mat& bgr, const Options& options) {
  return on.stretch_luminance(bgr, options.number("clip_pct"));
}

cv::Mat equalize(const ImageOperations& on, const cv::Mat& bgr, const Options& options) {
  if (options.text("method") == "global") return on.equalize_luminance(bgr);
  return on.equalize_luminance_locally(bgr, options.number("clip_limit"), options.integer("tiles"));
}

StageInfo image_stage(std::string name, std::string summary, std::vector<Option> options) {
  return {std::move(name), std::move(summary), {Slot::image}, {Slot::image}, std::move(options)};
}

}  // namespace

void add_enhancement_stages(Registry& registry) {
  const ColourEnhancement published;
  registry.add_stage<Resize>(
      image_stage("resize", "Reduces the working image, so that later stages do less work.",
                  {{"size", 1024, "The longer side at most, in pixels.", {{16, 20000}}}}));
  registry.add_stage<Filter<enhance>>(
      image_stage("enhance-colour", "Brightens dark photos and strengthens clear greens.",
                  {{"dark_below",
                    published.dark_below,
                    "Brighten if the three channel means sum to S under this.",
                    {{0, 765}}},
                   {"brightening",
                    published.brightening,
                    "The factor is then 1 + brightening / S.",
                    {{0, 1000}}},
                   {"green_above",
                    published.green_above,
                    "Where d = min(G - B, G - R) / (R + G + B) is over this, G becomes G (1 + d).",
                    {{0, 1}}}}));
  registry.add_stage<Filter<stretch>>(image_stage(
      "stretch", "Stretches luminance to the full range, keeping hue.",
      {{"clip_pct", 0.5, "The percentage of pixels that may saturate at each end.", {{0, 25}}}}));
  registry.add_stage<Filter<equalize>>(
      image_stage("equalize", "Equalizes the histogram of luminance, keeping hue.",
                  {{"method",
                    "global",
                    "One histogram for the whole image, or CLAHE.",
                    {},
                    {"global", "clahe"}},
                   {"clip_limit", 2.0, "CLAHE's contrast limit.", {{0.1, 100}}},
                   {"tiles", 8, "CLAHE's tiles along each side.", {{1, 64}}}}));
}

}  // namespace phyto::classical
