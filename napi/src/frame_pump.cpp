#include "frame_pump.h"

#include <cerrno>
#include <poll.h>
#include <string_view>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <utility>

namespace OHOS::Ohmcp {
namespace {
constexpr size_t KIB = 1024;
constexpr size_t READ_BYTES = 64 * KIB;
// How much may wait in either direction before the sender is held back.
constexpr size_t HIGH_WATER_BYTES = KIB * KIB;
constexpr size_t MAX_FRAME_BYTES = 64 * KIB * KIB;

bool IsTransient(int error)
{
    return error == EAGAIN || error == EINTR;
}
} // namespace

FramePump::~FramePump()
{
    Stop();
}

bool FramePump::Start(UniqueFd socket, std::function<void()> announce)
{
    wakeup_ = UniqueFd(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK));
    if (wakeup_.Get() < 0) {
        return false;
    }
    socket_ = std::move(socket);
    announce_ = std::move(announce);
    thread_ = std::thread(&FramePump::Run, this);
    return true;
}

bool FramePump::Write(std::string bytes)
{
    std::lock_guard lock(mutex_);
    if (stopped_) {
        return false;
    }
    if (backlog_.empty()) {
        backlog_ = std::move(bytes);
        Flush();
        if (!backlog_.empty()) {
            Wake();
        }
    } else {
        backlog_ += bytes;
    }
    congested_ = backlog_.size() >= HIGH_WATER_BYTES;
    return !congested_;
}

FramePump::News FramePump::Collect()
{
    std::lock_guard lock(mutex_);
    if (IsOwnerBehind()) {
        Wake();
    }
    announced_ = false;
    return std::exchange(news_, {});
}

void FramePump::Stop()
{
    if (!thread_.joinable()) {
        return;
    }
    {
        std::lock_guard lock(mutex_);
        stopped_ = true;
        Wake();
    }
    // The thread waits nowhere but in poll, so this returns at once.
    thread_.join();
    socket_ = UniqueFd();
    wakeup_ = UniqueFd();
    news_ = {};
    std::string().swap(partial_);
    std::string().swap(backlog_);
}

void FramePump::Run()
{
    std::unique_lock lock(mutex_);
    const char *end = nullptr;
    while (!stopped_ && end == nullptr) {
        short wanted = (IsOwnerBehind() ? 0 : POLLIN) | (backlog_.empty() ? 0 : POLLOUT);
        // A hang-up is reported whether wanted or not, so a socket of which nothing is wanted is left out.
        pollfd polled[] = {{wanted == 0 ? -1 : socket_.Get(), wanted, 0}, {wakeup_.Get(), POLLIN, 0}};
        lock.unlock();
        poll(polled, std::size(polled), -1);
        if (eventfd_t count = 0; polled[1].revents != 0) {
            eventfd_read(wakeup_, &count);
        }
        if ((wanted & POLLIN) != 0 && (polled[0].revents & ~POLLOUT) != 0) {
            end = Receive();
        }
        lock.lock();
        Flush();
        news_.end = end;
        if (!announced_ && (end != nullptr || news_.drained || !news_.frames.empty())) {
            announced_ = true;
            lock.unlock();
            announce_();
            lock.lock();
        }
    }
}

// Returns why the connection ended, or null.
const char *FramePump::Receive()
{
    char buffer[READ_BYTES];
    ssize_t count = recv(socket_, buffer, sizeof buffer, MSG_DONTWAIT);
    if (count <= 0) {
        return count < 0 && IsTransient(errno) ? nullptr : "The service closed the connection.";
    }
    std::string_view bytes(buffer, count);
    if (size_t newline = bytes.rfind('\n'); newline != std::string_view::npos) {
        partial_ += bytes.substr(0, newline + 1);
        bytes.remove_prefix(newline + 1);
        std::lock_guard lock(mutex_);
        if (news_.frames.empty()) {
            news_.frames = std::exchange(partial_, {});
        } else {
            news_.frames += std::exchange(partial_, {});
        }
    }
    partial_ += bytes;
    return partial_.size() > MAX_FRAME_BYTES ? "The service sent a message of more than 64 MiB." : nullptr;
}

void FramePump::Flush()
{
    if (backlog_.empty()) {
        return;
    }
    std::string_view unsent = std::string_view(backlog_).substr(backlogSent_);
    ssize_t count = send(socket_, unsent.data(), unsent.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
    if (count < 0 && IsTransient(errno)) {
        return;
    }
    // A failed write only drops the backlog: reading reports the end, after whatever the daemon said last.
    backlogSent_ += count < 0 ? unsent.size() : count;
    if (backlogSent_ == backlog_.size()) {
        std::string().swap(backlog_);
        backlogSent_ = 0;
        news_.drained |= std::exchange(congested_, false);
    }
}

void FramePump::Wake() const
{
    eventfd_write(wakeup_, 1);
}

bool FramePump::IsOwnerBehind() const
{
    return news_.frames.size() >= HIGH_WATER_BYTES;
}
} // namespace OHOS::Ohmcp
