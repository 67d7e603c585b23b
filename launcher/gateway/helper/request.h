/* Judges the head of a request, and puts a credential's value in the place of its placeholder. */
#pragma once

#include "launcher/gateway/helper/credentials.h"
#include "launcher/gateway/helper/http.h"

/* It never holds a header's value or a query. */
struct refusal {
	enum deny_kind reason;
	char detail[sizeof((struct handover){ 0 }.detail)];
};

/* Returns -1. */
int refusal_set(struct refusal *refusal, enum deny_kind reason, const char *format, ...) PRINTF(3);

/* Returns 1 if it asks for a WebSocket, or 0. */
int request_admit(struct http_message *request, const struct credentials *credentials,
		  const struct origin_server *server, struct refusal *refusal);
