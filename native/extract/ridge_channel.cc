#include "extract/ridge_channel.h"

#include <algorithm>
#include <cmath>

namespace flawline {
namespace {

constexpr int kTilePx = kMaxRidgeColumns;

int Nearest(float value) { return static_cast<int>(std::floor(value + 0.5F)); }

}  // namespace

RidgeChannel::RidgeChannel(const ChannelPlan& plan, const Kernels& kernels, int threads)
    : plan_(plan.ridges),
      kernels_(kernels),
      cell_px_(plan.step_px),
      slopes_(plan_.orientations),
      scratch_(threads) {
  const int half = plan_.orientations / 2;
  for (int orientation = 0; orientation < plan_.orientations; orientation++) {
    // The plane and its transpose take one diagonal each.
    const auto slope_index = orientation % half + orientation / half;
    const float slope = 2.0F * slope_index / half - 1;
    RidgeSlope& line = slopes_[orientation];
    for (int y = 0; y < kSegmentPx; y++) line.row_shifts[y] = Nearest(slope * (y - 1.5F));
    for (int i = 0, middle = plan_.segments / 2; i < plan_.segments; i++)
      line.segment_shifts[i] = Nearest(slope * kSegmentPx * (i - middle));
    line.dark_weight = plan_.weights.empty() ? 1 : plan_.weights[2 * orientation];
    line.bright_weight = plan_.weights.empty() ? 1 : plan_.weights[2 * orientation + 1];
  }
  for (Scratch& scratch : scratch_) {
    scratch.transposed.Resize(kMaxTilePx, kMaxTilePx);
    scratch.peaks.Resize(kTilePx, 2 * kTilePx / cell_px_);
    scratch.cells.Resize(kTilePx, 1);
  }
}

Grid RidgeChannel::Resize(int width, int height) {
  width_ = width;
  height_ = height;
  return {CeilDivide(width, cell_px_), CeilDivide(height, cell_px_),
          plan_.weights.empty() ? 2 * plan_.orientations : 2, cell_px_};
}

int RidgeChannel::FinishingTasks() const {
  return CeilDivide(width_, kTilePx) * CeilDivide(height_, kTilePx);
}

void RidgeChannel::Finish(int task, TileSource& plane, int thread, const Grid& out) {
  Scratch& scratch = scratch_[thread];
  const int across = CeilDivide(width_, kTilePx), x = task % across * kTilePx, y = task / across * kTilePx;
  const int width = RoundUp(std::min(kTilePx, width_ - x), cell_px_),
            height = RoundUp(std::min(kTilePx, height_ - y), cell_px_);
  for (int row = y / cell_px_; row < (y + height) / cell_px_; row++) {
    for (int feature = 0; feature < out.features; feature++)
      std::fill_n(out.Row(row, feature) + x / cell_px_, width / cell_px_, 0);
  }
  constexpr int kReach = kRidgeReachPx;
  const Rows around = plane.Tile({x - kReach, y - kReach, width + 2 * kReach, height + 2 * kReach}, thread);
  Scan({x, y, width, height, false}, around, scratch, out);
  kernels_.transpose(around, width + 2 * kReach, height + 2 * kReach, scratch.transposed.From(0));
  Scan({y, x, height, width, true}, scratch.transposed.From(0), scratch, out);
}

// `from` starts kRidgeReachPx above and to the left of the tile.
void RidgeChannel::Scan(const Tile& tile, Rows from, Scratch& scratch, const Grid& out) const {
  from.data += (kRidgeReachPx - plan_.segments / 2 * kSegmentPx) * from.stride + kRidgeReachPx;
  const bool apart = plan_.weights.empty();
  const int half = plan_.orientations / 2, together = apart ? 1 : half;
  for (int first = tile.transposed * half; first < (tile.transposed + 1) * half; first += together) {
    const RidgeLines lines{plan_.segments, plan_.flank_px, cell_px_ / kSegmentPx, together, &slopes_[first]};
    kernels_.ridges(from, tile.height / cell_px_, tile.width, lines, scratch.peaks.From(0));
    Collect(tile, apart ? 2 * first : 0, scratch, out);
  }
}

// Raises the cells of features `feature` (dark) and the next (bright) to the tile's peaks.
void RidgeChannel::Collect(const Tile& tile, int feature, Scratch& scratch, const Grid& out) const {
  const int count = tile.width / cell_px_, first = tile.x / cell_px_;
  const ptrdiff_t pitch = tile.transposed ? out.Row(1) - out.Row(0) : 1;
  float* cells = scratch.cells.Row(0);
  for (int row = 0; row < 2 * tile.height / cell_px_; row++) {
    kernels_.max_cells(scratch.peaks.Row(row), cell_px_, count, cells);
    const int along = tile.y / cell_px_ + row / 2, own = feature + row % 2;
    float* to = tile.transposed ? out.Row(first, own) + along : out.Row(along, own) + first;
    for (int i = 0; i < count; i++) to[i * pitch] = std::max(to[i * pitch], cells[i]);
  }
}

}  // namespace flawline
