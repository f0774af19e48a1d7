#pragma once

#include <napi.h>

#include "extract/plan.h"

namespace flawline {

// All throw on anything that would take the kernels outside their memory.
Plan ReadPlan(const Napi::Object& plan);
// Null gives null.
const uint8_t* ReadMask(const Napi::Value& value, const Grid& blocks);
FrameView ReadFrame(const Napi::Object& frame);
std::vector<Convolution> ReadConvolutions(const Napi::Value& value);
float* ReadFloats(const Napi::Value& value, size_t count);
Grid ReadGrid(const Napi::Value& value, int min_features = 1);
const Kernels& ReadKernels(const Napi::Value& name);

int ReadInteger(const Napi::Object& object, const char* key, int min, int max);

}  // namespace flawline
