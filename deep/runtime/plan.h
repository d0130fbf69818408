#pragma once

#include <functional>
#include <mutex>

#include <oneapi/dnnl/dnnl.hpp>

#include "deep/runtime/fusion.h"

namespace phyto::deep {

/// A network's weights, and their copies in the layouts that oneDNN asks for, each made once.
class WeightStore {
 public:
  explicit WeightStore(Tensors weights) : weights_(std::move(weights)) {}

  const dnnl::engine& engine() const { return engine_; }
  const Tensors& weights() const { return weights_; }
  /// `make` gives the values in `plain` layout; it is called only for a new name or layout.
  dnnl::memory packed(const std::string& name, const dnnl::memory::desc& plain,
                      const dnnl::memory::desc& wanted,
                      const std::function<std::vector<float>()>& make);

 private:
  dnnl::engine engine_{dnnl::engine::kind::cpu, 0};
  Tensors weights_;
  std::mutex mutex_;
  std::multimap<std::string, dnnl::memory> packed_;
};

/// A graph compiled for one input size, with its buffers. For one thread at a time.
class Plan {
 public:
  Plan(const Graph& graph, WeightStore& store, Extent input, std::vector<Value> wanted);

  std::vector<Tensor> run(const Tensor& image);

 private:
  using Arguments = std::unordered_map<int, dnnl::memory>;

  dnnl::memory::desc layout(Value value) const;
  void allocate(Value value);
  void add_primitive(const dnnl::primitive_desc_base& description, Arguments arguments);
  void add_convolution(const FusedNode& fused);
  void add_norm(const Node& node, Value value, Arguments arguments);
  void add_other(const Node& node, Value value);
  float* data(Value value) const { return static_cast<float*>(values_[value].get_data_handle()); }

  const Graph& graph_;
  WeightStore& store_;
  std::vector<Shape> shapes_;
  std::vector<Value> wanted_;
  dnnl::stream stream_;
  dnnl::primitive_attr attributes_;
  std::vector<dnnl::memory> values_;
  std::vector<dnnl::memory> buffers_;  // By value: the storage that it occupies.
  std::multimap<std::size_t, dnnl::memory> free_buffers_;
  dnnl::memory scratch_;
  std::size_t scratch_bytes_ = 1;
  std::vector<std::function<void()>> steps_;
};

}  // namespace phyto::deep
