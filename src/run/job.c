#include "run/job.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/fd.h"
#include "base/process.h"
#include "base/signals.h"
#include "run/output_log.h"

enum {
	PATIENCE_MS = 1000,
	/* What was typed ahead for the shell survives a command that is over this quickly. */
	KEY_PATIENCE_MS = 2000,
	TYPE_AHEAD_MS = 50,
};

int job_open(struct job *job, bool has_terminal, bool new_session, struct error *err)
{
	*job = (struct job){
		.socket = -1, .signals = -1, .parent = -1, .terminal = {.outer = -1, .master = -1}};
	if (has_terminal)
		TRY(terminal_open(&job->terminal, new_session, err));
	job->signals = signals_open();
	return job->signals < 0 ? error_errno(err, "cannot catch signals") : 0;
}

static int follow_parent(struct job *job, struct error *err)
{
	job->parent = process_open_parent();
	if (job->parent >= 0)
		return 0;
	if (errno == ESRCH)
		return error_set(err, EINTR, "--die-with-parent: the caller has ended");
	if (errno == ENOTSUP)
		return error_set(err, ENOTSUP,
				 "--die-with-parent: the caller is outside this PID namespace");
	return error_errno(err, "--die-with-parent: cannot watch the caller");
}

int job_restrict(struct job *job, const struct policy *policy, int log, enum end_reason *reason,
		 struct error *err)
{
	const struct setting *size = policy_get(policy, OPTION_OUTPUT_SIZE);
	const struct setting *timeout = policy_get(policy, OPTION_TIMEOUT);
	int targets[OUTPUT_COUNT];

	job->reason = reason;
	job->timeout_ms = timeout ? timeout->number : 0;
	if (policy_get(policy, OPTION_DIE_WITH_PARENT))
		TRY(follow_parent(job, err));
	if (!size)
		return 0;
	for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++)
		targets[fd - 1] = job->terminal.fds & 1U << fd ? -1 : log >= 0 ? log : fd;
	if (copier_start(&job->copier, size->number, targets, err) < 0)
		return error_context(err, "--output-size");
	if (targets[0] < 0 || targets[1] < 0)
		job->terminal.budget = job->copier.budget;
	return 0;
}

static bool is_asked_to_end(const struct job *job)
{
	return signals_ask_to_end() ||
	       poll(&(struct pollfd){.fd = job->parent, .events = POLLIN}, 1, 0) > 0;
}

/* Signals wait for the command, unless set-up hangs, as it can on a dead network file system. */
int job_await_message(struct job *job, enum init_phase phase, struct message *message,
		      struct error *err)
{
	message->fd = -1;
	while (poll(&(struct pollfd){.fd = job->socket, .events = POLLIN}, 1, PATIENCE_MS) == 0) {
		job->is_hurried = is_asked_to_end(job);
		if (job->is_hurried)
			return error_set(err, EINTR, "interrupted while setting the sandbox up");
	}
	return message_receive(job->socket, messages_from_init, phase, message, err);
}

void job_begin(struct job *job)
{
	fcntl(job->socket, F_SETFL, O_NONBLOCK);
	job->started_at = clock_milliseconds();
}

void job_tell(const struct job *job, enum init_message type, int value)
{
	/* If init is gone, the poll loop is about to see that. */
	message_send(job->socket, type, value);
}

static void announce_keyboard(struct job *job)
{
	job->inner_foreground = job->terminal.has_keyboard;
	job_tell(job, job->inner_foreground ? INIT_FOREGROUND : INIT_BACKGROUND, 0);
}

/* Tells init whether the keyboard is ours, taking it if the command is interactive. */
static void claim_terminal(struct job *job)
{
	if (terminal_is_interactive(&job->terminal) && !job->has_exited)
		terminal_take_keyboard(&job->terminal);
	announce_keyboard(job);
}

void job_take_terminal(struct job *job, int master)
{
	terminal_attach(&job->terminal, master);
	job->terminal.keyboard_paused_until = clock_milliseconds() + TYPE_AHEAD_MS;
	claim_terminal(job);
}

/* Tells init if we have gained or lost the keyboard, or have read a signal's key. */
static void follow_keyboard(struct job *job)
{
	struct terminal *terminal = &job->terminal;

	if (terminal->key_signal && terminal->is_controlling) {
		job->key_signal = terminal->key_signal;
		job_tell(job, INIT_KEY, 0);
		terminal->keys_held_until = clock_milliseconds() + KEY_PATIENCE_MS;
	}
	terminal->key_signal = 0;
	if (job->inner_foreground == terminal->has_keyboard || job->has_exited)
		return;
	announce_keyboard(job);
	/* A child of the command may have been stopped for reading, which no one reports. */
	if (terminal->has_keyboard)
		job_tell(job, INIT_SIGNAL_JOB, SIGCONT);
}

