#include <opencv2/core/cuda/common.hpp>

#include "classical/operations/pixel_formulas.h"
#include "plugins/cuda/kernels.h"

namespace phyto::cuda {
namespace {

using cv::cuda::PtrStepf;
using cv::cuda::PtrStepSzb;
using cv::cuda::PtrStepSzf;

__device__ int2 place() {
  return make_int2((blockIdx.x * blockDim.x) + threadIdx.x,
                   (blockIdx.y * blockDim.y) + threadIdx.y);
}

__global__ void green_kernel(PtrStepSzb bgr, double limit) {
  const int2 pixel = place();
  if (pixel.x < bgr.cols && pixel.y < bgr.rows)
    classical::strengthen_green(bgr.ptr(pixel.y) + (3 * pixel.x), limit);
}

// A thread for each cell adds in the CPU's order, so that the sums are repeatable.
__global__ void vote_kernel(PtrStepf magnitude, PtrStepf degrees, const int* column_starts,
                            const int* row_starts, PtrStepSzf histograms) {
  const int2 cell = place();
  if (cell.x >= histograms.cols || cell.y >= histograms.rows) return;
  float* histogram = histograms.ptr(cell.y) + (classical::orientation_bins * cell.x);
  for (int y = row_starts[cell.y]; y < row_starts[cell.y + 1]; ++y) {
    for (int x = column_starts[cell.x]; x < column_starts[cell.x + 1]; ++x)
      classical::vote(magnitude(y, x), degrees(y, x), histogram);
  }
}

template <class Kernel, class... Arguments>
void launch(Kernel kernel, int columns, int rows, Arguments... arguments) {
  using cv::cuda::device::divUp;
  const dim3 block(32, 8);
  kernel<<<dim3(divUp(columns, block.x), divUp(rows, block.y)), block>>>(arguments...);
  cudaSafeCall(cudaGetLastError());
  cudaSafeCall(cudaDeviceSynchronize());
}

}  // namespace

void strengthen_greens(PtrStepSzb bgr, double limit) {
  launch(green_kernel, bgr.cols, bgr.rows, bgr, limit);
}

void add_votes(PtrStepf magnitude, PtrStepf degrees, const int* column_starts,
               const int* row_starts, PtrStepSzf histograms) {
  launch(vote_kernel, histograms.cols, histograms.rows, magnitude, degrees, column_starts,
         row_starts, histograms);
}

}  // namespace phyto::cuda
