#include "network/network.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <stdexcept>

#include "extract/plane.h"

namespace flawline {
namespace {

constexpr int kGrainSamples = 8192;
// Keeps the gain finite on a blank plane, and the noise of a smooth one from counting as texture.
constexpr float kMinGrain = 0.008F;
// A multiple of the rows of every tile of the kernel.
constexpr int kPixelsPerTask = 1536;
constexpr int kRowsPerTask = 16;

}  // namespace

float MeasureGrain(RowsOf<const float> plane, int width, int height) {
  // An odd step, begun anew in each row, does not fall in step with a weave.
  const int step = static_cast<int>(std::sqrt(static_cast<double>(width) * height / kGrainSamples)) | 1;
  float sum = 0, count = 0;
  for (int y = 0; y < height; y += step) {
    const float* row = plane.data + static_cast<ptrdiff_t>(y) * plane.stride;
    for (int x = y / step % step; x < width; x += step) {
      if (std::isnan(row[x])) continue;
      sum += std::abs(LogContrast(row[x]));
      count++;
    }
  }
  return std::max(sum / std::max(count, 1.0F), kMinGrain);
}

Network::Network(const std::vector<Convolution>& layers, const Kernels& kernels)
    : kernels_(kernels), tensors_(layers.size() + 1), weights_(CountWeights(layers)) {
  int first_weight = 0;
  for (const Convolution& shape : layers) {
    Layer& layer = layers_.emplace_back(Layer{shape, first_weight, {}, {}, {}, {}});
    first_weight += shape.Weights();
    for (int term = 0; term < shape.Terms(); term++) layer.weight_rows.push_back(term * shape.outputs);
    for (int output = 0; output < shape.outputs; output++)
      layer.transposed_rows.push_back(output * shape.inputs);
    counting_.resize(std::max<size_t>(counting_.size(), shape.outputs));
  }
  std::iota(counting_.begin(), counting_.end(), 0);
}

void Network::Resize(int width, int height) {
  for (size_t index = 0; index < tensors_.size(); index++) {
    Layer* reader = index < layers_.size() ? &layers_[index] : nullptr;
    const int before = reader ? reader->Padding() : 0,
              border = reader ? (reader->side - 1) * reader->dilation : 0;
    Tensor& tensor = tensors_[index];
    tensor.width = width;
    tensor.height = height;
    tensor.depth = reader ? reader->inputs : layers_.back().outputs;
    tensor.stride = (width + border) * tensor.depth;
    const size_t size = static_cast<size_t>(tensor.stride) * (height + border);
    if (size > std::numeric_limits<int>::max())
      throw std::length_error("the frame is too large for the network");
    tensor.values.assign(size, 0);
    tensor.gradient.clear();
    tensor.pixels.clear();
    // The input is written row by row, and is too large to list.
    const int listed = index == 0 ? 1 : width;
    for (int y = 0; y < height; y++) {
      for (int x = 0; x < listed; x++)
        tensor.pixels.push_back((y + before) * tensor.stride + (x + before) * tensor.depth);
    }
    if (!reader) break;
    width = CeilDivide(width, reader->stride);
    height = CeilDivide(height, reader->stride);
    reader->windows.clear();
    for (int y = 0; y < height; y++) {
      for (int x = 0; x < width; x++)
        reader->windows.push_back((y * tensor.stride + x * tensor.depth) * reader->stride);
    }
    reader->terms.clear();
    for (int tap = 0; tap < reader->side * reader->side; tap++) {
      const int first =
          (tap / reader->side * tensor.stride + tap % reader->side * tensor.depth) * reader->dilation;
      for (int input = 0; input < tensor.depth; input++) reader->terms.push_back(first + input);
    }
  }
}

void Network::SetWeights(const float* weights) {
  std::copy_n(weights, weights_.size(), weights_.begin());
  is_transposed_ = false;
}

void Network::Forward(RowsOf<const float> plane, float gain, Pool& pool) {
  Tensor& first = tensors_.front();
  pool.Run(CeilDivide(first.height, kRowsPerTask), [&](int task, int /*thread*/) {
    for (int y = task * kRowsPerTask; y < std::min((task + 1) * kRowsPerTask, first.height); y++) {
      kernels_.compress(plane.data + static_cast<ptrdiff_t>(y) * plane.stride, gain, first.width,
                        &first.values[first.pixels[y]]);
    }
  });
  for (size_t index = 0; index < layers_.size(); index++) {
    const Layer& layer = layers_[index];
    Tensor &in = tensors_[index], &out = tensors_[index + 1];
    const float* weights = &weights_[layer.first_weight];
    const int pixels = static_cast<int>(out.pixels.size());
    pool.Run(CeilDivide(pixels, kPixelsPerTask), [&](int task, int /*thread*/) {
      const int pixel = task * kPixelsPerTask;
      kernels_.multiply({std::min(kPixelsPerTask, pixels - pixel), layer.Terms(), layer.outputs,
                         in.values.data(), &layer.windows[pixel], layer.terms.data(), weights,
                         layer.weight_rows.data(), out.values.data(), &out.pixels[pixel],
                         weights + layer.Terms() * layer.outputs, index + 1 < layers_.size()});
    });
  }
}

void Network::Transpose() {
  transposed_.resize(weights_.size());
  for (const Layer& layer : layers_) {
    const float* from = &weights_[layer.first_weight];
    float* to = &transposed_[layer.first_weight];
    for (int tap = 0; tap < layer.side * layer.side; tap++, to += layer.inputs * layer.outputs) {
      for (int input = 0; input < layer.inputs; input++) {
        for (int output = 0; output < layer.outputs; output++) to[output * layer.inputs + input] = *from++;
      }
    }
  }
  is_transposed_ = true;
}

// Takes the gradient back through the rectifier. A loss that looks at a few cells leaves most pixels with
// none.
void Network::FindActivePixels(const Layer& layer, Tensor& out, bool rectified, float* __restrict by_bias) {
  active_pixels_.clear();
  active_windows_.clear();
  const float floor = rectified ? 0 : -INFINITY;
  for (size_t pixel = 0; pixel < out.pixels.size(); pixel++) {
    const float* __restrict values = &out.values[out.pixels[pixel]];
    float* __restrict gradient = &out.gradient[out.pixels[pixel]];
    int active = 0;
    for (int first = 0; first < layer.outputs; first += kProductColumnStep) {
#pragma GCC unroll 1
      for (int i = 0; i < kProductColumnStep; i++) {
        const float passed = values[first + i] > floor ? gradient[first + i] : 0;
        gradient[first + i] = passed;
        by_bias[first + i] += passed;
        active |= passed != 0;
      }
    }
    if (!active) continue;
    active_pixels_.push_back(out.pixels[pixel]);
    active_windows_.push_back(layer.windows[pixel]);
  }
}

void Network::Backward(const float* by_output, float* by_weight) {
  if (!is_transposed_) Transpose();
  tensors_.back().gradient.assign(by_output, by_output + output().values.size());
  for (size_t index = layers_.size(); index-- > 0;) {
    const Layer& layer = layers_[index];
    Tensor &in = tensors_[index], &out = tensors_[index + 1];
    float* own = by_weight + layer.first_weight;
    FindActivePixels(layer, out, index + 1 < layers_.size(), own + layer.Terms() * layer.outputs);
    const int pixels = static_cast<int>(active_pixels_.size());
    kernels_.multiply({layer.Terms(), pixels, layer.outputs, in.values.data(), layer.terms.data(),
                       active_windows_.data(), out.gradient.data(), active_pixels_.data(), own,
                       layer.weight_rows.data(), nullptr, false});
    if (index == 0) break;
    in.gradient.assign(in.values.size(), 0);
    for (int term = 0; term < layer.Terms(); term += layer.inputs) {
      kernels_.multiply({pixels, layer.outputs, layer.inputs, out.gradient.data(), active_pixels_.data(),
                         counting_.data(), &transposed_[layer.first_weight + term * layer.outputs],
                         layer.transposed_rows.data(), &in.gradient[layer.terms[term]],
                         active_windows_.data(), nullptr, false});
    }
  }
}

}  // namespace flawline
