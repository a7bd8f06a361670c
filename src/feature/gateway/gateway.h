/* The facts and the plan of the HTTP gateway, which serves --secret and --allow-http. */
#pragma once

#include "feature/gateway/java_trust.h"
#include "feature/network/network.h"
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

#define GATEWAY_LOG_PREFIX "request "
#define GATEWAY_ALERT "[ALERT]"
#define GATEWAY_NOTICE_PREFIX "notice "

struct gateway_plan {
	const struct gateway_facts *facts; /* NULL if there is no gateway. */
	text_list headers; /* Those in which a stand-in is replaced, besides Authorization. */
	struct relay_plan *relay;      /* It has the hosts. */
	struct gateway_channel orders; /* For connections to its command line. */
	int secrets_file;	       /* Filled in by the launcher. */
};

DECLARE_PART(facts, gateway_facts);
DECLARE_PART(plan, gateway_plan);

void probe_gateway_programs(struct facts *facts);
void probe_trust(struct facts *facts);

int plan_gateway(struct planner *planner);
int plan_gateway_variables(struct planner *planner);
int plan_gateway_files(struct planner *planner);
/* HAProxy's sandbox, in haproxy.c. */
int plan_haproxy(struct planner *planner);

/* For a process that is to run a program of the host's with the caller's environment. */
void secrets_restore(const struct gateway_plan *gateway);
