#include "extract/extractor.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <utility>

#include "extract/blob_channel.h"
#include "extract/contrast_channel.h"
#include "extract/fourier_channel.h"
#include "extract/network_channel.h"
#include "extract/path_channel.h"
#include "extract/repeat_channel.h"
#include "extract/ridge_channel.h"
#include "extract/roughness_channel.h"
#include "extract/window_channel.h"

namespace flawline {
namespace {

bool ReadsAlike(const ChannelPlan& a, const ChannelPlan& b) {
  if (a.kind != b.kind || a.level != b.level) return false;
  if (a.kind == ChannelPlan::kPaths) return a.paths.insets_px == b.paths.insets_px;
  return a.kind == ChannelPlan::kFilters && WindowChannel::HaveSameCells(a, b);
}

// `reader` is an earlier channel that reads the bands alike, and does so for both; or null.
std::unique_ptr<Channel> MakeChannel(const ChannelPlan& plan, const Kernels& kernels, int threads,
                                     Channel* reader) {
  if (plan.kind == ChannelPlan::kFourier) return std::make_unique<FourierChannel>(plan, kernels, threads);
  if (plan.kind == ChannelPlan::kRidges) return MakeRidgeChannel(plan, kernels, threads);
  if (plan.kind == ChannelPlan::kPaths)
    return std::make_unique<PathChannel>(plan, kernels, threads, static_cast<PathChannel*>(reader));
  if (plan.kind == ChannelPlan::kBlobs) return std::make_unique<BlobChannel>(plan, kernels, threads);
  if (plan.kind == ChannelPlan::kContrast) return std::make_unique<ContrastChannel>();
  if (plan.kind == ChannelPlan::kNetwork) return std::make_unique<NetworkChannel>(plan, kernels);
  if (plan.kind == ChannelPlan::kRepeats) return std::make_unique<RepeatChannel>(plan, kernels, threads);
  if (plan.kind == ChannelPlan::kRoughness) return std::make_unique<RoughnessChannel>(kernels);
  return std::make_unique<WindowChannel>(plan, kernels, threads, static_cast<WindowChannel*>(reader));
}

}  // namespace

Extractor::Extractor(Plan plan, const Kernels& kernels, int threads)
    : plan_(std::move(plan)),
      kernels_(kernels),
      pool_(threads),
      corrector_(plan_.correction, kernels, pool_),
      levels_(1),
      band_rows_(threads),
      blended_(threads) {
  levels_[0].stored = false;
  for (const ChannelPlan& channel : plan_.channels) {
    levels_.resize(std::max<size_t>(levels_.size(), channel.level + 1));
    Level& level = levels_[channel.level];
    const auto alike = std::find_if(level.channels.begin(), level.channels.end(),
                                    [&](int other) { return ReadsAlike(plan_.channels[other], channel); });
    Channel* reader = alike == level.channels.end() ? nullptr : channels_[*alike].get();
    if (!reader) level.channels.push_back(static_cast<int>(channels_.size()));
    channels_.push_back(MakeChannel(channel, kernels, threads, reader));
    level.stored |= channels_.back()->FinishReadsPlane();
  }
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
    if (level.stored)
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
  corrector_.Contrast(frame_, read, thread, band_rows_[thread].From(0));
  const Rows rows = band_rows_[thread].From(-read.first), whole = levels_[0].Whole();
  for (int y = band.first; whole.data && y < band.end; y++)
    std::copy_n(rows.data + y * rows.stride, frame_.width, whole.data + y * whole.stride);
  return rows;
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
    channels_[channel]->Finish(task, levels_[plan_.channels[channel].level].Whole(), thread,
                               results[channel + 1]);
  });
  for (size_t channel = 0; channel < channels_.size(); channel++) {
    channels_[channel]->FinishInStages(levels_[plan_.channels[channel].level].Whole(), pool_,
                                       results[channel + 1]);
  }
}

}  // namespace flawline
