#include "engine/data/dataset.h"

#include <map>
#include <set>

#include <fmt/ranges.h>

#include "engine/core/names.h"
#include "engine/core/random.h"
#include "engine/io/csv.h"
#include "engine/io/find_photos.h"

namespace phyto {
namespace {

std::optional<std::string> split_named(const std::string& name) {
  static const std::map<std::string, std::string> splits{
      {"", ""},         {"train", "train"},    {"training", "train"}, {"val", "val"},
      {"valid", "val"}, {"validation", "val"}, {"test", "test"},      {"testing", "test"}};
  const auto found = splits.find(lowered(name));
  return found == splits.end() ? std::nullopt : std::optional(found->second);
}

Example to_example(const CsvRow& row, const fs::path& folder) {
  const auto file = [&](const std::string& column) -> fs::path {
    std::string name = row.text(column);
    if (name.empty()) return {};
    std::ranges::replace(name, '\\', '/');
    if (!fs::is_regular_file(folder / name))
      throw Error(fmt::format("the {} {} does not exist", column, (folder / name).string()));
    return folder / name;
  };
  const auto split = split_named(row.text("split"));
  if (!split) throw unknown_name("split", row.text("split"), {"train", "val", "test"});
  Example example{file("image"),       *split,        row.text("group"),
                  row.text("label"),   file("mask"),  file("leaf_mask"),
                  file("lesion_mask"), file("boxes"), row.number("severity_pct")};
  if (example.image.empty()) throw Error("the image cell is empty");
  if (const double severity = example.severity_pct.value_or(0); severity < 0 || severity > 100)
    throw Error("severity_pct must be from 0 to 100");
  return example;
}

Examples read_index(const fs::path& index) {
  Examples examples;
  for (const CsvRow& row : read_csv(index, "image")) {
    try {
      examples.push_back(to_example(row, index.parent_path()));
    } catch (const Error& error) {
      throw Error(fmt::format("{}, line {}: {}", index.string(), row.line, error.what()));
    }
  }
  return examples;
}

Examples read_class_folders(const fs::path& folder) {
  Examples examples;
  for (const std::string& name : find_photos({folder}).names) {
    const fs::path parent = fs::path(name).parent_path();
    std::vector<std::string> parts(parent.begin(), parent.end());
    Example example{.image = folder / name};
    if (const auto split = parts.empty() ? std::nullopt : split_named(parts[0])) {
      example.split = *split;
      parts.erase(parts.begin());
    }
    const std::set<std::string> not_classes{"images", "masks", "labels", "annotations",
                                            "jpegimages"};
    if (parts.empty() || not_classes.contains(lowered(parts[0]))) {
      throw Error(
          fmt::format("{} is not a data set: it has no index.csv, and {} is not in a folder named "
                      "after its class",
                      folder.string(), name));
    }
    example.label = parts[0];
    examples.push_back(example);
  }
  return examples;
}

// "Healthy" beside "healthy" is a slip of the hand that would otherwise become a class.
void check_class_names(const Examples& examples, const fs::path& path) {
  std::map<std::string, std::string> spellings;
  for (const Example& example : examples) {
    const std::string& first =
        spellings.try_emplace(lowered(example.label), example.label).first->second;
    if (first != example.label)
      throw Error(fmt::format("{} has both the classes '{}' and '{}'; spell them alike",
                              path.string(), first, example.label));
  }
}

Examples in_splits(const Examples& dataset, const std::set<std::string>& splits) {
  Examples chosen;
  std::ranges::copy_if(dataset, std::back_inserter(chosen),
                       [&](const Example& example) { return splits.contains(example.split); });
  return chosen;
}

std::string group_of(const Example& example) {
  return example.group.empty() ? example.image.string() : example.group;
}

std::set<std::string> hold_out_groups(const Examples& examples, std::uint64_t seed) {
  std::set<std::string> seen;
  std::map<std::string, std::vector<std::string>> groups_by_class;
  for (const Example& example : examples) {
    if (seen.insert(group_of(example)).second)
      groups_by_class[example.label].push_back(group_of(example));
  }
  std::set<std::string> held_out;
  for (const auto& [label, groups] : groups_by_class) {
    const std::vector<int> order = shuffled(groups.size(), seeded(seed, held_out.size()));
    const std::size_t count =
        groups.size() < 3 ? 0 : std::max<std::size_t>(1, ((groups.size() * 15) + 50) / 100);
    for (std::size_t i = 0; i < count; ++i) held_out.insert(groups[order[i]]);
  }
  return held_out;
}

}  // namespace

Examples read_dataset(const fs::path& path) {
  if (!fs::exists(path)) throw Error("the data set " + path.string() + " does not exist");
  const fs::path index = fs::is_directory(path) ? path / "index.csv" : path;
  Examples examples = fs::exists(index) ? read_index(index) : read_class_folders(path);
  if (examples.empty()) throw Error("the data set " + path.string() + " has no photos");
  const auto is_labelled = [](const Example& example) {
    return example.has_label() || example.locates_leaves() || example.outlines_lesions() ||
           example.severity_pct;
  };
  if (std::ranges::none_of(examples, is_labelled)) {
    throw Error(index.string() +
                " has no labels that Phyto reads; those are the columns label, mask, leaf_mask, "
                "lesion_mask, boxes and severity_pct");
  }
  check_class_names(examples, path);
  return examples;
}

Examples scoring_split(const Examples& dataset, std::string& name) {
  std::set<std::string> present;
  for (const Example& example : dataset)
    present.insert(example.split.empty() ? "all" : example.split);
  if (name.empty())
    name = present.size() == 1 && !present.contains("train") ? *present.begin() : "test";
  name = split_named(name).value_or(name);
  if (name == "all") return dataset;
  if (!present.contains(name))
    throw Error(fmt::format("the data set has no '{}' split; pass --split with one of: {}", name,
                            fmt::join(present, ", ")));
  return in_splits(dataset, {name});
}

TrainingSplit training_split(const Examples& dataset, std::uint64_t seed) {
  TrainingSplit split{in_splits(dataset, {"train", ""}), in_splits(dataset, {"val"})};
  if (split.training.empty()) throw Error("it has no photos in its 'train' split");
  if (!split.validation.empty()) return split;
  const std::set<std::string> held_out = hold_out_groups(split.training, seed);
  for (const Example& example : std::exchange(split.training, {})) {
    (held_out.contains(group_of(example)) ? split.validation : split.training).push_back(example);
  }
  return split;
}

}  // namespace phyto
