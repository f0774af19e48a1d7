#include "extract/extractor.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <utility>

#include "extract/blob_channel.h"
#include "extract/fourier_channel.h"
#include "extract/path_channel.h"
#include "extract/ridge_channel.h"
#include "extract/roughness_channel.h"
#include "extract/window_channel.h"

namespace flawline {
namespace {

std::unique_ptr<Channel> MakeChannel(const ChannelPlan& plan, const Kernels& kernels, int threads) {
  if (plan.kind == ChannelPlan::kFourier) return std::make_unique<FourierChannel>(plan, kernels, threads);
  if (plan.kind == ChannelPlan::kRidges) return std::make_unique<RidgeChannel>(plan, kernels, threads);
  if (plan.kind == ChannelPlan::kPaths) return std::make_unique<PathChannel>(plan, kernels, threads);
  if (plan.kind == ChannelPlan::kBlobs) return std::make_unique<BlobChannel>(plan, kernels, threads);
  if (plan.kind == ChannelPlan::kRoughness) return std::make_unique<RoughnessChannel>(kernels);
  return std::make_unique<WindowChannel>(plan, kernels, threads);
}

}  // namespace

Extractor::Extractor(Plan plan, const Kernels& kernels, int threads)
    : plan_(std::move(plan)),
      kernels_(kernels),
      pool_(threads),
      corrector_(plan_.correction, kernels, pool_),
      levels_(1),
      band_rows_(threads),
      blended_(threads),
      tiles_(threads) {
  for (const ChannelPlan& channel : plan_.channels) {
    levels_.resize(std::max<size_t>(levels_.size(), channel.level + 1));
    levels_[channel.level].channels.push_back(static_cast<int>(channels_.size()));
    channels_.push_back(MakeChannel(channel, kernels, threads));
  }
  for (Plane& tile : tiles_) tile.Resize(kMaxTilePx, kMaxTilePx);
}

Band Extractor::Level::BandAt(int index) const {
  return {index * kBandRows, std::min((index + 1) * kBandRows, height)};
}

// The rows of the finest level that its channels, and halving, read for one band.
Band Extractor::RowsRead(Band band) const {
  Band all{std::max(band.first - 1, 0), std::min(band.end + 1, levels_[0].height)};
  for (const int channel : levels_[0].channels) {
    const Band read = channels_[channel]->RowsRead(band);
    all = {std::min(all.first, read.first), std::max(all.end, read.end)};
  }
  return all;
}

std::vector<Grid> Extractor::Resize(int width, int height) {
  std::vector<Grid> shapes{corrector_.Resize(width, height)};
  for (size_t index = 0; index < levels_.size(); index++) {
    Level& level = levels_[index];
    level.width = width >> index;
    level.height = height >> index;
    if (level.width == 0 || level.height == 0)
      throw std::invalid_argument("the frame is smaller than a window");
    if (index > 0)
      level.plane.Resize(level.width + 2 * kPlaneBorderPx, level.height + 2 * kPlaneBorderPx, NAN);
  }
  finishing_tasks_.clear();
  for (size_t index = 0; index < channels_.size(); index++) {
    const int level = plan_.channels[index].level;
    shapes.push_back(channels_[index]->Resize(levels_[level].width, levels_[level].height));
    shapes.back().cell_px <<= level;
    for (int task = 0; task < channels_[index]->FinishingTasks(); task++)
      finishing_tasks_.emplace_back(index, task);
  }
  int max_rows = 0;
  for (int index = 0; index < CeilDivide(height, kBandRows); index++) {
    const Band read = RowsRead(levels_[0].BandAt(index));
    max_rows = std::max(max_rows, read.end - read.first);
  }
  for (Plane& plane : band_rows_) plane.Resize(width, max_rows);
  for (Plane& plane : blended_) plane.Resize(width, 1);
  return shapes;
}

Rows Extractor::CorrectBand(Band band, int thread) {
  const Band read = RowsRead(band);
  corrector_.Contrast(frame_, {0, read.first, frame_.width, read.end - read.first}, thread,
                      band_rows_[thread].From(0));
  return band_rows_[thread].From(-read.first);
}

Rows Extractor::Tile(Rectangle tile, int thread) {
  Plane& rows = tiles_[thread];
  const int left = std::max(-tile.x, 0), right = std::min(tile.width, frame_.width - tile.x);
  const int top = std::max(-tile.y, 0), bottom = std::min(tile.height, frame_.height - tile.y);
  corrector_.Contrast(frame_, {tile.x + left, tile.y + top, right - left, bottom - top}, thread,
                      rows.From(top, left));
  for (int y = 0; y < tile.height; y++) {
    std::fill_n(rows.Row(y), y >= top && y < bottom ? left : right, NAN);
    std::fill(rows.Row(y) + right, rows.Row(y) + tile.width, NAN);
  }
  return rows.From(0);
}

void Extractor::HalveBand(Band band, Rows plane, const Level& from, Level& to, int thread) {
  float* blended = blended_[thread].Row(0);
  const Rows out = to.Whole();
  for (int y = band.first / 2; y < band.end / 2; y++) {
    const float* rows[4];
    for (int i = 0; i < 4; i++)
      rows[i] = plane.data + std::clamp(2 * y - 1 + i, 0, from.height - 1) * plane.stride;
    kernels_.blend_rows(rows, from.width, blended);
    blended[-1] = blended[0];
    blended[from.width] = blended[from.width - 1];
    float* row = out.data + y * out.stride;
    kernels_.halve_row(blended, to.width, row);
    std::fill_n(row + to.width, kPlaneBorderPx, NAN);
  }
}

void Extractor::Extract(const FrameView& frame, const uint8_t* mask, const std::vector<Grid>& results) {
  frame_ = frame;
  corrector_.EstimateLight(results[0], mask);
  for (size_t index = 0; index < levels_.size(); index++) {
    Level& level = levels_[index];
    pool_.Run(CeilDivide(level.height, kBandRows), [&](int task, int thread) {
      const Band band = level.BandAt(task);
      const Rows plane = index == 0 ? CorrectBand(band, thread) : level.Whole();
      for (const int channel : level.channels)
        channels_[channel]->ReadBand(band, plane, thread, results[channel + 1]);
      if (index + 1 < levels_.size()) HalveBand(band, plane, level, levels_[index + 1], thread);
    });
  }
  pool_.Run(static_cast<int>(finishing_tasks_.size()), [&](int index, int thread) {
    const auto [channel, task] = finishing_tasks_[index];
    const int level = plan_.channels[channel].level;
    TileSource& plane = level == 0 ? static_cast<TileSource&>(*this) : levels_[level];
    channels_[channel]->Finish(task, plane, thread, results[channel + 1]);
  });
}

}  // namespace flawline
