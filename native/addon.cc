#include "bindings/register.h"

namespace {

Napi::Object Register(Napi::Env env, Napi::Object exports) {
  flawline::RegisterCamera(env, exports);
  flawline::RegisterExtractor(env, exports);
  flawline::RegisterFusion(env, exports);
  flawline::RegisterNetwork(env, exports);
  flawline::RegisterNotify(env, exports);
  flawline::RegisterTravel(env, exports);
  return exports;
}

}  // namespace

NODE_API_MODULE(flawline, Register)
