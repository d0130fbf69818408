#pragma once

#include "engine/core/tensor.h"
#include "engine/measure/measure.h"
#include "engine/pipeline/pipeline_spec.h"

namespace phyto {

/// Seconds by stage id, and for "decode", "measure" and the like.
using Timings = std::map<std::string, double>;

/// Turns whatever `work` throws into an Error that names the stage, unless it was asked to stop.
void in_stage(const StageSpec& stage, const std::function<void()>& work);

/// The stages of a spec, built and ready to run. Const members are safe from many threads.
class Pipeline {
 public:
  /// `registry` must outlive the pipeline.
  Pipeline(PipelineSpec spec, Registry& registry, const std::string& device = "cpu");

  const PipelineSpec& spec() const { return spec_; }
  const Measurer& measurer() const { return measurer_; }
  const Stage& stage(std::size_t index) const { return *stages_.at(index); }

  /// Gives a learning stage the content of its safetensors file.
  void load(std::size_t index, std::string_view weights);
  /// By stage id, for the stages loaded so far.
  const std::map<std::string, std::string>& weight_checksums() const { return checksums_; }
  /// Changes whenever anything but the photo could change a result.
  std::string fingerprint() const;

  void run_stage(std::size_t index, Scene& scene) const;
  /// Runs every stage and measures the scene. Throws Error, naming the stage, if one fails.
  Result analyze(Scene& scene, Timings* timings = nullptr) const;

 private:
  PipelineSpec spec_;
  Measurer measurer_;
  std::vector<std::unique_ptr<Stage>> stages_;
  std::map<std::string, std::string> checksums_;
  std::set<std::string> outside_code_;
};

}  // namespace phyto
