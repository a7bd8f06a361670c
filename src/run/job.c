/* Job control: makes the launcher and the command look like one job to the caller's shell. */
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/message.h"
#include "run/launcher.h"

static void tell_init(const struct launcher *launcher, enum message_type type, int value)
{
	/* If init is gone, the poll loop is about to see that. */
	message_send(launcher->sandbox.socket, type, value);
}

static void announce_keyboard(struct launcher *launcher)
{
	launcher->inner_foreground = launcher->terminal.has_keyboard;
	tell_init(launcher, launcher->inner_foreground ? MESSAGE_FOREGROUND : MESSAGE_BACKGROUND,
		  0);
}

void job_claim_terminal(struct launcher *launcher)
{
	if (terminal_is_interactive(&launcher->terminal) && !launcher->has_exited)
		terminal_take_keyboard(&launcher->terminal);
	announce_keyboard(launcher);
}

void job_follow_keyboard(struct launcher *launcher)
{
	struct terminal *terminal = &launcher->terminal;

	if (terminal->key_signal && terminal->is_controlling) {
		launcher->key_signal = terminal->key_signal;
		tell_init(launcher, MESSAGE_KEY, 0);
	}
	terminal->key_signal = 0;
	if (launcher->inner_foreground == terminal->has_keyboard || launcher->has_exited)
		return;
	announce_keyboard(launcher);
	/* A child of the command may have been stopped for reading, which no one reports. */
	if (terminal->has_keyboard)
		tell_init(launcher, MESSAGE_SIGNAL_JOB, SIGCONT);
}

/* Outside, the terminal would have signalled our whole group, with a calling script in it. */
void job_share_key(struct launcher *launcher)
{
	if (launcher->key_signal)
		kill(0, launcher->key_signal);
	launcher->saw_terminal_interrupt |= launcher->key_signal == SIGINT;
	launcher->key_signal = 0;
}

static void resume(struct launcher *launcher)
{
	/* After SIGSTOP we still think that the keyboard is ours, but the shell has had it since.
	 */
	terminal_release_keyboard(&launcher->terminal);
	terminal_resize(&launcher->terminal);
	job_claim_terminal(launcher);
	launcher->was_asked_to_stop = false;
	tell_init(launcher, MESSAGE_SIGNAL_JOB, SIGCONT);
}

static bool is_job_stop(int number)
{
	return number == SIGTSTP || number == SIGTTIN || number == SIGTTOU;
}

static bool is_ignored(int number)
{
	struct sigaction action;

	return sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_IGN;
}

void job_forward_signal(struct launcher *launcher, const struct signalfd_siginfo *info)
{
	int number = (int)info->ssi_signo;
	bool from_terminal = info->ssi_code == SI_KERNEL && number != SIGALRM;

	if ((number == SIGCHLD && info->ssi_code > 0) || (pid_t)info->ssi_pid == getpid())
		return;
	if (number == SIGCONT) {
		resume(launcher);
		return;
	}
	if (number == SIGWINCH && terminal_resize(&launcher->terminal) &&
	    launcher->inner_foreground && !launcher->plan->new_session)
		return;
	/* nohup and a script's `&` ignore these to keep the terminal from ending the command. */
	if ((from_terminal || number == SIGHUP) && is_ignored(number))
		return;
	launcher->was_asked_to_stop |= is_job_stop(number);
	launcher->saw_terminal_interrupt |= from_terminal && number == SIGINT;
	tell_init(launcher,
		  from_terminal || is_job_stop(number) ? MESSAGE_SIGNAL_JOB : MESSAGE_SIGNAL,
		  number);
	if (from_terminal && (number == SIGINT || number == SIGQUIT) &&
	    !launcher->inner_foreground && launcher->terminal.fds)
		tell_init(launcher, MESSAGE_SIGNAL_JOB, SIGCONT);
}

/* Returns when continued, or false at once if no shell is there to do that (an orphaned group). */
static bool stop_self(int number, bool with_group)
{
	void (*disposition)(int) = signal(number, SIG_DFL);
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, number);
	kill(with_group ? 0 : getpid(), number);
	sigprocmask(SIG_UNBLOCK, &set, NULL);
	sigprocmask(SIG_BLOCK, &set, NULL);
	signal(number, disposition);
	return sigpending(&set) == 0 && sigismember(&set, SIGCONT);
}

void job_mirror_stop(struct launcher *launcher, int number)
{
	struct terminal *terminal = &launcher->terminal;
	bool wants_terminal = (number == SIGTTIN || number == SIGTTOU) && terminal->fds &&
			      !launcher->was_asked_to_stop;
	bool by_key = terminal->has_keyboard && terminal->typed_suspend;

	if (wants_terminal && terminal_take_keyboard(terminal)) {
		announce_keyboard(launcher);
		tell_init(launcher, MESSAGE_SIGNAL_JOB, SIGCONT);
		return;
	}
	/* With no shell involved, whoever stopped it inside may continue it, unseen by us. */
	if (!terminal->is_controlling && !launcher->was_asked_to_stop && !by_key)
		return;
	terminal_drain(terminal);
	terminal_release_keyboard(terminal);
	/* The terminal would have stopped our whole group, so a calling script stops too. */
	if (stop_self(is_job_stop(number) ? number : SIGTSTP, by_key || wants_terminal))
		return;
	if (wants_terminal) {
		/* Nobody will ever give us the keyboard; let the command wait rather than spin. */
		tell_init(launcher, MESSAGE_FOREGROUND, 0);
		tell_init(launcher, MESSAGE_SIGNAL_JOB, SIGCONT);
	} else if (number == SIGSTOP && !launcher->was_asked_to_stop && !by_key) {
		job_claim_terminal(launcher);
	} else {
		resume(launcher);
	}
}

bool job_share_interrupt(const struct launcher *launcher)
{
	if (!launcher->has_exited || !WIFSIGNALED(launcher->wait_status) ||
	    WTERMSIG(launcher->wait_status) != SIGINT || getsid(0) == getpid())
		return false;
	if (launcher->saw_terminal_interrupt)
		return true;
	return launcher->terminal.is_controlling && launcher->terminal.typed_interrupt &&
	       kill(0, SIGINT) == 0;
}
