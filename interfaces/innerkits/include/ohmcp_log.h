// hilog with ohmcp's tag. Include it last: the platform's headers define a domain and a tag of their own.
#ifndef OHMCP_LOG_H
#define OHMCP_LOG_H

#include "hilog/log.h"

// hilogd drops the lines of a domain that it does not list, so this one lies in its range for AI.
#undef LOG_DOMAIN
#define LOG_DOMAIN 0xD0021C0
#undef LOG_TAG
#define LOG_TAG "ohmcp"

#endif // OHMCP_LOG_H
