#include "extract/network_channel.h"

#include <algorithm>
#include <cmath>

namespace flawline {

NetworkChannel::NetworkChannel(const ChannelPlan& plan, const Kernels& kernels)
    : plan_(plan), network_(plan.network.layers, kernels) {
  network_.SetWeights(plan.network.weights.data());
}

std::vector<NetworkChannel::Between> NetworkChannel::Place(int cells, int output_pixels) const {
  float scale = plan_.step_px;
  for (const Convolution& layer : plan_.network.layers) scale /= layer.stride;
  std::vector<Between> places;
  for (int cell = 0; cell < cells; cell++) {
    const float place = std::clamp((cell + 0.5F) * scale - 0.5F, 0.0F, output_pixels - 1.0F);
    const int before = static_cast<int>(place);
    places.push_back({before, std::min(before + 1, output_pixels - 1), place - before});
  }
  return places;
}

Grid NetworkChannel::Resize(int width, int height) {
  network_.Resize(width, height);
  const Grid shape{CeilDivide(width, plan_.step_px), CeilDivide(height, plan_.step_px), 1, plan_.step_px};
  columns_ = Place(shape.columns, network_.output().width);
  rows_ = Place(shape.rows, network_.output().height);
  line_.resize(network_.output().width);
  return shape;
}

void NetworkChannel::FinishInStages(Rows plane, Pool& pool, const Grid& out) {
  const Network::Tensor &input = network_.input(), &output = network_.output();
  const RowsOf<const float> contrast{plane.data, plane.stride};
  // Midway between the good frames' grain and its own, so that neither a rougher part nor damage all over
  // hides.
  const float grain = std::sqrt(plan_.network.grain * MeasureGrain(contrast, input.width, input.height));
  network_.Forward(contrast, 1 / grain, pool);
  const auto middle = [&](int cell, int size) {
    return std::min(cell * plan_.step_px + plan_.step_px / 2, size - 1);
  };
  for (int y = 0; y < out.rows; y++) {
    const float *above = &output.values[rows_[y].before * output.stride],
                *below = &output.values[rows_[y].after * output.stride];
    for (int x = 0, at = 0; x < output.width; x++, at += output.depth)
      line_[x] = above[at] + rows_[y].fraction * (below[at] - above[at]);
    const float* pixels = plane.data + static_cast<ptrdiff_t>(middle(y, input.height)) * plane.stride;
    float* row = out.Row(y);
    for (int x = 0; x < out.columns; x++) {
      const auto [before, after, fraction] = columns_[x];
      const bool inspected = !std::isnan(pixels[middle(x, input.width)]);
      row[x] = inspected ? line_[before] + fraction * (line_[after] - line_[before]) : NAN;
    }
  }
}

}  // namespace flawline
