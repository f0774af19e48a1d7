#pragma once

#include <cstddef>
#include <vector>

namespace flawline {

// A pixel's contrast, and whether it is inspected.
constexpr int kNetworkInputs = 2;

// One layer. Its weights lie in the order of row, column, input and output, and then come its biases.
struct Convolution {
  int side, stride, dilation, inputs, outputs;

  int Terms() const { return side * side * inputs; }
  int Weights() const { return (Terms() + 1) * outputs; }
  // How far the first tap lies before a pixel.
  int Padding() const { return (side - 1) / 2 * dilation; }
};

inline size_t CountWeights(const std::vector<Convolution>& layers) {
  size_t count = 0;
  for (const Convolution& layer : layers) count += layer.Weights();
  return count;
}

}  // namespace flawline
