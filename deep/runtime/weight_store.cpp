#include "deep/runtime/weight_store.h"

#include <algorithm>
#include <cmath>
#include <span>

namespace phyto::deep {
namespace {

using dnnl::memory;
using Tag = memory::format_tag;

bool may_use(dnnl::cpu_isa instructions) {
  const auto bits = static_cast<unsigned>(instructions);
  return (static_cast<unsigned>(dnnl::get_effective_cpu_isa()) & bits) == bits;
}

// Output channels first, as a transposed convolution's are not.
std::vector<float> kernel_of(const Node& node, const Tensors& weights) {
  const Tensor& stored = weights.at(node.name + ".weight");
  std::vector<float> kernel = stored.values;
  if (node.op != Op::transposed_conv) return kernel;
  const float* cell = stored.values.data();
  for (std::int64_t in = 0; in < stored.shape[0]; ++in) {
    for (std::int64_t out = 0; out < stored.shape[1]; ++out, cell += 4)
      std::copy_n(cell, 4, &kernel[4 * ((out * stored.shape[0]) + in)]);
  }
  return kernel;
}

}  // namespace

bool has_vnni() {
  return may_use(dnnl::cpu_isa::avx512_core_vnni) || may_use(dnnl::cpu_isa::avx2_vnni);
}
bool has_bfloat16() { return may_use(dnnl::cpu_isa::avx512_core_bf16); }

memory WeightStore::list(const std::vector<float>& values) const {
  memory copy({{std::ssize(values)}, memory::data_type::f32, Tag::a}, engine_);
  std::ranges::copy(values, static_cast<float*>(copy.get_data_handle()));
  return copy;
}

WeightStore::Packed WeightStore::convolution(const Graph& graph, const FusedNode& fused,
                                             const memory::desc& wanted, float input_scale) {
  const std::scoped_lock lock(mutex_);
  const std::tuple key(fused.first, fused.norm, input_scale);
  for (auto [entry, end] = packed_.equal_range(key); entry != end; ++entry) {
    if (entry->second.kernel.get_desc() == wanted) return entry->second;
  }
  const Node& node = graph.nodes[fused.first];
  Affine affine = fused.norm
                      ? norm_as_affine(graph.nodes[*fused.norm], weights_)
                      : Affine{std::vector(node.channels, 1.0F), std::vector(node.channels, 0.0F)};
  // Without VNNI, two products are summed in 16 bits, which only weights of 7 bits cannot overflow.
  const float levels = has_vnni() ? 127 : 63;
  std::vector<float> kernel = kernel_of(node, weights_);
  const std::size_t each = kernel.size() / node.channels;
  for (std::size_t c = 0; c < affine.scale.size(); ++c) {
    const std::span channel(&kernel[c * each], each);
    float factor = affine.scale[c];
    if (node.bias) affine.shift[c] += factor * weights_.at(node.name + ".bias").values[c];
    if (wanted.get_data_type() == memory::data_type::s8) {
      float greatest = 1e-20F;
      for (const float weight : channel) greatest = std::max(greatest, std::abs(weight));
      factor = levels / greatest;
      affine.scale[c] *= input_scale / factor;
    }
    for (float& weight : channel) weight *= factor;
  }
  Packed packed{memory(wanted, engine_), list(affine.shift), list(affine.scale)};
  memory plain(
      {wanted.get_dims(), memory::data_type::f32, node.groups > 1 ? Tag::goihw : Tag::oihw},
      engine_, kernel.data());
  dnnl::stream stream(engine_);
  dnnl::reorder(plain, packed.kernel).execute(stream, plain, packed.kernel);
  stream.wait();
  return packed_.emplace(key, packed)->second;
}

}  // namespace phyto::deep
