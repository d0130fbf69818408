// otsu-lesions: parts lesions from healthy tissue by hue. Needs the leaves, gives the lesions.

#include <opencv2/imgproc.hpp>

#include "classical/stages.h"
#include "classical/threshold/histogram.h"

namespace phyto::classical {
namespace {

class OtsuLesions : public Stage {
 public:
  explicit OtsuLesions(const StageSetup& setup)
      : size_(setup.options.integer("size")),
        lesion_below_(setup.options.integer("lesion_below")),
        healthy_above_(setup.options.integer("healthy_above")),
        margin_(setup.options.integer("margin")) {
    if (lesion_below_ > healthy_above_) throw Error("lesion_below must not be over healthy_above");
  }

  void run(Scene& scene) const override {
    scene.require_colour();
    const Leaves& leaves = scene.leaves.value();
    const Raster image = scene.image_within(size_);
    const cv::Mat ids = leaves.ids.labels_on(image);
    cv::Mat1b lesions(ids.size(), uchar{0});
    int id = 0;
    for (const cv::Rect2d& bounds : leaves.bounds()) {
      ++id;
      const cv::Rect box = image.to_pixels(bounds);
      if (!box.empty()) lesions(box) |= lesions_of(image.pixels(box), ids(box) == id);
    }
    scene.lesions = image.with(lesions);
  }

 private:
  cv::Mat lesions_of(const cv::Mat& bgr, const cv::Mat& leaf) const {
    cv::Mat smooth;
    cv::GaussianBlur(bgr, smooth, {3, 3}, 0);
    const cv::Mat1b hue = cv::min(hue_degrees(smooth), 160);
    // The rim's colour is mixed with the ground's, so it has no say in the threshold.
    cv::Mat inner;
    cv::erode(leaf, inner, cv::Mat(), {-1, -1}, 2);
    const Histogram hues = Histogram::of(hue, inner);
    // Otsu splits any leaf in two, a healthy one too, so its threshold is kept to plausible hues.
    const int split = hues.otsu();
    const int threshold = std::clamp(std::min(split, hues.median(split + 1) - margin_),
                                     lesion_below_, healthy_above_);
    const cv::Mat found = (hue < threshold) & leaf;
    // Nor does the rim count on its own: only where a lesion reaches it from further in.
    cv::Mat reach;
    cv::dilate(found & inner, reach, cv::Mat(), {-1, -1}, 3);
    return found & reach;
  }

  int size_;
  int lesion_below_;
  int healthy_above_;
  int margin_;
};

}  // namespace

void add_otsu_lesions(Registry& registry) {
  registry.add_stage<OtsuLesions>(
      {.name = "otsu-lesions",
       .summary = "Parts each leaf into lesion and healthy tissue by a guarded Otsu split of hue.",
       .needs = {Slot::image, Slot::leaves},
       .gives = {Slot::lesions},
       .options = {
           {"size", 1024, "The longer side at which it works, in pixels.", {{16, 20000}}},
           {"lesion_below",
            50,
            "Hues under this many degrees are always lesion (red is 0, yellow 60, green 120).",
            {{0, 160}}},
           {"healthy_above", 65, "Hues from this many degrees on are always healthy.", {{0, 160}}},
           {"margin",
            13,
            "In between, a lesion is at least this many degrees from the leaf's healthy hue.",
            {{0, 160}}}}});
}

}  // namespace phyto::classical
