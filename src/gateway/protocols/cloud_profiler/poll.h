/* CreateProfile, the long poll by which an agent learns what to record. */
#ifndef PX_GATEWAY_CLOUD_POLL_H
#define PX_GATEWAY_CLOUD_POLL_H

#include "gateway/http/request.h"

extern void px_hold_cloud_poll(px_request *request);

#endif
