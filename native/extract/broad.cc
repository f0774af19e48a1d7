#include "extract/broad.h"

#include <algorithm>
#include <cmath>
#include <vector>

namespace flawline {
namespace {

enum Feature { kDip, kDarker, kBrighter, kLostTexture, kAddedTexture, kSpecks, kCast };
// Among the co-occurrence measures.
constexpr int kDifferenceAcross = 3, kDifferenceDown = 6;
constexpr int kSampledCells = 600;

// One value for each cell of the result, and the steps that are done to them.
class Cells {
 public:
  void Fit(const Grid& out) {
    out_ = out;
    count_ = out.columns * out.rows;
    for (std::vector<float>* buffer : {&values_, &scratch_}) buffer->resize(count_ + kRowSlack);
  }

  float* Row(int y) { return &values_[static_cast<size_t>(y) * out_.columns]; }

  // The mean of each square of four cells, none counting for more than `cap`. NaN if one is masked.
  void Halve(const Grid& grid, const uint8_t* mask, float cap) {
    scratch_.resize(std::max<size_t>(scratch_.size(), 2 * out_.columns + 1));
    const int columns = std::min(grid.columns, 2 * out_.columns);
    float* pairs = scratch_.data();
    for (int y = 0; y < out_.rows; y++) {
      const int upper = std::min(2 * y, grid.rows - 1), lower = std::min(2 * y + 1, grid.rows - 1);
      const float *above = grid.Row(upper), *below = grid.Row(lower);
      for (int x = 0; x < columns; x++) pairs[x] = std::min(above[x], cap) + std::min(below[x], cap);
      for (int x = 0; mask && x < columns; x++) {
        if (!mask[upper * grid.columns + x] || !mask[lower * grid.columns + x]) pairs[x] = NAN;
      }
      std::fill(pairs + columns, pairs + 2 * out_.columns, pairs[columns - 1]);
      float* row = Row(y);
      for (int x = 0; x < out_.columns; x++) row[x] = (pairs[2 * x] + pairs[2 * x + 1]) / 4;
    }
  }

  void TakeLogarithm(float floor) {
    for (int at = 0; at < count_; at++) values_[at] = std::max(values_[at], 0.0F) + floor;
    (*AvailableKernels())->logarithm(count_, values_.data());
  }

  // The mean of a square around each cell. It stays inside the grid.
  void Smooth(int side) {
    const int columns = out_.columns, across = std::min(side, columns), down = std::min(side, out_.rows);
    const int windows = columns - across + 1;
    std::fill_n(scratch_.begin(), count_, 0);
    for (int y = 0; y < out_.rows; y++) {
      const int top = std::clamp(y - down / 2, 0, out_.rows - down);
      for (int i = 0; i < down; i++)
        AddTo(Row(top + i), columns, &scratch_[static_cast<size_t>(y) * columns]);
    }
    std::fill_n(values_.begin(), count_, 0);
    for (int y = 0; y < out_.rows; y++) {
      float* means = Row(y) + across / 2;
      for (int i = 0; i < across; i++) AddTo(&scratch_[static_cast<size_t>(y) * columns + i], windows, means);
      for (int x = 0; x < windows; x++) means[x] /= across * down;
      std::fill(Row(y), means, means[0]);
      std::fill(means + windows, Row(y) + columns, means[windows - 1]);
    }
  }

  // Draws the inspected cells that `Quantile` goes by.
  void Sample() {
    // A fractional step does not fall in step with the rows.
    const double step = std::max(1.0, count_ / (kSampledCells + 0.5));
    auto end = scratch_.begin();
    for (int index = 0; index * step < count_; index++) {
      const float value = values_[static_cast<int>(index * step)];
      if (std::isfinite(value)) *end++ = value;
    }
    sampled_ = static_cast<int>(end - scratch_.begin());
  }

  // NaN if no cell is inspected.
  float Quantile(double fraction) {
    if (sampled_ == 0) return NAN;
    const auto end = scratch_.begin() + sampled_;
    const double rank = fraction * (sampled_ - 1);
    const auto below = scratch_.begin() + static_cast<int>(rank);
    std::nth_element(scratch_.begin(), below, end);
    const float above = below + 1 == end ? *below : *std::min_element(below + 1, end);
    return *below + (rank - std::floor(rank)) * (above - *below);
  }

  void Write(Feature feature, float gain, float offset) {
    for (int y = 0; y < out_.rows; y++)
      std::transform(Row(y), Row(y) + out_.columns, out_.Row(y, feature),
                     [=](float value) { return gain * value + offset; });
  }

  static void AddTo(const float* __restrict from, int count, float* __restrict to) {
    for (int x = 0; x < count; x++) to[x] += from[x];
  }

 private:
  Grid out_;
  int count_ = 0, sampled_ = 0;
  std::vector<float> values_, scratch_;
};

}  // namespace

void MeasureBroad(const BroadPlan& plan, const BroadInputs& in, const Grid& out) {
  thread_local Cells kept;
  Cells& cells = kept;
  cells.Fit(out);
  cells.Halve(in.blocks, in.mask, INFINITY);
  cells.TakeLogarithm(plan.level_floor);
  cells.Write(kCast, 0, in.cast);
  cells.Write(kDip, -1, 0);
  cells.Smooth(plan.shade_cells);
  for (int y = 0; y < out.rows; y++) Cells::AddTo(cells.Row(y), out.columns, out.Row(y, kDip));
  cells.Sample();
  const float level = cells.Quantile(0.5);
  cells.Write(kDarker, -1, level);
  cells.Write(kBrighter, 1, -level);

  const int columns = std::min(out.columns, in.texture.columns);
  for (int y = 0; y < out.rows; y++) {
    const int row = std::min(y, in.texture.rows - 1);
    std::copy_n(in.texture.Row(row, kDifferenceAcross), columns, cells.Row(y));
    Cells::AddTo(in.texture.Row(row, kDifferenceDown), columns, cells.Row(y));
    std::fill(cells.Row(y) + columns, cells.Row(y) + out.columns, cells.Row(y)[columns - 1]);
  }
  cells.TakeLogarithm(plan.texture_floor);
  // Against the quartiles, since the change may cover half of the frame.
  cells.Sample();
  cells.Write(kLostTexture, -1, cells.Quantile(0.75));
  cells.Write(kAddedTexture, 1, -cells.Quantile(0.25));

  cells.Halve(in.specks, nullptr, plan.speck_cap);
  cells.Smooth(plan.speck_cells);
  cells.Write(kSpecks, 1, 0);
}

}  // namespace flawline
