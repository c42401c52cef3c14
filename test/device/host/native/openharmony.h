// Stands for the platform's headers on a host. The build aliases each real header name to this file.
// Binder is a function call here, but requests still cross as parcels, and descriptors are duplicated as binder does.
#ifndef HOST_OPENHARMONY_H
#define HOST_OPENHARMONY_H

#include <atomic>
#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <string>
#include <unistd.h>
#include <utility>
#include <variant>
#include <vector>

void HostLog(const char *format, ...);
#define HILOG_INFO(type, ...) HostLog(__VA_ARGS__)
#define HILOG_WARN HILOG_INFO
#define HILOG_ERROR HILOG_INFO

namespace OHOS {
enum { ERR_NONE, IPC_STUB_INVALID_DATA_ERR = 301, IPC_STUB_WRITE_PARCEL_ERR, IPC_STUB_UNKNOW_TRANS_ERR };

class UniqueFd {
public:
    explicit UniqueFd(int fd = -1) : fd_(fd) {}
    UniqueFd(UniqueFd &&other) : fd_(std::exchange(other.fd_, -1)) {}
    ~UniqueFd() { *this = -1; }
    void operator=(UniqueFd &&other) { *this = std::exchange(other.fd_, -1); }
    int Get() const { return fd_; }
    operator int() const { return fd_; }

private:
    void operator=(int fd)
    {
        if (fd_ >= 0) {
            close(fd_);
        }
        fd_ = fd;
    }
    int fd_;
};

struct RefBase {
    virtual ~RefBase() = default;
    std::atomic<int> references = 0;
};

template <typename T> class sptr {
public:
    sptr(T *object = nullptr)
        : object_(object, [](T *held) {
              if (held && --held->references == 0) {
                  delete held;
              }
          })
    {
        if (object) {
            ++object->references;
        }
    }
    T *operator->() const { return object_.get(); }
    bool operator==(std::nullptr_t) const { return !object_; }

private:
    std::shared_ptr<T> object_;
};

class MessageOption {};

// Values are read in the order and as the types that they were written.
class MessageParcel {
public:
    bool WriteInterfaceToken(std::u16string token) { return Write(std::move(token)); }
    bool WriteInt32(int32_t value) { return Write(value); }
    bool WriteFileDescriptor(int fd) { return fd >= 0 && Write(UniqueFd(dup(fd))); }
    std::u16string ReadInterfaceToken()
    {
        auto *token = Read<std::u16string>();
        return token ? *token : u"";
    }
    bool ReadInt32(int32_t &value)
    {
        auto *read = Read<int32_t>();
        value = read ? *read : 0;
        return read;
    }
    int ReadFileDescriptor()
    {
        auto *fd = Read<UniqueFd>();
        return fd ? dup(*fd) : -1;
    }

private:
    template <typename T> bool Write(T value)
    {
        values_.emplace_back(std::in_place_type<T>, std::move(value));
        return true;
    }
    template <typename T> T *Read() { return next_ < values_.size() ? std::get_if<T>(&values_[next_++]) : nullptr; }
    std::deque<std::variant<std::u16string, int32_t, UniqueFd>> values_;
    size_t next_ = 0;
};

struct IRemoteObject : virtual RefBase {
    virtual int SendRequest(uint32_t code, MessageParcel &data, MessageParcel &reply, MessageOption &option) = 0;
    virtual int Dump(int fd, const std::vector<std::u16string> &arguments) = 0;
};

struct IPCObjectStub : IRemoteObject {
    int SendRequest(uint32_t code, MessageParcel &data, MessageParcel &reply, MessageOption &option) final
    {
        return OnRemoteRequest(code, data, reply, option);
    }
    virtual int OnRemoteRequest(uint32_t, MessageParcel &, MessageParcel &, MessageOption &)
    {
        return IPC_STUB_UNKNOW_TRANS_ERR;
    }
};

struct IRemoteBroker : virtual RefBase {};
#define DECLARE_INTERFACE_DESCRIPTOR(text)                                                                             \
    static std::u16string GetDescriptor()                                                                              \
    {                                                                                                                  \
        return text;                                                                                                   \
    }

template <typename I> struct IRemoteStub : IPCObjectStub, I {
};

template <typename I> class IRemoteProxy : public I {
public:
    using Interface = I;
    explicit IRemoteProxy(const sptr<IRemoteObject> &remote) : remote_(remote) {}

protected:
    sptr<IRemoteObject> Remote() { return remote_; }

private:
    sptr<IRemoteObject> remote_;
};

template <typename I> inline I *(*makeProxy)(const sptr<IRemoteObject> &) = nullptr;

template <typename Proxy> struct BrokerDelegator {
    BrokerDelegator()
    {
        using I = typename Proxy::Interface;
        makeProxy<I> = [](const sptr<IRemoteObject> &remote) -> I * { return new Proxy(remote); };
    }
};

// Always a proxy, as for an object in another process.
template <typename I> sptr<I> iface_cast(const sptr<IRemoteObject> &remote)
{
    return makeProxy<I>(remote);
}

struct IPCSkeleton {
    static uint32_t GetCallingTokenID();
    static int GetCallingPid() { return getpid(); }
    static bool IsLocalCalling();
};

struct ISystemAbilityManager : RefBase {
    sptr<IRemoteObject> CheckSystemAbility(int32_t id);
};

struct SystemAbilityManagerClient {
    static SystemAbilityManagerClient GetInstance() { return {}; }
    sptr<ISystemAbilityManager> GetSystemAbilityManager() { return new ISystemAbilityManager(); }
};

class SystemAbility {
public:
    static bool MakeAndRegisterAbility(SystemAbility *ability)
    {
        ability->OnStart();
        return true;
    }

protected:
    SystemAbility(int32_t id, bool) : id_(id) {}
    virtual ~SystemAbility() = default;
    virtual void OnStart() = 0;
    bool Publish(sptr<IRemoteObject> object);

private:
    int32_t id_;
};
#define DECLARE_SYSTEM_ABILITY(name)                                                                                   \
public:                                                                                                                \
    using Ability = name
#define REGISTER_SYSTEM_ABILITY_BY_ID(name, id, run)                                                                   \
    const bool registered = name::MakeAndRegisterAbility(new name(id, run))
} // namespace OHOS

#endif // HOST_OPENHARMONY_H
