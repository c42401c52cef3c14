// Stands for the access token service's header on a host.
#ifndef HOST_ACCESSTOKEN_KIT_H
#define HOST_ACCESSTOKEN_KIT_H

#include <cstdint>
#include <string>

namespace OHOS::Security::AccessToken {
using AccessTokenID = uint32_t;
enum { RET_SUCCESS = 0, PERMISSION_GRANTED = 0, PERMISSION_DENIED = -1 };
enum ATokenTypeEnum { TOKEN_HAP, TOKEN_NATIVE, TOKEN_SHELL };

struct HapTokenInfo {
    std::string bundleName;
    int userID = 0;
    int instIndex = 0;
};

struct NativeTokenInfo {
    std::string processName;
};

struct AccessTokenKit {
    static int VerifyAccessToken(AccessTokenID token, const std::string &permission);
    static ATokenTypeEnum GetTokenTypeFlag(AccessTokenID token);
    static int GetHapTokenInfo(AccessTokenID token, HapTokenInfo &info);
    static int GetNativeTokenInfo(AccessTokenID token, NativeTokenInfo &info);
};
} // namespace OHOS::Security::AccessToken

#endif // HOST_ACCESSTOKEN_KIT_H
