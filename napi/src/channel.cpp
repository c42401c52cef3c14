#include "channel.h"

#include <utility>

namespace OHOS::Ohmcp {
// The channel lives while either JavaScript function or the announcer holds it. Its descriptor and thread do not wait
// for the collector: they go when it is closed, when the connection ends, or when the environment does.
Napi::Object Channel::Open(Napi::Env env, UniqueFd socket, Napi::Function listener)
{
    auto channel = std::make_shared<Channel>();
    channel->announcer_ = decltype(announcer_)::New(
        env, listener, "ohmcp", 0, 1, channel.get(), [channel](Napi::Env, void *, Channel *) {});
    // Added after the announcer, so it runs before the runtime's own clean-up of that.
    napi_add_env_cleanup_hook(env, OnEnvironmentEnd, channel.get());
    if (!channel->pump_.Start(std::move(socket), [announcer = channel->announcer_] { announcer.NonBlockingCall(); })) {
        channel->Close(env);
        return {};
    }
    auto write = [channel](const Napi::CallbackInfo &info) {
        return Napi::Boolean::New(info.Env(), channel->pump_.Write(info[0].As<Napi::String>()));
    };
    auto close = [channel](const Napi::CallbackInfo &info) { channel->Close(info.Env()); };
    Napi::Object object = Napi::Object::New(env);
    object.Set("write", Napi::Function::New(env, write, "write"));
    object.Set("close", Napi::Function::New(env, close, "close"));
    return object;
}

void Channel::Deliver(Napi::Env env, Napi::Function listener, Channel *channel, void *)
{
    // With no environment, the runtime is only emptying its queue, and the channel may be gone.
    if (static_cast<napi_env>(env) == nullptr || !channel->open_) {
        return;
    }
    FramePump::News news = channel->pump_.Collect();
    if (news.end != nullptr) {
        channel->Close(env);
    }
    Napi::Value end = news.end == nullptr ? env.Undefined() : Napi::String::New(env, news.end);
    // Not Function::Call, which aborts the process when it fails in a worker that is being terminated.
    napi_value arguments[] = {Napi::String::New(env, news.frames), Napi::Boolean::New(env, news.drained), end};
    napi_value ignored = nullptr;
    napi_call_function(env, env.Undefined(), listener, std::size(arguments), arguments, &ignored);
}

void Channel::OnEnvironmentEnd(void *channel)
{
    static_cast<Channel *>(channel)->Release();
}

void Channel::Close(Napi::Env env)
{
    if (open_) {
        napi_remove_env_cleanup_hook(env, OnEnvironmentEnd, this);
        Release();
    }
}

void Channel::Release()
{
    open_ = false;
    pump_.Stop();
    announcer_.Release();
}
} // namespace OHOS::Ohmcp
