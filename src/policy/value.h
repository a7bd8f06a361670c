/* The kinds of value that options take. Each function is a struct option's `parse`. */
#pragma once

#include "policy/option.h"

int value_path(struct arena *arena, struct setting *setting, struct error *err);
int value_variable(struct arena *arena, struct setting *setting, struct error *err);
/* NAME PATH */
int value_path_variable(struct arena *arena, struct setting *setting, struct error *err);
/* FILE, or FILE#KEY */
int value_login(struct arena *arena, struct setting *setting, struct error *err);
/* PATH TEXT */
int value_default_file(struct arena *arena, struct setting *setting, struct error *err);
int value_hostname(struct arena *arena, struct setting *setting, struct error *err);
int value_descriptor(struct arena *arena, struct setting *setting, struct error *err);

/* The number is in milliseconds. */
int value_duration(struct arena *arena, struct setting *setting, struct error *err);

int value_count(struct arena *arena, struct setting *setting, struct error *err);
/* The number is in bytes. */
int value_size(struct arena *arena, struct setting *setting, struct error *err);
/* The same, but it may be under 1M. */
int value_bytes(struct arena *arena, struct setting *setting, struct error *err);
/* NAME=VALUE. The number is the value, or -1 for unlimited. */
int value_rlimit(struct arena *arena, struct setting *setting, struct error *err);
/* The RLIMIT_* that such a TEXT names, or -1. */
int value_rlimit_resource(const char *text);
/* The number is in thousandths of a processor. */
int value_processors(struct arena *arena, struct setting *setting, struct error *err);
int value_name(struct arena *arena, struct setting *setting, struct error *err);
/* Bit N of the number stands for refusal kind N. */
int value_kinds(struct arena *arena, struct setting *setting, struct error *err);
/* One of the words that "|" separates in the placeholder. The number is its place among them. */
int value_choice(struct arena *arena, struct setting *setting, struct error *err);

/* The number is the service's option. */
int value_service(struct arena *arena, struct setting *setting, struct error *err);

int value_bus_name(struct arena *arena, struct setting *setting, struct error *err);
int value_bus_policy(struct arena *arena, struct setting *setting, struct error *err);
int value_application(struct arena *arena, struct setting *setting, struct error *err);
int value_identity(struct arena *arena, struct setting *setting, struct error *err);
int value_id(struct arena *arena, struct setting *setting, struct error *err);
int value_account(struct arena *arena, struct setting *setting, struct error *err);
int value_command(struct arena *arena, struct setting *setting, struct error *err);

int value_host(struct arena *arena, struct setting *setting, struct error *err);
/* The same without addresses. */
int value_relay_range(struct arena *arena, struct setting *setting, struct error *err);
int value_site(struct arena *arena, struct setting *setting, struct error *err);
int value_quiet_host(struct arena *arena, struct setting *setting, struct error *err);
/* The number has the port inside in its lower 16 bits, and the host's above them. */
int value_port(struct arena *arena, struct setting *setting, struct error *err);
/* The numbers are libseccomp's for the call, and the kernel's for the family. */
int value_system_call(struct arena *arena, struct setting *setting, struct error *err);
int value_socket_family(struct arena *arena, struct setting *setting, struct error *err);

/* The words that an option takes, if it takes only those. */
text_list value_choices(struct arena *arena, const struct option *option);
