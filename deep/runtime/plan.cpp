#include "deep/runtime/plan.h"

#include <algorithm>

#include "deep/runtime/kernels.h"

namespace phyto::deep {
namespace {

using dnnl::algorithm;
using dnnl::memory;
using Tag = memory::format_tag;

constexpr auto f32 = memory::data_type::f32;
constexpr auto inference = dnnl::prop_kind::forward_inference;

algorithm activation(Op op) {
  static const std::map<Op, algorithm> algorithms{{Op::relu, algorithm::eltwise_relu},
                                                  {Op::gelu, algorithm::eltwise_gelu_erf},
                                                  {Op::sigmoid, algorithm::eltwise_logistic},
                                                  {Op::tanh, algorithm::eltwise_tanh}};
  return algorithms.at(op);
}

Dims pair_of(Extent extent) { return {extent.height, extent.width}; }

memory::desc bytes(std::size_t count) {
  return {{static_cast<memory::dim>(count)}, memory::data_type::u8, Tag::a};
}

// Scratch space of the library's own would tie a plan to the thread that made it.
dnnl::primitive_attr with_own_scratch() {
  dnnl::primitive_attr attributes;
  attributes.set_scratchpad_mode(dnnl::scratchpad_mode::user);
  return attributes;
}

}  // namespace

memory WeightStore::packed(const std::string& name, const memory::desc& plain,
                           const memory::desc& wanted,
                           const std::function<std::vector<float>()>& make) {
  const std::scoped_lock lock(mutex_);
  for (auto [entry, end] = packed_.equal_range(name); entry != end; ++entry) {
    if (entry->second.get_desc() == wanted) return entry->second;
  }
  std::vector<float> values = make();
  memory source(plain, engine_, values.data());
  memory target(wanted, engine_);
  dnnl::stream stream(engine_);
  dnnl::reorder(source, target).execute(stream, source, target);
  stream.wait();
  return packed_.emplace(name, target)->second;
}

Plan::Plan(const Graph& graph, WeightStore& store, Extent input, std::vector<Value> wanted)
    : graph_(graph),
      store_(store),
      shapes_(graph.shapes(input)),
      wanted_(std::move(wanted)),
      stream_(store.engine()),
      attributes_(with_own_scratch()),
      values_(shapes_.size()),
      buffers_(shapes_.size()) {
  const std::vector<std::size_t> last = graph.last_uses(wanted_);
  allocate(0);
  for (const FusedNode& fused : fuse(graph, wanted_)) {
    const Node& node = graph.nodes[fused.first];
    allocate(fused.last);
    if (node.op == Op::conv || node.op == Op::transposed_conv) {
      add_convolution(fused);
    } else {
      add_other(node, fused.last);
    }
    for (Value value = 0; value < fused.first; ++value) {
      if (buffers_[value] && last[value] <= fused.last) {
        const std::size_t size = buffers_[value].get_desc().get_size();
        free_buffers_.emplace(size, std::exchange(buffers_[value], {}));
      }
    }
  }
  scratch_ = memory(bytes(scratch_bytes_), store.engine());
}

memory::desc Plan::layout(Value value) const {
  const Shape& shape = shapes_[value];
  return {{1, shape.channels, shape.extent.height, shape.extent.width}, f32, Tag::nhwc};
}

void Plan::allocate(Value value) {
  const std::size_t size = layout(value).get_size();
  const auto reusable = free_buffers_.lower_bound(size);
  buffers_[value] = reusable == free_buffers_.end() ? memory(bytes(size), store_.engine())
                                                    : free_buffers_.extract(reusable).mapped();
  values_[value] = memory(layout(value), store_.engine(), buffers_[value].get_data_handle());
}

void Plan::add_primitive(const dnnl::primitive_desc_base& description, Arguments arguments) {
  scratch_bytes_ = std::max(scratch_bytes_, description.scratchpad_desc().get_size());
  steps_.emplace_back(
      [this, primitive = dnnl::primitive(description.get()), all = std::move(arguments)]() mutable {
        all[DNNL_ARG_SCRATCHPAD] = scratch_;
        primitive.execute(stream_, all);
      });
}

void Plan::add_convolution(const FusedNode& fused) {
  const Node& node = graph_.nodes[fused.first];
  const Value from = node.inputs[0];
  const bool transposed = node.op == Op::transposed_conv;
  Dims shape{node.channels / node.groups, shapes_[from].channels / node.groups, node.kernel.height,
             node.kernel.width};
  if (node.groups > 1) shape.insert(shape.begin(), node.groups);
  const memory::desc plain(shape, f32,
                           node.groups > 1 ? Tag::goihw : (transposed ? Tag::iohw : Tag::oihw));
  const memory::desc any(shape, f32, Tag::any);
  const memory::desc per_channel({node.channels}, f32, Tag::a);

  Arguments arguments{{DNNL_ARG_SRC, values_[from]}, {DNNL_ARG_DST, values_[fused.last]}};
  dnnl::post_ops after;
  if (fused.addend) {
    after.append_binary(algorithm::binary_add, layout(*fused.addend));
    arguments[DNNL_ARG_ATTR_MULTIPLE_POST_OP(0) | DNNL_ARG_SRC_1] = values_[*fused.addend];
  }
  if (fused.activation) after.append_eltwise(activation(*fused.activation), 0, 0);
  dnnl::primitive_attr attributes = with_own_scratch();
  attributes.set_post_ops(after);
  const Dims strides{node.stride, node.stride};
  const Dims padding = pair_of(node.padding);
  dnnl::primitive_desc description;
  if (transposed) {
    description = dnnl::deconvolution_forward::primitive_desc(
        store_.engine(), inference, algorithm::deconvolution_direct, layout(from), any, per_channel,
        layout(fused.last), strides, padding, padding, attributes);
  } else {
    description = dnnl::convolution_forward::primitive_desc(
        store_.engine(), inference, algorithm::convolution_direct, layout(from), any, per_channel,
        layout(fused.last), strides, {node.dilation - 1, node.dilation - 1}, padding, padding,
        attributes);
  }

  const Tensors& weights = store_.weights();
  const Affine norm =
      fused.norm ? norm_as_affine(graph_.nodes[*fused.norm], weights)
                 : Affine{std::vector(node.channels, 1.0F), std::vector(node.channels, 0.0F)};
  const std::string name = node.name + (fused.norm ? "+norm" : "");
  arguments[DNNL_ARG_WEIGHTS] =
      store_.packed(name + ".weight", plain, description.weights_desc(0), [&] {
        std::vector<float> kernel = weights.at(node.name + ".weight").values;
        const std::size_t each = kernel.size() / node.channels;
        for (std::size_t c = 0; c < norm.scale.size(); ++c) {
          for (std::size_t i = 0; i < each; ++i) kernel[(c * each) + i] *= norm.scale[c];
        }
        return kernel;
      });
  arguments[DNNL_ARG_BIAS] = store_.packed(name + ".bias", per_channel, per_channel, [&] {
    std::vector<float> bias = norm.shift;
    for (std::size_t c = 0; node.bias && c < bias.size(); ++c)
      bias[c] += norm.scale[c] * weights.at(node.name + ".bias").values[c];
    return bias;
  });
  add_primitive(description, std::move(arguments));
}

void Plan::add_norm(const Node& node, Value value, Arguments arguments) {
  const memory::desc each({node.channels}, f32, Tag::a);
  for (const auto& [slot, part] : {std::pair(DNNL_ARG_SCALE, ".weight"),
                                   {DNNL_ARG_SHIFT, ".bias"},
                                   {DNNL_ARG_MEAN, ".running_mean"},
                                   {DNNL_ARG_VARIANCE, ".running_var"}}) {
    const std::string name = node.name + part;
    arguments[slot] =
        store_.packed(name, each, each, [&] { return store_.weights().at(name).values; });
  }
  using Flag = dnnl::normalization_flags;
  add_primitive(dnnl::batch_normalization_forward::primitive_desc(
                    store_.engine(), inference, layout(value), layout(value), norm_epsilon,
                    Flag::use_global_stats | Flag::use_scale | Flag::use_shift, attributes_),
                arguments);
}

void Plan::add_other(const Node& node, Value value) {
  const dnnl::engine& engine = store_.engine();
  const Value from = node.inputs[0];
  const Value second = node.inputs.back();
  Arguments arguments{{DNNL_ARG_SRC, values_[from]}, {DNNL_ARG_DST, values_[value]}};
  switch (node.op) {
    case Op::norm:
      add_norm(node, value, arguments);
      break;
    case Op::max_pool:
    case Op::average_pool:
      add_primitive(
          dnnl::pooling_forward::primitive_desc(
              engine, inference,
              node.op == Op::max_pool ? algorithm::pooling_max
                                      : algorithm::pooling_avg_include_padding,
              layout(from), layout(value), {node.stride, node.stride}, pair_of(node.kernel), {0, 0},
              pair_of(node.padding), pair_of(node.padding), attributes_),
          arguments);
      break;
    case Op::resize:
      add_primitive(
          dnnl::resampling_forward::primitive_desc(engine, inference, algorithm::resampling_linear,
                                                   layout(from), layout(value), attributes_),
          arguments);
      break;
    case Op::add:
    case Op::multiply:
      arguments[DNNL_ARG_SRC_1] = values_[second];
      add_primitive(dnnl::binary::primitive_desc(
                        engine, node.op == Op::add ? algorithm::binary_add : algorithm::binary_mul,
                        layout(from), layout(second), layout(value), attributes_),
                    arguments);
      break;
    case Op::concat: {
      std::vector<memory::desc> parts;
      arguments.erase(DNNL_ARG_SRC);
      for (const Value part : node.inputs) {
        arguments[DNNL_ARG_MULTIPLE_SRC + static_cast<int>(parts.size())] = values_[part];
        parts.push_back(layout(part));
      }
      const dnnl::concat::primitive_desc description(engine, layout(value), 1, parts, attributes_);
      add_primitive(description, arguments);
      break;
    }
    case Op::adaptive_pool:
      steps_.emplace_back([=, this] {
        adaptive_pool(data(from), shapes_[from], shapes_[value].extent, data(value));
      });
      break;
    case Op::unpool:
      steps_.emplace_back(
          [=, this] { unpool(data(from), data(second), shapes_[value], data(value)); });
      break;
    case Op::dropout:
      steps_.emplace_back([=, this] {
        std::copy_n(data(from), layout(from).get_size() / sizeof(float), data(value));
      });
      break;
    default:
      add_primitive(dnnl::eltwise_forward::primitive_desc(engine, inference, activation(node.op),
                                                          layout(from), layout(value), 0.0F, 0.0F,
                                                          attributes_),
                    arguments);
  }
}

std::vector<Tensor> Plan::run(const Tensor& image) {
  std::ranges::copy(image.values, data(0));
  for (const auto& step : steps_) step();
  stream_.wait();
  std::vector<Tensor> outputs;
  for (const Value value : wanted_) {
    const Shape& shape = shapes_[value];
    const Dims dims{1, shape.extent.height, shape.extent.width, shape.channels};
    outputs.push_back({dims, {data(value), data(value) + element_count(dims)}});
  }
  return outputs;
}

}  // namespace phyto::deep
