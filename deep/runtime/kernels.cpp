#include "deep/runtime/kernels.h"

#include <algorithm>
#include <array>

namespace phyto::deep {

void scale_and_shift(const float* from, const Shape& shape, const Affine& affine, float* to) {
  const int channels = shape.channels;
  for (int left = shape.extent.height * shape.extent.width; left > 0;
       --left, from += channels, to += channels) {
    for (int c = 0; c < channels; ++c) to[c] = (from[c] * affine.scale[c]) + affine.shift[c];
  }
}

void adaptive_pool(const float* from, const Shape& shape, Extent cells, float* to) {
  const auto span = [](int cell, int count, int length) {
    return std::pair(cell * length / count, (((cell + 1) * length) + count - 1) / count);
  };
  const std::ptrdiff_t channels = shape.channels;
  for (int cell = 0; cell < cells.height * cells.width; ++cell, to += channels) {
    const auto [top, bottom] = span(cell / cells.width, cells.height, shape.extent.height);
    const auto [left, right] = span(cell % cells.width, cells.width, shape.extent.width);
    const float share = 1 / static_cast<float>((bottom - top) * (right - left));
    std::fill_n(to, channels, 0.0F);
    for (int y = top; y < bottom; ++y) {
      for (int x = left; x < right; ++x) {
        const float* pixel = from + (((y * shape.extent.width) + x) * channels);
        for (int c = 0; c < channels; ++c) to[c] += share * pixel[c];
      }
    }
  }
}

void unpool(const float* values, const float* pooled_from, const Shape& shape, float* to) {
  const std::ptrdiff_t channels = shape.channels;
  const std::ptrdiff_t row = channels * shape.extent.width;
  std::fill_n(to, row * shape.extent.height, 0.0F);
  for (int y = 0; y + 1 < shape.extent.height; y += 2) {
    for (int x = 0; x + 1 < shape.extent.width; x += 2) {
      for (int c = 0; c < channels; ++c) {
        const std::ptrdiff_t corner = (y * row) + (x * channels) + c;
        const std::array places{corner, corner + channels, corner + row, corner + row + channels};
        to[*std::ranges::max_element(
            places, {}, [&](std::ptrdiff_t place) { return pooled_from[place]; })] = *values++;
      }
    }
  }
}

}  // namespace phyto::deep
