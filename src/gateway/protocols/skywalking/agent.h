/* What the files that serve SkyWalking's agents share. */
#ifndef PX_SKYWALKING_AGENT_H
#define PX_SKYWALKING_AGENT_H

#include "gateway/database.h"
#include "gateway/grpc/method.h"
#include "proto/gateway/skywalking.pb-c.h"

/* The two steps of the method "collect". */
extern void px_receive_agent_upload(px_rpc *rpc);
extern void px_finish_agent_upload(px_rpc *rpc);

/* A name as it came, for the database to judge. */
extern px_parameter px_agent_name(ProtobufCBinaryData field);

/* The same for the service, if this instance of it is within the limit of the token. */
extern px_parameter px_permit_agent(px_rpc *rpc, ProtobufCBinaryData service,
									ProtobufCBinaryData instance);

/* Free text, made valid and without tokens, in job.arena. */
extern const char *px_agent_text(px_rpc *rpc, px_text text);

#endif
