/* A network of the test's own, with real servers at its far end. All of this needs root. */
#pragma once

/*
 * The test's hosts file gets good.test, a.b.good.test and notgood.test (203.0.113.10), other.test
 * (203.0.113.11), six.test (2001:db8::10), inner.test (10.9.0.10), self.test (this host's
 * 203.0.113.1) and loop.test (127.0.0.1). tests/programs/peer serves ports 7 and 80 of the far
 * ones.
 */
void internet_create(void);
/* The same without a server. */
void internet_create_empty(void);
/* The same with that script of tests/, which serves port 443 with the certificate ./ca.pem. */
void internet_create_with_node(const char *server);
/* The same with tests/echo_server.js. */
void internet_create_with_echo(void);
/* Starts a server at the far end, as root, and waits until it listens on PORT. */
void internet_serve(const char *name, int port, const char *script);
/* HTTPS for the files of the working directory, with the certificate ./ca.pem. */
void internet_serve_https(void);
/* SSH for the test's user, with the key ./key. */
void internet_serve_ssh(void);

/* A command that prints "hi" if it reaches tests/programs/peer. */
#define GREET(host, port)                                                                          \
	"bash -c 'exec 3<>/dev/tcp/" host "/" #port " && echo ehi >&3 && head -n1 <&3'"