/* Outside, the terminal would have signalled our whole group, with a calling script in it. */
static void share_key(struct job *job)
{
	if (job->key_signal)
		kill(0, job->key_signal);
	job->saw_terminal_interrupt |= job->key_signal == SIGINT;
	job->key_signal = 0;
}

static void resume(struct job *job)
{
	/* After SIGSTOP we still think that the keyboard is ours, but the shell has had it since.
	 */
	terminal_release_keyboard(&job->terminal);
	terminal_resize(&job->terminal);
	claim_terminal(job);
	job->was_asked_to_stop = false;
	job_tell(job, INIT_SIGNAL_JOB, SIGCONT);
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

static void forward_signal(struct job *job, const struct signalfd_siginfo *info)
{
	int number = (int)info->ssi_signo;
	bool from_terminal = info->ssi_code == SI_KERNEL && number != SIGALRM;

	if ((number == SIGCHLD && info->ssi_code > 0) || (pid_t)info->ssi_pid == getpid())
		return;
	if (number == SIGCONT) {
		resume(job);
		return;
	}
	if (number == SIGWINCH && terminal_resize(&job->terminal) && job->inner_foreground &&
	    !job->terminal.new_session)
		return;
	/* nohup and a script's `&` ignore these to keep the terminal from ending the command. */
	if ((from_terminal || number == SIGHUP) && is_ignored(number))
		return;
	job->is_hurried |=
		number == SIGHUP || number == SIGINT || number == SIGQUIT || number == SIGTERM;
	job->was_asked_to_stop |= is_job_stop(number);
	job->saw_terminal_interrupt |= from_terminal && number == SIGINT;
	job_tell(job, from_terminal || is_job_stop(number) ? INIT_SIGNAL_JOB : INIT_SIGNAL, number);
	if (from_terminal && (number == SIGINT || number == SIGQUIT) && !job->inner_foreground &&
	    job->terminal.fds)
		job_tell(job, INIT_SIGNAL_JOB, SIGCONT);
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

static void mirror_stop(struct job *job, int number)
{
	struct terminal *terminal = &job->terminal;
	bool wants_terminal = (number == SIGTTIN || number == SIGTTOU) && terminal->fds &&
			      !job->was_asked_to_stop;
	bool by_key = terminal->has_keyboard && terminal->typed_suspend;

	if (wants_terminal && terminal_take_keyboard(terminal)) {
		announce_keyboard(job);
		job_tell(job, INIT_SIGNAL_JOB, SIGCONT);
		return;
	}
	/* With no shell involved, whoever stopped it inside may continue it, unseen by us. */
	if (!terminal->is_controlling && !job->was_asked_to_stop && !by_key)
		return;
	terminal_drain(terminal, 0);
	terminal_release_keyboard(terminal);
	/* The terminal would have stopped our whole group, so a calling script stops too. */
	if (stop_self(is_job_stop(number) ? number : SIGTSTP, by_key || wants_terminal))
		return;
	if (wants_terminal) {
		/* Nobody will ever give us the keyboard; let the command wait rather than spin. */
		job_tell(job, INIT_FOREGROUND, 0);
		job_tell(job, INIT_SIGNAL_JOB, SIGCONT);
	} else if (number == SIGSTOP && !job->was_asked_to_stop && !by_key) {
		claim_terminal(job);
	} else {
		resume(job);
	}
}

void job_hear(struct job *job, const struct message *message)
{
	if (job->has_exited)
		return;
	if (message->type == INIT_STOPPED) {
		mirror_stop(job, message->value);
	} else if (message->type == INIT_REASON) {
		job->is_hurried |= message->value == END_TIMEOUT || message->value == END_CPU;
	} else if (message->type == INIT_KEY) {
		job->terminal.keys_held_until = 0;
		if (message->value)
			share_key(job);
	} else if (message->type == INIT_EXITED) {
		job->has_exited = true;
		job->wait_status = message->value;
		/* From here on, Ctrl-C comes to us and ends the wait for leftover processes. */
		terminal_drain(&job->terminal, 0);
		terminal_release_keyboard(&job->terminal);
	}
}

void job_count_as_killed(struct job *job)
{
	if (!job->has_exited)
		job->wait_status = SIGKILL;
	job->has_exited = true;
}

static int transfer(void *self, struct error *err)
{
	struct job *job = self;

	terminal_transfer(&job->terminal, job->polled);
	follow_keyboard(job);
	return 0;
}

static int hear_signals(void *self, struct error *err)
{
	struct job *job = self;
	struct signalfd_siginfo info;

	while (read(job->signals, &info, sizeof(info)) > 0)
		forward_signal(job, &info);
	return 0;
}

static void end(struct job *job, enum end_reason reason)
{
	if (!*job->reason)
		*job->reason = reason;
	if (!job->is_ending)
		job_tell(job, INIT_END, 0);
	job->is_ending = true;
}

static int miss_parent(void *self, struct error *err)
{
	struct job *job = self;

	fd_close(&job->parent);
	job->is_hurried = true;
	end(job, job->has_exited ? END_BY_ITSELF : END_CANCELLED);
	return 0;
}

static int hear_copier(void *copier, struct error *err)
{
	copier_hear(copier);
	return 0;
}

static int enforce_output_size(void *self, struct error *err)
{
	struct job *job = self;

	if (output_budget_is_exceeded(job->copier.budget))
		end(job, END_OUTPUT);
	else if (job->copier.failure.code)
		end(job, END_CANCELLED);
	return 0;
}

void job_watch(struct job *job, struct loop *loop)
{
	const int timeout = terminal_watch(&job->terminal, !job->has_exited, job->polled);

	for (size_t i = 0; i < COUNT_OF(job->polled); i++)
		loop_poll(loop, &job->polled[i]);
	loop_at(loop, timeout < 0 ? 0 : clock_milliseconds() + timeout, NULL, NULL);
	loop_always(loop, transfer, job);
	loop_watch(loop, job->signals, POLLIN, hear_signals, job);
	loop_watch(loop, job->parent, POLLIN, miss_parent, job);
	if (job->copier.socket > 0)
		loop_watch(loop, job->copier.socket, POLLIN, hear_copier, &job->copier);
	loop_always(loop, enforce_output_size, job);
}

struct last_output {
	struct job *job;
	struct output_log *log;
	int64_t earliest_end;
};

/* Without the copier, the command itself would still be waiting for the reader. */
static int give_up_on_reader(void *self, struct error *err)
{
	struct job *job = self;

	end(job, job->is_hurried ? END_CANCELLED : END_TIMEOUT);
	fd_close_if_set(&job->copier.socket);
	job->is_hurried = true;
	return LOOP_END;
}

static int stop_if_copied(void *copier, struct error *err)
{
	return ((struct copier *)copier)->socket > 0 ? 0 : LOOP_END;
}

static void watch_last_output(struct loop *loop, void *self)
{
	const struct last_output *last = self;
	struct job *job = last->job;
	const int64_t deadline = job->is_hurried ? 0 : job->started_at + job->timeout_ms;

	job_watch(job, loop);
	if (last->log)
		output_log_watch(last->log, loop);
	loop_always(loop, stop_if_copied, &job->copier);
	if (job->is_hurried || job->timeout_ms)
		loop_at(loop, deadline > last->earliest_end ? deadline : last->earliest_end,
			give_up_on_reader, job);
}

void job_await_output(struct job *job, struct output_log *log)
{
	if (job->copier.socket <= 0)
		return;
	copier_finish(&job->copier);
	loop_run(watch_last_output,
		 &(struct last_output){.job = job,
				       .log = log,
				       .earliest_end = clock_milliseconds() + PATIENCE_MS},
		 &job->copier.failure);
}

int job_check_output(const struct job *job, struct error *err)
{
	if (!job->copier.failure.code)
		return 0;
	*err = job->copier.failure;
	return error_context(err, "--output-size");
}

void job_close(struct job *job)
{
	/* The keyboard first, so that Ctrl-C and Ctrl-Q work on a terminal that has stalled. */
	if (!terminal_drain(&job->terminal, 0)) {
		terminal_release_keyboard(&job->terminal);
		while (!terminal_drain(&job->terminal, PATIENCE_MS) && !job->is_hurried)
			job->is_hurried = is_asked_to_end(job);
	}
	enforce_output_size(job, NULL);
	terminal_close(&job->terminal);
	copier_close(&job->copier);
	fd_close(&job->signals);
	fd_close(&job->parent);
}

bool job_share_interrupt(const struct job *job)
{
	if (!job->has_exited || !WIFSIGNALED(job->wait_status) ||
	    WTERMSIG(job->wait_status) != SIGINT || getsid(0) == getpid())
		return false;
	if (job->saw_terminal_interrupt)
		return true;
	return job->terminal.is_controlling && job->terminal.typed_interrupt &&
	       kill(0, SIGINT) == 0;
}
