// Each of these adds its part of the addon's exports.
#pragma once

#include <napi.h>

namespace flawline {

// `openCamera`, `openPipe` and `fingerprint`, which src/sources/thread.ts describes.
void RegisterCamera(Napi::Env env, Napi::Object exports);
// `Extractor` and `instructionSets`.
void RegisterExtractor(Napi::Env env, Napi::Object exports);
// `raiseScores`.
void RegisterFusion(Napi::Env env, Napi::Object exports);
// `Network`, `measureGrain` and `multiply`, which src/inspection/network/addon.ts describes.
void RegisterNetwork(Napi::Env env, Napi::Object exports);
// `sendDatagram`, which Node lacks for Unix sockets and systemd's notifications need.
void RegisterNotify(Napi::Env env, Napi::Object exports);
void RegisterTravel(Napi::Env env, Napi::Object exports);

}  // namespace flawline
