#pragma once

#include <unordered_map>

#include "deep/runtime/weight_store.h"

namespace phyto::deep {

/// A graph compiled for one input size, with its buffers. For one thread at a time.
class Plan {
 public:
  Plan(const Graph& graph, WeightStore& store, Precision precision, Extent input,
       std::vector<Value> wanted);

  std::vector<Tensor> run(const Tensor& image);

 private:
  // One use of a oneDNN primitive.
  struct Call {
    Call(const dnnl::memory& from, const dnnl::memory& to);
    std::unordered_map<int, dnnl::memory> arguments;
    dnnl::primitive_attr attributes;
  };

  dnnl::memory take_buffer(std::size_t size);
  void release(dnnl::memory& buffer);
  dnnl::memory view(Value value, const Format& format, const dnnl::memory& buffer) const;
  void scale(Call& call, int argument, float factor) const;
  void add(const dnnl::primitive_desc_base& description, const Call& call);
  void add_conversion(const dnnl::memory& from, const dnnl::memory& to, float factor);
  dnnl::post_ops add_epilogue(const FusedNode& fused);
  void add_convolution(const FusedNode& fused);
  void add_joining(const Node& node, Value value);
  void add_other(const Node& node, Value value);
  dnnl::memory::desc layout(Value value) const { return values_[value].get_desc(); }
  float* floats(Value value) const { return static_cast<float*>(values_[value].get_data_handle()); }

  const Graph& graph_;
  WeightStore& store_;
  Precision precision_;
  std::vector<Shape> shapes_;
  std::vector<Value> wanted_;
  std::vector<Format> formats_;
  dnnl::stream stream_;
  std::vector<dnnl::memory> values_;
  std::vector<dnnl::memory> buffers_;  // By value: the storage that it occupies.
  std::multimap<std::size_t, dnnl::memory> free_buffers_;
  dnnl::memory scratch_;
  std::size_t scratch_bytes_ = 1;
  std::vector<std::function<void()>> steps_;
};

}  // namespace phyto::deep
