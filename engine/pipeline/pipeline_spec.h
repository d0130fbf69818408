#pragma once

#include "engine/io/files.h"
#include "engine/pipeline/registry.h"

namespace phyto {

struct StageSpec {
  std::string id;  ///< Its name in this pipeline, for `--set` and its weights.
  const StageType* type = nullptr;
  Options options;
};

/// A checked pipeline with every option resolved. It holds no weights.
struct PipelineSpec {
  std::string description;
  std::vector<StageSpec> stages;
  Options measure;

  /// Throws Error for an unknown stage or option, or a stage whose input nobody gives.
  static PipelineSpec read(const fs::path& file, Registry& registry);
  std::string to_toml() const;

  /// Applies "stage.option=value". If `trained`, refuses an option that the weights depend on.
  void set(const std::string& assignment, bool trained);

  /// Puts a stage with its default options first, unless there is one of its kind.
  void prepend(const std::string& use, Registry& registry);
  /// Leaves out each stage named in `drops`, and applies each "stage=other-stage" of `swaps`. A
  /// swapped stage keeps its id, and the options that were set and that its successor has.
  void rearrange(const std::vector<std::string>& drops, const std::vector<std::string>& swaps,
                 Registry& registry);

  bool learns() const;
  bool gives(Slot slot) const;
  /// The columns that the stages add to leaves.csv or to results.csv.
  std::vector<std::string> columns(bool per_leaf) const;
};

/// A stage's own options and, if it learns, those that the engine adds.
std::vector<Option> options_of(const StageType& type);

}  // namespace phyto
