// The native module `@ohos.ohmcp`. It exports `open(listener)`, which the Kit wraps; native-channel.ets has its types.
#include <utility>

#include "channel.h"
#include "ohmcp_client.h"

namespace OHOS::Ohmcp {
namespace {
constexpr int32_t BAD_PARAMETER = 401;

// napi_throw_error would make `code` a string, and a BusinessError's is a number.
Napi::Error BusinessError(Napi::Env env, int32_t code, const char *message)
{
    Napi::Error error = Napi::Error::New(env, message);
    error.Set("code", Napi::Number::New(env, code));
    return error;
}

// Makes the binder call on a pool thread.
class OpenWork : public Napi::AsyncWorker {
public:
    OpenWork(Napi::Function listener, Napi::Promise::Deferred outcome) : AsyncWorker(listener), outcome_(outcome) {}

private:
    void Execute() override { status_ = OpenSession(socket_); }

    void OnOK() override
    {
        if (status_ == Status::PERMISSION_DENIED) {
            return Reject(status_, "Permission denied. The app needs ohos.permission.ACCESS_OHMCP.");
        }
        if (status_ != Status::OK) {
            return Reject(Status::UNAVAILABLE, "The ohmcp service is not running.");
        }
        Napi::Object channel = Channel::Open(Env(), std::move(socket_), Callback().Value());
        if (channel.IsEmpty()) {
            return Reject(Status::UNAVAILABLE, "The app has no file descriptor left.");
        }
        outcome_.Resolve(channel);
    }

    void Reject(Status status, const char *message)
    {
        outcome_.Reject(BusinessError(Env(), static_cast<int32_t>(status), message).Value());
    }

    Napi::Promise::Deferred outcome_;
    Status status_ = Status::UNAVAILABLE;
    UniqueFd socket_;
};

Napi::Value Open(const Napi::CallbackInfo &info)
{
    if (!info[0].IsFunction()) {
        BusinessError(info.Env(), BAD_PARAMETER, "Parameter error. listener must be a function.")
            .ThrowAsJavaScriptException();
        return {};
    }
    auto outcome = Napi::Promise::Deferred::New(info.Env());
    // The work deletes itself once it has settled the promise.
    (new OpenWork(info[0].As<Napi::Function>(), outcome))->Queue();
    return outcome.Promise();
}

napi_value Export(napi_env env, napi_value exports)
{
    Napi::Object(env, exports).Set("open", Napi::Function::New<Open>(env, "open"));
    return exports;
}

// Ark's loader looks for this call and ignores the symbol that NODE_API_MODULE would export.
__attribute__((constructor)) void Register()
{
    static napi_module module = {1, 0, nullptr, Export, "ohmcp", nullptr, {}};
    napi_module_register(&module);
}
} // namespace
} // namespace OHOS::Ohmcp
