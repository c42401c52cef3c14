// Stands for samgr, the access token service, hilog and /dev on a host. The environment says who this process is:
// HOST_KIND (hap, native, shell or remote), HOST_NAME, HOST_USER, HOST_INDEX and HOST_PERMISSIONS.
// HOST_ROOT is the folder that stands for the device's root.
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <sys/socket.h>
#include <sys/un.h>

#include "accesstoken_kit.h"
#include "openharmony.h"

namespace {
std::string Setting(const char *name)
{
    const char *value = getenv(name);
    return value ? value : "";
}

std::map<int32_t, OHOS::sptr<OHOS::IRemoteObject>> &Published()
{
    static std::map<int32_t, OHOS::sptr<OHOS::IRemoteObject>> abilities;
    return abilities;
}
} // namespace

void HostLog(const char *format, ...)
{
    const std::string flag = "{public}";
    std::string plain = format;
    for (size_t at; (at = plain.find(flag)) != std::string::npos;) {
        plain.erase(at, flag.size());
    }
    va_list values;
    va_start(values, format);
    vfprintf(stderr, ("hilog: " + plain + "\n").c_str(), values);
    va_end(values);
}

// The linker sends the shipped code's calls of connect here.
extern "C" int __real_connect(int fd, const sockaddr *address, socklen_t size);
extern "C" int __wrap_connect(int fd, const sockaddr *address, socklen_t)
{
    sockaddr_un moved = {AF_UNIX, ""};
    std::string path = Setting("HOST_ROOT") + reinterpret_cast<const sockaddr_un *>(address)->sun_path;
    path.copy(moved.sun_path, sizeof moved.sun_path - 1);
    return __real_connect(fd, reinterpret_cast<const sockaddr *>(&moved), sizeof moved);
}

namespace OHOS {
using namespace Security::AccessToken;

bool SystemAbility::Publish(sptr<IRemoteObject> object)
{
    return Published().emplace(id_, object).second;
}

sptr<IRemoteObject> ISystemAbilityManager::CheckSystemAbility(int32_t id)
{
    return Published().count(id) ? Published().at(id) : nullptr;
}

uint32_t IPCSkeleton::GetCallingTokenID()
{
    std::string kind = Setting("HOST_KIND");
    return kind == "native" ? TOKEN_NATIVE : kind == "shell" ? TOKEN_SHELL : TOKEN_HAP;
}

bool IPCSkeleton::IsLocalCalling()
{
    return Setting("HOST_KIND") != "remote";
}

namespace Security::AccessToken {
int AccessTokenKit::VerifyAccessToken(AccessTokenID, const std::string &permission)
{
    bool held = (" " + Setting("HOST_PERMISSIONS") + " ").find(" " + permission + " ") != std::string::npos;
    return held ? PERMISSION_GRANTED : PERMISSION_DENIED;
}

ATokenTypeEnum AccessTokenKit::GetTokenTypeFlag(AccessTokenID token)
{
    return static_cast<ATokenTypeEnum>(token);
}

int AccessTokenKit::GetHapTokenInfo(AccessTokenID, HapTokenInfo &info)
{
    info = {Setting("HOST_NAME"), std::stoi(Setting("HOST_USER")), std::stoi(Setting("HOST_INDEX"))};
    return RET_SUCCESS;
}

int AccessTokenKit::GetNativeTokenInfo(AccessTokenID, NativeTokenInfo &info)
{
    info = {Setting("HOST_NAME")};
    return RET_SUCCESS;
}
} // namespace Security::AccessToken
} // namespace OHOS
