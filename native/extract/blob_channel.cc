#include "extract/blob_channel.h"

#include <algorithm>
#include <cmath>

namespace flawline {

BlobChannel::BlobChannel(const ChannelPlan& plan, const Kernels& kernels, int threads)
    : plan_(plan), kernels_(kernels), scratch_(threads) {}

Grid BlobChannel::Resize(int width, int height) {
  width_ = RoundUp(width, plan_.step_px);
  height_ = height;
  for (Plane& scratch : scratch_) scratch.Resize(width_, 3);
  return {width_ / plan_.step_px, CeilDivide(height, plan_.step_px), 2, plan_.step_px};
}

void BlobChannel::Finish(int band, Rows plane, int thread, const Grid& out) {
  Plane& scratch = scratch_[thread];
  const int cell_px = plan_.step_px;
  for (int top = band * kBandRows; top < std::min((band + 1) * kBandRows, height_); top += cell_px) {
    kernels_.blobs({plane.data + top * plane.stride, plane.stride}, cell_px, width_, plan_.radius_px,
                   scratch.From(0));
    for (int kind = 0; kind < 2; kind++) {
      kernels_.max_cells(scratch.Row(kind), cell_px, out.columns, scratch.Row(2));
      std::replace_copy(scratch.Row(2), scratch.Row(2) + out.columns, out.Row(top / cell_px, kind), INFINITY,
                        plan_.needs_ring ? 0 : INFINITY);
    }
  }
}

}  // namespace flawline
