#pragma once

#include <vector>

#include "extract/pool.h"
#include "kernels/kernels.h"
#include "network/convolution.h"

namespace flawline {

// The mean size of the contrast among the inspected pixels of a plane.
float MeasureGrain(RowsOf<const float> plane, int width, int height);

// A chain of convolutions, each but the last followed by a rectifier. It allocates only in Resize, and in the
// first Backward after that.
class Network {
 public:
  // Pixels of `depth` values each, inside a border of zeros.
  struct Tensor {
    int width = 0, height = 0, depth = 0, stride = 0;
    std::vector<int> pixels;  // the offset of each, row by row; for the input, of each row
    std::vector<float> values, gradient;
  };

  Network(const std::vector<Convolution>& layers, const Kernels& kernels);

  void Resize(int width, int height);
  void SetWeights(const float* weights);
  // `gain` turns contrast into grains. NaN is not inspected.
  void Forward(RowsOf<const float> plane, float gain, Pool& pool);
  // Follows Forward. From the loss's gradient for each value of the output, pixel by pixel, adds that for
  // each weight to `by_weight`.
  void Backward(const float* by_output, float* by_weight);

  const Tensor& input() const { return tensors_.front(); }
  const Tensor& output() const { return tensors_.back(); }
  size_t weight_count() const { return weights_.size(); }

 private:
  struct Layer : Convolution {
    int first_weight;
    std::vector<int> windows;      // for each output pixel, the offset of its first tap in the input
    std::vector<int> terms;        // from there, the offset of each input of each tap
    std::vector<int> weight_rows;  // for each term, the offset of its weights
    std::vector<int> transposed_rows;
  };

  void FindActivePixels(const Layer& layer, Tensor& out, bool rectified, float* by_bias);
  void Transpose();

  const Kernels& kernels_;
  std::vector<Layer> layers_;
  std::vector<Tensor> tensors_;
  // The second has each tap's weights with inputs and outputs swapped.
  std::vector<float> weights_, transposed_;
  bool is_transposed_ = false;
  // Of the layer in hand: the output pixels that have a gradient, and their windows.
  std::vector<int> active_pixels_, active_windows_, counting_;
};

}  // namespace flawline
