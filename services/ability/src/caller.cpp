#include "caller.h"

#include "accesstoken_kit.h"
#include "ipc_skeleton.h"

namespace OHOS::Ohmcp {
namespace {
using namespace Security::AccessToken;

constexpr const char *PERMISSION = "ohos.permission.ACCESS_OHMCP";

// With no colon in it, an app's name can never pass for a native service's.
bool IsPlainName(const std::string &name)
{
    constexpr const char *allowed = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_.-";
    return !name.empty() && name.find_first_not_of(allowed) == std::string::npos;
}

std::optional<Caller> IdentifyApp(AccessTokenID token)
{
    HapTokenInfo app;
    if (AccessTokenKit::GetHapTokenInfo(token, app) != RET_SUCCESS || !IsPlainName(app.bundleName)) {
        return std::nullopt;
    }
    return Caller{app.bundleName, app.userID, app.instIndex};
}

std::optional<Caller> IdentifyService(AccessTokenID token)
{
    NativeTokenInfo service;
    if (AccessTokenKit::GetNativeTokenInfo(token, service) != RET_SUCCESS || !IsPlainName(service.processName)) {
        return std::nullopt;
    }
    return Caller{"native:" + service.processName};
}
} // namespace

std::optional<Caller> AdmitCaller()
{
    AccessTokenID token = IPCSkeleton::GetCallingTokenID();
    // A caller on another device has a token that names nobody here.
    if (!IPCSkeleton::IsLocalCalling() || AccessTokenKit::VerifyAccessToken(token, PERMISSION) != PERMISSION_GRANTED) {
        return std::nullopt;
    }
    switch (AccessTokenKit::GetTokenTypeFlag(token)) {
        case TOKEN_HAP:
            return IdentifyApp(token);
        case TOKEN_NATIVE:
            return IdentifyService(token);
        default:
            return std::nullopt;
    }
}
} // namespace OHOS::Ohmcp
