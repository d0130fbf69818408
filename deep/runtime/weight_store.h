#pragma once

#include <mutex>

#include "deep/runtime/formats.h"

namespace phyto::deep {

/// Whether oneDNN may use instructions that multiply and sum 8-bit numbers without overflow.
bool has_vnni();
bool has_bfloat16();

/// A network's weights, and their copies in the forms that oneDNN asks for, each made once.
class WeightStore {
 public:
  explicit WeightStore(Tensors weights) : weights_(std::move(weights)) {}

  const dnnl::engine& engine() const { return engine_; }
  const Tensors& weights() const { return weights_; }
  /// A copy of a few numbers.
  dnnl::memory list(const std::vector<float>& values) const;

  /// A convolution's parameters with its norm folded in.
  struct Packed {
    dnnl::memory kernel;
    dnnl::memory bias;
    dnnl::memory scales;  ///< For int8: from each channel's sum to its real value.
  };
  Packed convolution(const Graph& graph, const FusedNode& fused, const dnnl::memory::desc& wanted,
                     float input_scale);

 private:
  dnnl::engine engine_{dnnl::engine::kind::cpu, 0};
  Tensors weights_;
  std::mutex mutex_;
  std::multimap<std::tuple<Value, std::optional<Value>, float>, Packed> packed_;
};

}  // namespace phyto::deep
