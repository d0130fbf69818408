#include "deep/runtime/plan.h"

#include <algorithm>
#include <utility>

#include "deep/runtime/kernels.h"

namespace phyto::deep {
namespace {

using dnnl::algorithm;
using dnnl::memory;
using Tag = memory::format_tag;
using Type = memory::data_type;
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
  return {{static_cast<memory::dim>(count)}, Type::u8, Tag::a};
}

memory::desc maps(const Shape& shape, const Format& format) {
  return {{1, shape.channels, shape.extent.height, shape.extent.width}, format.type, Tag::nhwc};
}

}  // namespace

Plan::Call::Call(const memory& from, const memory& to)
    : arguments{{DNNL_ARG_SRC, from}, {DNNL_ARG_DST, to}} {
  // Scratch space of the library's own would tie a plan to the thread that made it.
  attributes.set_scratchpad_mode(dnnl::scratchpad_mode::user);
}

Plan::Plan(const Graph& graph, WeightStore& store, Precision precision, Extent input,
           std::vector<Value> wanted)
    : graph_(graph),
      store_(store),
      precision_(precision),
      shapes_(graph.shapes(input)),
      wanted_(std::move(wanted)),
      formats_(choose_formats(graph, wanted_, precision, store.weights())),
      stream_(store.engine()),
      values_(shapes_.size()),
      buffers_(shapes_.size()) {
  const std::vector<std::size_t> last = graph.last_uses(wanted_);
  const auto size = [&](Value value) { return maps(shapes_[value], formats_[value]).get_size(); };
  buffers_[0] = take_buffer(size(0));
  values_[0] = view(0, formats_[0], buffers_[0]);
  for (const FusedNode& fused : fuse(graph, wanted_)) {
    const Node& node = graph.nodes[fused.first];
    const Value spent = fused.addend.value_or(node.inputs[0]);
    const bool in_place = (fused.addend ? spent != node.inputs[0] : node.op == Op::dropout) &&
                          last[spent] <= fused.last && size(spent) == size(fused.last);
    buffers_[fused.last] =
        in_place ? std::exchange(buffers_[spent], {}) : take_buffer(size(fused.last));
    values_[fused.last] = view(fused.last, formats_[fused.last], buffers_[fused.last]);
    if (node.op == Op::conv || node.op == Op::transposed_conv) {
      add_convolution(fused);
    } else if (node.op == Op::add || node.op == Op::multiply || node.op == Op::concat) {
      add_joining(node, fused.last);
    } else {
      add_other(node, fused.last);
    }
    for (Value value = 0; value < fused.first; ++value) {
      if (last[value] <= fused.last) release(buffers_[value]);
    }
  }
  scratch_ = memory(bytes(scratch_bytes_), store.engine());
}

memory Plan::take_buffer(std::size_t size) {
  const auto reusable = free_buffers_.lower_bound(size);
  return reusable == free_buffers_.end() ? memory(bytes(size), store_.engine())
                                         : free_buffers_.extract(reusable).mapped();
}

void Plan::release(memory& buffer) {
  if (!buffer) return;
  const std::size_t size = buffer.get_desc().get_size();
  free_buffers_.emplace(size, std::exchange(buffer, {}));
}

memory Plan::view(Value value, const Format& format, const memory& buffer) const {
  return {maps(shapes_[value], format), store_.engine(), buffer.get_data_handle()};
}

void Plan::scale(Call& call, int argument, float factor) const {
  if (factor == 1) return;
  call.attributes.set_scales_mask(argument, 0);
  call.arguments[DNNL_ARG_ATTR_SCALES | argument] = store_.list({factor});
}

void Plan::add(const dnnl::primitive_desc_base& description, const Call& call) {
  scratch_bytes_ = std::max(scratch_bytes_, description.scratchpad_desc().get_size());
  steps_.emplace_back(
      [this, primitive = dnnl::primitive(description.get()), all = call.arguments]() mutable {
        all[DNNL_ARG_SCRATCHPAD] = scratch_;
        primitive.execute(stream_, all);
      });
}

void Plan::add_conversion(const memory& from, const memory& to, float factor) {
  if (from.get_data_handle() == to.get_data_handle()) return;
  Call call(from, to);
  scale(call, DNNL_ARG_SRC, factor);
  add(dnnl::reorder::primitive_desc(from, to, call.attributes), call);
}

// The convolution adds to what its output already holds, so the addend is put there first.
dnnl::post_ops Plan::add_epilogue(const FusedNode& fused) {
  dnnl::post_ops after;
  if (fused.addend) {
    const Format& given = formats_[*fused.addend];
    const Format held = formats_[fused.last].is_float32() ? Format{} : given;
    add_conversion(values_[*fused.addend], view(fused.last, held, buffers_[fused.last]),
                   given.scale / held.scale);
    after.append_sum(held.scale, 0, held.type);
  }
  if (fused.activation) after.append_eltwise(activation(*fused.activation), 0, 0);
  return after;
}

