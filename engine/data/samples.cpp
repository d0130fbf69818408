#include "engine/data/samples.h"

#include "engine/core/error.h"
#include "engine/core/interrupt.h"

namespace phyto {

std::vector<std::string> Samples::classes_to_learn() const {
  std::set<std::string> names;
  for (const Example& example : examples_) names.insert(example.label);
  names.erase("");
  if (names.size() < 2)
    throw Error(
        "it needs training photos of at least two classes, given by a `label` column or by class "
        "folders");
  return {names.begin(), names.end()};
}

void Samples::visit(std::size_t index, const std::function<void(const Sample&)>& use,
                    double gain) const {
  stop_if_requested();
  const Example& example = examples_.at(index);
  try {
    const Photo photo = Photo::from_content(example.content()).lit(gain);
    Sample sample{Scene(photo), Truth::read(example, photo)};
    if (prepare_) prepare_(sample);
    use(sample);
  } catch (const Error& error) {
    throw Error(example.image.string() + ": " + error.what());
  }
}

Samples Samples::where(const std::function<bool(const Example&)>& usable, std::size_t limit) const {
  Examples all;
  std::ranges::copy_if(examples_, std::back_inserter(all), usable);
  Examples kept;
  const std::size_t count = std::min(limit, all.size());
  for (std::size_t i = 0; i < count; ++i) kept.push_back(all[i * all.size() / count]);
  return Samples(std::move(kept), prepare_, changes_image_);
}

}  // namespace phyto
