/* What the launcher and init say to each other over their SOCK_SEQPACKET socket. */
#pragma once

#include <stdalign.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

enum message_type {
	/* To init, during set-up. */
	MESSAGE_MAPPED = 1, /* Your ID maps are written. */
	MESSAGE_TREE, /* The descriptor is a detached mount. The bus proxy's init also sends one. */
	MESSAGE_PROCEED, /* Answers MESSAGE_BUILT: the command may start. */

	/* To and from a shim, before init takes over its socket. */
	MESSAGE_TICKET,	    /* VALUE is the secret from its command line. */
	MESSAGE_PLAN,	    /* The descriptor is a file that holds the encoded request. */
	MESSAGE_DESCRIPTOR, /* The descriptor is the command's number VALUE. */
	MESSAGE_SHIM,  /* VALUE is the shim's PID. The descriptor is a socket to the shim itself. */
	MESSAGE_INIT,  /* VALUE is init's. */
	MESSAGE_AMEND, /* On that socket: restore the covers in this namespace. Sent back when done.
			*/
	MESSAGE_SHARE, /* The same, to add a share. Each comes after a MESSAGE_PLAN. */

	/* Between the network relay and init's porter. VALUE is a port; the data is a struct
	 * ip_range. */
	MESSAGE_LISTEN,	   /* Answered with MESSAGE_SOCKET, as are the next three. */
	MESSAGE_DIAL,	   /* For a socket of that address's family. */
	MESSAGE_ROUTE,	   /* Make the range local. */
	MESSAGE_HOLD,	   /* Leave connections to the range unanswered. */
	MESSAGE_SOCKET,	   /* VALUE is an errno, or at the start an enum socket_role. */
	MESSAGE_HOST_RULE, /* From the launcher: the data is one more. */

	/* From another fortify to a launcher, which answers MESSAGE_PROCEED. So is MESSAGE_SIGNAL.
	 */
	MESSAGE_ENTER, /* Init is sent this connection, and takes a command on it as a shim does. */
	MESSAGE_GRANT, /* VALUE is an option; the descriptor is a file that holds its value. */
	MESSAGE_SHOW,  /* The answer has init's PID, and a file that holds JSON. */
	MESSAGE_END,   /* End the sandbox. Passed on to init. */

	/* To init. One of the first two also answers MESSAGE_READY. */
	MESSAGE_FOREGROUND, /* Let the command's job use the private terminal. */
	MESSAGE_BACKGROUND, /* Stop it when it tries to. */
	MESSAGE_SIGNAL,	    /* Send signal VALUE to the command. */
	MESSAGE_SIGNAL_JOB, /* Send it to the command's process group. */
	MESSAGE_KEY, /* Ctrl-C or Ctrl-\ is coming. Sent back if it is for the command's first
			group. */

	/* From init. */
	MESSAGE_NAMESPACE, /* The descriptor is its mount namespace. */
	MESSAGE_OLD_ROOT,  /* The descriptor is only to be closed. */
	MESSAGE_PORTER,	   /* The descriptor is a socket to its porter, for the network relay. */
	MESSAGE_LISTENER,  /* The descriptor is the socket of the plan's MOUNT_LISTENER. */
	MESSAGE_UNUSABLE,  /* The command's UID cannot use what mount op number VALUE shares. */
	MESSAGE_BUILT,	   /* The tree stands. Sent only if the plan has init wait. */
	MESSAGE_READY,	   /* The descriptor is the master of the private terminal. */
	MESSAGE_STARTED,   /* The command has been executed. */
	MESSAGE_DENIED,	   /* Command rule number VALUE has refused an exec; -1 if none could be
			      judged. */
	MESSAGE_REFUSAL,   /* The data is a struct refusal. The network relay also sends these. */
	MESSAGE_PATH, /* The data is a path that the command could not use. VALUE is a path_intent.
		       */
	MESSAGE_TIMEOUT, /* The time is up, and the sandbox is ending. */
	MESSAGE_USAGE,	 /* The data is a struct rusage, of all its children. */
	MESSAGE_STOPPED, /* The command was stopped by signal VALUE. */
	MESSAGE_EXITED,	 /* VALUE is its wait status. */
	MESSAGE_FAILED,	 /* Carries an error record. */
};

struct message {
	enum message_type type;
	int value;
	int fd; /* -1 if none came with it; otherwise the receiver's to close. */
	alignas(max_align_t) char data[sizeof(struct error)]; /* What came with it, and then zeros.
							       */
};

/* Senders return 0, or -1 with errno set. None raises SIGPIPE. */
int message_send(int socket, enum message_type type, int value);
/* The same through write(), for a process under a filter that is not ours. It may raise SIGPIPE. */
int message_write(int socket, enum message_type type, int value);
int message_send_fd(int socket, enum message_type type, int value, int fd);
int message_send_data(int socket, enum message_type type, int value, const void *data, size_t size);
int message_send_failure(int socket, const struct error *failure);

/* Waits for a message. MESSAGE_FAILED fails with the sender's error, end of file with EPIPE. */
int message_receive(int socket, struct message *message, struct error *err);

/* Also fails on any other type than TYPE. FD is NULL unless a descriptor must come with it. */
int message_expect(int socket, enum message_type type, int *fd, struct error *err);
int message_expect_value(int socket, enum message_type type, int *value, struct error *err);
