/* The facts and the plan of the HTTP gateway, which serves --secret and --allow-http. */
#pragma once

#include "feature/gateway/java_trust.h"
#include "plan/host_path.h"
#include "policy/policy.h"

#define PEM_BEGIN "-----BEGIN CERTIFICATE-----"
#define PEM_END "-----END CERTIFICATE-----"

/* Its value is never here. */
struct secret_facts {
	const char *name;
	const char *stand_in;	 /* NULL if it stays as it is, since there is no gateway. */
	int file;		 /* In memory, with the value. */
	bool is_optional;	 /* Without a gateway, --env may pass it instead. */
	bool is_variable;	 /* The value came from the caller's. */
	struct host_path source; /* Otherwise. */
	const char *watched;	 /* The absolute path that named it, if it is to be read again. */
	const char *origin;
};

struct gateway_facts {
	LIST(struct secret_facts) secrets;
	struct host_path haproxy, openssl;
	struct host_path trust;		/* What the real servers are verified against. */
	LIST(struct host_path) bundles; /* The system's files of trusted certificates. */
	const char *trusted;		/* What the first of them holds. */
	struct java_trust java;		/* The same for Java, if the system has it. */
	const char *added[2];  /* The certificates in $SSL_CERT_FILE and $NODE_EXTRA_CA_CERTS. */
	const char *authority; /* This launch's certificate, once it is made. */
	int identity;	       /* In memory: the gateway's key and certificate. */
};

/* A pair of sockets, on which connections are handed over. The launcher fills it in. */
struct gateway_channel {
	int own_end, gateways_end;
};

enum {
	GATEWAY_TLS,	  /* For the clients that speak TLS, */
	GATEWAY_PLAIN,	  /* for the others, */
	GATEWAY_OUTGOING, /* and for the gateway's own connections to the server. */
	GATEWAY_CHANNEL_COUNT,
};

enum {
	GATEWAY_PARCEL_SIZE =
		2 /* HAProxy wants so many bytes, of any value, with each descriptor. */
};

/* A server whose requests pass the HTTP gateway. */
struct gateway_host {
	const char *name;
	int port;
	LIST(size_t) secrets; /* Their places in the facts. */
	LIST(const struct setting *)
	rules; /* Of --allow-http. Without any, every request passes. */
	struct gateway_channel channels[GATEWAY_CHANNEL_COUNT]; /* Shared with the relay. */
};

#define GATEWAY_LOG_PREFIX "request "
#define GATEWAY_NOTICE_PREFIX "notice "

/* It takes the secret's name, the host and some advice. */
#define GATEWAY_STRAY_FORMAT "the stand-in for %s went to %s unreplaced; %s"
#define GATEWAY_ONLY "fortify replaces it only "

struct plan_gateway {
	const struct gateway_facts *facts; /* NULL if there is no gateway. */
	LIST(struct gateway_host) hosts;
	text_list headers; /* Those in which a stand-in is replaced, besides Authorization. */
	struct gateway_channel orders; /* For connections to its command line. */
	int secrets_file;	       /* Filled in by the launcher. */
};