void Plan::add_convolution(const FusedNode& fused) {
  const Node& node = graph_.nodes[fused.first];
  const Value from = node.inputs[0];
  Format format = formats_[from];
  memory source = values_[from];
  memory converted;
  const bool trivial = shapes_[from].extent == Extent{1, 1} && formats_[fused.last].is_float32();
  if (format.is_float32() && precision_ != Precision::float32 && !trivial) {
    format = narrow_format(from, precision_, store_.weights());
    converted = take_buffer(maps(shapes_[from], format).get_size());
    source = view(from, format, converted);
    add_conversion(values_[from], source, 1 / format.scale);
  }
  const bool whole_numbers = format.type == Type::u8 || format.type == Type::s8;
  Call call(source, values_[fused.last]);
  call.attributes.set_post_ops(add_epilogue(fused));
  if (whole_numbers) call.attributes.set_scales_mask(DNNL_ARG_WEIGHTS, node.groups > 1 ? 3 : 1);
  scale(call, DNNL_ARG_DST, formats_[fused.last].scale);

  Dims shape{node.channels / node.groups, shapes_[from].channels / node.groups, node.kernel.height,
             node.kernel.width};
  if (node.groups > 1) shape.insert(shape.begin(), node.groups);
  const memory::desc kernel(shape, whole_numbers ? Type::s8 : format.type, Tag::any);
  const memory::desc bias({node.channels}, Type::f32, Tag::a);
  const Dims strides{node.stride, node.stride};
  const Dims padding = pair_of(node.padding);
  dnnl::primitive_desc description;
  if (node.op == Op::transposed_conv) {
    description = dnnl::deconvolution_forward::primitive_desc(
        store_.engine(), inference, algorithm::deconvolution_direct, source.get_desc(), kernel,
        bias, layout(fused.last), strides, padding, padding, call.attributes);
  } else {
    description = dnnl::convolution_forward::primitive_desc(
        store_.engine(), inference, algorithm::convolution_direct, source.get_desc(), kernel, bias,
        layout(fused.last), strides, {node.dilation - 1, node.dilation - 1}, padding, padding,
        call.attributes);
  }
  const WeightStore::Packed packed =
      store_.convolution(graph_, fused, description.weights_desc(0), format.scale);
  call.arguments[DNNL_ARG_WEIGHTS] = packed.kernel;
  call.arguments[DNNL_ARG_BIAS] = packed.bias;
  if (whole_numbers) call.arguments[DNNL_ARG_ATTR_SCALES | DNNL_ARG_WEIGHTS] = packed.scales;
  add(description, call);
  release(converted);
}

void Plan::add_joining(const Node& node, Value value) {
  const Value first = node.inputs[0];
  const Value second = node.inputs.back();
  const auto rescaling = [&](Value part) { return formats_[part].scale / formats_[value].scale; };
  if (node.op == Op::concat) {
    // oneDNN's own concatenation does not convert between the parts' scales.
    memory::dim channel = 0;
    for (const Value part : node.inputs) {
      const memory::desc slice =
          layout(value).submemory_desc(layout(part).get_dims(), {0, channel, 0, 0});
      add_conversion(values_[part],
                     memory(slice, store_.engine(), values_[value].get_data_handle()),
                     rescaling(part));
      channel += shapes_[part].channels;
    }
    return;
  }
  Call call(values_[first], values_[value]);
  call.arguments[DNNL_ARG_SRC_1] = values_[second];
  scale(call, DNNL_ARG_SRC_0, rescaling(first));
  scale(call, DNNL_ARG_SRC_1, node.op == Op::add ? rescaling(second) : formats_[second].scale);
  add(dnnl::binary::primitive_desc(
          store_.engine(), node.op == Op::add ? algorithm::binary_add : algorithm::binary_mul,
          layout(first), layout(second), layout(value), call.attributes),
      call);
}

void Plan::add_other(const Node& node, Value value) {
  const dnnl::engine& engine = store_.engine();
  const Value from = node.inputs[0];
  Call call(values_[from], values_[value]);
  switch (node.op) {
    case Op::norm:
      steps_.emplace_back([=, this, affine = norm_as_affine(node, store_.weights())] {
        scale_and_shift(floats(from), shapes_[from], affine, floats(value));
      });
      break;
    case Op::max_pool:
    case Op::average_pool:
      add(dnnl::pooling_forward::primitive_desc(
              engine, inference,
              node.op == Op::max_pool ? algorithm::pooling_max
                                      : algorithm::pooling_avg_include_padding,
              layout(from), layout(value), {node.stride, node.stride}, pair_of(node.kernel), {0, 0},
              pair_of(node.padding), pair_of(node.padding), call.attributes),
          call);
      break;
    case Op::resize:
      add(dnnl::resampling_forward::primitive_desc(engine, inference, algorithm::resampling_linear,
                                                   layout(from), layout(value), call.attributes),
          call);
      break;
    case Op::adaptive_pool:
      steps_.emplace_back([=, this] {
        adaptive_pool(floats(from), shapes_[from], shapes_[value].extent, floats(value));
      });
      break;
    case Op::unpool:
      steps_.emplace_back([=, this, pooled = node.inputs[1]] {
        unpool(floats(from), floats(pooled), shapes_[value], floats(value));
      });
      break;
    case Op::dropout:
      add_conversion(values_[from], values_[value], 1);
      break;
    default:
      add(dnnl::eltwise_forward::primitive_desc(engine, inference, activation(node.op),
                                                layout(from), layout(value), 0.0F, 0.0F,
                                                call.attributes),
          call);
  }
}

std::vector<Tensor> Plan::run(const Tensor& image) {
  std::ranges::copy(image.values, floats(0));
  for (const auto& step : steps_) step();
  stream_.wait();
  std::vector<Tensor> outputs;
  for (const Value value : wanted_) {
    const Shape& shape = shapes_[value];
    const Dims dims{1, shape.extent.height, shape.extent.width, shape.channels};
    outputs.push_back({dims, {floats(value), floats(value) + element_count(dims)}});
  }
  return outputs;
}

}  // namespace phyto::deep
