#include "extract/blob_channel.h"

#include <algorithm>

namespace flawline {
namespace {

constexpr int kReachPx = kMaxBlobRadiusPx;
constexpr int kTilePx = kMaxTilePx - 2 * kReachPx;

}  // namespace

BlobChannel::BlobChannel(const ChannelPlan& plan, const Kernels& kernels, int threads)
    : plan_(plan), kernels_(kernels), scratch_(threads) {
  for (Plane& scratch : scratch_) scratch.Resize(kTilePx, 3);
}

Grid BlobChannel::Resize(int width, int height) {
  width_ = width;
  height_ = height;
  return {CeilDivide(width, plan_.step_px), CeilDivide(height, plan_.step_px), 2, plan_.step_px};
}

int BlobChannel::FinishingTasks() const { return CeilDivide(width_, kTilePx) * CeilDivide(height_, kTilePx); }

void BlobChannel::Finish(int task, TileSource& plane, int thread, const Grid& out) {
  Plane& scratch = scratch_[thread];
  const int cell_px = plan_.step_px, across = CeilDivide(width_, kTilePx);
  const int x = task % across * kTilePx, y = task / across * kTilePx;
  const int width = RoundUp(std::min(kTilePx, width_ - x), cell_px),
            height = RoundUp(std::min(kTilePx, height_ - y), cell_px);
  const Rows tile =
      plane.Tile({x - kReachPx, y - kReachPx, width + 2 * kReachPx, height + 2 * kReachPx}, thread);
  for (int top = 0; top < height; top += cell_px) {
    const Rows rows{tile.data + (kReachPx + top) * tile.stride + kReachPx, tile.stride};
    kernels_.blobs(rows, cell_px, width, plan_.radius_px, scratch.From(0));
    for (int kind = 0; kind < 2; kind++) {
      kernels_.max_cells(scratch.Row(kind), cell_px, width / cell_px, scratch.Row(2));
      std::copy_n(scratch.Row(2), width / cell_px, out.Row((y + top) / cell_px, kind) + x / cell_px);
    }
  }
}

}  // namespace flawline
