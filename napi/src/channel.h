// One open session as JavaScript sees it: `write` and `close` going down, a listener's events coming up.
#ifndef OHMCP_CHANNEL_H
#define OHMCP_CHANNEL_H

#include <memory>

// Not the platform's napi/native_api.h, which deprecates a function that node-addon-api names.
#include "napi.h"

#include "frame_pump.h"

namespace OHOS::Ohmcp {
class Channel {
public:
    // The object `{ write, close }`, or an empty one if the process is out of descriptors.
    static Napi::Object Open(Napi::Env env, UniqueFd socket, Napi::Function listener);

private:
    static void Deliver(Napi::Env env, Napi::Function listener, Channel *channel, void *);
    static void OnEnvironmentEnd(void *channel);
    void Close(Napi::Env env);
    void Release();

    FramePump pump_;
    Napi::TypedThreadSafeFunction<Channel, void, Deliver> announcer_;
    bool open_ = true;
};
} // namespace OHOS::Ohmcp

#endif // OHMCP_CHANNEL_H
