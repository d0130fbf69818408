#include "engine/run/shortcuts.h"

#include <fmt/format.h>

#include "engine/io/json.h"
#include "engine/io/safetensors.h"
#include "engine/pipeline/learning_stage.h"
#include "engine/run/evaluate.h"

namespace phyto {
namespace {

constexpr double most_loss = 0.005;
constexpr double most_severity_change = 0.2;
constexpr std::size_t most_photos = 200;

double severity_change(const std::vector<PhotoScore>& exact, const std::vector<PhotoScore>& fast) {
  double sum = 0;
  for (std::size_t i = 0; i < exact.size(); ++i)
    sum += std::abs(exact[i].severity.value_or(0) - fast[i].severity.value_or(0));
  return sum / static_cast<double>(exact.size());
}

}  // namespace

std::string approve_shortcut(Pipeline& pipeline, std::vector<Offer>& offers,
                             const Examples& validation) {
  if (offers.empty() || validation.empty()) return "";
  const auto take = [&](const std::string& shortcut) {
    for (Offer& offer : offers) {
      offer.weights.notes.erase(shortcut_note);
      if (std::ranges::count(offer.shortcuts, shortcut) > 0)
        offer.weights.notes[shortcut_note] = shortcut;
      pipeline.load(offer.stage, to_safetensors(offer.weights));
    }
  };
  const Examples photos = Samples(validation).where(&Example::is_labelled, most_photos).examples();
  const std::vector<PhotoScore> exact = score_examples(method_of(pipeline), photos);
  const Scoring scoring(all_of(exact), pipeline.measurer().scale());
  const Json before = scoring.figures(all_of(exact));
  std::string findings;
  for (const std::string& shortcut : offers[0].shortcuts) {
    take(shortcut);
    const std::vector<PhotoScore> fast = score_examples(method_of(pipeline), photos);
    const Json after = scoring.figures(all_of(fast));
    double loss = 0;
    for (const char* figure : {"accuracy", "lesion_iou", "leaf_iou"})
      loss = std::max(loss, before.value(figure, 0.0) - after.value(figure, 0.0));
    const double change = severity_change(exact, fast);
    const bool harmless = loss < most_loss && change < most_severity_change;
    findings += fmt::format("{} is {}: it loses {:.4f} and moves severity by {:.2f} points. ",
                            shortcut, harmless ? "the default" : "not used", loss, change);
    if (harmless) return findings + "A CPU without it uses float32.";
  }
  take("");
  return findings + "The default is float32.";
}

}  // namespace phyto
