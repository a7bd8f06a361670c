/*
 * embed FORTIFY COMMAND...: runs a command under limits, and says how it ended.
 * Build it with: cc -D_GNU_SOURCE embed.c -o embed $(pkg-config --cflags --libs libcjson)
 */
#include <cJSON.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* The events come from fortify's descriptor 3, and the profile goes to its descriptor 4. */
static pid_t start(const char *fortify, FILE **profile, FILE **events)
{
	const char *arguments[] = {fortify,	    "exec",	     "--die-with-parent",
				   "--status-fd=3", "--config-fd=4", NULL};
	posix_spawn_file_actions_t actions;
	int input[2];
	int status[2];
	pid_t child = 0;

	if (pipe2(input, O_CLOEXEC) < 0 || pipe2(status, O_CLOEXEC) < 0)
		return -1;
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, input[0], 4);
	posix_spawn_file_actions_adddup2(&actions, status[1], 3);
	if (posix_spawnp(&child, fortify, &actions, NULL, (char *const *)arguments, environ) != 0)
		child = -1;
	posix_spawn_file_actions_destroy(&actions);
	close(input[0]);
	close(status[1]);
	*profile = fdopen(input[1], "w");
	*events = fdopen(status[0], "r");
	return child;
}

static void send_profile(FILE *stream, const char *const *command, int count)
{
	cJSON *profile = cJSON_Parse("{\"rw\": [\".\"], \"timeout\": \"2s\", \"pids\": 64}");

	cJSON_AddItemToObject(profile, "command", cJSON_CreateStringArray(command, count));

	char *text = cJSON_Print(profile);

	fputs(text, stream);
	fclose(stream);
	cJSON_free(text);
	cJSON_Delete(profile);
}

static cJSON *read_last_event(FILE *stream)
{
	cJSON *last = NULL;
	char *line = NULL;
	size_t size = 0;

	while (getline(&line, &size, stream) > 0) {
		cJSON_Delete(last);
		last = cJSON_Parse(line);

		const char *level = cJSON_GetStringValue(cJSON_GetObjectItem(last, "level"));

		if (level && strcmp(level, "warning") == 0)
			fputs(line, stderr);
	}
	free(line);
	fclose(stream);
	return last;
}

int main(int count, char **arguments)
{
	FILE *profile = NULL;
	FILE *events = NULL;
	pid_t child = count > 2 ? start(arguments[1], &profile, &events) : -1;

	if (child < 0 || !profile || !events) {
		fputs("embed: cannot start fortify\n", stderr);
		return 2;
	}
	send_profile(profile, (const char *const *)arguments + 2, count - 2);

	cJSON *end = read_last_event(events);
	const char *reason = cJSON_GetStringValue(cJSON_GetObjectItem(end, "reason"));
	const char *error = cJSON_GetStringValue(cJSON_GetObjectItem(end, "error"));
	const cJSON *code = cJSON_GetObjectItem(end, "code");

	waitpid(child, NULL, 0);
	if (!reason)
		printf("not run: %s\n", error ? error : "fortify was killed");
	else if (cJSON_IsNumber(code))
		printf("%s: code %d\n", reason, code->valueint);
	else
		printf("%s: signal %d\n", reason, cJSON_GetObjectItem(end, "signal")->valueint);
	cJSON_Delete(end);
	return !reason;
}
