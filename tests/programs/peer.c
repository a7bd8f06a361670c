/*
 * Both ends of a TCP connection.
 *
 * peer serve PORT              does what a connection's first byte says: e echo, c count, f flood,
 *                              r reset; at any other it stays silent
 * peer bulk HOST PORT MIB      sends that much, and prints MiB/s
 * peer dial HOST PORT COUNT    prints the median microseconds to connect and get a byte back
 * peer many HOST PORT COUNT    holds that many connections, and prints how many echo 32 KiB intact
 */
#include <err.h>
#include <netdb.h>
#include <netinet/in.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

enum {
	MIB = 1 << 20,
	ECHOED = 32 << 10,
};

static double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static void *attend(void *argument)
{
	int fd = (int)(long)argument;
	char bytes[1 << 16] = "";
	char order = 0;
	long total = 0;

	recv(fd, &order, 1, 0);
	while (order == 'f' && send(fd, bytes, sizeof(bytes), 0) > 0)
		;
	for (ssize_t size; order != 'r' && (size = recv(fd, bytes, sizeof(bytes), 0)) > 0;) {
		total += size;
		if (order == 'e')
			send(fd, bytes, (size_t)size, 0);
		else if (bytes[size - 1] == '.')
			break;
	}
	if (order == 'c') {
		dprintf(fd, "%ld\n", total);
		dprintf(STDOUT_FILENO, "%ld\n", total);
	}
	if (order == 'r')
		setsockopt(fd, SOL_SOCKET, SO_LINGER, &(struct linger){.l_onoff = 1},
			   sizeof(struct linger));
	close(fd);
	return NULL;
}

static int serve(long port)
{
	struct sockaddr_in6 address = {.sin6_family = AF_INET6, .sin6_port = htons((uint16_t)port)};
	int listener = socket(AF_INET6, SOCK_STREAM, 0);

	setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
	if (bind(listener, (struct sockaddr *)&address, sizeof(address)) < 0 ||
	    listen(listener, SOMAXCONN) < 0)
		err(1, "cannot listen");
	for (;;) {
		/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
		void *connection = (void *)(long)accept(listener, NULL, NULL);
		pthread_t thread;

		if (pthread_create(&thread, NULL, attend, connection) == 0)
			pthread_detach(thread);
	}
}

static int call(const struct addrinfo *server, const char *order)
{
	int fd = socket(server->ai_family, SOCK_STREAM, 0);

	if (connect(fd, server->ai_addr, server->ai_addrlen) < 0)
		err(1, "cannot connect");
	send(fd, order, strlen(order), 0);
	return fd;
}

static double bulk(const struct addrinfo *server, long count)
{
	static char bytes[MIB];
	double start = now();
	int fd = call(server, "c");
	char answer[32] = "";

	for (long i = 0; i < count; i++)
		send(fd, bytes, sizeof(bytes), 0);
	send(fd, ".", 1, 0); /* Not every relay passes a half-close on. */
	if (recv(fd, answer, sizeof(answer) - 1, 0) < 0 ||
	    strtol(answer, NULL, 10) != count * MIB + 1)
		errx(1, "the server got %s", answer);
	return (double)count / (now() - start);
}

static int compare_times(const void *left, const void *right)
{
	return (*(const double *)left > *(const double *)right) -
	       (*(const double *)left < *(const double *)right);
}

static double dial(const struct addrinfo *server, long count)
{
	static double times[1 << 16];

	for (long i = 0; i < count; i++) {
		double start = now();
		int fd = call(server, "e.");

		if (recv(fd, (char[1]){0}, 1, 0) != 1)
			err(1, "no answer");
		times[i] = now() - start;
		close(fd);
	}
	qsort(times, (size_t)count, sizeof(*times), compare_times);
	return times[count / 2] * 1e6;
}

static double many(const struct addrinfo *server, long count)
{
	static unsigned char pattern[ECHOED + (1 << 16)];
	static int fds[1 << 16];
	unsigned char echo[ECHOED];
	long intact = 0;

	for (size_t i = 0; i < sizeof(pattern); i++)
		pattern[i] = (unsigned char)(i * i * 2654435761U >> 19);
	for (long i = 0; i < count; i++)
		fds[i] = call(server, "e");
	for (long i = 0; i < count; i++)
		send(fds[i], pattern + i, ECHOED, 0);
	for (long i = 0; i < count; i++)
		intact += recv(fds[i], echo, ECHOED, MSG_WAITALL) == ECHOED &&
			  memcmp(echo, pattern + i, ECHOED) == 0;
	return (double)intact;
}

int main(int count, char **arguments)
{
	long number = strtol(arguments[count - 1], NULL, 10) & UINT16_MAX;
	struct addrinfo *server = NULL;
	struct rlimit limit;

	getrlimit(RLIMIT_NOFILE, &limit);
	limit.rlim_cur = limit.rlim_max;
	setrlimit(RLIMIT_NOFILE, &limit);
	signal(SIGPIPE, SIG_IGN);
	if (count == 3)
		return serve(number);
	alarm(30);
	if (count != 5 || getaddrinfo(arguments[2], arguments[3],
				      &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &server) != 0)
		errx(1, "no such server");
	printf("%.0f\n", arguments[1][0] == 'b'	  ? bulk(server, number)
			 : arguments[1][0] == 'd' ? dial(server, number)
						  : many(server, number));
	return 0;
}
