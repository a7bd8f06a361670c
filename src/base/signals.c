#include "base/signals.h"

#include <signal.h>
#include <stddef.h>
#include <sys/signalfd.h>

static sigset_t endings(void)
{
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, SIGHUP);
	sigaddset(&set, SIGINT);
	sigaddset(&set, SIGQUIT);
	sigaddset(&set, SIGTERM);
	return set;
}

void signals_block_all(void)
{
	sigset_t all;

	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, NULL);
}

int signals_open(void)
{
	sigset_t all;

	sigfillset(&all);
	return signalfd(-1, &all, SFD_CLOEXEC | SFD_NONBLOCK);
}

bool signals_start_thread(pthread_t *thread, void *(*work)(void *), void *argument)
{
	sigset_t before;

	sigprocmask(SIG_SETMASK, NULL, &before);
	signals_block_all();

	const bool has_started = pthread_create(thread, NULL, work, argument) == 0;

	sigprocmask(SIG_SETMASK, &before, NULL);
	return has_started;
}

void signals_suffer(int number)
{
	sigset_t set, before;

	sigemptyset(&set);
	sigaddset(&set, number);
	raise(number);
	sigprocmask(SIG_UNBLOCK, &set, &before);
	sigprocmask(SIG_SETMASK, &before, NULL);
}

void signals_allow_ending(void)
{
	const sigset_t set = endings();

	sigprocmask(SIG_UNBLOCK, &set, NULL);
}

/* A blocked signal is pending even if it is ignored, as under nohup. */
bool signals_ask_to_end(void)
{
	const sigset_t set = endings();
	struct sigaction action;
	sigset_t pending;

	sigpending(&pending);
	for (int number = 1; number <= SIGTERM; number++)
		if (sigismember(&set, number) && sigismember(&pending, number) &&
		    sigaction(number, NULL, &action) == 0 && action.sa_handler != SIG_IGN)
			return true;
	return false;
}

void signals_drop_ending(void)
{
	const sigset_t set = endings();

	while (sigtimedwait(&set, NULL, &(struct timespec){0}) > 0)
		;
}
