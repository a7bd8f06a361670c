/* Stand-ins for the servers of the agents' vendors and of npm: tests/vendors. This needs root. */
#pragma once

/* The credentials that they know. Scripts have the first as $MADE_UP_KEY. */
#define MADE_UP_KEY "made-up-key"
#define MADE_UP_GITHUB_TOKEN "ghp_madeUpTokenOfTheUsualLength000000000"

/*
 * Makes the test's internet, and serves HTTPS there under the vendors' real names. The test's
 * system trusts only their authority, and so does Node. Each request adds a line to $T/requests:
 * {"host", "method", "path", "status", "secret", "body"}.
 */
void vendors_serve(void);
