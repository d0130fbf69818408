#include <opencv2/imgproc.hpp>

#include "samples/generator/paint.h"

namespace phyto::samples {
namespace {

struct Symptom {
  int fewest;
  int most;
  double radius;  // On a leaf 500 pixels long.
  cv::Vec3f rim;
  cv::Vec3f centre;
  double halo;
};

Symptom symptom_of(Disease disease) {
  if (disease == Disease::rust) return {25, 150, 3.8, {30, 140, 222}, {22, 72, 150}, 0.35};
  if (disease == Disease::leaf_spot) return {5, 22, 13, {32, 48, 96}, {132, 168, 196}, 0.7};
  return {1, 5, 62, {30, 52, 82}, {64, 104, 142}, 0.6};
}

}  // namespace

void paint_disease(PaintedLeaf& leaf, Disease disease, cv::RNG& random) {
  if (disease == Disease::healthy) return;
  const Symptom symptom = symptom_of(disease);
  const cv::Size size = leaf.blade.size();
  std::vector<cv::Point> places;
  cv::findNonZero(leaf.blade, places);
  const double radius =
      std::max(2.0, symptom.radius * std::sqrt(static_cast<double>(places.size())) / 280);

  // Depth is 1 at a lesion's centre and falls to 0 at its edge.
  cv::Mat1f depth(size, -1.0F);
  for (int left = random.uniform(symptom.fewest, symptom.most + 1); left > 0; --left) {
    const cv::Point centre = places[random(places.size())];
    const double reach = radius * random.uniform(0.6, 1.4);
    const cv::Point corner(cvCeil(2 * reach), cvCeil(2 * reach));
    const cv::Rect around = cv::Rect(centre - corner, centre + corner) & cv::Rect({}, size);
    for (int y = around.y; y < around.br().y; ++y) {
      for (int x = around.x; x < around.br().x; ++x)
        depth(y, x) = std::max(
            depth(y, x), static_cast<float>(1 - (cv::norm(cv::Point(x, y) - centre) / reach)));
    }
  }
  depth += 0.1 * noise(size, std::max(2.0, radius / 1.5), random);
  depth += 0.025 * noise(size, std::max(2.0, radius / 7), random);
  leaf.lesions = (depth > 0) & leaf.blade;

  blend(leaf.colour, {48, 168, 146}, 2 * symptom.halo * soft(leaf.lesions, 1 + (radius / 7)));
  cv::Mat3f dead(size, symptom.rim);
  cv::Mat1f rings(size);
  std::transform(depth.begin(), depth.end(), rings.begin(), [&](float d) {
    return std::min(1.0F, 2.4F * d - 0.3F) +
           (disease == Disease::blight ? 0.2F * std::sin(38 * d) : 0);
  });
  blend(dead, symptom.centre, rings);
  shade(dead, 1 + 0.07 * noise(size, 3, random));
  dead.copyTo(leaf.colour, leaf.lesions);
}

}  // namespace phyto::samples
